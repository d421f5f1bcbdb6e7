#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>

#include "common/harness/os/terminal.hpp"

namespace pools {

// Call these two while there is only one thread: getenv is not safe beside others.
inline bool is_terminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe)
  return takes_escape_codes(stream) && (kind == nullptr || std::string_view(kind) != "dumb");
}

inline bool wants_colour(std::FILE* stream) {
  const char* refusal = std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe)
  return is_terminal(stream) && (refusal == nullptr || *refusal == '\0');
}

// A bar on standard error, from the run's second second on. The jobs themselves draw it: a thread
// of its own would show up in the thread count.
class ProgressBar {
 public:
  ProgressBar(std::size_t total, bool enabled) : total_(total), enabled_(enabled) {}

  template <typename CountDone>
  void update(CountDone count_done) {
    if (!enabled_) return;
    const std::unique_lock lock(mutex_, std::try_to_lock);  // No job waits for another's drawing.
    if (!lock || Clock::now() < next_draw_) return;
    next_draw_ = Clock::now() + std::chrono::milliseconds(100);
    drawn_ = true;

    const auto percent = static_cast<int>(std::min(count_done(), total_) * 100 / total_);
    constexpr const char* full = "########################################";
    std::fprintf(stderr, "\r[%-40.*s] %3d%%", percent * 40 / 100, full, percent);
  }

  // Once every job has ended.
  void erase() const {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }

 private:
  using Clock = std::chrono::steady_clock;

  const std::size_t total_;
  const bool enabled_;

  std::mutex mutex_;  // guards everything below
  Clock::time_point next_draw_ = Clock::now() + std::chrono::seconds(1);
  bool drawn_ = false;
};

}  // namespace pools
