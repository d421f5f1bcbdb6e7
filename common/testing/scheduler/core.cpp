#include "common/testing/scheduler/core.hpp"

#include <execinfo.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "common/testing/scheduler/real.hpp"
#include "common/testing/scheduler/strategy.hpp"

namespace pools::testing::detail {
namespace {

// Threads that have only yielded for this long are waiting for a sleeper, so time has to pass.
constexpr int yields_before_time_passes = 1000;

template <typename Predicate>
Candidates& threads_where(Predicate predicate) {
  static Candidates found;
  found.count = 0;
  for (int i = 0; i < run->alive_count; ++i) {
    if (predicate(*run->alive[i])) found.threads[found.count++] = run->alive[i];
  }
  return found;
}

// A thread whose deadline has come stays a waiter until it runs, so a notify can still win.
Candidates& runnable() {
  return threads_where([](const Thread& t) {
    return t.wait == Wait::nothing || t.deadline <= run->now || waits_for_a_free_lock(t);
  });
}

Candidates& waiting(Wait wait) {
  return threads_where([&](const Thread& t) { return t.wait == wait; });
}

Candidates& waiting(Wait wait, const void* target) {
  return threads_where([&](const Thread& t) { return t.wait == wait && t.target == target; });
}

bool move_clock_to_next_deadline() {
  Time next = never;
  for (int i = 0; i < run->alive_count; ++i) {
    const Time deadline = run->alive[i]->deadline;
    if (deadline > run->now && deadline < next) next = deadline;
  }
  if (next == never) return false;
  note(Action::move_clock, nullptr, nullptr, next - run->now);
  run->now = next;
  return true;
}

void wake_one_spuriously() {
  if (Thread* thread = pick_any(waiting(Wait::condition))) {
    wake(*thread);
    thread->woke_spuriously = true;
    ++run->spurious_wakeups;
  }
}

[[noreturn]] void fail_as_all_are_blocked() {
  if (run->scenario_returned) {
    fail(Verdict::leak, "Leaked thread: the scenario is over, but a thread can never finish.");
  }
  fail(Verdict::deadlock, "Deadlock: every thread is waiting, and none is left to wake them.");
}

void count_step() {
  __atomic_store_n(&run->steps, run->steps + 1, __ATOMIC_RELAXED);  // the parent watches it
  if (run->steps <= run->job.max_steps) return;
  fail(Verdict::too_many_steps,
       "%s after %d steps.\nA thread seems to poll or spin where it should wait.",
       run->scenario_returned ? "Leaked thread: the scenario is over, but a thread still runs"
                              : "Endless loop: the scenario has not ended",
       run->job.max_steps);
}

Thread& choose_next() {
  count_step();
  const bool settling = waiting(Wait::settle).count > 0;
  const bool quiet = runnable().count == 0;

  // A spurious wake-up never comes to the rescue of a schedule that could not go on without it.
  if ((settling || !quiet) && wants_spurious_wakeup(quiet)) wake_one_spuriously();

  if (settling) {
    if (runnable().count == 0) wake(*pick_any(waiting(Wait::settle)));
  } else if (quiet) {
    if (!move_clock_to_next_deadline()) fail_as_all_are_blocked();
  } else if (wants_early_timeout() || run->idle_yields > yields_before_time_passes) {
    move_clock_to_next_deadline();
    run->idle_yields = 0;
  }
  return pick_next(runnable());
}

void hand_baton_to(Thread& next) {
  ++run->switches;
  run->running = &next;
  __atomic_store_n(&next.baton, 1, __ATOMIC_RELEASE);
  REAL(syscall)(SYS_futex, &next.baton, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace

void await_baton() {
  while (__atomic_exchange_n(&self->baton, 0, __ATOMIC_ACQUIRE) == 0) {
    REAL(syscall)(SYS_futex, &self->baton, FUTEX_WAIT_PRIVATE, 0, nullptr);
  }
}

void leave_for_good() {
  if (run->alive_count > 0) hand_baton_to(choose_next());
  self = nullptr;
}

void step() {
  const int saved_errno = errno;
  if (run->job.traced) capture(self->stack);
  Thread& next = choose_next();
  if (&next != self) {
    hand_baton_to(next);
    await_baton();
  }
  errno = saved_errno;
}

bool block(Wait wait, const void* target, Time deadline) {
  self->wait = wait;
  self->target = target;
  self->deadline = deadline;
  if (wait != Wait::lock) run->idle_yields = 0;
  step();
  const bool woken = self->wait == Wait::nothing;
  wake(*self);
  return woken;
}

void wake(Thread& thread) {
  thread.wait = Wait::nothing;
  thread.deadline = never;
}

int wake_all(Wait wait, const void* target) {
  const Candidates& waiters = waiting(wait, target);
  for (int i = 0; i < waiters.count; ++i) wake(*waiters.threads[i]);
  return waiters.count;
}

const Thread* wake_one(Wait wait, const void* target) {
  Thread* thread = pick_any(waiting(wait, target));
  if (thread != nullptr) wake(*thread);
  return thread;
}

void note(Action action, const Object* object, const Thread* other, std::int64_t amount) {
  Event& event = run->events[run->event_count++ % events_kept];
  event.thread = self;
  event.action = action;
  event.object = object;
  event.other = other;
  event.amount = amount;
  if (run->job.traced) capture(event.stack);
}

void capture(Stack& stack) {
  Thread* const caller = self;
  self = nullptr;  // the unwinder's own locks are no part of the schedule
  stack.depth = backtrace(stack.frames, Stack::capacity);
  self = caller;
}

void fail(Verdict verdict, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(run->message, sizeof run->message, format, arguments);
  va_end(arguments);
  run->verdict = verdict;
  if (scheduled()) capture(self->stack);
  std::fflush(stdout);
  _exit(EXIT_FAILURE);
}

void require_scenario(const char* function) {
  if (scheduled()) return;
  std::fprintf(stderr, "%s() works only inside a scenario that explore() runs.\n", function);
  std::abort();
}

}  // namespace pools::testing::detail
