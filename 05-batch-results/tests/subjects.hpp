#pragma once

// The lesson's mechanisms in the shape that the shared contract tests expect.

#include <algorithm>
#include <thread>
#include <vector>

#include "05-batch-results/batch.hpp"
#include "05-batch-results/in_order.hpp"
#include "common/sync/channel.hpp"

namespace pools::testing {

// A job that takes over the caller's task only when it is itself moved, as a pool does on
// accepting.
class LentTask {
 public:
  explicit LentTask(Task& task) : lent_(&task) {}
  LentTask(LentTask&& other) noexcept
      : owned_(std::move(other.lent_ != nullptr ? *other.lent_ : other.owned_)) {}

  int operator()(const std::stop_token&) const {
    owned_();
    return 0;
  }

 private:
  Task* lent_ = nullptr;
  Task owned_;
};

// Drops each handle, so errors go to the error handler.
struct BatchPoolSubject : BatchPool {
  explicit BatchPoolSubject(std::size_t workers, ErrorHandler on_error = print_error)
      : BatchPool(workers, {.queue_capacity = queue, .on_error = std::move(on_error)}) {}
  static constexpr int queue = 1;

  Status submit(Task&& task) { return BatchPool::queue(LentTask(task)).status; }
  Status try_submit(Task&& task) { return try_queue(LentTask(task)).status; }
  Status submit_for(Timeout time, Task&& task) { return queue_for(time, LentTask(task)).status; }
};

// Keeps each handle, and cancels recent ones.
class CancellingSubject {
 public:
  CancellingSubject(std::size_t workers, ErrorHandler on_error)
      : on_error_(std::move(on_error)), pool_(workers, {.queue_capacity = 3}) {}

  Status submit(Task&& task) { return keep(pool_.queue(LentTask(task))); }
  Status try_submit(Task&& task) { return keep(pool_.try_queue(LentTask(task))); }
  Status submit_for(Timeout time, Task&& task) {
    return keep(pool_.queue_for(time, LentTask(task)));
  }
  Status wait() { return pool_.wait(); }
  Status close() { return pool_.close(); }

  void cancel(std::size_t dice) {
    std::unique_lock lock(handles_mutex_);
    if (handles_.size() <= dice % 3) return;
    const Handle<int> unit = handles_[handles_.size() - 1 - dice % 3];
    lock.unlock();
    unit->cancel();
  }

  int count_cancelled() {
    return static_cast<int>(std::count_if(handles_.begin(), handles_.end(), [&](auto& unit) {
      must(unit->try_wait());
      const Outcome<int> outcome = unit->take();
      if (outcome.has_error()) on_error_(outcome.error());
      return outcome.cancelled();
    }));
  }

 private:
  Status keep(const Result<Handle<int>>& queued) {
    std::lock_guard lock(handles_mutex_);
    if (queued.value) handles_.push_back(*queued.value);
    return queued.status;
  }

  const ErrorHandler on_error_;
  BatchPool pool_;
  std::mutex handles_mutex_;
  std::vector<Handle<int>> handles_;
};

// A batch, with a thread that reads its stream.
class StreamSubject {
 public:
  StreamSubject(std::size_t workers, ErrorHandler on_error)
      : pool_(workers), reader_([this, on_error = std::move(on_error)] {
          for (const Outcome<int>& outcome : batch_.results()) {
            if (outcome.has_error()) on_error(outcome.error());
            if (outcome.cancelled()) ++cancelled_;
          }
        }) {}

  Status submit(Task&& task) { return batch_.queue(LentTask(task)); }
  Status try_submit(Task&& task) { return batch_.try_queue(LentTask(task)); }
  Status submit_for(Timeout time, Task&& task) { return batch_.queue_for(time, LentTask(task)); }
  Status close() { return pool_.close(); }

  void cancel(std::size_t dice) {
    if (dice % 100 == 0) batch_.cancel();
  }
  int count_cancelled() {
    reader_.join();
    return cancelled_;
  }

 private:
  BatchPool pool_;
  Batch<int> batch_{pool_, 4};
  int cancelled_ = 0;
  std::jthread reader_;
};

// One call of for_each_in_order, on a thread of its own, whose inputs are the submitted tasks.
class OrderedSubject {
 public:
  explicit OrderedSubject(std::size_t limit, ErrorHandler on_error = print_error)
      : caller_([this, limit, on_error = std::move(on_error)] {
          const auto next = [this] { return tasks_.receive().value; };
          const auto job = [&](Task task) { run_guarded(std::move(task), on_error); };
          must(for_each_in_order(next, limit, job, [](std::monostate) {}, {.window = limit + 1}));
        }) {}
  ~OrderedSubject() { tasks_.close(); }

  Status submit(Task&& task) { return tasks_.try_send(std::move(task)); }
  Status close() {
    tasks_.close();
    const std::lock_guard lock(joining_);
    if (caller_.joinable()) caller_.join();
    return Status::ok;
  }

 private:
  Channel<Task> tasks_{64};
  std::mutex joining_;
  std::jthread caller_;
};

}  // namespace pools::testing
