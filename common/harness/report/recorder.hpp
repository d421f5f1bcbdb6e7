#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pools {

// One job's time on one thread, in nanoseconds from the start of the run.
struct Span {
  std::size_t item;
  std::size_t thread;
  std::int64_t start;
  std::int64_t end;
};

// Notes who ran what when, for --timeline and --trace. It keeps the first jobs to start, up to its
// capacity. With a capacity of 0 it is off, and a job pays one branch for it.
class Recorder {
 public:
  static constexpr std::size_t max_spans = 100'000;

  explicit Recorder(std::size_t capacity) : spans_(std::min(capacity, max_spans)) {}

  void start_clock() { origin_ = Clock::now(); }

  // Returns null when the job is not recorded.
  Span* open(std::size_t item, std::size_t thread) {
    if (opened_.load(std::memory_order_relaxed) >= spans_.size()) return nullptr;
    const std::size_t place = opened_.fetch_add(1, std::memory_order_relaxed);
    if (place >= spans_.size()) return nullptr;
    spans_[place] = {item, thread, now(), 0};
    return &spans_[place];
  }

  void close(Span* span) const {
    if (span != nullptr) span->end = now();
  }

  // Once every job has ended.
  std::span<const Span> spans() const {
    return {spans_.data(), std::min(opened_.load(), spans_.size())};
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::int64_t now() const { return std::chrono::nanoseconds(Clock::now() - origin_).count(); }

  std::vector<Span> spans_;
  std::atomic<std::size_t> opened_{0};
  Clock::time_point origin_;
};

}  // namespace pools
