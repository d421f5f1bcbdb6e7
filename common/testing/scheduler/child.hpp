#pragma once

#include <csignal>

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

// The parent sends this to a stuck thread, which records where it is and ends the child.
constexpr int stuck_signal = SIGXCPU;

// The whole life of a child process: it runs the job's schedules until one fails.
[[noreturn]] void child_main(Run& shared);

}  // namespace pools::testing::detail
