// Exercise 04a, solved.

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
  // `arg` is only a reference, so the caller keeps its argument until the push moves from it.
  bool invoke(Arg&& arg) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closed_ || queue_.size() < size_; });
    if (closed_) return false;
    if (workers_.size() < size_) workers_.emplace_back([this] { work(); });
    queue_.push_back(std::move(arg));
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
      Arg arg = std::move(queue_.front());
      queue_.pop_front();
      changed_.notify_all();
      lock.unlock();
      function_(std::move(arg));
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
