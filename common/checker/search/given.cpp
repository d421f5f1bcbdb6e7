#include "common/checker/search/given.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "common/checker/report/json.hpp"
#include "common/checker/report/names.hpp"
#include "common/checker/search/supervisor.hpp"

namespace pools::testing::detail {
namespace {

// The parent fills these, and each child uses up its own copy.
char given_line[8'000];
char* choices_left = given_line;

}  // namespace

void follow_given_schedules(Job job) {
  job.is_given = true;
  job.spurious_wakeups = false;
  job.seeds = &no_delays;
  job.schedules = 1;
  load_names();
  const Attempt untraced(job);
  job.first_run = &untraced.result();

  while (std::fgets(given_line, sizeof given_line, stdin) != nullptr) {
    std::string json = as_json(tell_story(Attempt(job)));
    std::erase(json, '\n');
    std::puts(json.c_str());
    std::fflush(stdout);
  }
}

Thread& pick_given(const Candidates& candidates, const char* choice) {
  const char* const before = choices_left;
  const long wanted = std::strtol(before, &choices_left, 10);
  if (choices_left != before) {
    for (int i = 0; i < candidates.count; ++i) {
      if (candidates.threads[i]->id == wanted) return *candidates.threads[i];
    }
    fail(Finding::unmodelled, "The given schedule picks thread %ld, which cannot %s.", wanted,
         choice);
  }
  std::string offer = choice;
  for (int i = 0; i < candidates.count; ++i) {
    offer += " " + std::to_string(candidates.threads[i]->id);
  }
  record->child_is_done = true;
  fail(Finding::none, "%s", offer.c_str());
}

}  // namespace pools::testing::detail
