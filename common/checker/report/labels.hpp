#pragma once

// The names in one story. No two objects have the same, and no object has two.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/checker/core/record.hpp"

namespace pools::testing::detail {

class Labels {
 public:
  // All that the story shows, in the order in which it meets them.
  explicit Labels(const std::vector<const Variable*>& variables);

  std::string of(const Variable* variable) const;  // empty for null
  std::string of(const Object* object);            // as in "mutex 1", if it has no variable

 private:
  std::map<const Variable*, std::string> variables_;
  std::map<const Object*, std::string> objects_;
  std::map<std::string, int> unnamed_;  // how many of each kind
};

std::vector<std::string> names_of_threads(const Record& run, bool has_own_code);

}  // namespace pools::testing::detail
