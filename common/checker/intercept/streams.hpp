#pragma once

#include "common/checker/core/record.hpp"

namespace pools::testing::detail {

// Threads may share std::cout and its kin, unless the program has called sync_with_stdio(false).
bool is_in_standard_stream(Address address);

}  // namespace pools::testing::detail
