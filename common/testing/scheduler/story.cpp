#include "common/testing/scheduler/story.hpp"

#include "common/testing/scheduler/places.hpp"
#include "common/testing/scheduler/wording.hpp"

namespace pools::testing::detail {
namespace {

constexpr std::size_t steps_shown = 14;
constexpr std::size_t threads_shown = 7;

struct Row {
  std::string who;
  std::string what;
  std::string where;
  int count = 1;  // how many rows this one stands for
};

std::string table(const std::vector<Row>& rows) {
  std::size_t who_width = 0;
  std::size_t what_width = 0;
  for (const Row& row : rows) {
    if (row.who.size() > who_width) who_width = row.who.size();
    if (row.what.size() > what_width) what_width = row.what.size();
  }
  std::string text;
  for (const Row& row : rows) {
    text += "  " + row.who + std::string(who_width - row.who.size() + 2, ' ') + row.what;
    if (!row.where.empty()) text += std::string(what_width - row.what.size() + 2, ' ') + row.where;
    text += '\n';
  }
  return text;
}

// The ring's events, oldest first: `index` counts from 0 to kept_events().
int kept_events(const Run& run) {
  return run.event_count < events_kept ? run.event_count : events_kept;
}
const Event& kept_event(const Run& run, int index) {
  return run.events[(run.event_count - kept_events(run) + index) % events_kept];
}

bool is_repeat(const Event& a, const Event& b) {
  return a.thread == b.thread && a.action == Action::yield && b.action == Action::yield;
}

const char* heading(const Run& run, int first) {
  if (run.event_count > events_kept) return "The last steps, in order:";
  return first == 0 ? "Every step, in order:" : "The last steps, in order (a replay shows all):";
}

std::string list_steps(const Run& run, Steps steps, const Place* places, Wording& wording) {
  // A first pass finds where to begin, with a wording of its own so as to use up no numbers.
  Wording draft(run);
  int first = steps == Steps::all ? 0 : kept_events(run);
  const auto is_shown = [&](int i) {
    if (i > 0 && is_repeat(kept_event(run, i - 1), kept_event(run, i))) return false;
    return !draft.action(kept_event(run, i), places[i].in_gate).empty();
  };
  for (std::size_t shown = 0; first > 0 && shown < steps_shown;) shown += is_shown(--first) ? 1 : 0;

  std::vector<Row> rows;
  for (int i = first; i < kept_events(run); ++i) {
    if (!is_shown(i)) continue;
    const Event& event = kept_event(run, i);
    if (event.action == Action::move_clock) {
      rows.push_back({"", wording.action(event, false), ""});
    } else {
      rows.push_back({wording.name(event.thread), wording.action(event, places[i].in_gate),
                      places[i].file_and_line});
    }
  }
  if (rows.empty()) return "";
  return std::string("\n") + heading(run, first) + '\n' + table(rows);
}

// Threads that do the same thing at the same place share a row.
std::string final_states(const Run& run, const Place* places, Wording& wording) {
  std::vector<Row> rows;
  int left_out = 0;
  for (int i = 0; i < run.alive_count; ++i) {
    const Thread& thread = *run.alive[i];
    if (run.scenario_returned && &thread == run.threads) continue;
    const Row row = {wording.name(&thread), wording.state(thread, places[i].in_gate),
                     places[i].file_and_line};
    Row* same = nullptr;
    for (Row& other : rows) {
      if (other.what == row.what && other.where == row.where) same = &other;
    }
    if (same != nullptr) {
      ++same->count;
    } else if (rows.size() < threads_shown || &thread == run.running) {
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

std::string tell_story(const Run& run, Steps steps) {
  std::vector<const Stack*> stacks;
  stacks.reserve(events_kept + max_threads_alive);
  for (int i = 0; i < kept_events(run); ++i) stacks.push_back(&kept_event(run, i).stack);
  for (int i = 0; i < run.alive_count; ++i) stacks.push_back(&run.alive[i]->stack);
  const std::vector<Place> places = find_places(stacks);

  Wording wording(run);
  std::string story = std::string(run.message) + '\n';
  story += list_steps(run, steps, places.data(), wording);
  story += final_states(run, places.data() + kept_events(run), wording);
  if (story.find("SPURIOUSLY") != std::string::npos) {
    story += "\nA wait may return with no notify at all: that is a spurious wake-up.\n";
  }
  return story;
}

}  // namespace pools::testing::detail
