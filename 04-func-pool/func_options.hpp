#pragma once

#include <cstddef>

#include "common/sync/errors.hpp"
#include "common/sync/pool/waiting_room.hpp"

namespace pools {

// FuncPool and RingPool keep the same contract, so they share their settings and their counts.
struct FuncOptions {
  std::size_t queue_capacity = 1024;    // Its memory is taken at the start, so it needs a bound.
  std::size_t max_blocked = unlimited;  // one more blocked caller than this is told full
  ErrorHandler on_error = print_error;
};

struct FuncCounts {
  std::size_t capacity;  // the most workers that there may be
  std::size_t live;      // workers, busy or idle
  std::size_t queued;    // arguments that no worker has taken yet
  std::size_t blocked;   // callers waiting for room in the queue
  bool open;
};

}  // namespace pools
