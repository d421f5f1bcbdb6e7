// Exercise 02a: limit the threads, and not only the jobs.
// The task is in 02-semaphore/exercises/a-acquire-first/README.md.
// Fails: no thread exists for a job that has to wait

#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>

#include "common/given/threads.hpp"

namespace pools::exercise {

// A count of free permits. Any thread may release a permit, whichever thread acquired it.
class Semaphore {
 public:
  explicit Semaphore(std::size_t permits) : free_(permits) {}

  void acquire() {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [this] { return free_ > 0; });
    --free_;
  }

  void release() {
    const std::lock_guard lock(mutex_);
    ++free_;
    released_.notify_one();
  }

 private:
  std::mutex mutex_;  // guards free_
  std::condition_variable released_;
  std::size_t free_;
};

// Runs job(0) to job(count - 1), `limit` at a time, and returns when they have finished.
inline void run_all(std::size_t limit, std::size_t count,
                    const std::function<void(std::size_t)>& job) {
  Semaphore semaphore(limit);
  given::Threads threads;  // It joins each thread that has finished, and the rest at the end.
  for (std::size_t i = 0; i < count; ++i) {
    // TODO: only `limit` jobs run at once, but how many threads are there?
    threads.start([&semaphore, &job, i] {
      semaphore.acquire();
      job(i);
      semaphore.release();
    });
  }
}

}  // namespace pools::exercise
