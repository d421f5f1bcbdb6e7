#pragma once

// What the debug information says of a thread's calls in progress. A depth is a place in
// frames_of(thread), where the outermost call is at 1.

#include <cstddef>
#include <map>
#include <vector>

#include "common/checker/report/values.hpp"

namespace pools::testing::detail {

struct Declared {
  const Entry* entry;
  Value value;
};

// The program's own, by address. The first call reads them, and the parent process makes it.
const std::map<Address, Declared>& globals();

const Entry* function_at(const Thread& thread, std::size_t depth);  // null if it is not known
std::vector<Declared> variables_at(const Thread& thread, std::size_t depth);

// The object whose member function runs there. Its type is null if there is none.
Value object_at(const Thread& thread, std::size_t depth);

// The innermost call, up to `depth`, of a function that is neither sealed nor the compiler's; or 0.
std::size_t open_call(const Thread& thread, std::size_t depth);
std::size_t depth_of(const Thread& thread);

// The frame in which an address of the thread's stack lies, or one past the last.
std::size_t depth_holding(const Thread& thread, Address address);

}  // namespace pools::testing::detail
