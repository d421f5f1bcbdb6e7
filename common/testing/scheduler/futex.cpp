// The futex system call, on which the standard library builds futures, latches, barriers,
// semaphores, atomic waits and the guards of static variables; and std::call_once.

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>

#include "common/testing/scheduler/clock.hpp"
#include "common/testing/scheduler/core.hpp"
#include "common/testing/scheduler/real.hpp"

// What libstdc++'s std::call_once passes to pthread_once.
extern "C" [[gnu::weak]] void __once_proxy();  // NOLINT(bugprone-reserved-identifier)

namespace pools::testing::detail {
namespace {

long error(int number) {
  errno = number;
  return -1;
}

long futex_wait(const int* word, int expected, Time deadline) {
  step();
  if (__atomic_load_n(word, __ATOMIC_RELAXED) != expected) return error(EAGAIN);
  note(Action::futex_wait);
  return block(Wait::futex, word, deadline) ? 0 : error(ETIMEDOUT);
}

long futex_wake(const int* word, int limit) {
  int woken = 0;
  while (woken < limit && wake_one(Wait::futex, word) != nullptr) ++woken;
  // Whether the library makes a call that wakes nobody depends on addresses: it must be no step.
  if (woken > 0) {
    note(Action::futex_wake, nullptr, nullptr, woken);
    step();
  }
  return woken;
}

long futex(const int* word, int operation, int value, const timespec* time) {
  const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return futex_wait(word, value, time ? deadline_after(*time) : never);
    case FUTEX_WAIT_BITSET:
      return futex_wait(word, value, time ? deadline_at(clock, *time) : never);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
      return futex_wake(word, value);
    default:
      fail(Verdict::unmodelled, "The scheduler does not model futex operation %d.", operation);
  }
}

// Marks a once flag as taken while its function runs, even if that throws. The real pthread_once
// would block a second caller where the scheduler cannot see it.
class OnceInProgress {
 public:
  explicit OnceInProgress(const pthread_once_t* flag) : flag_(flag) {
    while (is_taken(flag)) block(Wait::once, flag);
    next_ = first_;
    first_ = this;
  }
  OnceInProgress(const OnceInProgress&) = delete;
  OnceInProgress& operator=(const OnceInProgress&) = delete;

  ~OnceInProgress() {
    OnceInProgress** link = &first_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    wake_all(Wait::once, flag_);
  }

 private:
  static bool is_taken(const pthread_once_t* flag) {
    const OnceInProgress* call = first_;
    while (call != nullptr && call->flag_ != flag) call = call->next_;
    return call != nullptr;
  }

  static inline OnceInProgress* first_ = nullptr;
  OnceInProgress* next_ = nullptr;
  const pthread_once_t* flag_;
};

}  // namespace

extern "C" {

// Like the C library's, it reads six arguments however many were passed.
[[gnu::no_sanitize_address]] long syscall(long number, ...) noexcept {
  va_list list;
  va_start(list, number);
  void* args[6];
  for (void*& argument : args) argument = va_arg(list, void*);
  va_end(list);

  if (!scheduled() || number != SYS_futex) {
    return REAL(syscall)(number, args[0], args[1], args[2], args[3], args[4], args[5]);
  }
  const auto as_int = [](void* bits) { return static_cast<int>(reinterpret_cast<long>(bits)); };
  return futex(static_cast<int*>(args[0]), as_int(args[1]), as_int(args[2]),
               static_cast<timespec*>(args[3]));
}

int pthread_once(pthread_once_t* flag, void (*function)()) {
  // Other callers are libraries that set themselves up, which is no part of a schedule.
  if (!scheduled() || function != &__once_proxy) return REAL(pthread_once)(flag, function);
  step();
  const OnceInProgress in_progress(flag);
  return REAL(pthread_once)(flag, function);
}

}  // extern "C"

}  // namespace pools::testing::detail
