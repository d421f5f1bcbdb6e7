// Exercise 02c, solved.

#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace pools::exercise {

// Lends out `capacity` units, to requests in their order of arrival.
class Semaphore {
 public:
  explicit Semaphore(std::size_t capacity) : free_(capacity) {}

  // Blocks until it can take `weight` units, all at once.
  void acquire(std::size_t weight) {
    std::unique_lock lock(mutex_);
    const std::size_t ticket = next_ticket_++;
    changed_.wait(lock, [&] { return ticket == now_serving_ && weight <= free_; });
    free_ -= weight;
    ++now_serving_;
    changed_.notify_all();  // What is left may be enough for the next in line.
  }

  // Gives `weight` units back.
  void release(std::size_t weight) {
    const std::lock_guard lock(mutex_);
    free_ += weight;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;  // guards everything below
  std::condition_variable changed_;
  std::size_t free_;
  std::size_t next_ticket_ = 0;
  std::size_t now_serving_ = 0;  // the ticket of the oldest request that is not yet served
};

}  // namespace pools::exercise
