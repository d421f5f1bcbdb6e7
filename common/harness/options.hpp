#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/harness/lesson.hpp"

namespace pools {

// The command line is wrong, or names a file that cannot be written. The text is one line.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What to run: the command line, with the lesson's defaults filled in.
struct Options {
  const Lesson* lesson = nullptr;
  const Variant* variant = nullptr;
  std::size_t items = 0;
  std::size_t workers = 1;
  std::size_t queue = 1024;
  std::chrono::nanoseconds work{0};
  std::chrono::nanoseconds spin{0};
  bool uneven = false;
  std::size_t fail_at = 0;  // an item, counted from 1; 0 for none
  std::optional<std::size_t> bound = std::nullopt;
  std::size_t ceiling = 4'000;
  bool verbose = false;
  bool json = false;
  bool timeline = false;
  bool help = false;
  std::string results_file = {};
  std::string trace_file = {};
  std::vector<std::string> unused_flags = {};  // given, but meaningless to this variant

  bool uses_workers() const { return lesson->limits_jobs || variant->bound.per_worker > 0; }
  std::size_t thread_bound() const { return bound.value_or(variant->bound.of(items, workers)); }

  // One job's share of --work or --spin. With --uneven it rises from 0 to twice `time`.
  std::chrono::nanoseconds scaled(std::chrono::nanoseconds time, std::size_t index) const {
    if (!uneven || items < 2) return time;
    const double factor = 2 * static_cast<double>(index) / static_cast<double>(items - 1);
    return std::chrono::round<std::chrono::nanoseconds>(time * factor);
  }
};

}  // namespace pools
