// Exercise 04c: write a close that drains.
// The task is in 04-func-pool/exercises/c-close-that-drains/README.md.
// Fails: close blocks while a job is running

#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <stdexcept>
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

  // TODO: this polls, forgets the jobs that are running, and throws the second time.
  void close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    while (!queue_.empty()) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::seconds(60));
      lock.lock();
    }
    if (dismissed_) throw std::logic_error("the pool was closed twice");
    dismissed_ = true;
    news_.notify_all();
  }

 private:
  void work() {
    while (true) {
      std::unique_lock lock(mutex_);
      news_.wait(lock, [this] { return dismissed_ || !queue_.empty(); });  // TODO: when to leave?
      if (queue_.empty()) return;
      const std::function<void()> job = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      job();
    }
  }

  const std::size_t capacity_;
  std::mutex mutex_;  // guards everything below
  std::condition_variable news_;
  std::deque<std::function<void()>> queue_;
  bool closed_ = false;     // submit refuses
  bool dismissed_ = false;  // workers may leave
  std::vector<std::jthread> workers_;
};

}  // namespace pools::exercise
