#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "common/sync/channel.hpp"
#include "common/sync/errors.hpp"
#include "common/sync/pool/calls_inside.hpp"
#include "common/sync/pool/worker_threads.hpp"

namespace pools {

// The least that a reusable pool needs, after Han Shu's design. There is no queue: submit hands
// its task to the most recently idle worker, else starts a worker, else blocks.
//
// - There are never more than `capacity` workers. An accepted task runs exactly once; a refused
//   one stays with the caller. A task's exception goes to `on_error`, and its worker lives on.
// - close refuses new tasks, wakes blocked submitters, lets running tasks finish and joins. It may
//   be called again, from any thread, and the destructor calls it.
// - A task never waits for its own pool: it is told would_deadlock instead.
class BasicPool {
 public:
  explicit BasicPool(std::size_t capacity, ErrorHandler on_error = print_error)
      : capacity_(require_positive(capacity, "the pool's capacity")),
        on_error_(std::move(on_error)) {
    require_function(on_error_, "the error handler");
  }
  ~BasicPool() { require_closed(close()); }

  template <typename F>
  Status submit(F&& task) {
    require_function(task, "the task");
    const auto inside = calls_.enter();  // The destructor waits for this call.
    std::unique_lock lock(mutex_);
    if (!can_submit() && threads_.include_caller()) return Status::would_deadlock;
    worker_free_.wait(lock, [this] { return can_submit(); });
    if (closed_) return Status::closed;

    // The look at the count (in can_submit) and its rise (here) share one hold of the lock.
    if (idle_.empty()) start_worker();
    Inbox& inbox = *idle_.back();
    idle_.pop_back();
    lock.unlock();

    hand_over(inbox, std::forward<F>(task));
    return Status::ok;
  }

  Status close() {
    if (threads_.include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock(mutex_);
    closed_ = true;
    worker_free_.notify_all();
    for (Inbox* inbox : idle_) inbox->close();  // A busy worker closes its own, in make_idle.
    idle_.clear();
    return threads_.join(lock);
  }

 private:
  using Inbox = Channel<Task>;  // Each worker owns one, and ends when it is closed.

  bool can_submit() const { return closed_ || !idle_.empty() || threads_.live() < capacity_; }

  void work(Inbox& inbox) {
    for (Task& task : inbox) {
      run_guarded(std::move(task), on_error_);
      make_idle(inbox);
    }
    std::lock_guard lock(mutex_);
    threads_.retire();
  }

  void make_idle(Inbox& inbox) {
    std::lock_guard lock(mutex_);
    if (closed_) return inbox.close();
    idle_.push_back(&inbox);
    worker_free_.notify_one();  // One worker has come free, so one submitter can use it.
  }

  // All that can throw comes before the thread runs, so a failure leaves no half-made worker.
  void start_worker() {
    idle_.reserve(threads_.live() + 1);
    const auto inbox = std::make_shared<Inbox>(1);
    threads_.start([this, inbox] { work(*inbox); });
    idle_.push_back(inbox.get());
  }

  // To copy or move the task is to run the caller's code. So it has no lock, and it may throw.
  template <typename F>
  void hand_over(Inbox& inbox, F&& task) {
    try {
      must(inbox.send(Task(std::forward<F>(task))));  // An idle worker's inbox has room.
    } catch (...) {
      make_idle(inbox);
      throw;
    }
  }

  const std::size_t capacity_;
  const ErrorHandler on_error_;

  std::mutex mutex_;          // guards everything below
  std::vector<Inbox*> idle_;  // a stack: the back is the most recently idle
  bool closed_ = false;
  std::condition_variable worker_free_;
  WorkerThreads threads_;
  CallsInside calls_;
};

}  // namespace pools
