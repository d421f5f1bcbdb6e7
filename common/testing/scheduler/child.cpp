// Sets up the child process, and turns each way in which it can die into a verdict.

#include "common/testing/scheduler/child.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <initializer_list>

#include "common/testing/scheduler/core.hpp"
#include "common/testing/scheduler/threads.hpp"

namespace pools::testing::detail {
namespace {

const char* culprit() { return run->running->name; }

// Records where the thread is, and dies of the signal. The parent does the rest.
void on_signal(int number) {
  if (scheduled()) {
    Stack& stack = self->stack;
    capture(stack);
    // The frame under the handler's is the interrupted instruction itself, not a return address.
    for (int i = 0; i + 1 < stack.depth; ++i) {
      if (stack.frames[i] != __builtin_return_address(0)) continue;
      stack.frames[i + 1] = static_cast<char*>(stack.frames[i + 1]) + 1;
    }
  }
  std::raise(number);
}

// Nothing catches an exception that leaves a thread, so the stack still shows where it was thrown.
[[noreturn]] void on_terminate() {
  if (!std::current_exception()) {
    fail(Verdict::exception,
         "std::terminate was called on %s.\n"
         "The usual cause: a std::thread is destroyed or overwritten before it is joined.",
         culprit());
  }
  try {
    throw;
  } catch (const std::exception& error) {
    fail(Verdict::exception, "Uncaught exception on %s: %s", culprit(), error.what());
  } catch (...) {
    fail(Verdict::exception, "Uncaught exception on %s, not a std::exception.", culprit());
  }
}

void on_exit_call() {
  fail(Verdict::exit, "Early exit: %s called exit() before the scenario was over.", culprit());
}

void catch_every_ending() {
  struct sigaction action = {};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, stuck_signal}) {
    sigaction(number, &action, nullptr);
  }
  std::set_terminate(on_terminate);
  std::atexit(on_exit_call);

  const rlimit no_core_file = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // never outlive the parent

  Stack warm_up;
  capture(warm_up);  // the first backtrace loads a library, which a signal handler must not do
}

// Only one thread runs at a time, and the baton passes fastest within one CPU. If a call here is
// refused, the schedules are the same, only slower.
void make_switches_cheap() {
  cpu_set_t one_cpu;
  CPU_ZERO(&one_cpu);
  CPU_SET(static_cast<unsigned>(sched_getcpu()), &one_cpu);
  sched_setaffinity(0, sizeof one_cpu, &one_cpu);

  // A woken thread then waits for its waker to block, instead of interrupting it.
  const sched_param no_priority = {};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);

  // The C library keeps only 40 MiB of old stacks for reuse.
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  pthread_attr_setstacksize(&small_stack, std::size_t{1} << 20);
  pthread_setattr_default_np(&small_stack);
  pthread_attr_destroy(&small_stack);
}

void discard_output() {
  const int null = open("/dev/null", O_WRONLY);
  dup2(null, STDOUT_FILENO);
  dup2(null, STDERR_FILENO);
}

}  // namespace

void child_main(Run& shared) {
  run = &shared;
  catch_every_ending();
  make_switches_cheap();
  if (run->job.silent) discard_output();

  while (run->passed < run->job.schedules) {
    run_schedule(run->job.first_seed + run->passed);
    __atomic_store_n(&run->passed, run->passed + 1, __ATOMIC_RELAXED);  // the parent watches it
  }
  std::fflush(stdout);
  _exit(EXIT_SUCCESS);
}

// AddressSanitizer calls this before it prints a report and ends the process.
extern "C" void __asan_on_error() {  // NOLINT(bugprone-reserved-identifier)
  if (!scheduled()) return;
  capture(self->stack);
  std::snprintf(run->message, sizeof run->message,
                "Memory error on %s: AddressSanitizer's report is above.", culprit());
  run->verdict = Verdict::sanitizer;
  self = nullptr;
}

}  // namespace pools::testing::detail
