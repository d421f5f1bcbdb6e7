// Exercise 01c: find why N workers run one job at a time.
// The task is in 01-channel-limit/exercises/c-one-at-a-time/README.md.
// Fails: N workers run exactly N jobs at once

#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace pools::exercise {

using Job = std::function<void()>;

// Runs all the jobs, `workers` at a time, and returns when they have finished.
inline void run_all(std::size_t workers, std::deque<Job> jobs) {
  std::mutex mutex;  // guards jobs

  // TODO: every worker runs this loop, and yet no two jobs ever overlap.
  const auto work = [&] {
    while (true) {
      const std::lock_guard lock(mutex);
      if (jobs.empty()) return;
      const Job job = std::move(jobs.front());
      jobs.pop_front();
      job();
    }
  };

  std::vector<std::jthread> threads;  // Each is joined as the vector is destroyed.
  for (std::size_t n = 0; n < workers; ++n) threads.emplace_back(work);
}

}  // namespace pools::exercise
