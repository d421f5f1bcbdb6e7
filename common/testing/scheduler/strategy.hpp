#pragma once

// Every choice in a schedule. Each follows from the seed alone, which is why a seed replays.

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

struct Candidates {
  int count;
  Thread* threads[max_threads_alive];
};

void start_strategy(std::uint64_t seed);

Thread& pick_next(const Candidates& runnable);
Thread* pick_any(const Candidates& candidates);  // null if there are none

std::int64_t first_priority();
void demote(Thread& thread);

bool wants_spurious_wakeup(bool about_to_settle);
bool wants_early_timeout();
bool wants_step_before_unlock();
bool wants_stall_before_wait();

}  // namespace pools::testing::detail
