#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "05-batch-results/batch_pool.hpp"
#include "common/sync/pool/calls_inside.hpp"
#include "common/sync/receive_iterator.hpp"

namespace pools {

// Many jobs on a BatchPool, whose outcomes are read as a stream in the order that they end.
//
// - At most `window` jobs are queued, running or unread, and queue blocks beyond that. So memory
//   does not grow with the batch, and a worker never waits for a slow reader. Queue on one thread
//   and read on another: a single thread that queues everything first would wait for itself.
// - Each accepted job gives exactly one outcome. The stream ends after the last of them, once
//   queue_complete or cancel has been called or the pool has closed.
// - Leaving a loop over results() or results_for() early cancels the rest, and so does the
//   destructor, which also waits for running jobs. Errors left unread go to the error handler.
// - So neither a job nor such a loop may destroy its own batch: that ends the program.
// - Several batches may share a pool. A batch that outlives its pool can still be read.
template <typename T>
class Batch {
  using Loops = std::list<std::thread::id>;

 public:
  explicit Batch(BatchPool& pool, std::size_t window = 1024)
      : queue_(pool.queue_), window_(require_positive(window, "the batch's window")) {
    std::unique_lock lock = queue_->lock();
    listed_ = queue_->batches.insert(queue_->batches.end(), &stream_);
    if (queue_->closed()) stream_.stop_accepting(Status::closed);
  }

  ~Batch() {
    cancel();
    std::unique_lock lock = queue_->lock();
    if (queue_->caller_is_inside(stream_)) {
      abort_for_misuse("a Batch was destroyed by one of its own jobs");
    }
    if (std::count(loops_.begin(), loops_.end(), std::this_thread::get_id()) > 0) {
      abort_for_misuse("a Batch was destroyed by one of its own loops over results()");
    }
    must(stream_.readers.wait(lock, Deadline::never(),
                              [this] { return stream_.all_ended() && loops_.empty(); }));
    queue_->batches.erase(listed_);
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
  void queue_complete() {
    std::unique_lock lock = queue_->lock();
    stream_.stop_accepting(Status::closed);
  }

  // Also cancels each unit that has not ended. From now on queue says cancelled.
  void cancel() {
    const auto inside = calls_.enter();
    std::unique_lock lock = queue_->lock();
    stream_.stop_accepting(Status::cancelled);
    queue_->cancel(lock, stream_);  // First: a worker set free by its token finds no job to start.
    if (stream_.pending == 0) return;
    lock.unlock();  // The jobs' stop callbacks run on this thread.
    stop_.request_stop();
  }

  // The next outcome, or closed at the end of the stream. A reader that stops before then must call
  // cancel, or the producer may wait for ever. The two loops below do that for you.
  Result<Outcome<T>> receive() { return receive_for(forever); }
  Result<Outcome<T>> try_receive() { return receive_for(Timeout::zero()); }
  Result<Outcome<T>> receive_for(Timeout timeout) { return receive_by(Deadline::after(timeout)); }

  // `for (Outcome<T>& outcome : batch.results())`. The loop keeps this object alive, so its
  // destructor sees a break or an exception, and frees a producer that is blocked in queue.
  struct Results {
    Batch& batch;
    const Deadline deadline;
    const Loops::iterator loop = batch.begin_loop();

    Result<Outcome<T>> receive() {
      if (deadline.has_passed() && !batch.has_ended()) return {Status::timed_out};
      return batch.receive_by(deadline);
    }
    auto begin() { return ReceiveIterator<Results, Outcome<T>>(*this); }
    std::default_sentinel_t end() { return {}; }
    ~Results() { batch.end_loop(loop); }
  };
  [[nodiscard]] Results results() { return results_for(forever); }

  // One timeout for the whole loop. If jobs are left when it passes, the loop throws Refused.
  [[nodiscard]] Results results_for(Timeout timeout) { return {*this, Deadline::after(timeout)}; }

 private:
  std::size_t held() const { return stream_.pending + stream_.finished.size(); }
  bool can_queue() const { return stream_.answer != Status::ok || held() < window_; }
  bool all_read() const { return stream_.all_ended() && stream_.finished.empty(); }
  bool can_receive() const { return !stream_.finished.empty() || stream_.all_ended(); }

  bool has_ended() const {
    std::unique_lock lock = queue_->lock();
    return stream_.all_ended();
  }

  Result<Outcome<T>> receive_by(Deadline deadline) {
    const auto inside = calls_.enter();
    UnitList next;  // Before the lock, so that the unit is not destroyed under it.
    std::unique_lock lock = queue_->lock();
    if (!can_receive() && !deadline.has_passed() && queue_->threads.include_caller()) {
      return {Status::would_deadlock};
    }
    const Status waited = stream_.readers.wait(lock, deadline, [this] { return can_receive(); });
    if (waited != Status::ok) return {waited};
    if (stream_.finished.empty()) return {Status::closed};

    next.splice(next.end(), stream_.finished, stream_.finished.begin());
    stream_.producers.wake_one();
    lock.unlock();
    return {Status::ok, static_cast<Unit<T>&>(*next.front()).move_outcome()};
  }

  Loops::iterator begin_loop() {
    std::unique_lock lock = queue_->lock();
    return loops_.insert(loops_.end(), std::this_thread::get_id());
  }

  void end_loop(Loops::iterator loop) {
    std::unique_lock lock = queue_->lock();
    if (!all_read()) queue_->without_lock(lock, [this] { cancel(); });
    loops_.erase(loop);
    stream_.readers.notify_all();  // for the destructor
  }

  template <typename F>
  Status queue_by(Deadline deadline, F&& job) {
    require_function(job, "the job");
    const auto inside = calls_.enter();
    std::unique_lock lock = queue_->lock();
    const Status waited = stream_.producers.wait(lock, deadline, [this] { return can_queue(); });
    if (waited != Status::ok) return waited;
    if (stream_.answer != Status::ok) return stream_.answer;

    queue_->add(lock, &stream_,
                [&] { return std::make_shared<Unit<T>>(std::forward<F>(job), queue_, stop_); });
    // add released the lock for a moment, and a cancel in that moment did not find the unit.
    if (stream_.answer == Status::cancelled) queue_->cancel(lock, stream_);
    return Status::ok;
  }

  const std::shared_ptr<UnitQueue> queue_;
  const std::size_t window_;
  std::stop_source stop_;  // one for all the units, since they are only ever cancelled together

  // The queue's mutex guards these three.
  BatchStream stream_{queue_->threads};
  std::list<BatchStream*>::iterator listed_;
  Loops loops_;  // the threads that are in a loop over results()

  CallsInside calls_;
};

}  // namespace pools
