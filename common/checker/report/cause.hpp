#pragma once

#include "common/checker/report/story.hpp"

namespace pools::testing::detail {

// Marks the steps where it went wrong, and makes the message name what they have shown.
void mark_cause(Story& story);

bool reads(const Line& step);
bool changes(const Line& step);  // a variable or a container

}  // namespace pools::testing::detail
