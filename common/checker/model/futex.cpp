// The futex system call, on which the standard library builds futures, latches, barriers
// and atomic waits. It orders nothing: the atomics around it do.

#include <linux/futex.h>

#include <cerrno>

#include "common/checker/core/trace.hpp"
#include "common/checker/model/models.hpp"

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
  step(Step::atomic);
  int woken = 0;
  while (woken < limit && wake_one(Wait::futex, word) != nullptr) ++woken;
  if (woken > 0) note(Action::futex_wake, nullptr, nullptr, woken);
  return woken;
}

}  // namespace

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
      fail(Finding::unmodelled, "The scheduler does not model futex operation %d.", operation);
  }
}

}  // namespace pools::testing::detail
