// Exercise 05a, solved.

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>

namespace pools::exercise {

// Jobs on somebody else's pool, whose results are read as a stream.
class Batch {
 public:
  // Hands a task to the pool, which runs it on one of its workers.
  using Submit = std::function<void(std::function<void()>)>;

  explicit Batch(Submit submit) : submit_(std::move(submit)) {}

  void queue(std::function<int()> job) {
    {
      const std::lock_guard lock(mutex_);
      ++pending_;
    }
    submit_([this, job = std::move(job)] { finish(job()); });
  }

  // No more jobs will be queued.
  void queue_complete() {
    const std::lock_guard lock(mutex_);
    complete_ = true;
    news_.notify_all();
  }

  // Blocks for the next result. Returns nothing at the end of the stream.
  std::optional<int> receive() {
    std::unique_lock lock(mutex_);
    news_.wait(lock, [this] { return !results_.empty() || no_more_to_come(); });
    if (results_.empty()) return std::nullopt;
    const int result = results_.front();
    results_.pop_front();
    return result;
  }

 private:
  bool no_more_to_come() const { return complete_ && pending_ == 0; }

  // Runs on a worker.
  void finish(int result) {
    const std::lock_guard lock(mutex_);
    results_.push_back(result);
    --pending_;
    news_.notify_all();  // All: if this was the last job, every other reader's stream ends.
  }

  const Submit submit_;
  std::mutex mutex_;  // guards everything below
  std::condition_variable news_;
  std::deque<int> results_;
  int pending_ = 0;  // jobs that are queued or running
  bool complete_ = false;
};

}  // namespace pools::exercise
