#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <optional>
#include <utility>

#include "04-func-pool/func_options.hpp"
#include "04-func-pool/parking.hpp"
#include "04-func-pool/ring.hpp"
#include "common/sync/pool/calls_inside.hpp"
#include "common/sync/pool/tuned_wait.hpp"

namespace pools {

// FuncPool, tuned: the same calls and the same contract (read func_pool.hpp first).
//
// Once all the workers have started, nobody locks or allocates while arguments flow: a caller
// pushes on the ring, and a worker pops. The mutex is for starting a worker, going to sleep, waking
// a sleeper, wait and close. A worker with nothing to do parks, so an idle pool uses no CPU.
// A caller that keeps finding the ring full may see a free slot up to 0.5 ms late, after a nap.
template <typename Arg>
class RingPool {
 public:
  RingPool(std::size_t capacity, Function<void(Arg)> function, FuncOptions options = {})
      : capacity_(require_positive(capacity, "the pool's capacity")),
        function_(std::move(function)),
        options_(std::move(options)) {
    require_function(function_, "the pool's function");
    require_function(options_.on_error, "the error handler");
  }
  ~RingPool() { require_closed(close()); }

  Status invoke(const Arg& arg) { return invoke(Arg(arg)); }
  Status invoke(Arg&& arg) { return invoke_by(Deadline::never(), arg); }
  Status try_invoke(const Arg& arg) { return try_invoke(Arg(arg)); }
  Status try_invoke(Arg&& arg) { return invoke_by(Deadline::no_wait(), arg); }
  Status invoke_for(Timeout timeout, const Arg& arg) { return invoke_for(timeout, Arg(arg)); }
  Status invoke_for(Timeout timeout, Arg&& arg) { return invoke_by(Deadline::after(timeout), arg); }

  Status wait() { return wait_for(forever); }
  Status try_wait() { return wait_for(Timeout::zero()); }
  Status wait_for(Timeout timeout) {
    if (threads_.include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock(mutex_);
    return wait_until_idle(lock, timeout);
  }

  Status close() { return close_for(forever); }
  Status try_close() { return close_for(Timeout::zero()); }
  Status close_for(Timeout timeout) {
    if (threads_.include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock(mutex_);
    ring_.close();
    callers_.wake_one_locked();  // Each of these wakes the next.
    workers_.wake_one_locked();
    const Status waited = wait_until_idle(lock, timeout);
    return waited == Status::ok ? threads_.join(lock) : waited;
  }

  FuncCounts counts() const {
    std::lock_guard lock(mutex_);
    return {capacity_, threads_.live(), ring_.size(), callers_.size(), !ring_.closed()};
  }

 private:
  // No count of finished jobs is kept, since every job would have to write it.
  bool is_all_done() const { return busy_ == 0 && ring_.size() == 0; }
  bool is_drained() const { return ring_.closed() && ring_.size() == 0 && all_signed_off(); }
  bool all_signed_off() const { return workers_.signed_off() == ring_.pushes(); }
  bool has_spare_worker() const { return busy_ + ring_.size() < threads_.live(); }

  Status wait_until_idle(std::unique_lock<std::mutex>& lock, Timeout timeout) {
    return Deadline::after(timeout).wait(all_done_, lock, [this] { return is_all_done(); });
  }

  // Moves from `arg` only when it returns ok.
  Status invoke_by(Deadline deadline, Arg& arg) {
    const Status status = push_without_lock(arg) ? Status::ok : push_slowly(deadline, arg);
    if (status == Status::ok) sign_off();
    return status;
  }

  bool push_without_lock(Arg& arg) {
    // relaxed: the flag publishes nothing, and a stale `false` only means the slow way.
    return all_started_.load(std::memory_order_relaxed) && ring_.try_push(arg) == Status::ok;
  }

  // Wakes a worker if one sleeps. By now the job may be over, and may have told the owner to
  // destroy the pool. But no worker retires until each push is signed off, so the destructor waits.
  // That is why the fast way needs no calls_.enter(), which would double its atomic writes.
  void sign_off() {
    if (workers_.try_sign_off()) return;
    const auto inside = calls_.enter();
    workers_.sign_off_and_wake_one();
  }

  Status push_slowly(Deadline deadline, Arg& arg) {
    const auto inside = calls_.enter();
    if (push_after_a_pause(deadline, arg)) return Status::ok;
    std::unique_lock lock(mutex_);
    while (!ring_.closed()) {
      if (ring_.can_push()) {
        if (threads_.live() < capacity_ && !has_spare_worker()) start_worker();
        if (ring_.try_push(arg) == Status::ok) return Status::ok;
      } else if (const Status waited = wait_for_room(lock, deadline); waited != Status::ok) {
        return waited;
      }
    }
    return Status::closed;
  }

  Status wait_for_room(std::unique_lock<std::mutex>& lock, Deadline deadline) {
    if (deadline.is_no_wait() || callers_.size() >= options_.max_blocked) return Status::full;
    if (threads_.include_caller()) return Status::would_deadlock;
    const auto ready = [this] { return ring_.closed() || ring_.can_push(); };
    nap_.take_if_due(deadline, [&](Deadline end) {
      static_cast<void>(callers_.wait(lock, end, ready));  // A good nap ends by its timeout too.
      return ready();
    });
    const Status waited = callers_.wait(lock, deadline, ready);
    // One wake-up can stand for many free slots, or for the close. Pass it on.
    callers_.wake_one_locked();
    return waited;
  }

  void start_worker() {
    threads_.start([this] { work(); });
    all_started_.store(threads_.live() == capacity_, std::memory_order_relaxed);
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (run_burst(lock)) {
      lock.lock();
      --busy_;
      if (is_all_done()) all_done_.notify_all();
    }
    workers_.wake_one_locked();
    threads_.retire();
  }

  // Sleeps until there is an argument, then unlocks and works until the ring is empty.
  // Returns false, still locked, when the pool is closed and drained.
  bool run_burst(std::unique_lock<std::mutex>& lock) {
    std::optional<Arg> arg;
    must(workers_.wait(lock, Deadline::never(), [&] { return pop_into(arg) || is_drained(); }));
    if (!arg) return false;
    ++busy_;
    // What was pushed while this worker was waking woke nobody else.
    if (ring_.can_pop()) workers_.wake_one_locked();
    lock.unlock();
    do {
      offer_free_slot();
      run_guarded([&] { function_(std::move(*arg)); }, options_.on_error);
    } while (pop_into(arg));
    return true;
  }

  bool pop_into(std::optional<Arg>& arg) {
    arg.reset();
    if (std::optional<Arg> next = ring_.try_pop()) arg.emplace(std::move(*next));
    return arg.has_value();
  }

  // Tuning: with short jobs, the workers free dozens of slots in less time than it takes to park.
  // While they do, the caller pauses again, and keeps away from the slots that they are using.
  bool push_after_a_pause(Deadline deadline, Arg& arg) {
    if (deadline.is_no_wait() || !all_started_.load(std::memory_order_relaxed)) return false;
    for (std::size_t round = 1; round <= 4; ++round) {
      pause_briefly();
      if (is_running_low() || options_.queue_capacity - ring_.size() < 16 * round) break;
    }
    return push_without_lock(arg);
  }

  // Tuning: a caller that is woken for every free slot takes a core from a worker each time. So it
  // naps, and is woken early only if the workers are running out of work.
  void offer_free_slot() {
    if (!nap_.in_progress() || is_running_low()) callers_.wake_one();
  }
  bool is_running_low() const { return ring_.size() <= options_.queue_capacity / 2; }

  // Read by every call and hardly ever written, so each core keeps a copy of these lines.
  const std::size_t capacity_;
  const Function<void(Arg)> function_;
  const FuncOptions options_;
  std::atomic<bool> all_started_{false};  // from then on, callers need not ask who is idle

  Ring<Arg> ring_{options_.queue_capacity};

  alignas(cache_line) mutable std::mutex mutex_;  // guards everything below
  std::size_t busy_ = 0;                          // workers in a burst
  std::condition_variable all_done_;
  WorkerThreads threads_;
  alignas(cache_line) Parking workers_{mutex_};
  alignas(cache_line) Parking callers_{mutex_};
  Nap nap_{std::chrono::microseconds(500)};
  alignas(cache_line) CallsInside calls_;
};

}  // namespace pools
