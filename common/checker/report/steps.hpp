#pragma once

// Which of the recorded events are worth a step of the story, and which of those are one step.

#include <cstddef>
#include <string>

#include "common/checker/report/story.hpp"

namespace pools::testing::detail {

constexpr std::size_t longest_print = 2'000;

// What is known of the story as a whole, or up to an event.
struct Setting {
  bool is_given = false;
  bool has_own_code = false;
  bool has_threads = false;  // until there is a second thread, the first only sets things up
};

bool is_told(const Event& event, const Place& place, const Setting& setting);

// Makes `line` part of the step before it, if it is.
bool merge(Line& last, const Line& line);

// `text` is the start of a print. It is cut between two characters.
std::string cut_print(const std::string& text, std::size_t whole_size);

}  // namespace pools::testing::detail
