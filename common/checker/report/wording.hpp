#pragma once

// The words of a story: a short one for each action, which programs read, and a sentence in
// English.

#include <string>

#include "common/checker/report/story.hpp"

namespace pools::testing::detail {

const char* finding_word(Finding finding);
const char* action_word(const Event& event);
const char* weakness_word(Weakness weakness);
const char* state_word(const Record& run, const Thread& thread);

std::string value_of(const Event& event);  // empty if it has none that is worth showing
std::string value_of(const Event& event, std::int64_t bits);  // another value of its variable
std::string duration(Time nanoseconds);

// What the line's thread does, as in "reads count_ (1)".
std::string sentence(const Story& story, const Line& line);

// Why it is marked. Empty if that needs no words.
std::string explanation(const Story& story, const Line& line);

}  // namespace pools::testing::detail
