#pragma once

// Finds what the tested code calls an address: a variable, a member or an element, such as
// `count_` or `results[2]`. The inside of a library's object has the name of that object.

#include "common/checker/core/record.hpp"
#include "common/checker/report/debug_info.hpp"

namespace pools::testing::detail {

// Called in the parent process, before a traced run.
void load_names();

// Called on a scheduled thread, while the frames that lead to the address are alive.
Name name_of(Address address);

// The type of the number, enum or pointer that begins at this address. It is null if that is not
// known, or is a bit-field or part of a union. It remembers nothing, so any run may call it.
const Entry* scalar_at(Address address);

}  // namespace pools::testing::detail
