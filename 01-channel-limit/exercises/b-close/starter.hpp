// Exercise 01b: write close.
// The task is in 01-channel-limit/exercises/b-close/README.md.
// Fails: a closed channel refuses new items

#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>

namespace pools::exercise {

// A first-in, first-out queue of at most `capacity` items, for many senders and receivers.
class Channel {
 public:
  explicit Channel(std::size_t capacity) : capacity_(capacity) {}

  // Waits for room and adds `item`. Returns false, and adds nothing, if the channel is closed.
  bool send(int item) {
    std::unique_lock lock(mutex_);
    not_full_.wait(lock, [this] { return items_.size() < capacity_; });
    // TODO: the channel may have been closed, before the wait or during it.
    items_.push_back(item);
    not_empty_.notify_one();
    return true;
  }

  // Waits for the oldest item. Returns std::nullopt if the channel is closed and has none left.
  std::optional<int> receive() {
    std::unique_lock lock(mutex_);
    not_empty_.wait(lock, [this] { return !items_.empty(); });
    // TODO: the same here.
    const int item = items_.front();
    items_.pop_front();
    not_full_.notify_one();
    return item;
  }

  // Says that no more items will be accepted.
  void close() {
    // TODO: this does nothing.
  }

 private:
  const std::size_t capacity_;

  std::mutex mutex_;  // guards everything below
  std::deque<int> items_;
  std::condition_variable not_full_;   // senders wait here
  std::condition_variable not_empty_;  // receivers wait here
};

}  // namespace pools::exercise
