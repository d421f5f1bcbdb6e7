#pragma once

#include <cstddef>
#include <mutex>

#include "common/sync/deadline.hpp"
#include "common/sync/pool/tuned_wait.hpp"
#include "common/sync/pool/worker_threads.hpp"
#include "common/sync/status.hpp"

namespace pools {

// Where callers wait while a pool has no room for their work: a condition variable that counts its
// waiters and turns some away. It has no lock: the pool's mutex guards it.
class WaitingRoom {
 public:
  explicit WaitingRoom(const WorkerThreads& workers, std::size_t limit = unlimited)
      : workers_(workers), limit_(limit) {}

  std::size_t size() const { return size_; }
  void wake_one() { door_.notify_one(); }
  void wake_all() { door_.notify_all(); }

  // Tuning: waits a moment for the next wake-up, for a caller that could go on but need not hurry.
  void linger(std::unique_lock<std::mutex>& lock, Deadline deadline) {
    door_.spin(lock, deadline);
    wake_one();  // We may have taken a wake-up that was meant for a waiter.
  }

  // Returns ok once `ready()` holds; otherwise full, timed_out or would_deadlock.
  template <typename Ready>
  Status wait(std::unique_lock<std::mutex>& lock, Deadline deadline, Ready ready) {
    if (ready()) return Status::ok;
    if (deadline.is_no_wait() || size_ >= limit_) return Status::full;
    // Only workers make room. If they could wait here, all of them might, and for ever.
    if (workers_.include_caller()) return Status::would_deadlock;

    ++size_;
    const Status waited = door_.wait(lock, deadline, ready);
    --size_;
    // This caller may yet throw (no thread, no memory) and leave its place unused. So it passes the
    // wake-up on, and the next in line looks for itself.
    wake_one();
    return waited;
  }

 private:
  const WorkerThreads& workers_;
  const std::size_t limit_;
  std::size_t size_ = 0;
  SpinningCondition door_;
};

}  // namespace pools
