// Exercise 05a: stream results, then end.
// The task is in 05-batch-results/exercises/a-stream-then-end/README.md.
// Fails: results arrive in the order that their jobs finish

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
    // TODO: a reader must know that a result is on its way.
    submit_([this, job = std::move(job)] { finish(job()); });
  }

  // No more jobs will be queued.
  void queue_complete() {
    // TODO
  }

  // Blocks for the next result. Returns nothing at the end of the stream.
  std::optional<int> receive() {
    std::unique_lock lock(mutex_);
    // TODO: "nothing yet" is not "nothing ever".
    if (results_.empty()) return std::nullopt;
    const int result = results_.front();
    results_.pop_front();
    return result;
  }

 private:
  // Runs on a worker.
  void finish(int result) {
    const std::lock_guard lock(mutex_);
    results_.push_back(result);
    // TODO: somebody may be waiting for this.
  }

  const Submit submit_;
  std::mutex mutex_;  // guards everything below
  std::deque<int> results_;
};

}  // namespace pools::exercise
