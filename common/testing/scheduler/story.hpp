#pragma once

#include <string>

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

// What went wrong in a failed schedule, the steps that led there, and where each thread stood.
std::string tell_story(const Run& run);

}  // namespace pools::testing::detail
