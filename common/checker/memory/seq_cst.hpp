#pragma once

// The standard asks for one order of all seq_cst operations and fences ([atomics.order]). It need
// not be the order in which they ran here, so the checker builds none. It only makes sure that one
// exists: that what must come before what never goes round in a circle.
//
// P must come before Q if it strongly happens before Q. So it must if A is earlier than B at one
// atomic, where P is A or a fence that happens before A, and Q is B or a fence that B happens
// before. Only an operation that misses a newer store can close a circle.

#include <cstdint>

#include "common/checker/memory/stores.hpp"

namespace pools::testing::detail {

struct Operation {
  Address address = 0;  // 0 for a fence
  std::uint64_t rank = 0;
  bool is_seq_cst = false;
  bool releases = false;
  std::uint64_t oldest_missed = UINT64_MAX;  // the lowest number of a store that ranks above it
};

void reset_operations();
std::uint64_t next_operation();  // its number, from 1

// For the running thread's next operation, before it acquires or releases anything. If the answer
// lies too far back, it is no.
bool keeps_seq_cst_order(const Operation& operation);
void log_operation(const Operation& operation);

}  // namespace pools::testing::detail
