#pragma once

// A failed schedule as data: what went wrong, the steps that led there, and where each thread
// stood. text.hpp and json.hpp are two views of it.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/checker/report/places.hpp"
#include "common/checker/search/supervisor.hpp"

namespace pools::testing::detail {

using Values = std::map<std::string, std::string>;  // by name; an empty one is not known

// A step, or the state in which a thread ended. wording.cpp lists the actions and the reasons.
struct Line {
  int thread = -1;  // a place in Story::threads, like `other`; -1 is none
  std::string action;
  std::string object;  // the name of a variable, a mutex or the like
  int other = -1;
  std::string value;
  std::string found;               // the value that an update replaced
  std::string weakness;            // what an atomic operation did that taking turns cannot explain
  std::string newer;               // the value of the other thread's write that it missed
  std::vector<std::string> holds;  // the mutexes of a thread at its end
  Place place;

  Values changes;          // how the state differs from that after the step before
  std::vector<int> wakes;  // the threads that have stopped waiting since then

  bool marked = false;  // this is where it went wrong
  std::string reason;   // why it is marked, unless the step says that itself
  bool folded = false;  // it is a bystander's, or an earlier round of a loop
};

struct Story {
  Finding finding = Finding::none;
  std::string message;
  std::uint64_t seed = 0;
  std::string replay;  // the command, which the caller fills in
  std::vector<std::string> threads;
  std::vector<std::string> own;  // the tested code's variables and mutexes, not the test's
  bool lacks_steps = false;
  bool counted_threads = false;  // the test did, and took no step between that and the failure
  std::vector<Line> steps;
  std::vector<Line> ends;
};

Story tell_story(const Attempt& attempt);

}  // namespace pools::testing::detail
