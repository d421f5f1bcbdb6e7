#pragma once

// What the queue keeps about each unit and each batch. unit_queue.hpp does the work.

#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <thread>

#include "common/sync/pool/tuned_wait.hpp"
#include "common/sync/pool/waiting_room.hpp"

namespace pools {

class Runnable;
// A unit keeps one node from start to end, by the splice trick: see common/sync/README.md.
using UnitList = std::list<std::shared_ptr<Runnable>>;

// Where the units of one batch go when they end. The queue's mutex guards it.
struct BatchStream {
  explicit BatchStream(const WorkerThreads& workers) : producers(workers) {}

  bool all_ended() const { return answer != Status::ok && pending == 0; }

  void stop_accepting(Status reason) {
    if (answer != Status::cancelled) answer = reason;
    producers.wake_all();
    readers.notify_all();
  }

  Status answer = Status::ok;  // what Batch::queue says: ok, closed or cancelled
  std::size_t pending = 0;     // units that are accepted and have not ended
  UnitList finished;           // ended and unread, oldest first
  WaitingRoom producers;
  NappingCondition readers;
};

// All that the queue needs to know of a unit, whatever type its job returns.
class Runnable {
 public:
  virtual ~Runnable() = default;

 protected:
  friend class UnitQueue;
  enum class Phase { queued, claimed, ended, taken };

  // Whoever has claimed the unit calls these, with no lock.
  virtual void run() = 0;
  virtual void destroy_job() = 0;

  // The queue's mutex guards these.
  Phase phase_ = Phase::queued;
  UnitList::iterator place_;
  BatchStream* batch_ = nullptr;  // null for a unit that was queued by itself
  std::thread::id claimed_by_;
  std::condition_variable ended_;
};

}  // namespace pools
