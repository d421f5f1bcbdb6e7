#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/harness/report/recorder.hpp"
#include "common/harness/report/text.hpp"

namespace pools {

// Draws recorded jobs as a lane for each thread, within 80 columns.
class Timeline {
 public:
  static constexpr std::size_t columns = 52;
  static constexpr std::size_t max_lanes = 16;

  explicit Timeline(std::span<const Span> spans) : spans_(spans) {
    for (const Span& span : spans) {
      lanes_[span.thread].push_back(span);
      end_ = std::max(end_, span.end + 1);
    }
  }

  std::string draw(std::size_t jobs_run) const {
    if (spans_.empty()) return "No job ran, so there is no timeline.\n";
    std::string text;
    const std::size_t shown = std::min(lanes_.size(), max_lanes);
    for (std::size_t row = 0; row < shown; ++row) {
      const std::size_t pick = shown == 1 ? 0 : row * (lanes_.size() - 1) / (shown - 1);
      const auto& [thread, jobs] = *std::next(lanes_.begin(), static_cast<std::ptrdiff_t>(pick));
      text += label("thread " + std::to_string(thread + 1)) + "|" + lane(jobs) + "| " +
              counted(jobs.size(), "job") + "\n";
    }
    text += label("at once") + "|" + jobs_at_once() + "|\n";
    text += label("") + padded("0", columns - 5) + time_text(static_cast<double>(end_)) + "\n";
    text += "█ in a job, ▒ partly, ░ barely, · between jobs; + is 10 or more at once.\n";
    if (shown < lanes_.size()) {
      text += "Shows " + grouped(shown) + " of " + grouped(lanes_.size()) +
              " threads, evenly spaced.\n";
    }
    if (spans_.size() < jobs_run) {
      text += "Shows the first " + grouped(spans_.size()) + " of " + grouped(jobs_run) + " jobs.\n";
    }
    return text;
  }

 private:
  static std::string label(const std::string& name) { return padded(name, 13); }

  // A time as a distance from the left edge, in columns.
  double position(std::int64_t time) const {
    return static_cast<double>(time) / static_cast<double>(end_) * columns;
  }
  std::size_t column_of(std::int64_t time) const {
    return std::min(static_cast<std::size_t>(position(time)), columns - 1);
  }

  // A thread's jobs never overlap, and were recorded in order.
  std::string lane(const std::vector<Span>& jobs) const {
    std::array<double, columns> busy{};
    for (const Span& job : jobs) {
      for (std::size_t column = column_of(job.start); column <= column_of(job.end); ++column) {
        const auto left = static_cast<double>(column);
        const double share =
            std::min(position(job.end), left + 1) - std::max(position(job.start), left);
        busy[column] += std::max(share, 1e-9);  // However short, a job leaves a mark.
      }
    }
    std::string text;
    for (std::size_t column = 0; column < columns; ++column) {
      const bool alive =
          column_of(jobs.front().start) <= column && column <= column_of(jobs.back().end);
      text += alive ? shade(busy[column]) : " ";
    }
    return text;
  }

  static const char* shade(double busy) {
    if (busy > 0.75) return "█";
    if (busy > 0.25) return "▒";
    return busy > 0 ? "░" : "·";
  }

  // Jobs far shorter than a column make every lane look busy. This row tells whether they overlap.
  std::string jobs_at_once() const {
    std::vector<std::pair<std::int64_t, int>> changes;
    for (const Span& span : spans_) {
      changes.emplace_back(span.start, +1);
      changes.emplace_back(std::max(span.end, span.start + 1), -1);
    }
    std::sort(changes.begin(), changes.end());

    std::string text;
    int running = 0;
    auto next = changes.begin();
    for (std::size_t column = 0; column < columns; ++column) {
      int most = running;
      for (; next != changes.end() && column_of(next->first) == column; ++next) {
        running += next->second;
        most = std::max(most, running);
      }
      text += " 123456789+"[std::min(most, 10)];
    }
    return text;
  }

  std::span<const Span> spans_;
  std::map<std::size_t, std::vector<Span>> lanes_;  // by thread
  std::int64_t end_ = 1;
};

}  // namespace pools
