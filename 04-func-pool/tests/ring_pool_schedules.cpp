// The scheduler switches threads at locks and waits, and the ring has neither. So in this file each
// std::atomic of the pool is one that offers a switch before every operation. That tries the
// interleavings, though not the reorderings that a weaker memory order would allow.

// All that the ring includes comes first, so that the macro below touches the ring alone.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "04-func-pool/func_options.hpp"
#include "common/testing/scenario.hpp"

namespace std {

template <typename T>
class preempting_atomic {
 public:
  preempting_atomic(T value = {}) : value_(value) {}

  T load(memory_order order) const { return after_step().load(order); }
  void store(T value, memory_order order) { after_step().store(value, order); }
  T fetch_add(T n, memory_order order) { return after_step().fetch_add(n, order); }
  T fetch_sub(T n, memory_order order) { return after_step().fetch_sub(n, order); }
  T fetch_or(T bits, memory_order order) { return after_step().fetch_or(bits, order); }
  bool compare_exchange_weak(T& expected, T desired, memory_order order) {
    return after_step().compare_exchange_strong(expected, desired, order);
  }

 private:
  atomic<T>& after_step() const {
    pools::testing::preempt();
    return value_;
  }

  mutable atomic<T> value_;
};

}  // namespace std

#define atomic preempting_atomic
#include "04-func-pool/ring_pool.hpp"
#undef atomic

template <typename Arg>
using Pool = pools::RingPool<Arg>;

#include "04-func-pool/tests/func_contract.hpp"
