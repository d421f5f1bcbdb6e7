// Exercise 00c, solved.

#pragma once

#include <cstddef>
#include <functional>
#include <system_error>
#include <thread>
#include <vector>

namespace pools::exercise {

struct Outcome {
  std::size_t started = 0;  // how many threads started
  std::error_code error;    // why the next one did not; empty if all did
};

// Runs job(0) to job(count - 1), each on a thread of its own, and waits for them.
inline Outcome run_all(std::size_t count, const std::function<void(std::size_t)>& job) {
  Outcome outcome;
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    try {
      threads.emplace_back([&job, i] { job(i); });
    } catch (const std::system_error& refusal) {
      outcome.error = refusal.code();
      break;  // The earlier threads still use `job`, so this path joins them too.
    }
  }
  for (std::thread& thread : threads) thread.join();
  outcome.started = threads.size();
  return outcome;
}

}  // namespace pools::exercise
