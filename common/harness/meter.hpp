#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <vector>

#include "common/harness/os/threads.hpp"

namespace pools {

// Counts jobs and threads while a variant runs.
//
// The bare job is a few dozen nanoseconds, and one counter that every job touched would cost more
// than that. So each thread counts its jobs on a cache line of its own, and the shared count of
// running jobs is kept only when it can tell something: see count_unwatched.
//
// All orders are relaxed, so that the meter never synchronises threads and hides a race from TSan.
class Meter {
 public:
  // `job_limit` is the number of jobs at once that will be checked.
  explicit Meter(std::size_t job_limit) : job_limit_(job_limit) { count_threads(); }

  // Counts a bare job and returns true if that is all it needs. Otherwise, use Running and
  // count_job.
  //
  // N threads cannot run more than N jobs, so the limit is at risk only once more threads than that
  // have taken part; from then on every job is watched. Until then the peak is sampled: for a while
  // after each new thread joins in, and for one stretch of items in 64.
  bool count_unwatched(std::size_t index) {
    const std::size_t threads = threads_used();
    if (me_.meter_id != id_ || me_.threads_seen != threads || me_.jobs < me_.watch_until ||
        threads > job_limit_ || index % 4096 < 64) {
      return false;
    }
    tally();
    return true;
  }

  // A job counts as running for as long as this lives.
  class Running {
   public:
    explicit Running(Meter& meter) : running_(meter.running_) {
      raise_to(meter.peak_running_, running_.fetch_add(1, relaxed) + 1);
    }
    Running(const Running&) = delete;
    ~Running() { running_.fetch_sub(1, relaxed); }

   private:
    std::atomic<std::size_t>& running_;
  };

  // Counts one job as run by the calling thread, and returns that thread's number, from 0.
  std::size_t count_job() {
    if (me_.meter_id != id_) {
      me_ = {id_, threads_used_.fetch_add(1, relaxed), 0, 0, 0};
      if (!thread_count_is_slow || me_.number < 256 || me_.number % 256 == 0) count_threads();
    }
    if (const std::size_t threads = threads_used(); me_.threads_seen != threads) {
      me_.threads_seen = threads;
      me_.watch_until = me_.jobs + 2048;
    }
    tally();
    return me_.number;
  }

  // Asks the kernel. The count rises only when a thread starts, so each thread asks at its first
  // job; asking now and then afterwards catches the threads that never run one.
  std::size_t count_threads() {
    const std::size_t alive = os_thread_count();
    raise_to(peak_threads_, alive);
    return alive;
  }

  // Call it before each new thread. Where asking is slow, it asks only when the threads started
  // since its last question could have reached the ceiling.
  bool threads_have_reached(std::size_t ceiling) {
    if (thread_count_is_slow && may_start_.fetch_sub(1, relaxed) > 0) return false;
    const std::size_t alive = count_threads();
    if (thread_count_is_slow) may_start_.store(std::ptrdiff_t(ceiling - alive) - 1, relaxed);
    return alive >= ceiling;
  }

  std::size_t jobs_run() const {
    std::size_t total = jobs_of_later_threads_.load(relaxed);
    const std::size_t used = std::min(threads_used(), tallies_.size());
    for (std::size_t i = 0; i < used; ++i) total += tallies_[i].jobs.load(relaxed);
    return total;
  }
  std::size_t threads_used() const { return threads_used_.load(relaxed); }
  std::size_t peak_threads() const { return peak_threads_.load(relaxed); }
  std::size_t peak_running() const { return peak_running_.load(relaxed); }

 private:
  using Count = std::atomic<std::size_t>;
  static constexpr auto relaxed = std::memory_order_relaxed;

  struct alignas(64) Tally {
    Count jobs{0};
  };

  struct ThreadState {
    std::size_t meter_id;  // a thread may outlive one meter and meet another
    std::size_t number;
    std::size_t jobs;
    std::size_t threads_seen;
    std::size_t watch_until;
  };

  void tally() {
    ++me_.jobs;
    if (me_.number < tallies_.size()) {
      tallies_[me_.number].jobs.store(me_.jobs, relaxed);
    } else {
      jobs_of_later_threads_.fetch_add(1, relaxed);
    }
  }

  static void raise_to(Count& peak, std::size_t value) {
    std::size_t seen = peak.load(relaxed);
    while (seen < value && !peak.compare_exchange_weak(seen, value, relaxed)) {
    }
  }

  static inline thread_local ThreadState me_{};
  static inline Count meters_made_{0};

  const std::size_t id_ = meters_made_.fetch_add(1, relaxed) + 1;
  const std::size_t job_limit_;
  std::vector<Tally> tallies_ = std::vector<Tally>(256);
  Count threads_used_{0};
  Count peak_threads_{0};
  std::atomic<std::ptrdiff_t> may_start_{0};  // without asking again

  alignas(64) Count running_{0};  // written often, so away from what every job reads
  Count peak_running_{0};
  Count jobs_of_later_threads_{0};
};

}  // namespace pools
