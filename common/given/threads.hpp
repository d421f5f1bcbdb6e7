#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace pools::given {

// Starts any number of threads, for the one thread that owns it. The starter of exercise 02a is
// built on it.
//
// - A finished thread keeps its stack until it is joined, so each start joins those that are done.
// - It never waits for work that is still running, until the destructor joins the rest.
class Threads {
 public:
  void start(std::function<void()> work) {
    for (const std::size_t number : take_finished()) threads_.erase(number);  // joins it
    const std::size_t number = started_++;
    threads_[number] = std::jthread([this, number, run = std::move(work)] {
      run();
      const std::lock_guard lock(mutex_);
      finished_.push_back(number);
    });
  }

 private:
  std::vector<std::size_t> take_finished() {
    const std::lock_guard lock(mutex_);
    return std::exchange(finished_, {});
  }

  std::mutex mutex_;  // guards finished_
  std::vector<std::size_t> finished_;

  std::size_t started_ = 0;
  std::map<std::size_t, std::jthread> threads_;  // last, so they are joined before the rest dies
};

}  // namespace pools::given
