// Exercise 05b, solved.

#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace pools::exercise {

enum class Ending { succeeded, failed, cancelled };

struct Outcome {
  std::size_t job;  // its index
  Ending ending;
};

class Batch {
 public:
  // A job returns false if it has failed.
  explicit Batch(std::vector<std::function<bool()>> jobs) : jobs_(std::move(jobs)) {}

  // Each worker thread calls this once. It runs jobs until none is left to start.
  void work() {
    std::unique_lock lock(mutex_);
    while (next_job_ < jobs_.size()) {
      const std::size_t job = next_job_++;
      lock.unlock();
      const bool succeeded = jobs_[job]();
      lock.lock();
      report(job, succeeded ? Ending::succeeded : Ending::failed);
      if (!succeeded) cancel_unstarted();
    }
  }

  void cancel() {
    const std::lock_guard lock(mutex_);
    cancel_unstarted();
  }

  // Blocks for the next outcome. The stream ends when there has been one for each job.
  std::optional<Outcome> receive() {
    std::unique_lock lock(mutex_);
    news_.wait(lock, [this] { return read_ < outcomes_.size() || read_ == jobs_.size(); });
    if (read_ == outcomes_.size()) return std::nullopt;
    return outcomes_[read_++];
  }

 private:
  // The caller holds the lock. Whoever moves next_job_ past a job owes it its one outcome.
  void cancel_unstarted() {
    while (next_job_ < jobs_.size()) report(next_job_++, Ending::cancelled);
  }

  // The caller holds the lock.
  void report(std::size_t job, Ending ending) {
    outcomes_.push_back({job, ending});
    news_.notify_all();
  }

  const std::vector<std::function<bool()>> jobs_;
  std::mutex mutex_;  // guards everything below
  std::condition_variable news_;
  std::size_t next_job_ = 0;
  std::vector<Outcome> outcomes_;
  std::size_t read_ = 0;
};

}  // namespace pools::exercise
