#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <vector>

#include "common/harness/os_threads.hpp"

namespace pools {

// Counts jobs and threads while a variant runs.
//
// The bare job is a few dozen nanoseconds, and one counter that every job touched would cost more
// than that. So each thread counts its jobs on a cache line of its own, and the shared count of
// running jobs is kept only when it can tell something: see should_watch.
//
// All orders are relaxed, so that the meter never synchronises threads and hides a race from TSan.
class Meter {
 public:
  // `job_limit` is the number of jobs at once that will be checked. `slow_jobs` says that a job is
  // long enough for counting to be free.
  Meter(std::size_t job_limit, bool slow_jobs) : job_limit_(job_limit), slow_jobs_(slow_jobs) {
    count_threads();
  }

  // A job counts as running for as long as this lives.
  class Running {
   public:
    explicit Running(Meter* watcher) : watcher_(watcher) {}
    Running(const Running&) = delete;
    ~Running() {
      if (watcher_ != nullptr) watcher_->running_.fetch_sub(1, relaxed);
    }

   private:
    Meter* watcher_;
  };

  [[nodiscard]] Running enter(std::size_t index) {
    if (!should_watch(caller(), index)) return Running(nullptr);
    raise_to(peak_running_, running_.fetch_add(1, relaxed) + 1);
    return Running(this);
  }

  struct Place {
    std::size_t thread;  // from 0, in the order of their first jobs
    std::size_t jobs;    // how many that thread has run, with this one
  };

  // Counts one job as run by the calling thread.
  Place count_job() {
    ThreadState& me = caller();
    ++me.jobs;
    if (me.number < tallies_.size()) {
      tallies_[me.number].jobs.store(me.jobs, relaxed);
    } else {
      jobs_of_later_threads_.fetch_add(1, relaxed);
    }
    return {me.number, me.jobs};
  }

  // Asks the kernel. The count rises only when a thread starts, so each thread asks at its first
  // job; asking now and then afterwards catches the threads that never run one.
  std::size_t count_threads() {
    const std::size_t alive = os_thread_count();
    raise_to(peak_threads_, alive);
    return alive;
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

  // Not inlined: a coroutine may change threads between two calls, and clang 14 would reuse the
  // first thread's address.
  [[gnu::noinline]] ThreadState& caller() {
    static thread_local ThreadState state{};
    if (state.meter_id != id_) {
      state = {id_, threads_used_.fetch_add(1, relaxed), 0, 0, 0};
      count_threads();
    }
    return state;
  }

  // N threads cannot run more than N jobs, so the limit is at risk only once more threads than that
  // have taken part; from then on every job is watched. Until then, for bare jobs, the peak is
  // sampled: for a while after each new thread joins in, and for one stretch of items in 64.
  bool should_watch(ThreadState& me, std::size_t index) const {
    const std::size_t threads = threads_used();
    if (me.threads_seen != threads) {
      me.threads_seen = threads;
      me.watch_until = me.jobs + 2048;
    }
    return slow_jobs_ || threads > job_limit_ || me.jobs < me.watch_until || index % 4096 < 64;
  }

  static void raise_to(Count& peak, std::size_t value) {
    std::size_t seen = peak.load(relaxed);
    while (seen < value && !peak.compare_exchange_weak(seen, value, relaxed)) {
    }
  }

  static inline Count meters_made_{0};
  const std::size_t id_ = meters_made_.fetch_add(1, relaxed) + 1;
  const std::size_t job_limit_;
  const bool slow_jobs_;
  std::vector<Tally> tallies_ = std::vector<Tally>(256);
  Count threads_used_{0};
  Count peak_threads_{0};

  alignas(64) Count running_{0};  // written often, so away from what every job reads
  Count peak_running_{0};
  Count jobs_of_later_threads_{0};
};

}  // namespace pools
