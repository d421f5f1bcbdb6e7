// Exercise 05b: cancel on the first error.
// The task is in 05-batch-results/exercises/b-cancel-on-error/README.md.
// Fails: a job that is running at the cancel still gives its outcome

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
    while (!cancelled_ && next_job_ < jobs_.size()) {
      const std::size_t job = next_job_++;
      lock.unlock();
      const bool succeeded = jobs_[job]();
      lock.lock();
      if (cancelled_) return;  // TODO: who reports this job, then?
      report(job, succeeded ? Ending::succeeded : Ending::failed);
      // TODO: a failure should cancel the batch.
    }
  }

  void cancel() {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;  // TODO: this may not be the first time.
    for (std::size_t job = next_job_; job < jobs_.size(); ++job) report(job, Ending::cancelled);
  }

  // Blocks for the next outcome. The stream ends when there has been one for each job.
  std::optional<Outcome> receive() {
    std::unique_lock lock(mutex_);
    news_.wait(lock, [this] { return read_ < outcomes_.size() || read_ == jobs_.size(); });
    if (read_ == outcomes_.size()) return std::nullopt;
    return outcomes_[read_++];
  }

 private:
  // The caller holds the lock.
  void report(std::size_t job, Ending ending) {
    outcomes_.push_back({job, ending});
    news_.notify_all();
  }

  const std::vector<std::function<bool()>> jobs_;
  std::mutex mutex_;  // guards everything below
  std::condition_variable news_;
  std::size_t next_job_ = 0;
  bool cancelled_ = false;
  std::vector<Outcome> outcomes_;
  std::size_t read_ = 0;
};

}  // namespace pools::exercise
