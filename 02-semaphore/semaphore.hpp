#pragma once

#include <condition_variable>
#include <cstddef>
#include <list>
#include <mutex>
#include <stdexcept>
#include <stop_token>
#include <utility>

#include "common/sync/deadline.hpp"
#include "common/sync/status.hpp"

namespace pools {

// A weighted semaphore, like Go's x/sync/semaphore: `capacity` units, lent out as permits.
//
// - Strictly first come, first served: a small request never overtakes a large one that is
//   waiting, so the large one cannot starve.
// - A wait that times out, is cancelled or is closed holds nothing afterwards.
// - A request for more than the capacity is refused at once, as would_deadlock.
// - close refuses all requests, waiting or later. Permits already out are returned as usual.
// - The semaphore must outlive its permits.
class Semaphore {
 public:
  // Gives its units back when it is destroyed, or earlier by release. It can be moved into a job.
  class Permit {
   public:
    Permit(Permit&& other) noexcept
        : lender_(std::exchange(other.lender_, nullptr)), weight_(other.weight_) {}
    Permit& operator=(Permit other) noexcept {
      std::swap(lender_, other.lender_);  // `other` leaves with the old units, and returns them.
      std::swap(weight_, other.weight_);
      return *this;
    }
    ~Permit() {
      if (lender_ != nullptr) release();
    }

    void release() {
      if (lender_ == nullptr) throw std::logic_error("this permit was already released or moved");
      std::exchange(lender_, nullptr)->take_back(weight_);
    }

   private:
    friend Semaphore;
    Permit(Semaphore& lender, std::size_t weight) : lender_(&lender), weight_(weight) {}

    Semaphore* lender_;
    std::size_t weight_;
  };

  explicit Semaphore(std::size_t capacity)
      : capacity_(require_positive(capacity, "the semaphore's capacity")), free_(capacity) {}

  Result<Permit> acquire(std::size_t weight = 1, const std::stop_token& stop = {}) {
    return acquire_by(Deadline::never(), weight, stop);
  }
  Result<Permit> try_acquire(std::size_t weight = 1) {
    return acquire_by(Deadline::no_wait(), weight, {});
  }
  Result<Permit> acquire_for(Timeout timeout, std::size_t weight = 1,
                             const std::stop_token& stop = {}) {
    return acquire_by(Deadline::after(timeout), weight, stop);
  }

  void close() {
    std::lock_guard lock(mutex_);
    closed_ = true;
    wake_first();  // Each wakes the next as it leaves.
  }

 private:
  Result<Permit> acquire_by(Deadline deadline, std::size_t weight, const std::stop_token& stop) {
    if (require_positive(weight, "the weight") > capacity_) return {Status::would_deadlock};

    std::condition_variable my_turn;
    // The callback locks, or it could notify between our last look at `stop` and our sleep. So it
    // is made before `lock` and destroyed after it: both may run it, or wait for it.
    const std::stop_callback wake_on_stop(stop, [&] {
      std::lock_guard callback_lock(mutex_);
      my_turn.notify_one();
    });

    std::unique_lock lock(mutex_);
    const auto me = line_.insert(line_.end(), &my_turn);
    const Status waited = deadline.wait(my_turn, lock, [&] {
      return closed_ || stop.stop_requested() || (me == line_.begin() && weight <= free_);
    });
    // Served or not, we leave the line, and what is free may be enough for whoever is first now.
    line_.erase(me);
    wake_first();

    if (waited != Status::ok) return {waited};
    if (closed_) return {Status::closed};
    if (stop.stop_requested()) return {Status::cancelled};
    free_ -= weight;
    return {Status::ok, Permit(*this, weight)};
  }

  void take_back(std::size_t weight) {
    std::lock_guard lock(mutex_);
    free_ += weight;
    wake_first();
  }

  void wake_first() {
    if (!line_.empty()) line_.front()->notify_one();
  }

  const std::size_t capacity_;

  std::mutex mutex_;  // guards everything below
  std::size_t free_;
  std::list<std::condition_variable*> line_;  // one for each waiting thread, oldest first
  bool closed_ = false;
};

}  // namespace pools
