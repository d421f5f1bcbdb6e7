#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <stop_token>
#include <utility>

#include "05-batch-results/unit.hpp"
#include "05-batch-results/unit_queue.hpp"
#include "common/sync/job.hpp"
#include "common/sync/pool/calls_inside.hpp"

namespace pools {

struct BatchOptions {
  std::size_t queue_capacity = 1024;    // for units queued one by one; a Batch has its own limit
  ErrorHandler on_error = print_error;  // hears of errors that nobody took
};

// A pool in the style of go-playground/pool: a fixed number of workers, and a handle for each
// queued job. For a stream of many results, put a Batch on top.
//
// - A job may take a std::stop_token, and may return a value.
// - queue blocks while the queue is full. An accepted job runs exactly once, unless it is cancelled
//   first; a refused one stays with the caller. A cancelled unit leaves the queue at once.
// - wait returns at a moment when nothing is queued or running.
// - close refuses new jobs, wakes blocked callers, drains the queue and joins. It may be called
//   again, from any thread, and the destructor calls it.
// - A job never waits for its own pool: it is told would_deadlock instead.
class BatchPool {
 public:
  explicit BatchPool(std::size_t workers, BatchOptions options = {})
      : queue_capacity_(require_positive(options.queue_capacity, "the queue's capacity")),
        queue_(std::make_shared<UnitQueue>(std::move(options.on_error))) {
    require_count(workers, "the number of workers");
    require_function(queue_->on_error, "the error handler");
    try {
      std::unique_lock lock = queue_->lock();
      while (queue_->threads.live() < workers) queue_->threads.start([this] { work(); });
    } catch (...) {  // No destructor runs for a half-made object, so stop the other workers here.
      must(close());
      throw;
    }
  }
  ~BatchPool() { require_closed(close()); }

  template <typename F>
  Result<Handle<ValueOf<F>>> queue(F&& job) {
    return queue_by(Deadline::never(), std::forward<F>(job));
  }
  template <typename F>
  Result<Handle<ValueOf<F>>> try_queue(F&& job) {
    return queue_by(Deadline::no_wait(), std::forward<F>(job));
  }
  template <typename F>
  Result<Handle<ValueOf<F>>> queue_for(Timeout timeout, F&& job) {
    return queue_by(Deadline::after(timeout), std::forward<F>(job));
  }

  Status wait() { return wait_for(forever); }
  Status try_wait() { return wait_for(Timeout::zero()); }
  Status wait_for(Timeout timeout) {
    if (queue_->threads.include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock = queue_->lock();
    return queue_->wait_until_idle(lock, timeout);
  }

  // After timed_out the pool is closed all the same, and is still draining its queue.
  Status close() { return close_for(forever); }
  Status try_close() { return close_for(Timeout::zero()); }
  Status close_for(Timeout timeout) {
    if (queue_->threads.include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock = queue_->lock();
    queue_->close();
    const Status waited = queue_->wait_until_idle(lock, timeout);
    return waited == Status::ok ? queue_->threads.join(lock) : waited;
  }

 private:
  template <typename>
  friend class Batch;

  bool can_queue() const { return queue_->closed() || queue_->single_units() < queue_capacity_; }

  template <typename F, typename T = ValueOf<F>>
  Result<Handle<T>> queue_by(Deadline deadline, F&& job) {
    require_function(job, "the job");
    const auto inside = calls_.enter();
    std::unique_lock lock = queue_->lock();
    const Status waited = queue_->callers.wait(lock, deadline, [this] { return can_queue(); });
    if (waited != Status::ok) return {waited};
    if (queue_->closed()) return {Status::closed};

    Handle<T> unit;
    queue_->add(lock, nullptr, [&] {
      return unit = std::make_shared<Unit<T>>(std::forward<F>(job), queue_, std::stop_source());
    });
    return {Status::ok, std::move(unit)};
  }

  void work() {
    std::unique_lock lock = queue_->lock();
    queue_->work(lock);
    queue_->threads.retire();
  }

  const std::size_t queue_capacity_;
  const std::shared_ptr<UnitQueue> queue_;
  CallsInside calls_;
};

}  // namespace pools
