#include "common/checker/search/search.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include "common/checker/report/names.hpp"
#include "common/checker/search/strategy.hpp"
#include "common/checker/search/supervisor.hpp"

namespace pools::testing::detail {
namespace {

using Seeds = std::vector<std::uint64_t>;
using Failure = std::unique_ptr<const Attempt>;  // null if there was none

constexpr std::uint64_t plans_for_each_seed = 3;
constexpr std::uint64_t most_seeds_by_work = 1000;

// How far to look for a shorter failure. Each failure costs a process.
constexpr std::uint64_t work_for_shortening = 200'000;
constexpr int failures_compared = 24;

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

Seeds seeds_from(std::uint64_t first, std::uint64_t count) {
  Seeds seeds(count);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

std::uint64_t work_of(const Record& run) {
  const int new_process = run.job.is_program || run.left_traces ? 1000 : 0;
  return run.accesses / 40 +
         static_cast<std::uint64_t>(new_process + 50 * run.thread_count + run.steps + run.switches);
}

// A switch between threads is harder to follow than one more step of the same thread.
int length_of(const Record& run) { return run.steps + 2 * run.switches; }

struct Progress {
  std::vector<int> alternatives;  // of each schedule that passed
  std::uint64_t work = 0;         // of the last
  bool drew_seed = false;
  Failure failure;

  std::size_t tried() const { return alternatives.size() + (failure ? 1 : 0); }
};

// Runs the schedules in order, up to the first that fails.
Progress run(Job job, std::span<const std::uint64_t> seeds) {
  Progress progress;
  while (progress.tried() < seeds.size() && !progress.failure) {
    const auto left = seeds.subspan(progress.tried());
    job.seeds = left.data();
    job.schedules = static_cast<int>(std::min<std::size_t>(left.size(), schedules_per_child));
    auto attempt = std::make_unique<const Attempt>(job);
    const Record& last = attempt->result();
    progress.alternatives.insert(progress.alternatives.end(), last.alternatives_of,
                                 last.alternatives_of + last.passed);
    progress.work = work_of(last);
    progress.drew_seed = last.drew_seed;
    if (attempt->failed()) progress.failure = std::move(attempt);
  }
  return progress;
}

// The plans with one more delay, after the last that these have; but no more than `limit` + 1.
Seeds with_one_more_delay(const Seeds& plans, const std::vector<int>& alternatives, int delays,
                          std::uint64_t limit) {
  std::uint64_t place = 1;
  for (int i = 0; i < delays; ++i) place *= plan_base;
  limit = std::min(limit, plan_base - 2);
  Seeds deeper;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    for (int n = 1; n <= alternatives[i] && deeper.size() <= limit; ++n) {
      deeper.push_back(plans[i] + static_cast<std::uint64_t>(n) * place);
    }
  }
  return deeper;
}

Failure shorten(Failure best, Seeds candidates) {
  // A run that does not end is slow to find again.
  const Job job = best->result().job;
  const Finding finding = best->result().finding;
  if (finding == Finding::stuck || finding == Finding::endless || finding == Finding::nested) {
    return best;
  }
  candidates.resize(std::min(candidates.size(), work_for_shortening / work_of(best->result())));
  std::span<const std::uint64_t> left = candidates;
  for (int i = 0; i < failures_compared && !left.empty(); ++i) {
    Progress progress = run(job, left);
    left = left.subspan(progress.tried());
    if (!progress.failure) break;
    const Record& other = progress.failure->result();
    if (other.finding == Finding::stuck || other.finding == Finding::endless) break;
    if (other.finding == finding && length_of(other) < length_of(best->result())) {
      best = std::move(progress.failure);
    }
  }
  return best;
}

Story explain(const Attempt& failure) {
  const Record& first = failure.result();
  if (first.finding == Finding::nested) return tell_story(failure);
  load_names();
  Job job = first.job;
  job.seeds = &first.seed;
  job.schedules = 1;
  job.first_run = &first;
  job.max_cpu_milliseconds *= 5;  // it is slower, and must still get as far
  const Attempt traced(job);
  if (traced.result().finding == first.finding) return tell_story(traced);
  Story story = tell_story(failure);
  story.message +=
      "\nThis schedule went another way when it ran again, so its steps are unknown. Does the code"
      "\nread uninitialised memory, a file or the time that it has used of the CPU?";
  return story;
}

Outcome replay(Job job, std::uint64_t seed) {
  Outcome outcome = {.seeded = 1, .story = {}};
  if (const Failure failure = run(job, Seeds{seed}).failure) {
    outcome.story = explain(*failure);
  } else {
    job.shows_output = true;  // there is no story to hold the prints
    run(job, Seeds{seed});
  }
  return outcome;
}

// `shorter` holds plans that may fail in fewer steps than a seed does.
void try_seeds(const Job& job, std::uint64_t first, std::uint64_t count, Seeds shorter,
               Outcome& outcome) {
  while (outcome.seeded < count && !outcome.story) {
    const std::uint64_t batch =
        std::min<std::uint64_t>(count - outcome.seeded, schedules_per_child);
    Progress progress = run(job, seeds_from(first + outcome.seeded, batch));
    outcome.seeded += progress.tried();
    if (!progress.failure) continue;
    const Seeds later = seeds_from(first + outcome.seeded, 300);
    shorter.insert(shorter.begin(), later.begin(), later.end());
    outcome.story = explain(*shorten(std::move(progress.failure), shorter));
  }
}

}  // namespace

const char* setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing else runs
  return value != nullptr && *value != '\0' ? value : nullptr;
}

Outcome search(const Job& job, Budget budget) {
  if (setting("SEED") != nullptr) return replay(job, number_setting("SEED", 0));
  Outcome outcome;
  const std::uint64_t usual = budget.work == 0 ? budget.schedules : most_seeds_by_work;
  std::uint64_t schedules = number_setting("SCHEDULES", usual);
  if (schedules == 0) throw std::invalid_argument("at least one schedule must be explored");
  if (setting("FIRST_SEED") != nullptr || setting("SCHEDULES") != nullptr) {
    try_seeds(job, number_setting("FIRST_SEED", 1), schedules, {}, outcome);
    return outcome;
  }

  // A number of delays is tried whole or not at all, so that a pass can say what it covered.
  Seeds plans = {no_delays};
  for (int delays = 0;; ++delays) {
    Progress progress = run(job, plans);
    outcome.planned += progress.tried();
    if (progress.failure) {
      plans.erase(plans.begin(), plans.begin() + static_cast<long>(progress.tried()));
      outcome.story = explain(*shorten(std::move(progress.failure), plans));
      return outcome;
    }
    outcome.delays = delays;
    if (delays == 0 && budget.work != 0) {
      schedules = std::clamp<std::uint64_t>(budget.work / progress.work, 3, most_seeds_by_work);
    }
    if (delays == max_delays || progress.drew_seed) {
      plans.clear();
      break;
    }
    const std::uint64_t left = plans_for_each_seed * schedules - outcome.planned;
    plans = with_one_more_delay(plans, progress.alternatives, delays, left);
    if (plans.size() > std::min(left, plan_base - 2)) break;
  }
  try_seeds(job, 1, schedules - 1, plans, outcome);  // the plan with no delays counts as one
  return outcome;
}

}  // namespace pools::testing::detail
