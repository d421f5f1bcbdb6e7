// Exercise 02c: make the weighted semaphore fair.
// The task is in 02-semaphore/exercises/c-fair-semaphore/README.md.
// Fails: a later small request does not overtake a waiting large one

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
    // TODO: whoever fits goes ahead, however long others have waited.
    changed_.wait(lock, [&] { return weight <= free_; });
    free_ -= weight;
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
};

}  // namespace pools::exercise
