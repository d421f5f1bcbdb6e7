// Exercise 00a, solved.

#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace pools::exercise {

using Job = std::function<std::string(const std::string& item)>;

// Runs `job` on every item, each on a thread of its own. Result i belongs to item i.
inline std::vector<std::string> run_all(const std::vector<std::string>& items, const Job& job) {
  // Every slot exists before any thread does, and only thread i touches slot i: no lock is needed.
  std::vector<std::string> results(items.size());
  std::vector<std::jthread> threads;
  threads.reserve(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    threads.emplace_back([&, i] { results[i] = job(items[i]); });
  }
  for (std::jthread& thread : threads) thread.join();
  return results;
}

}  // namespace pools::exercise
