#pragma once

#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "common/sync/errors.hpp"
#include "common/sync/pool/calls_inside.hpp"
#include "common/sync/pool/tuned_wait.hpp"
#include "common/sync/pool/waiting_room.hpp"
#include "common/sync/pool/worker_threads.hpp"

namespace pools {

struct ElasticOptions {
  std::size_t max_blocked = unlimited;  // one more blocked submitter than this is told full
  Timeout idle_timeout = forever;       // a worker that has been idle this long retires
  ErrorHandler on_error = print_error;
};

// A pool in the style of Go's ants. It has no queue: submit hands its task to the most recently
// idle worker, else starts a worker, else blocks. Workers come and go with the load.
//
// - A task is accepted only while fewer than `capacity` are running, and then runs exactly once. A
//   refused task stays with the caller, as it does when submit throws because no thread can start.
// - A task's exception goes to `on_error`, and its worker lives on.
// - wait returns at a moment when no task is running. Finished tasks have been destroyed by then.
// - close refuses new tasks, wakes blocked submitters, lets running tasks finish and joins. It may
//   be called again, from any thread, and the destructor calls it.
// - A task never waits for its own pool: it is told would_deadlock instead.
class ElasticPool {
 public:
  struct Counts {
    std::size_t capacity;
    std::size_t live;     // workers, busy or idle
    std::size_t busy;     // workers that have a task
    std::size_t free;     // tasks that would be accepted without blocking
    std::size_t blocked;  // submitters waiting for a worker
  };

  explicit ElasticPool(std::size_t capacity, ElasticOptions options = {})
      : options_(std::move(options)), capacity_(require_positive(capacity, "the pool's capacity")) {
    require_function(options_.on_error, "the error handler");
  }
  ~ElasticPool() { require_closed(close()); }

  template <typename F>
  Status submit(F&& task) {
    return submit_by(Deadline::never(), std::forward<F>(task));
  }
  template <typename F>
  Status try_submit(F&& task) {
    return submit_by(Deadline::no_wait(), std::forward<F>(task));
  }
  template <typename F>
  Status submit_for(Timeout timeout, F&& task) {
    return submit_by(Deadline::after(timeout), std::forward<F>(task));
  }

  Status wait() { return wait_for(forever); }
  Status try_wait() { return wait_for(Timeout::zero()); }
  Status wait_for(Timeout timeout) {
    if (threads_.include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock(mutex_);
    return wait_until_idle(lock, timeout);
  }

  // Never blocks. After a shrink, workers above the capacity finish their tasks and then retire.
  Status resize(std::size_t capacity) {
    require_positive(capacity, "the pool's capacity");
    std::lock_guard lock(mutex_);
    if (closed_) return Status::closed;
    capacity_ = capacity;
    wake_everyone();
    return Status::ok;
  }

  // After timed_out the pool is closed all the same, and its last tasks are still finishing.
  Status close() { return close_for(forever); }
  Status try_close() { return close_for(Timeout::zero()); }
  Status close_for(Timeout timeout) {
    if (threads_.include_caller()) return Status::would_deadlock;
    const auto inside = calls_.enter();
    std::unique_lock lock(mutex_);
    closed_ = true;
    wake_everyone();
    const Status waited = wait_until_idle(lock, timeout);
    return waited == Status::ok ? threads_.join(lock) : waited;
  }

  Counts counts() const {
    std::lock_guard lock(mutex_);
    const std::size_t free = !closed_ && has_room() ? capacity_ - busy_.size() : 0;
    return {capacity_, threads_.live(), busy_.size(), free, submitters_.size()};
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Worker {
    bool chosen = false;       // A submitter has picked this worker,
    std::optional<Task> task;  // and then has handed this over.
    SpinningCondition wake;
  };
  using Workers = std::list<Worker>;  // for the splice trick: see common/sync/README.md

  bool has_room() const { return busy_.size() < capacity_; }
  bool should_retire() const { return closed_ || threads_.live() > capacity_; }

  Status wait_until_idle(Lock& lock, Timeout timeout) {
    return Deadline::after(timeout).wait(none_busy_, lock, [this] { return busy_.empty(); });
  }

  void wake_everyone() {
    submitters_.wake_all();
    for (Worker& worker : idle_) worker.wake.notify_one();
  }

  // The submitter's side.

  template <typename F>
  Status submit_by(Deadline deadline, F&& task) {
    require_function(task, "the task");
    const auto inside = calls_.enter();
    const Result<Worker*> chosen = choose_worker(deadline);
    if (chosen.status == Status::ok) hand_over(**chosen.value, std::forward<F>(task));
    return chosen.status;
  }

  Result<Worker*> choose_worker(Deadline deadline) {
    Lock lock = lock_soon(mutex_);
    linger_for_an_awake_worker(lock, deadline);
    const Status room = wait_for_room(lock, deadline);
    if (room != Status::ok) return {room};
    if (idle_.empty()) start_worker();
    return {Status::ok, &take_idle_worker()};
  }

  // After ok there is room, and a worker is idle or may be started.
  Status wait_for_room(Lock& lock, Deadline deadline) {
    while (true) {
      const Status waited =
          submitters_.wait(lock, deadline, [this] { return closed_ || has_room(); });
      if (waited != Status::ok) return waited;
      if (closed_) return Status::closed;
      if (!idle_.empty() || !threads_.must_join_retired()) return Status::ok;
      threads_.join_retired(lock);  // This unlocks for a while, so look again.
    }
  }

  void start_worker() {
    if (spare_.empty()) spare_.emplace_back();
    threads_.start([this, self = spare_.begin()] { work(self); });
    idle_.splice(idle_.begin(), spare_, spare_.begin());
  }

  Worker& take_idle_worker() {
    busy_.splice(busy_.begin(), idle_, idle_.begin());
    busy_.front().chosen = true;
    return busy_.front();
  }

  // To copy or move the task is to run the caller's code. So it has no lock, and it may throw.
  template <typename F>
  void hand_over(Worker& worker, F&& task) {
    try {
      deliver(worker, Task(std::forward<F>(task)));
    } catch (...) {
      deliver(worker, Task());  // With an empty task, the worker is soon idle again.
      throw;
    }
  }

  void deliver(Worker& worker, Task task) {
    Lock lock = lock_soon(mutex_);
    worker.task = std::move(task);
    lock.unlock();  // First, or the worker would wake only to block on the mutex.
    worker.wake.notify_one();
  }

  // Tuning: a short task ends sooner than a sleeping worker wakes, so give the busy ones a moment.
  void linger_for_an_awake_worker(Lock& lock, Deadline deadline) {
    const bool next_sleeps = !idle_.empty() && !idle_.front().wake.has_spinner();
    if (next_sleeps && !busy_.empty()) submitters_.linger(lock, deadline);
  }

  // The worker's side.

  void work(Workers::iterator self) {
    Lock lock(mutex_);
    while (wait_until_chosen(*self, lock)) {
      run_task(*self, lock);
      make_idle(self);
    }
    // The lock has been held since we saw that nobody chose us, so nobody has done so meanwhile.
    spare_.splice(spare_.begin(), idle_, self);
    threads_.retire();
  }

  // Why the wait ended does not matter: a worker that was chosen just as its idle time ran out must
  // still run the task.
  bool wait_until_chosen(Worker& self, Lock& lock) {
    const Deadline expiry = Deadline::after(options_.idle_timeout);
    static_cast<void>(self.wake.wait(lock, expiry, [&] { return self.chosen || should_retire(); }));
    return self.chosen;
  }

  void run_task(Worker& self, Lock& lock) {
    must(self.wake.wait(lock, Deadline::never(), [&] { return self.task.has_value(); }));
    Task task = *std::exchange(self.task, std::nullopt);
    lock.unlock();
    if (task) run_guarded(std::move(task), options_.on_error);
    lock = lock_soon(mutex_);
  }

  void make_idle(Workers::iterator self) {
    self->chosen = false;
    idle_.splice(idle_.begin(), busy_, self);
    submitters_.wake_one();
    if (busy_.empty()) none_busy_.notify_all();
  }

  const ElasticOptions options_;

  mutable std::mutex mutex_;  // guards everything below
  std::size_t capacity_;
  bool closed_ = false;
  Workers idle_;  // a stack: the front is the most recently idle, so the back gets to expire
  Workers busy_;
  Workers spare_;  // These have no thread. They are kept because a late notify may still come.
  std::condition_variable none_busy_;
  WorkerThreads threads_;
  WaitingRoom submitters_{threads_, options_.max_blocked};
  CallsInside calls_;
};

}  // namespace pools
