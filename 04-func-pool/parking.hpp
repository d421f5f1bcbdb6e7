#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "common/sync/deadline.hpp"

namespace pools {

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
  // `mutex` is the pool's. It guards everything here except `state_`.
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
    if ((state_.load(seq_cst) & needs_waking) == 0) return;  // (4)
    std::unique_lock lock(mutex_);
    const bool rang = ring_once();
    lock.unlock();  // First, or the sleeper would wake only to block on the mutex.
    if (rang) bell_.notify_one();
  }

  // Step (4) for a waker whose every visit is counted. If nobody needs waking, this one atomic step
  // is all of the visit. Otherwise it returns false, and the waker must call sign_off_and_wake_one.
  //
  // Here (1) and (4) change the same variable, so whichever comes second sees all that the other
  // thread did before. For such a waker, a release is enough at (3).
  bool try_sign_off() {
    std::uint64_t state = state_.load(std::memory_order_relaxed);  // relaxed: only a guess
    while ((state & needs_waking) == 0) {
      if (state_.compare_exchange_weak(state, state + one_visit, seq_cst)) return true;
    }
    return false;
  }
  void sign_off_and_wake_one() {
    state_.fetch_add(one_visit, seq_cst);
    wake_one();
  }
  std::uint64_t signed_off() const { return state_.load(seq_cst) / one_visit; }

  // These two need the lock held.
  void wake_one_locked() {
    if (ring_once()) bell_.notify_one();
  }
  std::size_t size() const { return sleepers_; }

 private:
  static constexpr auto seq_cst = std::memory_order_seq_cst;
  static constexpr std::uint64_t needs_waking = 1;  // the lowest bit of state_
  static constexpr std::uint64_t one_visit = 2;     // The other bits count the sign-offs.

  void announce() {
    if (sleepers_ > 0 && !rung_) {
      state_.fetch_or(needs_waking, seq_cst);
    } else {
      state_.fetch_and(~needs_waking, seq_cst);
    }
  }

  bool ring_once() {
    if (sleepers_ == 0 || rung_) return false;
    rung_ = true;
    announce();
    return true;
  }

  std::mutex& mutex_;
  std::atomic<std::uint64_t> state_{0};
  std::size_t sleepers_ = 0;
  bool rung_ = false;  // a wake-up is on its way; any sleeper may take it
  std::condition_variable bell_;
};

}  // namespace pools
