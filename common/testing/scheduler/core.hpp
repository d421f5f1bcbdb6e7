#pragma once

// The heart of the scheduler. Threads are real, but only the one that holds the baton runs, so
// nothing in here needs a lock. Every primitive is modelled with step(), block() and wake().

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

inline constinit Run* run = nullptr;                   // set in the child process only
inline constinit thread_local Thread* self = nullptr;  // set on scheduled threads only

inline bool scheduled() { return self != nullptr; }

// A scheduling point: any thread that can run may go next, the caller included.
void step();

// Stops the caller until it can go on. Returns whether that is because another thread woke it.
bool block(Wait wait, const void* target, Time deadline = never);

void wake(Thread& thread);
int wake_all(Wait wait, const void* target);            // returns how many were waiting
const Thread* wake_one(Wait wait, const void* target);  // any one of them, or null

// A thread's first and last act.
void await_baton();
void leave_for_good();

// Adds a line to the story.
void note(Action action, const Object* object = nullptr, const Thread* other = nullptr,
          std::int64_t amount = 0);
void capture(Stack& stack);

// Ends the schedule, and the child process with it: its threads cannot be unwound.
[[noreturn, gnu::format(printf, 2, 3)]] void fail(Verdict verdict, const char* format, ...);

// For calls that make no sense outside a scenario.
void require_scenario(const char* function);

}  // namespace pools::testing::detail
