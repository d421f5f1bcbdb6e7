#include "common/checker/report/text.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "common/checker/report/wording.hpp"

namespace pools::testing::detail {
namespace {

constexpr std::size_t steps_shown = 24;
constexpr std::size_t printed_lines_shown = 6;
constexpr std::size_t variables_shown = 8;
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

std::string list_cause(const Story& story) {
  std::vector<Row> rows;
  for (const Line& step : story.steps) {
    if (!step.marked) continue;
    rows.push_back(row_of(story, step));
    if (!step.reason.empty()) rows.push_back({"", "^ " + explanation(story, step), ""});
  }
  return rows.empty() ? "" : "\nWhere it went wrong:\n" + table(rows);
}

void add_rows(const Story& story, const Line& step, std::vector<Row>& rows) {
  if (step.action != "print") return rows.push_back(row_of(story, step));
  std::istringstream printed(step.value);
  for (Line one = step; std::getline(printed, one.value);) {
    if (!one.value.empty()) rows.push_back(row_of(story, one));
  }
}

// The last rows of the steps that bear on the failure, and the marked steps before those.
std::vector<Row> rows_that_lead_there(const Story& story, bool& is_cut) {
  std::vector<Row> rows;  // the last first
  int left_out = 0;
  for (auto step = story.steps.rbegin(); step != story.steps.rend(); ++step) {
    if (step->action == "end") continue;
    if (!step->marked && (step->folded || step->action == "gap" || rows.size() >= steps_shown)) {
      is_cut = true;
      if (left_out++ > 0) rows.pop_back();
      const std::string count = story.lacks_steps ? "" : std::to_string(left_out) + " ";
      rows.push_back({"...", count + (count == "1 " ? "other step" : "other steps"), ""});
      continue;
    }
    left_out = 0;
    std::vector<Row> own;
    add_rows(story, *step, own);
    if (own.size() > printed_lines_shown) {
      is_cut = true;
      own.erase(own.begin(), own.end() - printed_lines_shown);
      own.front() = {"...", "other lines of that print", ""};
    }
    rows.insert(rows.end(), own.rbegin(), own.rend());
  }
  return {rows.rbegin(), rows.rend()};
}

std::string list_steps(const Story& story, Steps steps) {
  std::vector<Row> rows;
  bool is_cut = false;
  if (steps == Steps::last_few) {
    rows = rows_that_lead_there(story, is_cut);
  } else {
    for (const Line& step : story.steps) {
      if (step.action != "end") add_rows(story, step, rows);
    }
  }
  const char* heading =
      is_cut              ? (story.lacks_steps ? "The steps that lead there (a replay shows more):"
                                               : "The steps that lead there (a replay shows all):")
      : story.lacks_steps ? "The steps that were kept, in order:"
                          : "Every step, in order:";
  return rows.empty() ? "" : std::string("\n") + heading + '\n' + table(rows);
}

// The tested code's come first.
std::string list_variables(const Story& story) {
  Values state;
  for (const Line& step : story.steps) {
    for (const auto& [name, value] : step.changes) state[name] = value;
  }
  std::vector<std::string> names = story.own;
  for (auto step = story.steps.rbegin(); step != story.steps.rend(); ++step) {
    if (!step->folded) names.push_back(step->object);
  }
  std::vector<Row> rows;
  for (const std::string& name : names) {
    const std::string value = std::exchange(state[name], "");
    if (!value.empty()) rows.push_back({name, value, ""});
  }
  if (rows.size() > variables_shown + 1) {
    rows[variables_shown] = {"...",
                             "and " + std::to_string(rows.size() - variables_shown) + " more", ""};
    rows.resize(variables_shown + 1);
  }
  return rows.empty() ? "" : "\nThe variables at the end:\n" + table(rows);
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
    } else if (rows.size() < threads_shown || end.action == "running" || end.action == "failed") {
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
  std::string text = story.message + '\n' + list_cause(story) + list_steps(story, steps) +
                     list_variables(story) + list_ends(story);
  if (text.find("wakes SPURIOUSLY") != std::string::npos) {
    text += "\nA wait may return with no notify at all: that is a spurious wake-up.\n";
  }
  if (text.find("and fails SPURIOUSLY") != std::string::npos) {
    text += "\ntry_acquire may fail although a permit is free.\n";
  }
  if (text.find("which fails SPURIOUSLY") != std::string::npos) {
    text +=
        "\ncompare_exchange_weak may fail although the value is the expected one. Call it in a "
        "loop.\n";
  }
  if (text.find("an OLD value") != std::string::npos ||
      text.find("as EARLIER") != std::string::npos) {
    text +=
        "\nNothing orders those two steps. Release and acquire, seq_cst or a mutex can order "
        "them.\n";
  }
  if (text.find(" at a gate") != std::string::npos) {
    text += "\nA gate is where the check holds a job on purpose, as if that job took long.\n";
  }
  return text + "\nReplay it:\n  " + story.replay;
}

}  // namespace pools::testing::detail
