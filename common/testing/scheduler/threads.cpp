// The life of a scheduled thread: start, finish, join and detach.

#include "common/testing/scheduler/threads.hpp"

#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "common/testing/scheduler/core.hpp"
#include "common/testing/scheduler/objects.hpp"
#include "common/testing/scheduler/real.hpp"
#include "common/testing/scheduler/strategy.hpp"

namespace pools::testing::detail {
namespace {

pthread_key_t exit_key;

// A thread still runs the tested code after its function returns: thread_local destructors, then
// a round of key destructors. This one asks for a second round, and so comes after them all.
void on_thread_exit(void* round) {
  if (round == self) {
    pthread_setspecific(exit_key, &exit_key);
    return;
  }
  if (self == run->threads && run->alive_count > 1) {
    fail(Verdict::leak, "Leaked thread: a thread was started after the scenario was over.");
  }
  note(Action::finish);
  self->wait = Wait::finished;
  int kept = 0;
  for (int i = 0; i < run->alive_count; ++i) {
    if (run->alive[i] != self) run->alive[kept++] = run->alive[i];
  }
  run->alive_count = kept;
  wake_all(Wait::join, self);
  leave_for_good();
}

void* thread_main(void* thread) {
  self = static_cast<Thread*>(thread);
  self->kernel_id = gettid();
  await_baton();
  pthread_setspecific(exit_key, self);
  return self->function(self->argument);
}

Thread& add_thread(void* (*function)(void*), void* argument) {
  if (run->thread_count == max_threads || run->alive_count == max_threads_alive) {
    fail(Verdict::unmodelled, "Too many threads: the scheduler allows %d at once and %d in all.",
         max_threads_alive, max_threads);
  }
  Thread& thread = run->threads[run->thread_count];
  thread = {};
  std::snprintf(thread.name, sizeof thread.name, "thread %d", run->thread_count++);
  thread.deadline = never;
  thread.priority = first_priority();
  thread.function = function;
  thread.argument = argument;
  run->alive[run->alive_count++] = &thread;
  if (run->alive_count > run->peak_alive_count) run->peak_alive_count = run->alive_count;
  return thread;
}

// Really joins a thread, then waits until the kernel has forgotten it too. Tested code that asks
// the kernel about a joined thread thus gets the same answer in every run.
void reap(Thread& thread, void** result) {
  REAL(pthread_join)(thread.handle, result);
  thread.reaped = true;
  while (REAL(syscall)(SYS_tgkill, getpid(), thread.kernel_id, 0) == 0) REAL(usleep)(1);
}

Thread* find_thread(pthread_t handle) {
  for (int i = run->thread_count - 1; i >= 0; --i) {
    Thread& thread = run->threads[i];
    if (!thread.reaped && pthread_equal(thread.handle, handle)) return &thread;
  }
  return nullptr;
}

void await_finish(const Thread& thread) {
  while (thread.wait != Wait::finished) block(Wait::join, &thread);
}

// The scenario's variables lie below a gap in the stack, so that they can be overwritten when it
// has returned, and stay so: a thread that still uses them is then caught.
constexpr int stack_gap = 16 * 1024;

template <int bytes>
[[gnu::noinline]] void call_below(void (*function)(const void*), const void* context) {
  char space[bytes];
  if (function == nullptr) std::memset(space, dead_byte, sizeof space);
  if (function != nullptr) function(context);
  asm volatile("" : : "r"(space) : "memory");  // keeps the optimiser from removing it
}

void* scenario_main(void* /*unused*/) {
  call_below<stack_gap>(run->job.scenario, run->job.context);
  run->scenario_returned = true;
  if (run->alive_count > 1) {
    call_below<4 * stack_gap>(nullptr, nullptr);
    note(Action::leave_scenario);
  }
  for (int i = 1; i < run->thread_count; ++i) await_finish(run->threads[i]);
  for (int i = 1; i < run->thread_count; ++i) {
    Thread& thread = run->threads[i];
    if (thread.reaped) continue;
    if (!thread.detached) fail(Verdict::leak, "Leaked thread: nobody joined %s.", thread.name);
    reap(thread, nullptr);
  }
  return nullptr;
}

void launch(Thread& thread, const pthread_attr_t* attributes) {
  const int error = REAL(pthread_create)(&thread.handle, attributes, thread_main, &thread);
  if (error != 0) fail(Verdict::crash, "The system could not start a thread (error %d).", error);
}

}  // namespace

void run_schedule(std::uint64_t seed) {
  if (run->passed == 0) pthread_key_create(&exit_key, on_thread_exit);
  static_cast<Schedule&>(*run) = {};
  run->seed = seed;
  start_strategy(seed);

  Thread& first = add_thread(scenario_main, nullptr);
  std::snprintf(first.name, sizeof first.name, "the test");
  first.baton = 1;
  run->running = &first;
  launch(first, nullptr);
  REAL(pthread_join)(first.handle, nullptr);
}

extern "C" {

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*function)(void*),
                   void* argument) noexcept {
  if (!scheduled()) return REAL(pthread_create)(handle, attributes, function, argument);
  if (run->creations_until_failure > 0 && --run->creations_until_failure == 0) {
    note(Action::fail_to_start);
    return EAGAIN;
  }
  int detach_state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &detach_state);

  // The real thread is always joinable, and ends when the scheduler says.
  Thread& thread = add_thread(function, argument);
  thread.detached = detach_state == PTHREAD_CREATE_DETACHED;
  launch(thread, thread.detached ? nullptr : attributes);
  *handle = thread.handle;
  note(Action::start, nullptr, &thread);
  if (run->job.traced) capture(thread.stack);
  step();
  return 0;
}

int pthread_join(pthread_t handle, void** result) {
  if (!scheduled()) return REAL(pthread_join)(handle, result);
  step();
  Thread* thread = find_thread(handle);
  if (thread == self) return EDEADLK;
  if (thread != nullptr && thread->wait != Wait::finished) {
    note(Action::begin_join, nullptr, thread);
    await_finish(*thread);
  }
  if (thread == nullptr || thread->reaped || thread->detached) {
    fail(Verdict::misuse, "Misuse: %s joins a thread that is already joined or detached.",
         self->name);
  }
  reap(*thread, result);
  note(Action::join, nullptr, thread);
  return 0;
}

int pthread_detach(pthread_t handle) noexcept {
  if (!scheduled()) return REAL(pthread_detach)(handle);
  Thread* thread = find_thread(handle);
  if (thread == nullptr) return ESRCH;
  thread->detached = true;
  note(Action::detach, nullptr, thread);
  return 0;
}

// std::thread::hardware_concurrency(): a verdict must not depend on the machine.
int get_nprocs() noexcept { return scheduled() ? 4 : REAL(get_nprocs)(); }

}  // extern "C"

}  // namespace pools::testing::detail
