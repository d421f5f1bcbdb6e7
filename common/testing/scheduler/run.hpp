#pragma once

// All that is known about a schedule while it runs. It is plain data in memory that the child
// process shares with its parent, so the parent can tell the story however the child has died.

#include <pthread.h>
#include <sys/types.h>

#include <cstdint>

namespace pools::testing::detail {

constexpr int max_threads = 10'000;
constexpr int max_threads_alive = 2'000;
constexpr int max_objects = 200'000;
constexpr int events_kept = 2'000;

using Time = std::int64_t;  // virtual nanoseconds since the schedule began
constexpr Time never = INT64_MAX;
constexpr Time one_second = 1'000'000'000;

struct Stack {
  static constexpr int capacity = 40;
  int depth;
  void* frames[capacity];  // return addresses, innermost first
};

// What a thread waits for. Beside each kind stands what its target points to.
enum class Wait {
  nothing,
  lock,       // an Object
  condition,  // an Object
  futex,      // the futex word
  once,       // the once flag
  join,       // a Thread
  sleep,
  settle,
  finished,
};

struct Thread {
  char name[40];
  Wait wait;
  const void* target;
  Time deadline;
  bool woke_spuriously;
  std::int64_t priority;
  Stack stack;  // where it last stopped

  void* (*function)(void*);
  void* argument;
  pthread_t handle;
  pid_t kernel_id;
  int baton;  // a futex word: 1 when it is this thread's turn
  bool detached;
  bool reaped;
};

// A mutex, a shared mutex or a condition variable.
struct Object {
  const Thread* owner;
  int depth;    // how often the owner has locked it
  int readers;  // how many threads share it
  bool destroyed;
};

// Nobody wakes the waiters of a mutex. They can all run while it is free, and one of them wins.
inline bool waits_for_a_free_lock(const Thread& thread) {
  if (thread.wait != Wait::lock) return false;
  const auto& lock = *static_cast<const Object*>(thread.target);
  return lock.owner == nullptr && lock.readers == 0;
}

enum class Action {
  lock,
  lock_shared,
  find_locked,
  unlock,
  wait,
  wake,
  wake_spuriously,
  time_out,
  notify_one,
  notify_all,
  destroy,
  futex_wait,
  futex_wake,
  start,
  fail_to_start,
  begin_join,
  join,
  detach,
  finish,
  sleep,
  yield,
  preempt,
  settle,
  leave_scenario,
  move_clock,
};

// One line of the story.
struct Event {
  const Thread* thread;
  Action action;
  const Object* object;
  const Thread* other;
  std::int64_t amount;  // a duration or a number of threads
  Stack stack;
};

enum class Verdict {
  none,
  check,
  deadlock,
  leak,
  misuse,
  exception,
  crash,
  exit,
  unmodelled,
  too_many_steps,
  sanitizer,
  stuck,  // the parent saw no more steps, and ended the child
};

// What a child process is asked to do.
struct Job {
  void (*scenario)(const void*);
  const void* context;
  std::uint64_t first_seed;
  std::uint64_t schedules;
  bool spurious_wakeups;
  bool early_timeouts;
  int max_steps;
  int max_cpu_milliseconds;
  bool traced;   // record a stack at every step, which is slow
  bool silent;   // discard what the scenario prints
  int stuck_at;  // the step after which this schedule is known to get stuck, or 0
};

// The part that starts afresh with each schedule.
struct Schedule {
  std::uint64_t seed;
  Time now;
  int steps;
  int switches;
  int idle_yields;  // yields since a thread last blocked
  int spurious_wakeups;
  int creations_until_failure;
  int thread_count;
  int alive_count;
  int peak_alive_count;
  int object_count;
  int event_count;
  bool scenario_returned;
  Thread* running;
};

struct Run : Schedule {
  Job job;
  std::uint64_t passed;  // how many of the job's schedules have passed
  Verdict verdict;
  char message[2000];

  Thread* alive[max_threads_alive];
  Event events[events_kept];    // a ring
  Thread threads[max_threads];  // the scenario's own comes first
  Object objects[max_objects];
};

}  // namespace pools::testing::detail
