#pragma once

// Schedules that are given, not searched for. tools/pages builds a puzzle's graph from them.

#include "common/checker/search/strategy.hpp"

namespace pools::testing::detail {

// Each line of the standard input is a schedule: the id of the thread to pick at each choice. The
// answer is its story, as one line of JSON. If the list ends before the run does, the story's kind
// is "none", and its message is the next choice: "move 0 2" for the threads that can run, or
// "wake 1 2" for those that a notify_one could wake. No thread wakes spuriously.
void follow_given_schedules(Job job);

// In the child: the next thread on the list. At the end of the list, the run ends here.
Thread& pick_given(const Candidates& candidates, const char* choice);

}  // namespace pools::testing::detail
