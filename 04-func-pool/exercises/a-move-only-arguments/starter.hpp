// Exercise 04a: pass move-only arguments through the pool.
// The task is in 04-func-pool/exercises/a-move-only-arguments/README.md.
// Fails: each argument arrives exactly once

#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace pools::exercise {

// Calls one function on up to `size` workers. As many arguments again may wait in the queue.
template <typename Arg>
class FuncPool {
 public:
  FuncPool(std::size_t size, std::function<void(Arg)> function)
      : size_(size), function_(std::move(function)) {}
  ~FuncPool() { close(); }

  // Blocks while the queue is full. Returns false if the pool is closed.
  bool invoke([[maybe_unused]] Arg arg) {  // TODO: who has `arg` after a refusal?
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || queue_.size() < size_; });
    if (closed_) return false;
    if (workers_.size() < size_) workers_.emplace_back([this] { work(); });
    // TODO: put the argument in the queue.
    changed_.notify_all();
    return true;
  }

  // Refuses further arguments. Those in the queue still run.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  void work() {
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return closed_ || !queue_.empty(); });
      if (queue_.empty()) return;
      // TODO: give the oldest argument to function_.
      queue_.pop_front();
      changed_.notify_all();
    }
  }

  const std::size_t size_;
  const std::function<void(Arg)> function_;
  std::mutex mutex_;  // guards everything below
  std::condition_variable changed_;
  std::deque<Arg> queue_;
  bool closed_ = false;
  std::vector<std::jthread> workers_;  // last, so that they are joined before the rest is destroyed
};

}  // namespace pools::exercise
