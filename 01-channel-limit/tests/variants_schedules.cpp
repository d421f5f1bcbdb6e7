// The lesson's own functions, run under the scheduler. doctest brings the real main.
#define main lesson_main
#include "01-channel-limit/main.cpp"  // NOLINT(bugprone-suspicious-include)
#undef main

#include "common/testing/contract/variants.hpp"

TEST_CASE("N workers hold exactly N jobs") { check_held_jobs("workers", 3); }
