#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "06-sync-process/call.hpp"
#include "06-sync-process/handlers.hpp"
#include "06-sync-process/stateful_workers.hpp"
#include "common/sync/errors.hpp"
#include "common/sync/pool/calls_inside.hpp"
#include "common/sync/pool/tuned_wait.hpp"
#include "common/sync/pool/waiting_room.hpp"

namespace pools {

// A pool in the style of Go's tunny: process looks like a plain call, but runs on one of `size`
// workers, so no more than that many calls run at once, however many threads make them.
// This file is the call; stateful_workers.hpp is how the workers come and go.
//
// - process waits for a free worker, then for the answer: it returns the value or throws the job's
//   exception. try_process skips the first wait. The input stays with the caller until accepted.
// - process_for has one deadline for both waits. If it passes while the job runs, the job's stop
//   token is raised, a late value is dropped, and a late exception goes to `on_error`. If it has
//   passed before the call is accepted, the job does not run.
// - wait returns at a moment when no call is running, abandoned calls included.
// - close refuses new and waiting calls, lets running ones finish and joins. It may be called
//   again, from any thread, and the destructor calls it.
// - A job never waits for a worker of its own pool: it is told would_deadlock instead.
template <typename In, typename Out>
class SyncPool {
 public:
  struct Counts {
    std::size_t size;
    std::size_t waiting;  // calls that have no worker yet
    std::size_t running;
  };

  // Each worker gets a handler of its own from `factory`, and destroys it when it retires.
  SyncPool(std::size_t size, Factory<In, Out> factory, ErrorHandler on_error = print_error)
      : on_error_(std::move(on_error)),
        workers_(std::move(factory), std::bind_front(&SyncPool::serve, this),
                 std::bind_front(&SyncPool::on_resize, this)) {
    require_function(on_error_, "the error handler");
    try {
      must(resize(size));
    } catch (...) {  // No destructor runs for a half-made object, so stop the other workers here.
      must(close());
      throw;
    }
  }

  // All workers share `function`.
  template <JobFunction<In> F>
  SyncPool(std::size_t size, F function, ErrorHandler on_error = print_error)
      : SyncPool(size, share<In, Out>(std::move(function)), std::move(on_error)) {}

  ~SyncPool() { require_closed(close()); }

  Result<Out> process(const In& in) { return process(In(in)); }
  Result<Out> process(In&& in) { return process_for(forever, std::move(in)); }
  Result<Out> try_process(const In& in) { return try_process(In(in)); }
  Result<Out> try_process(In&& in) { return call(Deadline::no_wait(), Deadline::never(), in); }
  Result<Out> process_for(Timeout timeout, const In& in) { return process_for(timeout, In(in)); }
  Result<Out> process_for(Timeout timeout, In&& in) {
    const Deadline deadline = Deadline::after(timeout);
    return call(deadline, deadline, in);
  }

  // Never waits for a job: after a shrink, the workers too many retire as they fall idle. If the
  // factory throws or a thread cannot start, the pool keeps the size that it had reached.
  Status resize(std::size_t size) {
    require_count(size, "the pool's size");
    const auto inside = calls_.enter();
    std::unique_lock lock(mutex_);
    return workers_.resize(lock, size);
  }

  Status wait() { return wait_for(forever); }
  Status try_wait() { return wait_for(Timeout::zero()); }
  Status wait_for(Timeout timeout) {
    if (workers_.threads().include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock(mutex_);
    return wait_until_idle(lock, timeout);
  }

  // After timed_out the pool is closed all the same, and its last calls are still finishing.
  Status close() { return close_for(forever); }
  Status try_close() { return close_for(Timeout::zero()); }
  Status close_for(Timeout timeout) {
    if (workers_.threads().include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock(mutex_);
    workers_.close();
    const Status waited = wait_until_idle(lock, timeout);
    return waited == Status::ok ? workers_.threads().join(lock) : waited;
  }

  Counts counts() const {
    std::lock_guard lock(mutex_);
    return {workers_.size(), callers_.size(), running_};
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  using CallPtr = std::shared_ptr<Call<In, Out>>;
  using State = typename Call<In, Out>::State;

  bool can_call() const { return workers_.closed() || running_ < workers_.size(); }
  // Each accepted call keeps a worker, even after a shrink or a close.
  bool too_many_workers() const { return workers_.serving() > std::max(workers_.size(), running_); }

  Status wait_until_idle(Lock& lock, Timeout timeout) {
    return Deadline::after(timeout).wait(none_running_, lock, [this] { return running_ == 0; });
  }

  // The caller's side. It moves from `input` only when a worker is free for it.
  Result<Out> call(Deadline for_worker, Deadline for_answer, In& input) {
    const auto inside = calls_.enter();
    const Status admitted = begin_call(for_worker, for_answer);
    if (admitted != Status::ok) return {admitted};
    const CallPtr mine = hand_over(input);
    const Status waited = wait_or_abandon(*mine, for_answer);
    if (waited == Status::ok) return {Status::ok, mine->take_output()};
    mine->stop.request_stop();
    return {waited};
  }

  // After ok the call counts as running, until end_call.
  Status begin_call(Deadline for_worker, Deadline for_answer) {
    Lock lock = lock_soon(mutex_);
    const Status waited = callers_.wait(lock, for_worker, [this] { return can_call(); });
    if (waited != Status::ok) return waited;
    if (workers_.closed()) return Status::closed;
    if (for_answer.has_passed()) return Status::timed_out;
    ++running_;
    return Status::ok;
  }

  CallPtr hand_over(In& input) {
    std::list<CallPtr> added = make_call(input);
    CallPtr call = added.front();
    Lock lock = lock_soon(mutex_);
    handed_over_.splice(handed_over_.end(), added);  // the splice trick: see common/sync/README.md
    lock.unlock();  // First, or the worker would wake only to block on the mutex.
    news_.notify_one();
    return call;
  }

  // To move the input is to run the caller's code. So it has no lock, and it may throw.
  std::list<CallPtr> make_call(In& input) {
    try {
      std::list<CallPtr> added(1);
      added.front() = std::make_shared<Call<In, Out>>(std::move(input));
      return added;
    } catch (...) {
      std::lock_guard lock(mutex_);
      end_call();
      throw;
    }
  }

  Status wait_or_abandon(Call<In, Out>& mine, Deadline deadline) {
    Lock lock = lock_soon(mutex_);
    const Status waited =
        mine.answered.wait(lock, deadline, [&] { return mine.state == State::answered; });
    if (waited != Status::ok) mine.state = State::abandoned;
    return waited;
  }

  // The worker's side.
  void serve(const Handler<In, Out>& handler, Lock& lock) {
    while (CallPtr next = wait_for_call(lock)) {
      lock.unlock();
      next->run(handler);
      answer(*next);
      next.reset();  // We may be its last owner, and its output's destructor is the caller's code.
      lock = lock_soon(mutex_);
    }
  }

  // Returns null when it is time to retire.
  CallPtr wait_for_call(Lock& lock) {
    must(news_.wait(lock, Deadline::never(),
                    [this] { return !handed_over_.empty() || too_many_workers(); }));
    if (handed_over_.empty()) return nullptr;
    CallPtr next = std::move(handed_over_.front());
    handed_over_.pop_front();
    return next;
  }

  void answer(Call<In, Out>& done) {
    Lock lock = lock_soon(mutex_);
    if (done.state == State::abandoned) {
      drop_late_answer(done, lock);
    } else {
      done.state = State::answered;
    }
    end_call();
    lock.unlock();
    done.answered.notify_one();
  }

  void drop_late_answer(Call<In, Out>& done, Lock& lock) {
    lock.unlock();  // The error handler and the output's destructor are the caller's code.
    if (done.error) report_error(on_error_, std::exchange(done.error, nullptr));
    done.output.reset();
    lock.lock();
  }

  void end_call() {
    if (--running_ == 0) none_running_.notify_all();
    callers_.wake_one();
    if (too_many_workers()) news_.notify_all();
  }

  void on_resize() {
    callers_.wake_all();
    if (too_many_workers()) news_.notify_all();
  }

  const ErrorHandler on_error_;

  mutable std::mutex mutex_;  // guards everything below
  std::size_t running_ = 0;   // accepted calls; each has a worker, or an idle one on its way
  std::list<CallPtr> handed_over_;
  SpinningCondition news_;  // workers wait here
  std::condition_variable none_running_;
  StatefulWorkers<Handler<In, Out>> workers_;
  WaitingRoom callers_{workers_.threads()};
  CallsInside calls_;
};

}  // namespace pools
