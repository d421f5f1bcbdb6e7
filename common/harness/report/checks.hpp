#pragma once

#include <charconv>
#include <cstddef>
#include <string>
#include <vector>

#include "common/harness/report/text.hpp"
#include "common/harness/run.hpp"

namespace pools {

struct Verdict {
  bool ok;
  std::string detail;
};

// Worked out afresh, not read from the input array, which a broken variant could have damaged.
inline std::string expected_result(std::size_t item) { return prefix + std::to_string(item); }

inline Verdict check_slots(const std::vector<std::string>& results, std::size_t items) {
  if (results.size() != items) {
    return {false, counted(results.size(), "slot") + " for " + counted(items, "item")};
  }
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t item = items; item >= 1; --item) {
    if (results[item - 1] == expected_result(item)) continue;
    ++wrong;
    first = item;
  }
  if (wrong == 0) return {true, "every slot is right"};
  const std::string& found = results[first - 1];
  return {false, "item " + std::to_string(first) +
                     (found.empty() ? " has no result" : " has " + in_quotes(found)) + " (" +
                     counted(wrong, "bad slot") + " in all)"};
}

// The item whose result `text` is, or 0.
inline std::size_t item_of(const std::string& text, std::size_t items) {
  if (text.size() <= prefix.size()) return 0;
  std::size_t item = 0;
  std::from_chars(text.data() + prefix.size(), text.data() + text.size(), item);
  return item <= items && text == expected_result(item) ? item : 0;
}

// For an array that was appended to: each result once, in any order.
inline Verdict check_as_set(const std::vector<std::string>& results, std::size_t items) {
  std::vector<bool> present(items + 1);
  std::size_t out_of_place = 0;
  for (std::size_t slot = 0; slot < results.size(); ++slot) {
    const std::size_t item = item_of(results[slot], items);
    present[item] = true;
    if (item != slot + 1) ++out_of_place;
  }
  std::size_t lost = 0;
  std::size_t first = 0;
  for (std::size_t item = items; item >= 1; --item) {
    if (present[item]) continue;
    ++lost;
    first = item;
  }
  if (lost > 0) {
    return {false, "item " + std::to_string(first) + " is missing (" + grouped(lost) + " of " +
                       grouped(items) + " lost)"};
  }
  if (results.size() != items) {
    return {false, counted(results.size(), "result") + " for " + counted(items, "item")};
  }
  return {true, "all are there, " + grouped(out_of_place) + " of them out of order"};
}

// If every item has its result and there were as many jobs as items, each job ran exactly once.
// That needs no counter for each item, which would slow the job and add to its memory.
inline Verdict check_job_count(std::size_t jobs_run, std::size_t items, std::size_t repeated_item) {
  if (repeated_item != 0) return {false, "item " + std::to_string(repeated_item) + " ran twice"};
  return {jobs_run == items, counted(jobs_run, "job") + " ran for " + counted(items, "item")};
}

inline Verdict check_at_most(std::size_t peak, std::size_t most, const std::string& name) {
  const bool ok = peak <= most;
  return {ok,
          grouped(peak) + (ok ? ", within the " : ", over the ") + name + " of " + grouped(most)};
}

}  // namespace pools
