// Exercise 06c, solved.

#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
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

  // The task may outlive this function, so it borrows nothing: it has a copy of the job, and a
  // share of the call. Whichever side finishes last frees that.
  const auto call = std::make_shared<Call<Out>>();
  Task task = [call, job] {
    Out value = job();
    const std::lock_guard lock(call->mutex);
    call->value = std::move(value);
    call->answered.notify_one();
  };
  if (pool.send_for(timeout, std::move(task)) != Status::ok) return std::nullopt;

  std::unique_lock lock(call->mutex);
  call->answered.wait_until(lock, deadline, [&] { return call->value.has_value(); });
  return std::move(call->value);
}

}  // namespace pools::exercise
