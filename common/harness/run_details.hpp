#pragma once

#include <atomic>
#include <chrono>
#include <cstdio>
#include <exception>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "common/harness/job.hpp"
#include "common/harness/meter.hpp"
#include "common/harness/options.hpp"
#include "common/harness/os/time.hpp"
#include "common/harness/report/recorder.hpp"
#include "common/harness/report/terminal.hpp"
#include "common/sync/defer.hpp"

namespace pools {

struct JobFailed : std::runtime_error {
  explicit JobFailed(std::size_t item)
      : std::runtime_error("the job of item " + std::to_string(item) + " threw") {}
};

struct CeilingReached : std::runtime_error {
  CeilingReached() : std::runtime_error("the ceiling was reached") {}
};

// The part of Run that most lessons never call: the arrays, the meter, and what the flags add to
// the job.
class RunDetails {
 public:
  // For a variant with no bound of its own, before each new thread. Throws CeilingReached.
  void stop_at_ceiling() {
    if (meter_.threads_have_reached(options_.ceiling)) throw CeilingReached();
  }

  // For a variant that appends to the result array.
  const std::string& input(std::size_t index) const { return inputs_[index]; }
  std::vector<std::string>& results() { return results_; }

  // For a coroutine, which sleeps for work(index) by itself, between begin_job and finish_job.
  std::chrono::nanoseconds work(std::size_t index) const {
    return options_.scaled(options_.work, index);
  }
  [[nodiscard]] Meter::Running begin_job() { return Meter::Running(meter_); }
  void finish_job(std::size_t index) { slot_to_fill(index) = perform(index, {}, add_prefix); }

  // For the harness.
  const Options& options() const { return options_; }
  const Meter& meter() const { return meter_; }
  std::span<const Span> spans() const { return recorder_.spans(); }
  std::size_t repeated_item() const { return repeated_item_.load(); }
  const std::exception_ptr& first_error() const { return first_error_; }

 protected:
  explicit RunDetails(Options options) : options_(std::move(options)) {
    inputs_.reserve(options_.items);
    while (inputs_.size() < options_.items) inputs_.push_back(std::to_string(inputs_.size() + 1));
    results_.resize(options_.items);
    if (options_.variant->appends) results_.clear();  // The memory stays, so appends cannot fail.
  }

  // Calls `job` on one input, and counts it.
  template <typename Job>
  std::string measure(std::size_t index, const Job& job) {
    if (bare_ && meter_.count_unwatched(index)) return job(input(index));
    const Meter::Running running(meter_);
    return perform(index, work(index), job);
  }

  std::string& slot_to_fill(std::size_t index) {
    if (!results_[index].empty()) repeated_item_.store(index + 1, std::memory_order_relaxed);
    return results_[index];
  }

  void fail(const std::exception_ptr& error) noexcept {
    std::lock_guard lock(error_mutex_);
    if (!first_error_) first_error_ = error;
  }

  template <typename Action>
  std::chrono::nanoseconds time_of(const Action& whole_run) {
    recorder_.start_clock();
    const auto start = std::chrono::steady_clock::now();
    whole_run();
    const auto time = std::chrono::steady_clock::now() - start;
    progress_.erase();
    return time;
  }

 private:
  // The job with all that the flags may add. There are two reasons never to inline it:
  // - The bare job's code stays short.
  // - The meter uses a thread_local, and a coroutine may wake on another thread. Inside a
  //   coroutine, clang 14 may find the variable's address before the co_await and use it again
  //   afterwards, when it belongs to the wrong thread. A function of its own finds it at each call.
  template <typename Job>
  [[gnu::noinline]] std::string perform(std::size_t index, std::chrono::nanoseconds sleep,
                                        const Job& job) {
    const std::size_t thread = meter_.count_job();
    const Defer close_span(
        [this, span = recorder_.open(index + 1, thread)] { recorder_.close(span); });
    if (sleep.count() > 0) std::this_thread::sleep_for(sleep);
    if (options_.spin.count() > 0) spin_for(options_.scaled(options_.spin, index));
    if (looks_at_every_job_ || index % 4096 == 0) look_around(index);
    if (index + 1 == options_.fail_at) throw JobFailed(index + 1);
    return job(input(index));
  }

  // By the thread's own CPU time: like real work, a job that loses its core takes longer.
  static void spin_for(std::chrono::nanoseconds time) {
    const auto end = thread_cpu_time() + time;
    while (thread_cpu_time() < end) {
    }
  }

  void look_around(std::size_t index) {
    progress_.update([this] { return meter_.jobs_run(); });
    if (thread_count_is_slow && !options_.verbose && index % 4096 != 0) return;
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
  Recorder recorder_{records_ ? options_.items : 0};
  Meter meter_{options_.uses_workers() ? options_.workers : options_.items};
  ProgressBar progress_{options_.items, !options_.verbose && is_terminal(stderr)};

  std::mutex error_mutex_;
  std::exception_ptr first_error_;
};

}  // namespace pools
