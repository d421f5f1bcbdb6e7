// Exercise 04b: keep siegelion's pool alive when jobs throw.
// The task is in 04-func-pool/exercises/b-jobs-that-throw/README.md.
// Fails: jobs queued behind throwing jobs start with no further submit

#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "common/sync/channel.hpp"

namespace pools::exercise {

class Pool {
 public:
  using Job = std::function<void()>;
  using OnError = std::function<void(const std::exception_ptr&)>;

  Pool(std::size_t capacity, OnError on_error)
      : capacity_(capacity), on_error_(std::move(on_error)), jobs_(capacity) {}
  ~Pool() { jobs_.close(); }

  // Starts a worker if there is room for one, and queues the job. Blocks while the queue is full.
  void submit(Job job) {
    const std::lock_guard lock(mutex_);
    if (live_ < capacity_) {
      workers_.emplace_back([this] { work(); });
      ++live_;
    }
    must(jobs_.send(std::move(job)));
  }

 private:
  // TODO: an exception does not end the program, but what does it end?
  void work() {
    try {
      for (const Job& job : jobs_) job();
    } catch (...) {
      on_error_(std::current_exception());
    }
    --live_;
  }

  const std::size_t capacity_;
  const OnError on_error_;
  Channel<Job> jobs_;
  std::atomic<std::size_t> live_ = 0;
  std::mutex mutex_;                   // guards workers_
  std::vector<std::jthread> workers_;  // last, so that they are joined before the rest is destroyed
};

}  // namespace pools::exercise
