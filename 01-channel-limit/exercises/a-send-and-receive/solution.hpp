// Exercise 01a, solved.

#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>

namespace pools::exercise {

// A first-in, first-out queue of at most `capacity` items, for many senders and receivers.
class Channel {
 public:
  explicit Channel(std::size_t capacity) : capacity_(capacity) {}

  // Blocks while the channel is full, then adds `item`.
  void send(int item) {
    std::unique_lock lock(mutex_);
    not_full_.wait(lock, [this] { return !full(); });
    items_.push_back(item);
    not_empty_.notify_one();
  }

  // Blocks while the channel is empty, then takes the oldest item.
  int receive() {
    std::unique_lock lock(mutex_);
    not_empty_.wait(lock, [this] { return !items_.empty(); });
    const int item = items_.front();
    items_.pop_front();
    not_full_.notify_one();
    return item;
  }

 private:
  bool full() const { return items_.size() == capacity_; }

  const std::size_t capacity_;

  std::mutex mutex_;  // guards everything below
  std::deque<int> items_;
  std::condition_variable not_full_;   // senders wait here
  std::condition_variable not_empty_;  // receivers wait here
};

}  // namespace pools::exercise
