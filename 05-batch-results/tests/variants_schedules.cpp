// The lesson's own functions, run under the scheduler. doctest brings the real main.
#define main lesson_main
#include "05-batch-results/main.cpp"  // NOLINT(bugprone-suspicious-include)
#undef main

#include "common/testing/contract/variants.hpp"

TEST_CASE("a batch on N workers holds exactly N jobs") { check_held_jobs("stream", 3); }

TEST_CASE("results in order on N workers hold exactly N jobs") { check_held_jobs("ordered", 3); }
