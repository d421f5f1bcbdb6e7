#pragma once

// Who holds the shared mutexes. The rest of locks.cpp is in models.hpp.

#include "common/checker/memory/regions.hpp"

namespace pools::testing::detail {

void reset_locks();

// A std::shared_mutex calls nothing when it is destroyed, so the end of its memory has to tell.
void check_no_lock_is_held_in(const Region& memory);

}  // namespace pools::testing::detail
