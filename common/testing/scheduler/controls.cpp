// What a scenario can ask of the scheduler.

#include <cstdio>

#include "common/testing/scheduler.hpp"
#include "common/testing/scheduler/core.hpp"

namespace pools::testing {

using detail::run;

void settle() {
  detail::require_scenario("settle");
  detail::block(detail::Wait::settle, nullptr);
  detail::note(detail::Action::settle);
}

void preempt() {
  if (!detail::scheduled()) return;
  detail::note(detail::Action::preempt);
  detail::step();
}

void name_thread(const std::string& name) {
  if (!detail::scheduled()) return;
  std::snprintf(detail::self->name, sizeof detail::self->name, "%s", name.c_str());
}

void fail_thread_creation(int k) {
  detail::require_scenario("fail_thread_creation");
  run->creations_until_failure = k;
}

int threads_started() {
  detail::require_scenario("threads_started");
  return run->thread_count - 1;
}

int threads_alive() {
  detail::require_scenario("threads_alive");
  return run->alive_count - 1;
}

int peak_threads_alive() {
  detail::require_scenario("peak_threads_alive");
  return run->peak_alive_count - 1;
}

std::uint64_t schedule_seed() {
  detail::require_scenario("schedule_seed");
  return run->seed;
}

}  // namespace pools::testing
