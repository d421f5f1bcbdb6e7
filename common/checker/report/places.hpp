#pragma once

#include <string>
#include <vector>

#include "common/checker/core/event.hpp"

namespace pools::testing::detail {

// Where a stack is: its innermost line of the tested code, or else of the test. A step inside
// something that this line has called reads "pool.hpp:12, in channel.hpp:80".
struct Place {
  std::string file;  // empty without addr2line or debug information
  int line = 0;
  std::string inside;    // "channel.hpp:80"
  bool is_own = false;   // the line is the tested code's
  bool by_test = false;  // the test's own code takes the step, whoever has called that
  bool in_gate = false;
  bool in_promises = false;  // in what the exercises' checks share
};

// One place for each stack, from one call of addr2line.
std::vector<Place> find_places(const std::vector<const Stack*>& stacks, bool is_program);

}  // namespace pools::testing::detail
