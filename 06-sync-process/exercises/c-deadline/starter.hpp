// Exercise 06c: add a deadline without a dangling reference.
// The task is in 06-sync-process/exercises/c-deadline/README.md.
// Fails: a late job touches no local variable of the call

#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "common/sync/channel.hpp"
#include "common/sync/task.hpp"

namespace pools::exercise {

// Where a worker leaves the answer to one call.
template <typename Out>
struct Call {
  std::mutex mutex;  // guards value
  std::condition_variable answered;
  std::optional<Out> value;
};

// Runs `job` on a worker, and returns its value, or nothing if `timeout` passes first.
// Each worker runs `for (Task& task : pool) task();`.
template <typename Out>
std::optional<Out> process_for(Channel<Task>& pool, std::chrono::milliseconds timeout,
                               const std::function<Out()>& job) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;

  // TODO: this was right while the caller always waited for the task. What does the task borrow?
  Call<Out> call;
  Task task = [&] {
    Out value = job();
    const std::lock_guard lock(call.mutex);
    call.value = std::move(value);
    call.answered.notify_one();
  };
  if (pool.send_for(timeout, std::move(task)) != Status::ok) return std::nullopt;

  std::unique_lock lock(call.mutex);
  call.answered.wait_until(lock, deadline, [&] { return call.value.has_value(); });
  return std::move(call.value);
}

}  // namespace pools::exercise
