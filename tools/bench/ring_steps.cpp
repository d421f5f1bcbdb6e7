// From the channel to RingPool, one change at a time, so that each can be measured.

#include <chrono>
#include <deque>

#include "04-func-pool/parking.hpp"
#include "04-func-pool/ring.hpp"
#include "common/sync/pool/tuned_wait.hpp"
#include "tools/bench/contender.hpp"

using namespace pools;

// Parking without its ideas: it locks and notifies after every change, or, with `look_first`,
// whenever a sleeper has not yet got going.
template <bool look_first>
class NaiveParking {
 public:
  explicit NaiveParking(std::mutex& mutex) : mutex_(mutex) {}

  template <typename Ready>
  Status wait(std::unique_lock<std::mutex>& lock, Deadline deadline, Ready ready) {
    ++sleepers_;
    const Status waited = deadline.wait(bell_, lock, ready);
    --sleepers_;
    return waited;
  }

  void wake_one() {
    if (look_first && sleepers_ == 0) return;
    { const std::lock_guard pass_through(mutex_); }
    bell_.notify_one();
  }

 private:
  std::mutex& mutex_;
  std::atomic<std::size_t> sleepers_ = 0;
  std::condition_variable bell_;
};

// The ring's calls, behind a mutex. With the same parking, it shows what the lock alone costs.
class LockedQueue {
 public:
  explicit LockedQueue(std::size_t capacity) : capacity_(capacity) {}

  Status try_push(std::size_t item) {
    const std::lock_guard lock(mutex_);
    if (items_.size() == capacity_) return Status::full;
    items_.push_back(item);
    return Status::ok;
  }
  std::optional<std::size_t> try_pop() {
    const std::lock_guard lock(mutex_);
    if (items_.empty()) return std::nullopt;
    const std::size_t item = items_.front();
    items_.pop_front();
    return item;
  }
  bool can_push() { return size() < capacity_; }
  bool can_pop() { return size() > 0; }
  std::size_t size() {
    const std::lock_guard lock(mutex_);
    return items_.size();
  }

 private:
  const std::size_t capacity_;
  std::mutex mutex_;  // guards items_
  std::deque<std::size_t> items_;
};

// Lesson 01's program, on a ring.
template <typename Sleepers, typename Queue, bool pause = false, bool naps = false>
void on_a_ring(Run& run) {
  Queue ring(run.queue());
  alignas(cache_line) std::mutex mutex;
  alignas(cache_line) Sleepers receivers(mutex);
  alignas(cache_line) Sleepers sender(mutex);
  Nap nap(std::chrono::microseconds(500));

  const auto send = [&](std::size_t i) {
    while (ring.try_push(i) != Status::ok) {
      if (pause) pause_briefly();
      if (pause && ring.can_push()) continue;
      std::unique_lock lock(mutex);
      const auto wait = [&](Deadline end) {
        static_cast<void>(sender.wait(lock, end, [&] { return ring.can_push(); }));
        return ring.can_push();
      };
      if (naps) nap.take_if_due(Deadline::never(), wait);
      wait(Deadline::never());
    }
    std::atomic_thread_fence(std::memory_order_seq_cst);  // The push ends with only a release.
    receivers.wake_one();
  };
  const auto receive = [&] {
    std::optional<std::size_t> i = ring.try_pop();
    while (!i) {
      std::unique_lock lock(mutex);
      must(receivers.wait(lock, Deadline::never(), [&] { return ring.can_pop(); }));
      lock.unlock();
      i = ring.try_pop();
      if (ring.can_pop()) receivers.wake_one();
    }
    if (!naps || !nap.in_progress() || ring.size() <= run.queue() / 2) sender.wake_one();
    return *i;
  };

  const auto workers = start_workers(run, [&] {
    for (std::size_t i = receive(); i != no_more; i = receive()) run.job(i);
  });
  for (std::size_t i = 0; i < run.items(); ++i) send(i);
  for (std::size_t n = 0; n < run.workers(); ++n) send(no_more);
}

using Packed = Ring<std::size_t, alignof(std::uint64_t)>;
using Apart = Ring<std::size_t>;

const Lesson lesson{
    .name = "bench-ring_steps",
    .variants = {
        contender("always", on_a_ring<NaiveParking<false>, Packed>, "notify for every item"),
        contender("sleepers", on_a_ring<NaiveParking<true>, Packed>, "only if somebody sleeps"),
        contender("once", on_a_ring<Parking, Packed>, "one wake-up at a time"),
        contender("apart", on_a_ring<Parking, Apart>, "head and tail on their own lines"),
        contender("pause", on_a_ring<Parking, Apart, true>, "pause before parking"),
        contender("nap", on_a_ring<Parking, Apart, true, true>, "nap if that happens often"),
        contender("locked", on_a_ring<Parking, LockedQueue, true>, "`pause`, with a mutex again")}};

int main(int argc, char** argv) { return run_lesson(lesson, argc, argv); }
