// The lesson's own functions, run under the scheduler. doctest brings the real main.
#define main lesson_main
#include "04-func-pool/main.cpp"  // NOLINT(bugprone-suspicious-include)
#undef main

#include "common/testing/contract/variants.hpp"

TEST_CASE("a pool of N holds exactly N jobs") {
  for (const char* variant : {"typed", "tasks", "ring"}) check_held_jobs(variant, 3);
}
