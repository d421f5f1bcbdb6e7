#pragma once

// The calls that are steps of a story. One call of a container's function is one step, however
// much memory it touches. A test's call of the tested code is a step, and so is its return.

#include "common/checker/core/record.hpp"

namespace pools::testing::detail {

bool is_in_library_call();
bool is_in_call_of_container();
bool is_being_assigned(const Variable& variable);

// Whether the tested code makes this access, and to more than a variable of the running call.
bool reaches_out_of_own_call(Address address);

// The library uses this variable, and the step is noted when it returns to the tested code.
void defer_to_return(Variable& variable, Action action, bool is_shared);

}  // namespace pools::testing::detail
