// Exercise 01a: write bounded send and receive.
// The task is in 01-channel-limit/exercises/a-send-and-receive/README.md.
// Fails: exactly capacity sends finish when nobody receives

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
    // TODO: this goes ahead even if the channel is full.
    items_.push_back(item);
  }

  // Blocks while the channel is empty, then takes the oldest item.
  int receive() {
    std::unique_lock lock(mutex_);
    if (items_.empty()) return -1;  // TODO: wait for an item instead.
    const int item = items_.front();
    items_.pop_front();
    return item;
  }

 private:
  bool full() const { return items_.size() == capacity_; }

  const std::size_t capacity_;

  std::mutex mutex_;  // guards everything below
  std::deque<int> items_;
};

}  // namespace pools::exercise
