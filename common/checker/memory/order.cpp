#include "common/checker/memory/order.hpp"

#include "common/checker/memory/stores.hpp"

namespace pools::testing::detail {
namespace {

// Never destroyed: a checked program's exit() runs while its other threads still use these.
OwnVector<Knowledge>& threads = *new OwnVector<Knowledge>;
OwnMap<Address, Clock>& releases = *new OwnMap<Address, Clock>;

}  // namespace

void reset_order() {
  threads.clear();
  releases.clear();
}

void begin_clock(const Thread& thread) {
  threads.emplace_back().now.tick(thread.id);
  knowledge = threads.data();
}

Clock& released_at(Address address) { return releases[address]; }

void forget_releases(Address address) {
  releases.erase(address);
  forget_stores(address);
}

void release(const volatile void* object) {
  released_at(address_of(object)).learn(clock_of(*self));
  clock_of(*self).tick(self->id);
}

void acquire(const volatile void* object) {
  clock_of(*self).learn(released_at(address_of(object)));
}

void order(const Thread& earlier, const Thread& later) {
  clock_of(later).learn(clock_of(earlier));
  clock_of(earlier).tick(earlier.id);
  if (earlier.reaped) knowledge[earlier.id] = {};  // or 10,000 threads would keep 200 MB
}

void order_all() {
  Clock all;
  for (int i = 0; i < record->thread_count; ++i) {
    if (!record->threads[i].reaped) all.learn(clock_of(record->threads[i]));
  }
  for (int i = 0; i < record->alive_count; ++i) {
    const Thread& thread = *record->alive[i];
    clock_of(thread) = all;
    clock_of(thread).tick(thread.id);
  }
}

}  // namespace pools::testing::detail
