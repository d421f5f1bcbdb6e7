#pragma once

// What explore() needs to hear from doctest.

#include <doctest/doctest.h>

namespace pools::testing::detail {

void begin_case(const doctest::TestCaseData& test);
void print_coverage();

}  // namespace pools::testing::detail
