// Exercise 00b, solved.

#pragma once

#include <condition_variable>
#include <mutex>

namespace pools::exercise {

// Counts unfinished jobs. Any thread may call any function at any time.
class WaitGroup {
 public:
  // Announces `jobs` more jobs.
  void add(int jobs) {
    const std::lock_guard lock(mutex_);
    count_ += jobs;
  }

  // Reports that one job has finished.
  void done() {
    const std::lock_guard lock(mutex_);
    // Notifying under the lock keeps a waiter from returning, and destroying the group, first.
    if (--count_ == 0) all_done_.notify_all();
  }

  // Blocks until no job is unfinished.
  void wait() {
    std::unique_lock lock(mutex_);
    all_done_.wait(lock, [this] { return count_ == 0; });
  }

 private:
  std::mutex mutex_;  // guards count_
  std::condition_variable all_done_;
  int count_ = 0;
};

}  // namespace pools::exercise
