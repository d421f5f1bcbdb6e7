#pragma once

#include <concepts>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <stop_token>
#include <thread>
#include <type_traits>
#include <utility>

#include "05-batch-results/outcome.hpp"
#include "05-batch-results/unit_queue.hpp"
#include "common/sync/errors.hpp"
#include "common/sync/job.hpp"

namespace pools {

// One queued job, and the handle to wait on it or cancel it. It may outlive its pool.
//
// - It ends exactly once. A worker and a canceller race to claim it, and the winner decides how.
// - cancel ends a queued unit at once, and its job never runs. A running job only sees its stop
//   token raised; it ends with whatever it then returns or throws.
// - The job and its captures are destroyed before the unit ends.
// - An error that nobody takes goes to the pool's error handler, when the last handle is dropped.
template <typename T>
class Unit final : public Runnable {
 public:
  template <typename F>
  Unit(F&& job, std::shared_ptr<UnitQueue> queue, std::stop_source stop)
      : queue_(std::move(queue)), stop_(std::move(stop)), job_(with_token(std::forward<F>(job))) {}

  ~Unit() override {
    if (outcome_.has_error()) report_error(queue_->on_error, outcome_.error());
  }

  void cancel() {
    std::unique_lock lock = queue_->lock();
    if (phase_ == Phase::queued) return queue_->cancel(lock, *this);
    lock.unlock();  // The job's stop callbacks run on this thread.
    stop_.request_stop();
  }

  Status wait() { return wait_for(forever); }
  Status try_wait() { return wait_for(Timeout::zero()); }
  Status wait_for(Timeout timeout) {
    std::unique_lock lock = queue_->lock();
    if (!has_ended() && timeout > Timeout::zero() && may_need_caller()) {
      return Status::would_deadlock;
    }
    return Deadline::after(timeout).wait(ended_, lock, [this] { return has_ended(); });
  }

  // Hands over the outcome. Call it once, after a wait has returned ok.
  Outcome<T> take() {
    std::unique_lock lock = queue_->lock();
    if (!has_ended()) throw std::logic_error("Unit::take before the unit has ended");
    if (phase_ == Phase::taken) throw std::logic_error("Unit::take called twice");
    phase_ = Phase::taken;
    lock.unlock();
    return move_outcome();
  }

 private:
  template <typename>
  friend class Batch;

  // The job in the one form that a unit stores, whether or not it takes a stop token.
  template <typename F>
  static Function<T(std::stop_token)> with_token(F&& job) {
    if constexpr (std::invocable<std::decay_t<F>&, std::stop_token>) {
      return std::forward<F>(job);
    } else {
      return [job = std::forward<F>(job)](const std::stop_token&) mutable { return job(); };
    }
  }

  bool has_ended() const { return phase_ >= Phase::ended; }

  // The unit may be queued behind the very job that waits, or be ending on this very thread.
  bool may_need_caller() const {
    return queue_->threads.include_caller() || claimed_by_ == std::this_thread::get_id();
  }

  void run() override {
    try {
      outcome_.value_.emplace(value_of([this] { return job_(stop_.get_token()); }));
    } catch (...) {
      outcome_.error_ = std::current_exception();
    }
  }

  void destroy_job() override { job_ = {}; }

  Outcome<T> move_outcome() {
    Outcome<T> taken = std::move(outcome_);
    outcome_.error_ = nullptr;  // A move need not empty an exception_ptr, and libc++'s does not.
    return taken;
  }

  const std::shared_ptr<UnitQueue> queue_;
  std::stop_source stop_;

  // These two belong to whoever claimed the unit, until it ends. So the job runs with no lock.
  Function<T(std::stop_token)> job_;
  Outcome<T> outcome_;
};

template <typename T>
using Handle = std::shared_ptr<Unit<T>>;

}  // namespace pools
