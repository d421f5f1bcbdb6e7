#include "common/checker/report/json.hpp"

#include <cstdio>
#include <utility>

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

using Members = std::vector<std::pair<std::string, std::string>>;

std::string object(const Members& members) {
  std::string json;
  for (const auto& [key, value] : members)
    json.append(json.empty() ? "" : ",").append(quoted(key)).append(":").append(value);
  return "{" + json + "}";
}

std::string integer(int number) { return std::to_string(number); }
std::string boolean(bool is_so) { return is_so ? "true" : "false"; }

std::string line_as_json(const Story& story, const Line& line) {
  Members changed(line.changes.begin(), line.changes.end());
  for (auto& [name, value] : changed) value = quoted(value);
  return "\n" + object({{"thread", integer(line.thread)},
                        {"action", quoted(line.action)},
                        {"object", quoted(line.object)},
                        {"other", integer(line.other)},
                        {"value", quoted(line.value)},
                        {"found", quoted(line.found)},
                        {"weakness", quoted(line.weakness)},
                        {"newer", quoted(line.newer)},
                        {"holds", list(line.holds, quoted)},
                        {"text", quoted(sentence(story, line))},
                        {"file", quoted(line.place.file)},
                        {"line", integer(line.place.line)},
                        {"inside", quoted(line.place.inside)},
                        {"own", boolean(line.place.is_own)},
                        {"changes", object(changed)},
                        {"wakes", list(line.wakes, integer)},
                        {"marked", boolean(line.marked)},
                        {"reason", quoted(line.reason)},
                        {"why", quoted(explanation(story, line))},
                        {"folded", boolean(line.folded)}});
}

}  // namespace

std::string as_json(const Story& story) {
  const auto line = [&](const Line& one) { return line_as_json(story, one); };
  return object({{"kind", quoted(finding_word(story.finding))},
                 {"message", quoted(story.message)},
                 {"replay", quoted(story.replay)},
                 {"threads", list(story.threads, quoted)},
                 {"own", list(story.own, quoted)},
                 {"omitted", boolean(story.lacks_steps)},
                 {"steps", list(story.steps, line)},
                 {"ends", list(story.ends, line)}}) +
         "\n";
}

}  // namespace pools::testing::detail
