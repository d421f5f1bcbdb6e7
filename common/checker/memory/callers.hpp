#pragma once

// Whose code is running: the tested code's own, or the standard library's? Both are compiled into
// the program, and only the names of their functions tell them apart.

#include "common/checker/memory/stacks.hpp"

namespace pools::testing::detail {

// Called in the parent process, before its first child.
void load_callers();

// Who asked for the running thread's operation. Thin wrappers such as std::atomic are looked
// through.
struct Caller {
  bool is_library = false;
  bool is_atomic_shared_ptr = false;
  bool is_table_of_waiters = false;  // which the library keeps for atomic waits
  bool through_std_semaphore = false;
};
Caller find_caller();

// The std::atomic on which the tested code is calling notify_one or notify_all, or 0.
Address atomic_being_notified();

}  // namespace pools::testing::detail
