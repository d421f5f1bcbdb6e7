#pragma once

// How the outcome of a search reaches its reader.

#include <map>
#include <string>

#include "common/checker/search/search.hpp"

namespace pools::testing::detail {

// Returns the story as text, and writes it as JSON if STORY_FILE is set. Its replay command ends
// with `variables`.
std::string publish(Story story, const std::string& variables);

// Adds up searches that passed, to say what they covered.
class Coverage {
 public:
  void add(const Outcome& outcome);
  std::uint64_t schedules() const { return planned_ + seeded_; }
  std::string sentence() const;

 private:
  std::string schedules_in_words() const;

  bool used_std_semaphore_ = false;
  std::uint64_t planned_ = 0;
  std::uint64_t seeded_ = 0;
  std::map<int, int> scenarios_by_delays_;
};

}  // namespace pools::testing::detail
