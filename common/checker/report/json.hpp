#pragma once

#include <string>

#include "common/checker/report/story.hpp"

namespace pools::testing::detail {

// The story for a program. docs/testing.md gives the keys.
std::string as_json(const Story& story);

}  // namespace pools::testing::detail
