#pragma once

// Keeps the story's state true. It works nothing out from the steps: at each one it looks at the
// variables that the story has met, and at the threads, and records what has changed.

#include <cstddef>

#include "common/checker/core/record.hpp"

namespace pools::testing::detail {

// From now on its changes are recorded, for as long as it has a value and there is room.
void watch(Variable& variable);
void watch_globals();

// Each records what is so once the event of this number has happened.
void look_at_variables(int event);
void look_at_variables(int event, Address written, std::size_t size);
void look_at_threads(int event, Time now);

// Puts the variable's value into the event, if it is known.
void fetch_value(Event& event);

// A destructor or a return has ended the lives of the variables that lie within these bytes.
void forget_variables(Address object, std::size_t size);

}  // namespace pools::testing::detail
