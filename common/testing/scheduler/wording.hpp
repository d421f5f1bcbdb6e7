#pragma once

#include <string>
#include <vector>

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

// Puts threads and events into words. Mutexes and condition variables get their numbers in the
// order in which the story first mentions them.
class Wording {
 public:
  explicit Wording(const Run& run) : run_(run) {}

  std::string name(const Thread* thread) const;
  std::string state(const Thread& thread, bool in_gate);
  std::string action(const Event& event, bool in_gate);  // empty if it is not worth a line

 private:
  std::string mutex(const void* object);
  std::string condition(const void* object);
  std::string holder(const Object& lock) const;
  std::string waiting(const Thread& thread, bool in_gate);

  const Run& run_;
  std::vector<const void*> mutexes_;
  std::vector<const void*> conditions_;
};

}  // namespace pools::testing::detail
