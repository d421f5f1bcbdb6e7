// Exercise 05c, solved.

#pragma once

#include <thread>
#include <vector>

#include "common/sync/channel.hpp"

namespace pools::exercise {

// Sends every item through a pool, and returns the results in any order.
//
//   this function --> jobs --> workers --> results --> this function
//
// Both channels are bounded. Each worker receives an item from `jobs`, and sends one result to
// `results`. The pool closes `results` once `jobs` is closed and every worker has finished.
inline std::vector<int> run_batch(const std::vector<int>& items, Channel<int>& jobs,
                                  Channel<int>& results) {
  std::vector<int> collected;
  collected.reserve(items.size());

  // Sending blocks until somebody reads, so the two must not share a thread.
  const std::jthread producer([&] {
    for (const int item : items) must(jobs.send(item));
    jobs.close();
  });

  for (const int result : results) collected.push_back(result);
  return collected;
}

}  // namespace pools::exercise
