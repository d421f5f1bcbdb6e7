#include "common/checker/core/baton.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "common/checker/core/trace.hpp"
#include "common/checker/intercept/real.hpp"
#include "common/checker/search/child.hpp"
#include "common/checker/search/strategy.hpp"

namespace pools::testing::detail {
namespace {

// Threads that have only yielded for this long are waiting for a sleeper, so time has to pass.
constexpr int yields_before_time_passes = 1000;
constexpr int spins_in_an_endless_loop = 20'000;

template <typename Predicate>
Candidates& threads_where(Predicate predicate) {
  static Candidates found;
  found.count = 0;
  for (int i = 0; i < record->alive_count; ++i) {
    if (predicate(*record->alive[i])) found.threads[found.count++] = record->alive[i];
  }
  return found;
}

// A thread whose deadline has come stays a waiter until it runs, so a notify can still win.
Candidates& runnable() {
  return threads_where([](const Thread& t) {
    return t.wait == Wait::nothing || t.deadline <= record->now || waits_for_a_free_lock(t);
  });
}

Candidates& waiting(Wait wait) {
  return threads_where([&](const Thread& t) { return t.wait == wait; });
}

Candidates& waiting(Wait wait, const void* target) {
  return threads_where([&](const Thread& t) { return t.wait == wait && t.target == target; });
}

Time next_deadline() {
  Time next = never;
  for (int i = 0; i < record->alive_count; ++i) {
    const Time deadline = record->alive[i]->deadline;
    if (deadline > record->now && deadline < next) next = deadline;
  }
  return next;
}

void move_clock_to(Time time) {
  if (time == never) return;
  note(Action::move_clock, nullptr, nullptr, time - record->now);
  record->now = time;
  record->idle_yields = 0;
}

[[noreturn]] void fail_as_all_are_blocked() {
  if (record->scenario_returned) {
    fail(Finding::leak, "Leaked thread: the scenario is over, but a thread can never finish.");
  }
  fail(Finding::deadlock, "Deadlock: every thread is waiting, and none is left to wake them.");
}

void count_step(Step kind) {
  if (record->last_step != 0 && record->steps >= record->last_step) end_passed_program();
  __atomic_store_n(&record->steps, record->steps + 1, __ATOMIC_RELAXED);  // the parent watches it
  if (kind == Step::atomic || kind == Step::spin) {
    ++record->atomic_steps;
  } else {
    ++self->progress;
    self->clock_reads = 0;
  }
  if (kind == Step::yield || kind == Step::spin || record->job.busy_time_passes) {
    ++record->idle_yields;
  }
  record->spins = kind == Step::spin ? record->spins + 1 : 0;
  self->plain_reads = 0;

  if (record->spins > spins_in_an_endless_loop) {
    fail(Finding::endless,
         "Endless loop: %s spins on a variable that nobody changes.\n"
         "To wait for another thread, use a condition variable.",
         self->name);
  }
  // The library uses atomics too, as in each copy of a shared_ptr, so they have a wider limit.
  const int limit = record->job.max_steps;
  if (record->steps - record->atomic_steps > limit || record->atomic_steps / 4 - 50'000 > limit) {
    fail(Finding::endless,
         "%s after %d steps.\nA thread seems to poll or spin where it should wait.",
         record->scenario_returned ? "Leaked thread: the scenario is over, but a thread still runs"
                                   : "Endless loop: the run has not ended",
         record->steps - 1);
  }
}

Thread& choose_next(Step kind) {
  count_step(kind);
  const bool settling = waiting(Wait::settle).count > 0;
  const bool quiet = runnable().count == 0;

  // A spurious wake-up never comes to the rescue of a schedule that could not go on without it.
  if ((settling || !quiet) && kind != Step::spin) {
    if (Thread* waiter = pick_spurious_wakeup(waiting(Wait::condition), quiet)) {
      wake(*waiter);
      waiter->woke_spuriously = true;
      ++record->spurious_wakeups;
    }
  }

  if (settling) {
    if (runnable().count == 0) wake(*pick_any(waiting(Wait::settle)));
  } else if (quiet) {
    if (next_deadline() == never) fail_as_all_are_blocked();
    move_clock_to(next_deadline());
  } else if (record->idle_yields > yields_before_time_passes ||
             (record->job.early_timeouts && next_deadline() != never && wants_early_timeout())) {
    move_clock_to(next_deadline());
  }
  return pick_next(runnable(), kind);
}

void hand_baton_to(Thread& next) {
  ++record->switches;
  record->running = &next;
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
  if (record->alive_count > 0) {
    hand_baton_to(choose_next(Step::ordinary));
  } else if (record->job.is_program) {
    end_passed_program();
  }
  self = nullptr;
}

void step(Step kind) {
  const int saved_errno = errno;
  catch_up();
  Thread& next = choose_next(kind);
  if (&next != self) {
    if (is_traced() && (self->wait != Wait::nothing || is_recording())) capture(self->stack);
    hand_baton_to(next);
    await_baton();
  }
  errno = saved_errno;
}

bool block(Wait wait, const void* target, Time deadline) {
  self->wait = wait;
  self->target = target;
  self->deadline = deadline;
  if (wait != Wait::lock) record->idle_yields = 0;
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

void fail(Finding finding, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(record->message, sizeof record->message, format, arguments);
  va_end(arguments);
  record->finding = finding;
  if (scheduled() && is_traced()) {
    catch_up();
    capture(self->stack);
  }
  _exit(EXIT_FAILURE);
}

}  // namespace pools::testing::detail
