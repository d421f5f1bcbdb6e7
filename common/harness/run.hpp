#pragma once

#include <atomic>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "common/harness/meter.hpp"
#include "common/harness/options.hpp"
#include "common/harness/recorder.hpp"
#include "common/harness/terminal.hpp"
#include "common/sync/defer.hpp"
#include "common/sync/errors.hpp"

namespace pools {

inline const std::string prefix = "hello: ";

struct JobFailed : std::runtime_error {
  explicit JobFailed(std::size_t item)
      : std::runtime_error("the job of item " + std::to_string(item) + " threw") {}
};

struct CeilingReached : std::runtime_error {
  CeilingReached() : std::runtime_error("the ceiling was reached") {}
};

// One run of one variant: the input array, the result array, and the job that leads from one to
// the other. Any thread may call it. `index` counts from 0, so item 1 has index 0.
class Run {
 public:
  explicit Run(Options options) : options_(std::move(options)) {
    inputs_.reserve(items());
    for (std::size_t item = 1; item <= items(); ++item) inputs_.push_back(std::to_string(item));
    results_.resize(items());
    if (options_.variant->appends) results_.clear();  // The memory stays, so appends cannot fail.
  }

  std::size_t items() const { return options_.items; }
  std::size_t workers() const { return options_.workers; }
  std::size_t queue() const { return options_.queue; }
  std::chrono::nanoseconds work() const { return options_.work; }

  // The posts' job: puts the prefix before one item, in that item's own slot. It throws at
  // --fail-at, so it suits a pool that catches exceptions; a bare thread needs guarded_job.
  void job(std::size_t index) { store(index, compute(index)); }
  void guarded_job(std::size_t index) noexcept {
    recover([&] { job(index); });
  }

  // The job in two halves, for designs that carry the result to another thread.
  std::string compute(std::size_t index) {
    if (bare_ && meter_.count_unwatched(index)) return prefix + input(index);
    const Meter::Running running(meter_);
    return perform(index, work());
  }
  void store(std::size_t index, std::string&& result) {
    if (!results_[index].empty()) repeated_item_.store(index + 1, std::memory_order_relaxed);
    results_[index] = std::move(result);
  }

  const std::string& input(std::size_t index) const { return inputs_[index]; }
  std::vector<std::string>& results() { return results_; }

  // The job for a coroutine, which does its own sleeping between these two.
  [[nodiscard]] Meter::Running begin_job() { return Meter::Running(meter_); }
  void finish_job(std::size_t index) { store(index, perform(index, {})); }

  // Three ways to get an exception from another thread into the report.
  void fail(const std::exception_ptr& error) noexcept {
    std::lock_guard lock(error_mutex_);
    if (!first_error_) first_error_ = error;
  }
  ErrorHandler error_handler() {
    return [this](const std::exception_ptr& error) { fail(error); };
  }
  template <typename Action>
  void recover(Action&& action) noexcept {
    try {
      action();
    } catch (...) {
      fail(std::current_exception());
    }
  }

  // For a variant with no bound of its own, before each new thread. Throws CeilingReached.
  void stop_at_ceiling() {
    if (meter_.count_threads() >= options_.ceiling) throw CeilingReached();
  }

  // The rest is for the harness. execute runs the variant and returns how long it took.
  std::chrono::nanoseconds execute() {
    recorder_.start_clock();
    const auto start = std::chrono::steady_clock::now();
    recover([this] { options_.variant->run(*this); });
    const auto time = std::chrono::steady_clock::now() - start;
    progress_.erase();
    return time;
  }
  const Options& options() const { return options_; }
  const Meter& meter() const { return meter_; }
  std::span<const Span> spans() const { return recorder_.spans(); }
  std::size_t repeated_item() const { return repeated_item_.load(); }
  const std::exception_ptr& first_error() const { return first_error_; }

 private:
  // The job with all that the flags may add. Not inlined, which keeps the bare job's code short.
  [[gnu::noinline]] std::string perform(std::size_t index, std::chrono::nanoseconds sleep) {
    const std::size_t thread = meter_.count_job();
    const Defer close_span(
        [this, span = recorder_.open(index + 1, thread)] { recorder_.close(span); });
    if (sleep.count() > 0) std::this_thread::sleep_for(sleep);
    if (options_.spin.count() > 0) spin_for(options_.spin);
    if (looks_at_every_job_ || index % 4096 == 0) look_around(index);
    if (index + 1 == options_.fail_at) throw JobFailed(index + 1);
    return prefix + input(index);
  }

  // By the thread's own CPU time: like real work, a job that loses its core takes longer.
  static void spin_for(std::chrono::nanoseconds time) {
    const auto cpu_time = [] {
      timespec now{};
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
      return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
    };
    const auto end = cpu_time() + time;
    while (cpu_time() < end) {
    }
  }

  void look_around(std::size_t index) {
    progress_.update([this] { return meter_.jobs_run(); });
    const std::size_t alive = meter_.count_threads();
    if (options_.verbose) {
      std::fprintf(options_.json ? stderr : stdout, "item %zu, threads alive: %zu\n", index + 1,
                   alive);
    }
  }

  const Options options_;
  const std::chrono::nanoseconds job_time_ = options_.work + options_.spin;
  const bool looks_at_every_job_ = options_.verbose || job_time_ >= std::chrono::microseconds(100);
  const bool records_ = options_.timeline || !options_.trace_file.empty();
  const bool bare_ =
      job_time_.count() == 0 && !options_.verbose && !records_ && options_.fail_at == 0;
  std::vector<std::string> inputs_;
  std::vector<std::string> results_;
  std::atomic<std::size_t> repeated_item_{0};
  Recorder recorder_{records_ ? items() : 0};
  Meter meter_{options_.uses_workers() ? workers() : items()};
  ProgressBar progress_{items(), !options_.verbose && is_terminal(stderr)};

  std::mutex error_mutex_;
  std::exception_ptr first_error_;
};

}  // namespace pools
