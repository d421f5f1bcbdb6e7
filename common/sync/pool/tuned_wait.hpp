#pragma once

// All the tuning of the pools' waits. To put a thread to sleep and wake it again takes many
// microseconds, which is more than a small job takes. There are two ways to pay that less often:
// the spin and the nap.
//
// Neither decides *whether* a thread may go on, so you can read a pool without this file:
//
//     where you see                           read
//     lock_soon, lock_patiently               lock
//     SpinningCondition, NappingCondition     std::condition_variable
//     pause_briefly, linger                   a short wait that changes nothing
//     Nap                                     a short sleep, in which others need not wake you
//     has_spinner                             a thread is about to look again

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "common/sync/cpus.hpp"
#include "common/sync/deadline.hpp"

namespace pools {

// The spin: stay on the CPU, and look again in a moment.

// On one CPU a spin is useless: the thread that would end it cannot run meanwhile.
inline const bool spinning_can_help = usable_cpus() > 1;

struct Spin {
  int looks;
  int pauses = 1;  // after the first look, and then slowly more; one takes 10 to 40 nanoseconds
};

// Tells the CPU that this is a spin. A yield would give the core away, maybe for milliseconds.
inline void pause_cpu() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

// Returns true as soon as `done()` does, or false after the last look.
template <typename Done>
bool spin_until(Spin spin, Done done) {
  for (int look = 1; !done(); ++look) {
    if (look == spin.looks || !spinning_can_help) return false;
    for (int pause = 0; pause < spin.pauses + look / 2; ++pause) pause_cpu();
  }
  return true;
}

// A few microseconds, in which this thread touches nothing that the others use.
inline void pause_briefly() {
  spin_until({.looks = 2, .pauses = 200}, [] { return false; });
}

// For a mutex that is held only briefly. std::mutex::lock would go to sleep at once.
inline std::unique_lock<std::mutex> lock_soon(std::mutex& mutex, Spin spin = {.looks = 16}) {
  if (!spin_until(spin, [&] { return mutex.try_lock(); })) mutex.lock();
  return {mutex, std::adopt_lock};
}

// For a stream of small jobs. Each change of a mutex's holder moves the data to another core. So a
// thread that finds the mutex taken stays away for a while, and the other does many items in a row.
inline std::unique_lock<std::mutex> lock_patiently(std::mutex& mutex) {
  return lock_soon(mutex, {.looks = 4, .pauses = 400});
}

// A condition variable at which one waiter spins before it sleeps. To notify that waiter is one
// write to memory. The price is the CPU time of the spins that fail.
class SpinningCondition {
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
    if (!ready()) spin(lock, deadline);
    return deadline.wait(sleepers_, lock, ready);
  }

  bool has_spinner() const { return spinner_.load(relaxed) != Spinner::none; }

  // The first half of wait. It may return with no notify.
  void spin(std::unique_lock<std::mutex>& lock, Deadline deadline) {
    if (has_spinner() || deadline.has_passed() || !worth_a_spin()) return;
    spinner_.store(Spinner::spinning, relaxed);
    lock.unlock();
    const auto called = [this] { return spinner_.load(relaxed) == Spinner::called; };
    misses_ = spin_until(longer_than_a_wake_up, called) ? 0 : misses_ + 1;
    lock = lock_soon(*lock.mutex());
    spinner_.store(Spinner::none, relaxed);
  }

 private:
  // Or two threads that answer each other would each be asleep again before the other had woken.
  static constexpr Spin longer_than_a_wake_up{.looks = 64};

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

// The nap: sleep for a short, fixed time, in which nobody needs to wake you. Then find many items
// for the price of one wake-up. A nap that finds little has only made an item late, so after such a
// nap the next 32 waits are ordinary ones.
class Nap {
 public:
  explicit Nap(Timeout length) : length_(length) {}

  // Needs no lock. seq_cst: a thread that sees true has made its change before the nap's end.
  bool in_progress() const { return napping_.load(std::memory_order_seq_cst); }

  // Call it before each wait, with the mutex held. `sleep_until(deadline)` takes the nap, and
  // returns whether it was worth it.
  template <typename Sleep>
  void take_if_due(Deadline deadline, Sleep sleep_until) {
    if (in_progress() || ++waits_ <= 32) return;
    napping_.store(true, std::memory_order_seq_cst);
    if (!sleep_until(std::min(deadline, Deadline::after(length_)))) waits_ = 0;
    napping_.store(false, std::memory_order_seq_cst);
  }

 private:
  const Timeout length_;
  std::atomic<bool> napping_{false};
  unsigned waits_ = 0;
};

// A condition variable that saves up its notifies while one waiter naps. Every call needs the mutex
// held.
class NappingCondition {
 public:
  void notify_one() {
    if (nap_.in_progress()) {
      ++saved_;
    } else {
      sleepers_.notify_one();
    }
  }
  void notify_all() { sleepers_.notify_all(); }

  // Like Deadline::wait.
  template <typename Ready>
  Status wait(std::unique_lock<std::mutex>& lock, Deadline deadline, Ready ready) {
    if (ready()) return Status::ok;
    nap_.take_if_due(deadline, [&](Deadline end) {
      saved_ = 0;
      static_cast<void>(end.wait(sleepers_, lock, ready));
      for (unsigned n = 0; n < saved_; ++n) sleepers_.notify_one();  // None may be lost.
      return saved_ >= 4;
    });
    return deadline.wait(sleepers_, lock, ready);
  }

 private:
  Nap nap_{std::chrono::microseconds(50)};
  unsigned saved_ = 0;  // notifies during this nap
  std::condition_variable sleepers_;
};

}  // namespace pools
