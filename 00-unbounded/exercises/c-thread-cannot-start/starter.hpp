// Exercise 00c: survive a thread that cannot start.
// The task is in 00-unbounded/exercises/c-thread-cannot-start/README.md.
// Fails: when a thread cannot start the earlier ones are waited for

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
    // TODO: this line can throw.
    threads.emplace_back([&job, i] { job(i); });
  }
  for (std::thread& thread : threads) thread.join();
  outcome.started = threads.size();
  return outcome;
}

}  // namespace pools::exercise
