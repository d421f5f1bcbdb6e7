#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "common/sync/deadline.hpp"
#include "common/sync/errors.hpp"
#include "common/sync/status.hpp"

namespace pools {

// The threads of one pool. Go forgets a goroutine that has returned; in C++ somebody must join
// each thread, and it cannot be that thread. This class does the bookkeeping, and knows nothing of
// tasks. The pool's mutex guards it.
//
// No thread is joined under that mutex: an ending thread runs the destructors of its thread_local
// variables, and those may call the pool.
class WorkerThreads {
 public:
  // The pool that the calling thread works for, if any. These two do not need the pool's mutex.
  static const WorkerThreads* of_caller() { return employer_; }
  bool include_caller() const {
    if (of_caller() == this) return true;
    // A shared library may have its own copy of employer_, which nobody has set.
    std::lock_guard lock(ids_mutex_);
    return std::find(ids_.begin(), ids_.end(), std::this_thread::get_id()) != ids_.end();
  }

  // Threads that have been started and have not retired.
  std::size_t live() const { return live_.size(); }

  // Runs `work` on a new thread, or throws std::system_error and changes nothing.
  // `work` must end by calling retire.
  template <typename Work>
  void start(Work work) {
    std::lock_guard lock(ids_mutex_);
    ids_.reserve(ids_.size() + 1);
    Threads added(1);  // the splice trick: see common/sync/README.md
    added.front() = std::jthread([this, place = added.begin(), work = std::move(work)]() mutable {
      Self self{place, {}};
      employer_ = this;
      self_ = &self;
      work();
      self_ = nullptr;
    });
    ids_.push_back(added.front().get_id());
    live_.splice(live_.end(), added);
  }

  // A worker's last act under the pool's mutex.
  void retire() {
    self_->predecessor = std::exchange(retired_, std::move(*self_->place));
    live_.erase(self_->place);
    if (live_.empty()) changed_.notify_all();
    std::lock_guard lock(ids_mutex_);
    std::erase(ids_, std::this_thread::get_id());  // Once we are joined, a new thread may get it.
  }

  // Whether a retired thread may still be alive. Such a thread is told no: it cannot join itself.
  bool must_join_retired() const {
    const bool caller_has_retired = employer_ == this && self_ == nullptr;
    return !all_joined() && !caller_has_retired;
  }

  // Waits until the retired threads have ended, and may release the lock meanwhile. Call it before
  // start, so that a worker and its replacement are never alive together.
  void join_retired(std::unique_lock<std::mutex>& lock) {
    while (must_join_retired()) {
      changed_.wait(lock, [this] { return !joining_; });
      if (retired_.joinable()) join_last_retired(lock);
    }
  }

  // Waits until every thread has retired and ended, and says ok. Several threads may do so at once.
  Status join(std::unique_lock<std::mutex>& lock) {
    changed_.wait(lock, [this] { return live_.empty(); });
    join_retired(lock);
    return Status::ok;
  }

 private:
  using Threads = std::list<std::jthread>;

  // On a worker's own stack. Its destructor joins the worker that retired just before this one.
  struct Self {
    Threads::iterator place;  // in live_
    std::jthread predecessor;
  };

  bool all_joined() const { return !retired_.joinable() && !joining_; }

  void join_last_retired(std::unique_lock<std::mutex>& lock) {
    std::jthread last = std::move(retired_);
    joining_ = true;
    lock.unlock();
    last.join();
    lock.lock();
    joining_ = false;
    changed_.notify_all();
  }

  // These two stay valid while the thread's other thread_local variables are destroyed.
  [[gnu::visibility("default")]] static inline thread_local const WorkerThreads* employer_ =
      nullptr;
  [[gnu::visibility("default")]] static inline thread_local Self* self_ = nullptr;

  Threads live_;
  std::jthread retired_;  // the last to retire; when it has ended, so have all before it
  bool joining_ = false;
  std::condition_variable changed_;

  mutable std::mutex ids_mutex_;  // guards ids_; taken after the pool's mutex, never before
  std::vector<std::thread::id> ids_;
};

// For a pool's destructor, which cannot refuse as close can.
inline void require_closed(Status status) {
  if (status != Status::ok) abort_for_misuse("a pool was destroyed by one of its own workers");
}

}  // namespace pools
