// Exercise 00a: indexed slots. The task is in 00-unbounded/exercises/a-indexed-slots/README.md.
// Fails: jobs that finish in reverse still give results in input order

#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace pools::exercise {

using Job = std::function<std::string(const std::string& item)>;

// Runs `job` on every item, each on a thread of its own. Result i belongs to item i.
inline std::vector<std::string> run_all(const std::vector<std::string>& items, const Job& job) {
  std::vector<std::string> results;
  std::mutex mutex;  // guards results
  std::vector<std::jthread> threads;
  threads.reserve(items.size());
  for (const std::string& item : items) {
    threads.emplace_back([&] {
      const std::string result = job(item);
      // TODO: this puts the result wherever the end of the vector happens to be.
      const std::lock_guard lock(mutex);
      results.push_back(result);
    });
  }
  for (std::jthread& thread : threads) thread.join();
  return results;
}

}  // namespace pools::exercise
