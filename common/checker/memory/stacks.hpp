#pragma once

// Follows the calls and returns of each thread, to tell a use of a variable whose function has
// returned.

#include <cstdint>

#include "common/checker/memory/access.hpp"
#include "common/checker/memory/own.hpp"
#include "common/checker/memory/regions.hpp"

namespace pools::testing::detail {

// A call in progress. Stacks grow downwards: its variables lie from `low` up to its caller's `low`.
struct Frame {
  Address low;
  Address frame_pointer;
  Address code;         // somewhere in its function
  std::uint32_t birth;  // on its thread's clock
  bool shared;          // another thread has used its variables
};

// A thread's frames, outermost first. The very first stands for the thread_local variables.
using Frames = OwnVector<Frame>;
const Frames& frames_of(const Thread& thread);

const Thread* stack_owner(Address address);  // null if it lies in no thread's stack

void begin_stack(const Thread& thread, const Region& stack);

void enter_frame(Address low, Address frame_pointer, Address code);
void leave_frame(Address frame_pointer);
void leave_all_frames();

// An array of variable length moves the lower end of the running function's frame.
void set_stack_pointer(Address low);

void check_stack_access(const Use& use);

}  // namespace pools::testing::detail
