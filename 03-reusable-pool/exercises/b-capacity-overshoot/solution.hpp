// Exercise 03b, solved.

#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "common/sync/channel.hpp"

namespace pools::exercise {

// Han Shu's design: a stack of idle workers, each with a channel of its own.
class Pool {
 public:
  using Task = std::function<void()>;

  explicit Pool(std::size_t capacity) : capacity_(capacity) {}
  ~Pool() { workers_.clear(); }  // Joins them, while all that they use still exists.

  void submit(Task task) { must(get_worker().inbox.send(std::move(task))); }

 private:
  struct Worker {
    explicit Worker(Pool& pool) : thread([this, &pool] { pool.work(*this); }) {}
    ~Worker() { inbox.close(); }
    Channel<Task> inbox{1};
    std::jthread thread;
  };

  // Takes an idle worker, else starts one, else waits for one.
  Worker& get_worker() {
    std::unique_lock lock(mutex_);
    // The look at the number of workers, and its rise, share one hold of the lock.
    if (idle_.empty() && workers_.size() < capacity_) return workers_.emplace_back(*this);
    while (idle_.empty()) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      lock.lock();
    }
    Worker& worker = *idle_.back();
    idle_.pop_back();
    return worker;
  }

  void work(Worker& self) {
    for (const Task& task : self.inbox) {
      task();
      const std::lock_guard lock(mutex_);
      idle_.push_back(&self);
    }
  }

  const std::size_t capacity_;

  std::mutex mutex_;  // guards everything below
  std::list<Worker> workers_;
  std::vector<Worker*> idle_;
};

}  // namespace pools::exercise
