#pragma once

#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <stop_token>
#include <utility>

#include "05-batch-results/batch_pool.hpp"
#include "common/sync/receive_iterator.hpp"

namespace pools {

// Many jobs on a BatchPool, whose outcomes are read as a stream in the order that they end.
//
// - At most `window` jobs are queued, running or unread, and queue blocks beyond that. So memory
//   does not grow with the batch, and a worker never waits for a slow reader. Queue on one thread
//   and read on another: a single thread that queues everything first would wait for itself.
// - Each accepted job gives exactly one outcome. The stream ends after the last of them, once
//   queue_complete or cancel has been called or the pool has closed.
// - Leaving a loop over results() early cancels the rest, and so does the destructor, which also
//   waits for running jobs. Errors left unread go to the pool's error handler.
// - Several batches may share a pool, which must outlive them.
template <typename T>
class Batch {
 public:
  explicit Batch(BatchPool& pool, std::size_t window = 1024)
      : pool_(pool), window_(require_positive(window, "the batch's window")) {}

  ~Batch() {
    cancel();
    std::unique_lock lock(mutex_);
    news_.wait(lock, [this] { return pending_.empty(); });
  }

  template <typename F>
  Status queue(F&& job) {
    return queue_by(Deadline::never(), std::forward<F>(job));
  }
  template <typename F>
  Status try_queue(F&& job) {
    return queue_by(Deadline::no_wait(), std::forward<F>(job));
  }
  template <typename F>
  Status queue_for(Timeout timeout, F&& job) {
    return queue_by(Deadline::after(timeout), std::forward<F>(job));
  }

  // No more jobs will come. From now on queue says closed.
  void queue_complete() { stop_accepting(Status::closed); }

  // Also cancels each unit that has not ended. From now on queue says cancelled.
  void cancel() {
    stop_accepting(Status::cancelled);
    // A cancelled unit calls finish, which locks; so unlock for each. Meanwhile the list may lose
    // any entry, so rotate it instead of keeping a place in it. Newest first: a worker set free by
    // its stop token then finds no later job left to start.
    std::unique_lock lock(mutex_);
    for (std::size_t left = pending_.size(); left > 0 && !pending_.empty(); --left) {
      pending_.splice(pending_.begin(), pending_, std::prev(pending_.end()));
      Handle<T> unit = pending_.front();
      lock.unlock();
      std::exchange(unit, nullptr)->cancel();
      lock.lock();
    }
  }

  // The next outcome, or closed at the end of the stream.
  Result<Outcome<T>> receive() { return receive_for(forever); }
  Result<Outcome<T>> try_receive() { return receive_for(Timeout::zero()); }
  Result<Outcome<T>> receive_for(Timeout timeout) {
    std::unique_lock lock(mutex_);
    if (!can_receive() && timeout > Timeout::zero() && pool_.threads_.include_caller()) {
      return {Status::would_deadlock};
    }
    const Status waited = Deadline::after(timeout).wait(news_, lock, [&] { return can_receive(); });
    if (waited != Status::ok) return {waited};
    if (finished_.empty()) return {Status::closed};

    const Handle<T> unit = std::move(finished_.front());
    finished_.pop_front();
    producers_.wake_one();
    lock.unlock();
    return {Status::ok, unit->take()};
  }

  // `for (Outcome<T>& outcome : batch.results())`. The loop keeps this object alive, so its
  // destructor sees a break or an exception, and frees a producer that is blocked in queue.
  struct Results {
    Batch& batch;
    auto begin() { return ReceiveIterator<Batch, Outcome<T>>(batch); }
    std::default_sentinel_t end() { return {}; }
    ~Results() { batch.cancel(); }
  };
  [[nodiscard]] Results results() { return {*this}; }

 private:
  using Units = std::list<Handle<T>>;

  bool accepting() const { return answer_ == Status::ok; }
  bool can_queue() const { return !accepting() || pending_.size() + finished_.size() < window_; }
  bool can_receive() const { return !finished_.empty() || (!accepting() && pending_.empty()); }

  template <typename F>
  Status queue_by(Deadline deadline, F&& job) {
    require_function(job, "the job");
    std::unique_lock lock(mutex_);
    const Status waited = producers_.wait(lock, deadline, [this] { return can_queue(); });
    if (waited != Status::ok) return waited;
    if (!accepting()) return answer_;

    Units added(1);
    Result<Handle<T>> queued = pool_.template queue_for_batch<T>(
        std::forward<F>(job), [this, place = added.begin()] { finish(place); });
    if (queued.status != Status::ok) return queued.status;
    // The job may be over already, but finish needs the lock, and so comes after this.
    added.front() = std::move(*queued.value);
    pending_.splice(pending_.end(), added);
    return Status::ok;
  }

  // Called once for each unit, by the thread that ended it.
  void finish(typename Units::iterator place) {
    std::lock_guard lock(mutex_);
    finished_.splice(finished_.end(), pending_, place);
    news_.notify_all();  // All: if this was the last, every other reader's stream ends too.
  }

  void stop_accepting(Status answer) {
    std::lock_guard lock(mutex_);
    if (answer_ != Status::cancelled) answer_ = answer;
    producers_.wake_all();
    news_.notify_all();
  }

  BatchPool& pool_;
  const std::size_t window_;

  std::mutex mutex_;            // guards what follows; taken before the pool's, never after
  Status answer_ = Status::ok;  // what queue says: ok, closed or cancelled
  Units pending_;               // queued or running
  Units finished_;              // ended and unread, oldest first
  std::condition_variable news_;
  WaitingRoom producers_{pool_.threads_};

  // Last, because it runs at once if the pool has closed already.
  std::stop_callback<Task> on_pool_close_{pool_.closing_.get_token(), [this] { queue_complete(); }};
};

}  // namespace pools
