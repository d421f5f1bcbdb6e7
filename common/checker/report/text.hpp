#pragma once

#include <string>

#include "common/checker/report/story.hpp"

namespace pools::testing::detail {

enum class Steps { last_few, all };

// The story for a terminal.
std::string as_text(const Story& story, Steps steps);

}  // namespace pools::testing::detail
