// Exercise 04c, solved.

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

class Pool {
 public:
  explicit Pool(std::size_t capacity) : capacity_(capacity) {}
  ~Pool() { close(); }

  // Returns false if the pool is closed.
  bool submit(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    if (closed_) return false;
    if (workers_.size() < capacity_) workers_.emplace_back([this] { work(); });
    queue_.push_back(std::move(job));
    news_.notify_one();
    return true;
  }

  // Refuses new jobs, and returns when every accepted one has finished.
  void close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    news_.notify_all();
    lock.unlock();  // The workers need the mutex to finish.

    const std::lock_guard one_closer(join_mutex_);
    for (std::jthread& worker : workers_) {
      if (worker.joinable()) worker.join();
    }
  }

 private:
  void work() {
    while (true) {
      std::unique_lock lock(mutex_);
      news_.wait(lock, [this] { return closed_ || !queue_.empty(); });
      if (queue_.empty()) return;  // closed and drained
      const std::function<void()> job = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      job();
    }
  }

  const std::size_t capacity_;
  std::mutex join_mutex_;  // guards workers_ once the pool is closed
  std::mutex mutex_;       // guards everything below
  std::condition_variable news_;
  std::deque<std::function<void()>> queue_;
  bool closed_ = false;
  std::vector<std::jthread> workers_;
};

}  // namespace pools::exercise
