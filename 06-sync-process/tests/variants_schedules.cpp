// The lesson's own functions, run under the scheduler. doctest brings the real main.
#define main lesson_main
#include "06-sync-process/main.cpp"  // NOLINT(bugprone-suspicious-include)
#undef main

#include "common/testing/contract/variants.hpp"

TEST_CASE("one caller keeps only one worker busy") { check_held_jobs("one-caller", 1); }

TEST_CASE("many callers keep exactly N workers busy") { check_held_jobs("many-callers", 3); }
