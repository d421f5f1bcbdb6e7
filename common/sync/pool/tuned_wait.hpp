#pragma once

// Waits that avoid the kernel. To put a thread to sleep and wake it again takes many microseconds,
// which is more than a small job takes. Nothing here decides *whether* a thread may go on: that is
// still a condition, checked under a mutex. So you can read a pool without this file.

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "common/sync/cpus.hpp"
#include "common/sync/deadline.hpp"

namespace pools {

// On one CPU a spin is useless: the thread that would end it cannot run meanwhile.
inline const bool spinning_can_help = usable_cpus() > 1;

// Tells the CPU that this is a spin. Not a yield: on a busy machine that gives the core away for
// milliseconds.
inline void pause_cpu() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

// Looks at `done` up to `looks` times, with longer and longer pauses. Returns its last answer.
template <typename Done>
bool spin_until(int looks, Done done) {
  for (int look = 1; !done(); ++look) {
    if (look == looks || !spinning_can_help) return false;
    for (int pause = 0; pause <= look / 2; ++pause) pause_cpu();
  }
  return true;
}

// For a mutex that is held only briefly. std::mutex::lock would go to sleep at once.
inline void lock_soon(std::unique_lock<std::mutex>& lock) {
  if (!spin_until(16, [&] { return lock.try_lock(); })) lock.lock();
}

inline std::unique_lock<std::mutex> lock_soon(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  lock_soon(lock);
  return lock;
}

// A condition variable at which one waiter spins for some microseconds before it sleeps. To notify
// that waiter is one write to memory. The price is the CPU time of the spins that fail.
class TunedCondition {
 public:
  void notify_one() {
    if (!call_spinner()) sleepers_.notify_one();
  }
  void notify_all() {
    call_spinner();
    sleepers_.notify_all();
  }

  // Like Deadline::wait.
  template <typename Ready>
  Status wait(std::unique_lock<std::mutex>& lock, Deadline deadline, Ready ready) {
    if (!ready() && !deadline.has_passed()) spin(lock);
    return deadline.wait(sleepers_, lock, ready);
  }

  bool has_spinner() const { return spinner_.load(relaxed) != Spinner::none; }

  // The first half of wait. It may return with no notify.
  void spin(std::unique_lock<std::mutex>& lock) {
    if (has_spinner() || !worth_a_spin()) return;
    spinner_.store(Spinner::spinning, relaxed);
    lock.unlock();
    const auto called = [this] { return spinner_.load(relaxed) == Spinner::called; };
    misses_ = spin_until(looks, called) ? 0 : misses_ + 1;
    lock_soon(lock);
    spinner_.store(Spinner::none, relaxed);
  }

 private:
  // About 1,000 pauses, or 30 microseconds. The spin must outlast a wake-up: otherwise two threads
  // that answer each other would each be asleep again before the other had woken.
  static constexpr int looks = 64;

  enum class Spinner { none, spinning, called };
  // relaxed is enough: the spinner learns the news itself from the mutex, which it always takes.
  static constexpr auto relaxed = std::memory_order_relaxed;

  bool call_spinner() {
    Spinner expected = Spinner::spinning;
    return has_spinner() && spinner_.compare_exchange_strong(expected, Spinner::called, relaxed);
  }

  // Spins fail with slow jobs, or with no free core. After 4 failures, a thread tries 1 wait in 32.
  static bool worth_a_spin() {
    if (!spinning_can_help) return false;
    if (misses_ < 4 || misses_ % 32 == 0) return true;
    ++misses_;
    return false;
  }

  static inline thread_local unsigned misses_ = 0;  // this thread's waits since a spin succeeded

  std::atomic<Spinner> spinner_{Spinner::none};
  std::condition_variable sleepers_;
};

}  // namespace pools
