#pragma once

#include <cstddef>
#include <utility>

#include "common/sync/status.hpp"
#include "common/sync/task.hpp"

namespace pools {

// Wraps `task` so that it runs again when it throws, `max_attempts` times in all. The last
// exception is let through, to the pool's error handler.
//
// The attempts share one worker. Submitting the task anew would need a second place in the pool,
// and a full or closing pool would refuse it.
inline Task with_retries(std::size_t max_attempts, Task task) {
  require_positive(max_attempts, "the number of attempts");
  require_function(task, "the task");
  return [max_attempts, task = std::move(task)] {
    for (std::size_t attempt = 1;; ++attempt) {
      try {
        return task();
      } catch (...) {
        if (attempt == max_attempts) throw;
      }
    }
  };
}

}  // namespace pools
