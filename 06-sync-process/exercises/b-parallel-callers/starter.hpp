// Exercise 06b: make Jasonkay's serial loop parallel.
// The task is in 06-sync-process/exercises/b-parallel-callers/README.md.
// Fails: every worker of the pool has a job

#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace pools::exercise {

// A synchronous call to a pool: it waits for a free worker, and then for that worker's answer.
// Any number of threads may call it at once.
using Process = std::function<std::string(const std::string&)>;

// Returns process(item) for each item, in the order of the items. The pool has `workers` workers.
inline std::vector<std::string> process_all(const std::vector<std::string>& items,
                                            [[maybe_unused]] std::size_t workers,
                                            const Process& process) {
  std::vector<std::string> results(items.size());

  // TODO: however many workers the pool has, this keeps only one of them busy.
  for (std::size_t i = 0; i < items.size(); ++i) results[i] = process(items[i]);

  return results;
}

}  // namespace pools::exercise
