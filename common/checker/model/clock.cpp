// Virtual time. It stands still while threads compute, and jumps when they all wait.

#include <algorithm>

#include "common/checker/core/trace.hpp"
#include "common/checker/model/models.hpp"

namespace pools::testing::detail {
namespace {

// A deadline more than 200 years off never comes, so that no clock can overflow.
constexpr Time horizon_seconds = Time{200} * 365 * 24 * 3600;

// What each clock reads when a schedule begins.
Time first_second(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? 1'700'000'000 : 1'000'000;
}

Time deadline_from(Time start_second, const timespec& time, Time extra_nanoseconds) {
  if (time.tv_sec < -horizon_seconds) return 0;
  if (time.tv_sec > horizon_seconds - start_second) return never;
  return (start_second + time.tv_sec) * one_second + time.tv_nsec + extra_nanoseconds;
}

// A thread that reads the clock this often, and does nothing else, is waiting for it to move.
constexpr int reads_of_a_watcher = 200;

void let_watched_time_pass() {
  const int reads = ++self->clock_reads;
  if (reads <= reads_of_a_watcher) return;
  sleep_until(record->now + (Time{1000} << std::min((reads - reads_of_a_watcher) / 4, 20)));
  self->clock_reads = reads;
}

}  // namespace

bool is_virtual(clockid_t clock) {
  return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

timespec read_clock(clockid_t clock) {
  let_watched_time_pass();
  return {first_second(clock) + record->now / one_second, record->now % one_second};
}

Time deadline_at(clockid_t clock, const timespec& time) {
  return deadline_from(-first_second(clock), time, 0);
}

Time deadline_after(const timespec& duration) {
  return deadline_from(record->now / one_second, duration, record->now % one_second);
}

int sleep_until(Time deadline) {
  note(Action::sleep, nullptr, nullptr, deadline == never ? never : deadline - record->now);
  block(Wait::sleep, nullptr, deadline);
  return 0;
}

}  // namespace pools::testing::detail
