#pragma once

// What a container holds: those of libstdc++, its strings, and the queue inside a Channel. It finds
// their members by name in the debug information, and calls none of their functions.

#include <cstddef>
#include <optional>
#include <vector>

#include "common/checker/report/values.hpp"

namespace pools::testing::detail {

struct Contents {
  std::size_t size = 0;
  std::vector<Value> first;  // of its elements, in order
  bool is_array = false;     // each lies right after the one before
};

bool is_container(const Entry* type);
bool is_string(const Entry* type);

// With up to `most` elements. It is empty if the container's memory makes no sense.
std::optional<Contents> contents_of(Value container, std::size_t most);

}  // namespace pools::testing::detail
