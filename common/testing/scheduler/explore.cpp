// The search: try seeds until one fails, look for a shorter failure, and replay that for its story.

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "common/testing/scheduler.hpp"
#include "common/testing/scheduler/core.hpp"
#include "common/testing/scheduler/doctest_bridge.hpp"
#include "common/testing/scheduler/story.hpp"
#include "common/testing/scheduler/supervisor.hpp"

namespace pools::testing::detail {
namespace {

// A new child now and then bounds what a scenario can leak, and may land on a less busy CPU.
constexpr std::uint64_t schedules_per_child = 1000;

// How far to look for a shorter failure. Each failure costs a process.
constexpr std::uint64_t extra_seeds = 300;
constexpr int extra_children = 24;

// Null if the variable is not set, or is empty as make leaves it.
const char* setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing else runs
  return value != nullptr && *value != '\0' ? value : nullptr;
}

std::uint64_t number_setting(const char* name, std::uint64_t otherwise) {
  const char* text = setting(name);
  if (text == nullptr) return otherwise;
  errno = 0;
  const std::uint64_t number = std::strtoull(text, nullptr, 10);
  if (errno != 0 || text[std::strspn(text, "0123456789")] != '\0') {
    throw std::invalid_argument(std::string(name) + " must be a whole number below 2^64, not \"" +
                                text + "\"");
  }
  return number;
}

// Quoted for the shell, and for make, which expands a $ once more before it exports the variable.
std::string quote(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'') quoted += "'\\'";
    if (c == '$') quoted += '$';
    quoted += c;
  }
  return quoted + "'";
}

std::string replay_line(const std::string& variables) {
  const char* command = setting("REPLAY_COMMAND");
  return std::string("\nReplay it:\n  ") + (command ? command : "make test-schedules") + " " +
         variables + " TEST=" + quote(current_test_name());
}

std::string story_with_seed(const Run& failure, Steps steps) {
  return tell_story(failure, steps) + replay_line("SEED=" + std::to_string(failure.seed));
}

// A switch between threads is harder to follow than one more step of the same thread.
int length(const Run& failure) { return failure.steps + failure.switches; }

std::uint64_t seed_of_shortest(const Run& first) {
  // The others are slow to find again, or have printed a report that belongs to this seed.
  const Verdict verdict = first.verdict;
  if (verdict != Verdict::check && verdict != Verdict::deadlock && verdict != Verdict::leak &&
      verdict != Verdict::misuse && verdict != Verdict::exception) {
    return first.seed;
  }
  std::uint64_t best = first.seed;
  Job job = first.job;
  job.silent = true;
  job.max_steps = length(first);
  std::uint64_t tried = 0;
  for (int child = 0; child < extra_children && tried < extra_seeds; ++child) {
    job.first_seed = first.seed + 1 + tried;
    job.schedules = extra_seeds - tried;
    const Attempt attempt(job);
    const Run& other = attempt.result();
    if (other.verdict == Verdict::stuck) break;
    if (other.verdict == verdict && length(other) < job.max_steps) {
      best = other.seed;
      job.max_steps = length(other);
    }
    tried += other.passed + 1;
  }
  return best;
}

std::string explain(const Run& first) {
  Job job = first.job;
  job.schedules = 1;
  job.traced = job.silent = true;
  job.stuck_at = first.verdict == Verdict::stuck ? first.steps + 1 : 0;
  for (const std::uint64_t seed : {seed_of_shortest(first), first.seed}) {
    job.first_seed = seed;
    const Attempt replay(job);
    if (replay.failed()) return story_with_seed(replay.result(), Steps::last_few);
  }
  return tell_story(first, Steps::last_few) +
         "\nThis schedule passes when it runs alone. Does the scenario keep something from one\n"
         "run to the next (a static or captured variable), or read uninitialised memory?\n" +
         replay_line("FIRST_SEED=" + std::to_string(first.job.first_seed) +
                     " SCHEDULES=" + std::to_string(first.passed + 1));
}

std::string try_seeds(Job job, std::uint64_t schedules) {
  if (schedules == 0) throw std::invalid_argument("at least one schedule must be explored");
  for (; schedules > 0; schedules -= job.schedules, job.first_seed += job.schedules) {
    job.schedules = schedules < schedules_per_child ? schedules : schedules_per_child;
    const Attempt attempt(job);
    count_schedules(attempt.result().passed + (attempt.failed() ? 1 : 0));
    if (!attempt.failed()) continue;
    return job.traced ? story_with_seed(attempt.result(), Steps::all) : explain(attempt.result());
  }
  return "";
}

std::string search(const Exploration& options, const std::function<void()>& scenario, bool silent) {
  if (scheduled()) fail(Verdict::unmodelled, "explore() cannot be called inside a scenario.");

  Job job = {};
  job.scenario = [](const void* call) { (*static_cast<const std::function<void()>*>(call))(); };
  job.context = &scenario;
  job.silent = silent;
  job.spurious_wakeups = options.spurious_wakeups;
  job.early_timeouts = options.early_timeouts;
  job.max_steps = options.max_steps;
  job.max_cpu_milliseconds = options.max_cpu_milliseconds;
  if (setting("SEED") != nullptr) {
    job.first_seed = number_setting("SEED", 0);
    job.traced = true;
    return try_seeds(job, 1);
  }
  job.first_seed = number_setting("FIRST_SEED", 1);
  const int schedules = options.schedules > 0 ? options.schedules : 0;
  return try_seeds(job, number_setting("SCHEDULES", static_cast<std::uint64_t>(schedules)));
}

}  // namespace
}  // namespace pools::testing::detail

namespace pools::testing {

std::string find_failure(const Exploration& options, const std::function<void()>& scenario) {
  return detail::search(options, scenario, /*silent=*/true);
}

void explore(const Exploration& options, const std::function<void()>& scenario) {
  detail::report_to_doctest(detail::search(options, scenario, /*silent=*/false).c_str());
}

void explore(const std::function<void()>& scenario) { explore(Exploration{}, scenario); }

}  // namespace pools::testing
