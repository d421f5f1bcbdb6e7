#pragma once

#include "04-func-pool/func_pool.hpp"
#include "04-func-pool/ring_pool.hpp"

namespace pools::testing {

// A function pool in the shape that the shared contract tests expect: its argument is the task.
template <template <typename> class Pool, int queue_capacity>
struct FuncSubject : Pool<Task> {
  explicit FuncSubject(std::size_t capacity, ErrorHandler on_error = print_error)
      : Pool<Task>(capacity, [](const Task& task) { task(); },
                   {.queue_capacity = queue_capacity, .on_error = std::move(on_error)}) {}
  static constexpr int queue = queue_capacity;

  Status submit(Task&& task) { return this->invoke(std::move(task)); }
  Status try_submit(Task&& task) { return this->try_invoke(std::move(task)); }
  Status submit_for(Timeout time, Task&& task) { return this->invoke_for(time, std::move(task)); }
};

}  // namespace pools::testing
