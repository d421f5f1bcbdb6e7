// Exercise 06b, solved.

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
                                            std::size_t workers, const Process& process) {
  std::vector<std::string> results(items.size());

  // A caller keeps one worker busy, so start as many. Each takes the next item that nobody has.
  std::atomic<std::size_t> next = 0;
  const auto call_until_done = [&] {
    for (std::size_t i = next++; i < items.size(); i = next++) results[i] = process(items[i]);
  };
  std::vector<std::jthread> callers;
  for (std::size_t n = 0; n < workers; ++n) {
    callers.emplace_back(call_until_done);
  }
  for (std::jthread& caller : callers) caller.join();

  return results;
}

}  // namespace pools::exercise
