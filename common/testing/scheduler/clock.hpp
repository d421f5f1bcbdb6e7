#pragma once

// Turns the C library's times into virtual deadlines.

#include <ctime>

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

Time deadline_at(clockid_t clock, const timespec& time);
Time deadline_after(const timespec& duration);

}  // namespace pools::testing::detail
