// Puts a whole program under the checker, for `make check`. A program's first call is to the C
// library, which runs the constructors of its globals, then main(), then exit(). That call is
// intercepted here, and made once in each schedule.

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "common/checker/front/publish.hpp"
#include "common/checker/intercept/real.hpp"
#include "common/checker/search/given.hpp"

using Main = int (*)(int, char**, char**);
extern "C" int __libc_start_main(Main main, int argc, char** argv, void* init, void* fini,
                                 void* loader_fini, void* stack_end);

namespace pools::testing::detail {
namespace {

constexpr Budget budget_of_a_program = {.work = 700'000};

struct Start {
  Main main;
  int argc;
  char** argv;
  void* init;
  void* stack_end;
};

void run_program(const void* context) {
  const Start& start = *static_cast<const Start*>(context);
  REAL(__libc_start_main)
  (start.main, start.argc, start.argv, start.init, nullptr, nullptr, start.stack_end);
}

// Returns 0 if nothing was found, 1 for a finding, and 2 if the program cannot be checked.
int check(const Start& start) {
  Job job;
  job.scenario = run_program;
  job.context = &start;
  job.is_program = job.busy_time_passes = true;
  job.max_steps = 100'000;
  job.max_threads = 1'000;
  job.max_cpu_milliseconds = 2'000;

  if (setting("GIVEN_SCHEDULES") != nullptr) {
    follow_given_schedules(job);
    return 0;
  }
  const Outcome outcome = search(job, budget_of_a_program);
  if (!outcome.story) {
    Coverage searched;
    searched.add(outcome);
    std::printf("Searched %s\n", searched.sentence().c_str());
    return 0;
  }
  std::printf("%s\n", publish(*outcome.story, "").c_str());
  return outcome.story->finding >= Finding::unmodelled ? 2 : 1;
}

}  // namespace
}  // namespace pools::testing::detail

int __libc_start_main(Main main, int argc, char** argv, void* init, void* /*fini*/,
                      void* /*loader_fini*/, void* stack_end) {
  int status = 2;
  try {
    status = pools::testing::detail::check({main, argc, argv, init, stack_end});
  } catch (const std::exception& error) {
    std::printf("%s\n", error.what());
  }
  std::fflush(stdout);
  std::_Exit(status);
}
