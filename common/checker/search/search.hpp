#pragma once

// The search: every plan up to as many delays as the budget allows, some with more, and then seeds.
// After a failure it looks for a shorter one, and runs that again for its story.

#include <cstdint>
#include <optional>

#include "common/checker/core/record.hpp"
#include "common/checker/report/story.hpp"

namespace pools::testing::detail {

// How much to search. It is counted, never timed, so that a busy machine gives the same verdict.
struct Budget {
  std::uint64_t schedules = 0;  // by seed; the plans may come to a few times as many
  std::uint64_t work = 0;       // or as many as come to this, which is roughly in microseconds
  std::uint64_t work_for_atomics = work / 3;  // for further seeds, if the code's own atomics race
};

struct Outcome {
  std::uint64_t planned = 0;  // how many schedules were run
  std::uint64_t seeded = 0;
  int delays = 0;  // every schedule with up to so many passed
  bool used_std_semaphore = false;
  std::optional<Story> story;  // empty if all passed
};

// SEED, FIRST_SEED and SCHEDULES in the environment override the budget, and leave out the plans.
Outcome search(const Job& job, Budget budget);

// Null if the variable is not set, or is empty as make leaves it.
const char* setting(const char* name);

}  // namespace pools::testing::detail
