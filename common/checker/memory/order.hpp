#pragma once

// "Happens before", by vector clocks. Each thread counts its own releases, and knows how far it has
// heard of each other thread's count. A release leaves that knowledge at an address, such as a
// mutex's, and an acquire of the same address picks it up.

#include <algorithm>
#include <cstdint>

#include "common/checker/core/baton.hpp"
#include "common/checker/memory/own.hpp"

namespace pools::testing::detail {

class Clock {
 public:
  std::uint32_t of(int thread) const {
    return index(thread) < ticks_.size() ? ticks_[index(thread)] : 0;
  }

  void tick(int thread) {
    if (index(thread) >= ticks_.size()) ticks_.resize(index(thread) + 1);
    ++ticks_[index(thread)];
  }

  void learn(const Clock& other) {
    if (ticks_.size() < other.ticks_.size()) ticks_.resize(other.ticks_.size());
    for (std::size_t i = 0; i < other.ticks_.size(); ++i) {
      ticks_[i] = std::max(ticks_[i], other.ticks_[i]);
    }
  }

  void clear() { ticks_.clear(); }

 private:
  static std::size_t index(int thread) { return static_cast<std::size_t>(thread); }

  OwnVector<std::uint32_t> ticks_;
};

struct Knowledge {
  Clock now;
  Clock at_release_fence;   // what a relaxed write passes on
  Clock for_acquire_fence;  // what relaxed reads have found, and a fence would make known
};

inline constinit Knowledge* knowledge = nullptr;  // of each thread, by its id
inline Clock& clock_of(const Thread& thread) { return knowledge[thread.id].now; }

void reset_order();
void begin_clock(const Thread& thread);

// What has been released at an address, and the end of that.
Clock& released_at(Address address);
void forget_releases(Address address);

void release(const volatile void* object);
void acquire(const volatile void* object);

// All that `earlier` has done so far happens before all that `later` does from now on.
void order(const Thread& earlier, const Thread& later);

// The same between every two threads, in both directions.
void order_all();

}  // namespace pools::testing::detail
