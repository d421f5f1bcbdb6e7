#pragma once

// A failed schedule as data: what went wrong, the steps that led there, and where each thread
// stood. text.hpp and json.hpp are two views of it.

#include <cstdint>
#include <string>
#include <vector>

#include "common/checker/report/places.hpp"
#include "common/checker/search/supervisor.hpp"

namespace pools::testing::detail {

// A step, or the state in which a thread ended. wording.cpp lists the actions.
struct Line {
  int thread = -1;  // a place in Story::threads, like `other`; -1 is none
  std::string action;
  std::string object;  // the name of a variable, a mutex or the like
  int other = -1;
  std::string value;
  std::vector<std::string> holds;  // the mutexes of a thread at its end
  Place place;
  bool marked = false;  // this is where it went wrong
};

struct Story {
  Finding finding = Finding::none;
  std::string message;
  std::uint64_t seed = 0;
  std::string replay;  // the command, which the caller fills in
  std::vector<std::string> threads;
  bool lacks_first_steps = false;
  std::vector<Line> steps;
  std::vector<Line> ends;
};

Story tell_story(const Attempt& attempt);

}  // namespace pools::testing::detail
