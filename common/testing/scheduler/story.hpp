#pragma once

#include <string>

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

enum class Steps { last_few, all };

// What went wrong in a failed schedule, the steps that led there, and where each thread stood.
std::string tell_story(const Run& run, Steps steps);

}  // namespace pools::testing::detail
