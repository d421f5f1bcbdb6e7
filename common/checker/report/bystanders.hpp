#pragma once

#include "common/checker/report/story.hpp"

namespace pools::testing::detail {

// In a story that is not short, folds the steps that lead neither to a marked one nor to the
// failure, and all but the last rounds of a long loop.
void fold_bystanders(Story& story);

}  // namespace pools::testing::detail
