#include "common/checker/report/bystanders.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "common/checker/report/cause.hpp"

namespace pools::testing::detail {
namespace {

constexpr std::size_t steps_of_a_short_story = 24;
constexpr int rounds_of_a_long_loop = 8;
constexpr int rounds_shown = 2;
constexpr int shortest_fold = 3;

// To share a mutex is not enough for one thread to affect another.
bool affects_others(const Line& step) {
  return changes(step) || step.action.starts_with("notify") || step.action.starts_with("sem_") ||
         step.action == "futex_wake";
}

// Goes back from the end. A thread matters from the point at which it changes what one that matters
// goes on to use.
void fold_other_threads(std::vector<Line>& steps) {
  // A test may have looked at any thread of the tested code, in ways that are no steps.
  const Line& last = steps.back();
  const bool test_failed =
      last.action == "fail_check" && (!last.place.is_own || last.place.by_test);
  std::set<int> threads;
  for (const Line& step : steps) {
    if (step.marked || &step == &last || (test_failed && step.place.is_own))
      threads.insert(step.thread);
  }
  threads.erase(-1);
  if (threads.empty()) return;
  const auto matters = [&](int thread) { return threads.contains(thread); };
  std::set<std::string> objects;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (affects_others(*step) && objects.contains(step->object)) threads.insert(step->thread);
    if (matters(step->thread)) {
      if (!step->object.empty()) objects.insert(step->object);
      if (step->action == "find_locked" || step->action == "fail_to_lock")
        threads.insert(step->other);
      threads.erase(-1);
    } else if (step->action != "print" && step->action != "end") {
      step->folded = !(step->action == "start" && matters(step->other)) &&
                     std::none_of(step->wakes.begin(), step->wakes.end(), matters);
    }
  }
}

void fold_loops(std::vector<Line>& steps) {
  struct Rounds {
    int in_all = 0;
    int left = 0;
  };
  std::map<std::tuple<int, int, std::string, std::string, std::string>, Rounds> loops;
  const auto loop_of = [&](const Line& step) -> Rounds& {
    const std::string object = step.object.substr(0, step.object.find_first_of("[#"));
    const std::string value = step.action == "sleep" ? step.value : "";
    return loops[{step.thread, step.place.line, step.action, object, value}];
  };
  for (const Line& step : steps) loop_of(step).left = ++loop_of(step).in_all;
  for (Line& step : steps) {
    Rounds& rounds = loop_of(step);
    if (--rounds.left >= rounds_shown && rounds.in_all >= rounds_of_a_long_loop) step.folded = true;
  }
}

}  // namespace

void fold_bystanders(Story& story) {
  std::vector<Line>& steps = story.steps;
  if (steps.size() <= steps_of_a_short_story) return;
  fold_other_threads(steps);
  fold_loops(steps);
  for (Line& step : steps) step.folded &= !step.marked;

  const auto is_folded = [](const Line& step) { return step.folded; };
  for (auto first = steps.begin();
       (first = std::find_if(first, steps.end(), is_folded)) != steps.end();) {
    const auto end = std::find_if_not(first, steps.end(), is_folded);
    for (const bool is_worth_it = end - first >= shortest_fold; first != end; ++first)
      first->folded = is_worth_it;
  }
}

}  // namespace pools::testing::detail
