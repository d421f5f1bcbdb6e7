#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "05-batch-results/runnable.hpp"
#include "common/sync/defer.hpp"
#include "common/sync/errors.hpp"
#include "common/sync/pool/tuned_wait.hpp"
#include "common/sync/pool/waiting_room.hpp"

namespace pools {

// The way of a unit: from queued, to claimed by a worker or a canceller, to ended.
//
// A pool, its batches and its units own this together, so any of them may be the last to go. They
// also share its one mutex, which all methods but `lock` need held.
class UnitQueue {
 public:
  using Lock = std::unique_lock<std::mutex>;

  explicit UnitQueue(ErrorHandler handler) : on_error(std::move(handler)) {}

  Lock lock() { return lock_patiently(mutex_); }

  // The user's code never runs under the lock. Anything may have changed when this returns.
  template <typename Action>
  void without_lock(Lock& held, Action action) {
    held.unlock();
    const Defer lock_again([&] { held = lock(); });
    action();
  }

  bool closed() const { return closed_; }
  std::size_t single_units() const { return single_units_; }

  // Queues the unit that `make` returns. That copies or moves the user's job, so it runs with no
  // lock, after the unit has been counted.
  template <typename Make>
  void add(Lock& lock, BatchStream* batch, Make make) {
    ++unfinished_;
    ++(batch != nullptr ? batch->pending : single_units_);
    UnitList added;
    try {
      without_lock(lock, [&] {
        added.emplace_back();
        added.front() = make();
      });
    } catch (...) {
      withdraw(batch);
      throw;
    }
    added.front()->place_ = added.begin();
    added.front()->batch_ = batch;
    queued_.splice(queued_.end(), added);
    not_empty_.notify_one();
  }

  // A worker's life.
  void work(Lock& lock) {
    while (true) {
      must(not_empty_.wait(lock, Deadline::never(),
                           [this] { return !queued_.empty() || drained(); }));
      if (queued_.empty()) return;
      Runnable& unit = *queued_.front();
      claim(unit, queued_);
      without_lock(lock, [&] {
        unit.run();
        unit.destroy_job();
      });
      end(lock, unit);
      count_finished();
    }
  }

  // Ends a unit that is still queued.
  void cancel(Lock& lock, Runnable& unit) {
    count_finished();  // First, because the job's destructor may wait for the pool.
    end_unrun(lock, unit, queued_);
  }

  // Ends all the queued units of a batch. They leave the queue together, so that none starts.
  // They have no handles, so nobody can cancel one of them a second time meanwhile.
  void cancel(Lock& lock, const BatchStream& batch) {
    UnitList leaving;
    for (auto next = queued_.begin(); next != queued_.end() && leaving.size() < batch.pending;) {
      const auto unit = next++;
      if ((*unit)->batch_ != &batch) continue;
      leaving.splice(leaving.end(), queued_, unit);
      count_finished();
    }
    while (!leaving.empty()) end_unrun(lock, *leaving.front(), leaving);
  }

  // Whether the calling thread is running or destroying a job of this batch.
  bool caller_is_inside(const BatchStream& batch) const {
    return std::any_of(claimed_.begin(), claimed_.end(), [&](const auto& unit) {
      return unit->batch_ == &batch && unit->claimed_by_ == std::this_thread::get_id();
    });
  }

  Status wait_until_idle(Lock& lock, Timeout timeout) {
    return Deadline::after(timeout).wait(all_done_, lock, [this] { return unfinished_ == 0; });
  }

  void close() {
    closed_ = true;
    callers.wake_all();
    not_empty_.notify_all();
    for (BatchStream* batch : batches) batch->stop_accepting(Status::closed);
  }

  const ErrorHandler on_error;

  // The mutex guards these three too.
  WorkerThreads threads;
  WaitingRoom callers{threads};  // those who queue single units
  std::list<BatchStream*> batches;

 private:
  bool drained() const { return closed_ && unfinished_ == 0; }

  void claim(Runnable& unit, UnitList& from) {
    claimed_.splice(claimed_.end(), from, unit.place_);
    unit.phase_ = Runnable::Phase::claimed;
    unit.claimed_by_ = std::this_thread::get_id();
    if (unit.batch_ == nullptr) free_single_place();
  }

  void end_unrun(Lock& lock, Runnable& unit, UnitList& from) {
    claim(unit, from);
    without_lock(lock, [&] { unit.destroy_job(); });
    end(lock, unit);
  }

  void end(Lock& lock, Runnable& unit) {
    unit.phase_ = Runnable::Phase::ended;
    if (unit.batch_ != nullptr) return pass_to_readers(unit, *unit.batch_);
    unit.ended_.notify_all();
    UnitList leaving;
    leaving.splice(leaving.end(), claimed_, unit.place_);
    // This may be the last handle, and so may call the error handler.
    without_lock(lock, [&] { leaving.clear(); });
  }

  void pass_to_readers(Runnable& unit, BatchStream& batch) {
    batch.finished.splice(batch.finished.end(), claimed_, unit.place_);
    --batch.pending;
    batch.readers.notify_one();
    if (batch.all_ended()) batch.readers.notify_all();
  }

  // Undoes the counting in add.
  void withdraw(BatchStream* batch) {
    count_finished();
    if (batch == nullptr) return free_single_place();
    --batch->pending;
    batch->producers.wake_one();
    batch->readers.notify_all();
  }

  void free_single_place() {
    --single_units_;
    callers.wake_one();
  }

  void count_finished() {
    if (--unfinished_ == 0) all_done_.notify_all();
    if (drained()) not_empty_.notify_all();
  }

  std::mutex mutex_;  // guards everything below
  UnitList queued_;
  UnitList claimed_;
  std::size_t single_units_ = 0;  // queued units that belong to no batch
  std::size_t unfinished_ = 0;    // units that are queued or running
  bool closed_ = false;
  NappingCondition not_empty_;  // workers wait here
  std::condition_variable all_done_;
};

}  // namespace pools
