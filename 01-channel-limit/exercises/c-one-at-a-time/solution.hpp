// Exercise 01c, solved.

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

  const auto work = [&] {
    while (true) {
      std::unique_lock lock(mutex);
      if (jobs.empty()) return;
      const Job job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();  // The job is ours alone now, so the others may have the queue.
      job();
    }
  };

  std::vector<std::jthread> threads;  // Each is joined as the vector is destroyed.
  for (std::size_t n = 0; n < workers; ++n) threads.emplace_back(work);
}

}  // namespace pools::exercise
