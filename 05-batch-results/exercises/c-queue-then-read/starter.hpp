// Exercise 05c: fix "queue everything, then read".
// The task is in 05-batch-results/exercises/c-queue-then-read/README.md.
// Fails: a batch larger than both buffers finishes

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

  // TODO: this works for a small batch, and hangs for a large one.
  for (const int item : items) must(jobs.send(item));
  jobs.close();

  for (const int result : results) collected.push_back(result);
  return collected;
}

}  // namespace pools::exercise
