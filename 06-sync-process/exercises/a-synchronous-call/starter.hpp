// Exercise 06a: write the synchronous call.
// The task is in 06-sync-process/exercises/a-synchronous-call/README.md.
// Fails: process returns the value that a worker computed

#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <utility>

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
  // TODO: make a place where the worker can leave the answer to this call.

  must(pool.send([job] {
    job();  // TODO: the value is lost, and an exception is fatal.
  }));

  return "no answer yet";  // TODO: wait for it.
}

}  // namespace pools::exercise
