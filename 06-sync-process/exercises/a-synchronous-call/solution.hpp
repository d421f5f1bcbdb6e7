// Exercise 06a, solved.

#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <string>

#include "common/sync/channel.hpp"
#include "common/sync/task.hpp"

namespace pools::exercise {

// Runs `job` on one of the pool's workers, and returns its value or throws its exception.
//
// A Task is any function without arguments or result, and it may be move-only. Each worker runs
//
//   for (Task& task : pool) task();
//
// so an exception that leaves a task ends the program.
inline std::string process(Channel<Task>& pool, const std::function<std::string()>& job) {
  // These can be locals, because this function never returns before the worker is done with them.
  std::string value;
  std::exception_ptr error;
  std::mutex mutex;  // guards `answered`, which hands the two above back to the caller
  std::condition_variable changed;
  bool answered = false;

  must(pool.send([&] {
    try {
      value = job();
    } catch (...) {
      error = std::current_exception();
    }
    const std::lock_guard lock(mutex);
    answered = true;
    changed.notify_one();  // Under the lock: after the unlock, the caller may return.
  }));

  std::unique_lock lock(mutex);
  changed.wait(lock, [&] { return answered; });
  if (error) std::rethrow_exception(error);
  return value;
}

}  // namespace pools::exercise
