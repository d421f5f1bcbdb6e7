#pragma once

// All that the scheduler needs from doctest.

#include <cstdint>

namespace pools::testing::detail {

const char* current_test_name();
void count_schedules(std::uint64_t explored);

// Fails the current test case with this story, or counts one passed assertion if it is empty.
void report_to_doctest(const char* story);

}  // namespace pools::testing::detail
