#pragma once

#include <cstdint>

namespace pools::testing::detail {

// Runs the job's scenario once, on a fresh thread. It returns only if the schedule passes.
void run_schedule(std::uint64_t seed);

}  // namespace pools::testing::detail
