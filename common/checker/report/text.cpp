#include "common/checker/report/text.hpp"

#include <algorithm>
#include <sstream>

#include "common/checker/report/wording.hpp"

namespace pools::testing::detail {
namespace {

constexpr std::size_t steps_shown = 20;
constexpr std::size_t threads_shown = 7;

struct Row {
  std::string who;
  std::string what;
  std::string where;
  bool marked = false;
  int count = 1;  // how many rows this one stands for
};

std::string table(const std::vector<Row>& rows) {
  std::size_t who_width = 0;
  std::size_t what_width = 0;
  for (const Row& row : rows) {
    who_width = std::max(who_width, row.who.size());
    if (!row.where.empty()) what_width = std::max(what_width, row.what.size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += (row.marked ? "* " : "  ") + row.who + std::string(who_width - row.who.size() + 2, ' ');
    text += row.what;
    if (!row.where.empty()) text += std::string(what_width - row.what.size() + 2, ' ') + row.where;
    text += '\n';
  }
  return text;
}

Row row_of(const Story& story, const Line& line) {
  const Place& place = line.place;
  std::string where = place.file.empty() ? "" : place.file + ":" + std::to_string(place.line);
  if (!place.inside.empty()) where += ", in " + place.inside;
  return {line.thread < 0 ? "" : story.threads.begin()[line.thread], sentence(story, line), where,
          line.marked};
}

std::string list_faults(const Story& story) {
  std::vector<Row> rows;
  for (const Line& step : story.steps) {
    if (step.marked) rows.push_back(row_of(story, step));
  }
  return table(rows);
}

std::string list_steps(const Story& story, Steps steps) {
  std::vector<Row> rows;
  for (const Line& step : story.steps) {
    if (step.action != "print") {
      rows.push_back(row_of(story, step));
      continue;
    }
    std::istringstream printed(step.value);
    for (Line one = step; std::getline(printed, one.value);) {
      if (!one.value.empty()) rows.push_back(row_of(story, one));
    }
  }
  if (rows.empty()) return "";
  const bool is_cut = steps == Steps::last_few && rows.size() > steps_shown;
  if (is_cut) rows.erase(rows.begin(), rows.end() - steps_shown);
  const char* heading = story.lacks_first_steps ? "The last steps, in order:"
                        : is_cut                ? "The last steps, in order (a replay shows all):"
                                                : "Every step, in order:";
  return std::string("\n") + heading + '\n' + table(rows);
}

// Threads that do the same thing at the same place share a row.
std::string list_ends(const Story& story) {
  std::vector<Row> rows;
  int left_out = 0;
  for (const Line& end : story.ends) {
    const Row row = row_of(story, end);
    const auto same = std::find_if(rows.begin(), rows.end(), [&](const Row& other) {
      return other.what == row.what && other.where == row.where;
    });
    if (same != rows.end()) {
      ++same->count;
    } else if (rows.size() < threads_shown || end.action == "running") {
      rows.push_back(row);
    } else {
      ++left_out;
    }
  }
  for (Row& row : rows) {
    if (row.count > 1) row.who += " (and " + std::to_string(row.count - 1) + " more)";
  }
  if (left_out > 0) rows.push_back({"...", "and " + std::to_string(left_out) + " more", ""});
  return rows.empty() ? "" : "\nThe threads at the end:\n" + table(rows);
}

}  // namespace

std::string as_text(const Story& story, Steps steps) {
  std::string text =
      story.message + '\n' + list_faults(story) + list_steps(story, steps) + list_ends(story);
  if (text.find("SPURIOUSLY") != std::string::npos) {
    text += "\nA wait may return with no notify at all: that is a spurious wake-up.\n";
  }
  if (text.find(" at a gate") != std::string::npos) {
    text += "\nA gate is where the check holds a job on purpose, as if that job took long.\n";
  }
  return text + "\nReplay it:\n  " + story.replay;
}

}  // namespace pools::testing::detail
