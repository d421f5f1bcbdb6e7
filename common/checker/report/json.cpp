#include "common/checker/report/json.hpp"

#include <cstdio>

#include "common/checker/report/wording.hpp"

namespace pools::testing::detail {
namespace {

std::string quoted(const std::string& text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
      char escaped[8];
      std::snprintf(escaped, sizeof escaped, "\\u%04x", static_cast<unsigned char>(c));
      json += escaped;
    } else {
      json += c;
    }
  }
  return json + '"';
}

template <typename T, typename Write>
std::string list(const std::vector<T>& items, Write write) {
  std::string json;
  for (const T& item : items) json += (json.empty() ? "" : ",") + write(item);
  return "[" + json + "]";
}

}  // namespace

std::string as_json(const Story& story) {
  const auto line_as_json = [&](const Line& line) {
    return "\n{\"thread\":" + std::to_string(line.thread) + ",\"action\":" + quoted(line.action) +
           ",\"object\":" + quoted(line.object) + ",\"other\":" + std::to_string(line.other) +
           ",\"value\":" + quoted(line.value) + ",\"holds\":" + list(line.holds, quoted) +
           ",\"text\":" + quoted(sentence(story, line)) + ",\"file\":" + quoted(line.place.file) +
           ",\"line\":" + std::to_string(line.place.line) +
           ",\"marked\":" + (line.marked ? "true}" : "false}");
  };
  return "{\"kind\":" + quoted(finding_word(story.finding)) +
         ",\"message\":" + quoted(story.message) + ",\"replay\":" + quoted(story.replay) +
         ",\"threads\":" + list(story.threads, quoted) +
         ",\"omitted\":" + (story.lacks_first_steps ? "true" : "false") +
         ",\"steps\":" + list(story.steps, line_as_json) +
         ",\"ends\":" + list(story.ends, line_as_json) + "}\n";
}

}  // namespace pools::testing::detail
