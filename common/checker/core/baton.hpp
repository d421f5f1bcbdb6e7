#pragma once

// The heart of the scheduler. Threads are real, but only the one that holds the baton runs, so
// nothing in here needs a lock. Every primitive is modelled with step(), block() and wake().

#include "common/checker/core/record.hpp"

namespace pools::testing::detail {

inline constinit Record* record = nullptr;  // set in the child process only

// Set on scheduled threads only. This kind of thread_local needs no malloc, which also reads it.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread* self = nullptr;

inline bool scheduled() { return self != nullptr; }

// While one exists, this thread's locks and allocations are real, and no part of the schedule.
class Unscheduled {
 public:
  Unscheduled() { self = nullptr; }
  Unscheduled(const Unscheduled&) = delete;
  Unscheduled& operator=(const Unscheduled&) = delete;
  ~Unscheduled() { self = caller_; }

 private:
  Thread* caller_ = self;
};

enum class Step {
  ordinary,
  atomic,      // of the library's, as in a shared_ptr
  own_atomic,  // of the tested code's
  yield,       // the caller asks for another thread to run
  spin,        // it does not ask, but it only looks at memory that does not change
};

struct Candidates {
  int count;
  Thread* threads[max_threads_alive];
};

// A scheduling point: any thread that can run may go next, the caller included.
void step(Step kind = Step::ordinary);

// Stops the caller until it can go on. Returns whether that is because another thread woke it.
bool block(Wait wait, const void* target, Time deadline = never);

void wake(Thread& thread);
int wake_all(Wait wait, const void* target);            // returns how many were waiting
const Thread* wake_one(Wait wait, const void* target);  // any one of them, or null

// A thread's first and last act.
void await_baton();
void leave_for_good();

// Ends the schedule, and the child process with it: its threads cannot be unwound.
[[noreturn, gnu::format(printf, 2, 3)]] void fail(Finding finding, const char* format, ...);

}  // namespace pools::testing::detail
