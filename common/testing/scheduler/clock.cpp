// Virtual time: the clocks, the sleeps and yield.

#include "common/testing/scheduler/clock.hpp"

#include <sched.h>
#include <unistd.h>

#include "common/testing/scheduler/core.hpp"
#include "common/testing/scheduler/real.hpp"
#include "common/testing/scheduler/strategy.hpp"

namespace pools::testing::detail {
namespace {

// A deadline more than 200 years off never comes, so that no clock can overflow.
constexpr Time horizon_seconds = Time{200} * 365 * 24 * 3600;

// What each clock reads when a schedule begins.
Time first_second(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? 1'700'000'000 : 1'000'000;
}

bool is_virtual(clockid_t clock) {
  return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

Time deadline_from(Time start_second, const timespec& time, Time extra_nanoseconds) {
  if (time.tv_sec < -horizon_seconds) return 0;
  if (time.tv_sec > horizon_seconds - start_second) return never;
  return (start_second + time.tv_sec) * one_second + time.tv_nsec + extra_nanoseconds;
}

int sleep_until(Time deadline) {
  note(Action::sleep, nullptr, nullptr, deadline == never ? never : deadline - run->now);
  block(Wait::sleep, nullptr, deadline);
  return 0;
}

}  // namespace

Time deadline_at(clockid_t clock, const timespec& time) {
  return deadline_from(-first_second(clock), time, 0);
}

Time deadline_after(const timespec& duration) {
  return deadline_from(run->now / one_second, duration, run->now % one_second);
}

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (!scheduled() || !is_virtual(clock)) return REAL(clock_gettime)(clock, time);
  *time = {first_second(clock) + run->now / one_second, run->now % one_second};
  return 0;
}

int nanosleep(const timespec* duration, timespec* left) {
  if (!scheduled()) return REAL(nanosleep)(duration, left);
  return sleep_until(deadline_after(*duration));
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (!scheduled()) return REAL(clock_nanosleep)(clock, flags, time, left);
  return sleep_until(flags == TIMER_ABSTIME ? deadline_at(clock, *time) : deadline_after(*time));
}

int usleep(useconds_t microseconds) {
  if (!scheduled()) return REAL(usleep)(microseconds);
  return sleep_until(deadline_after({0, Time{microseconds} * 1000}));
}

unsigned sleep(unsigned seconds) {
  if (!scheduled()) return REAL(sleep)(seconds);
  sleep_until(deadline_after({seconds, 0}));
  return 0;
}

int sched_yield() noexcept {
  if (!scheduled()) return REAL(sched_yield)();
  note(Action::yield);
  ++run->idle_yields;
  demote(*self);  // or a loop that yields could starve the thread that it waits for
  step();
  return 0;
}

}  // extern "C"

// At exit, clang's leak checker locks the allocator and then calls sched_yield. The first lookup of
// the real function allocates, and would wait for that lock for ever. So it is done at the start.
[[gnu::constructor]] static void find_real_yield() { REAL(sched_yield); }

}  // namespace pools::testing::detail
