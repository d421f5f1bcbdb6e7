#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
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
class Parking {
 public:
  // `mutex` is the pool's. It guards everything here except the reading of `unwoken_`.
  explicit Parking(std::mutex& mutex) : mutex_(mutex) {}

  // With the lock held. Returns ok once `ready()`, which must not throw, has returned true.
  template <typename Ready>
  Status wait(std::unique_lock<std::mutex>& lock, Deadline deadline, Ready ready) {
    while (true) {
      unwoken_.fetch_add(1, std::memory_order_seq_cst);  // (1)
      if (ready()) return leave(Status::ok);             // (2)
      const Status waited = deadline.wait(bell_, lock, [this] { return wake_ups_ > 0; });
      if (waited != Status::ok) return leave(waited);
      --wake_ups_;
    }
  }

  // Without the lock, after (3).
  void wake_one() {
    if (unwoken_.load(std::memory_order_seq_cst) == 0) return;  // (4)
    std::unique_lock lock(mutex_);
    const bool granted = grant_wake_up();
    lock.unlock();  // First, or the sleeper would wake only to block on the mutex.
    if (granted) bell_.notify_one();
  }

  // These two need the lock held.
  void wake_one_locked() {
    if (grant_wake_up()) bell_.notify_one();
  }
  std::size_t size() const { return unwoken_.load(relaxed) + wake_ups_; }

 private:
  // For every use but (1) and (4): the mutex orders those, and a waker that sees too high a count
  // only takes the lock for nothing.
  static constexpr auto relaxed = std::memory_order_relaxed;

  // A sleeper takes microseconds to get going. It is struck off here, at once, so that the many
  // changes made in the meantime do not each wake it again.
  bool grant_wake_up() {
    if (unwoken_.load(relaxed) == 0) return false;
    unwoken_.fetch_sub(1, relaxed);
    ++wake_ups_;
    return true;
  }

  Status leave(Status status) {
    unwoken_.fetch_sub(1, relaxed);
    return status;
  }

  std::mutex& mutex_;
  std::atomic<std::size_t> unwoken_{0};  // sleepers for whom no wake-up is on its way
  std::size_t wake_ups_ = 0;             // granted and not yet used; any sleeper may use one
  std::condition_variable bell_;
};

}  // namespace pools
