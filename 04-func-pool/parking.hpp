#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>

#include "common/sync/deadline.hpp"

namespace pools {

// Burns a few microseconds, which is less than it costs to park and be woken, and touches nothing
// that other threads use. The fence orders no memory: it only keeps the compiler from dropping the
// loop.
inline void pause_briefly() {
  for (int turn = 0; turn < 10'000; ++turn) std::atomic_signal_fence(std::memory_order_seq_cst);
}

// Where threads sleep until a lock-free structure changes. Whoever changes it can find out, with
// one load and no lock, that nobody needs waking.
//
// The handshake: a sleeper (1) announces itself, then (2) looks at the structure. A waker
// (3) changes the structure, then (4) looks for sleepers. All four are seq_cst, so they fall in one
// order that all threads agree on, and either (2) sees (3) or (4) sees (1). With release and
// acquire, both loads could miss, and the sleeper would never wake.
//
// A sleeper takes microseconds to get going, and a hundred changes may be made in that time. They
// wake nobody else: only one wake-up is ever on its way. So a thread that returns from wait must
// call wake_one_locked if it may have left something for the others.
class Parking {
 public:
  // `mutex` is the pool's. It guards everything here except the reading of `needs_waking_`.
  explicit Parking(std::mutex& mutex) : mutex_(mutex) {}

  // With the lock held. Returns ok once `ready()`, which must not throw, has returned true.
  template <typename Ready>
  Status wait(std::unique_lock<std::mutex>& lock, Deadline deadline, Ready ready) {
    ++sleepers_;
    announce();  // (1)
    Status waited = Status::ok;
    while (waited == Status::ok && !ready()) {  // (2)
      waited = deadline.wait(bell_, lock, [this] { return rung_; });
      rung_ = false;
      announce();  // (1) again
    }
    --sleepers_;
    announce();
    return waited;
  }

  // Without the lock, after (3).
  void wake_one() {
    if (!needs_waking_.load(std::memory_order_seq_cst)) return;  // (4)
    std::unique_lock lock(mutex_);
    const bool rang = ring_once();
    lock.unlock();  // First, or the sleeper would wake only to block on the mutex.
    if (rang) bell_.notify_one();
  }

  // These two need the lock held.
  void wake_one_locked() {
    if (ring_once()) bell_.notify_one();
  }
  std::size_t size() const { return sleepers_; }

 private:
  void announce() { needs_waking_.store(sleepers_ > 0 && !rung_, std::memory_order_seq_cst); }

  bool ring_once() {
    if (sleepers_ == 0 || rung_) return false;
    rung_ = true;
    announce();
    return true;
  }

  std::mutex& mutex_;
  std::atomic<bool> needs_waking_{false};
  std::size_t sleepers_ = 0;
  bool rung_ = false;  // a wake-up is on its way; any sleeper may take it
  std::condition_variable bell_;
};

}  // namespace pools
