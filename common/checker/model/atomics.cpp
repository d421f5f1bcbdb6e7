// Atomics and fences. Each operation is a step, and reads the latest value. Its memory order
// decides only what else it makes visible, and so which plain accesses race.

#include "common/checker/core/trace.hpp"
#include "common/checker/memory/access.hpp"
#include "common/checker/memory/order.hpp"
#include "common/checker/model/models.hpp"
#include "common/checker/search/strategy.hpp"

namespace pools::testing::detail {
namespace {

bool acquires(int order) { return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE; }
bool releases(int order) { return order >= __ATOMIC_RELEASE; }

// The atomics that the running thread has looked at since anything last happened. A thread that
// keeps coming back to one of them spins, and should let the others run.
struct Looks {
  static constexpr int remembered = 8;
  static constexpr int repeats_in_a_spin = 2;

  int progress;
  int count;
  int repeats;
  Address addresses[remembered];
};
Looks looks_of[max_threads];

bool is_spinning(Address address) {
  Looks& looks = looks_of[self->id];
  if (looks.progress != self->progress) looks = {self->progress, 0, 0, {}};
  const Address* end = looks.addresses + Looks::remembered;
  if (std::find<const Address*>(looks.addresses, end, address) != end) {
    return ++looks.repeats > Looks::repeats_in_a_spin;
  }
  looks.addresses[looks.count++ % Looks::remembered] = address;
  return false;
}

}  // namespace

void begin_atomics(const Thread& thread) { looks_of[thread.id] = {}; }

void before_atomic(Address address) {
  if (!is_spinning(address)) {
    step(Step::atomic);
  } else if (!wants_spin_to_go_on()) {
    step(Step::spin);
  }
}

void after_atomic(Action action, Address address, std::size_t size, int order, bool changed) {
  Knowledge& known = knowledge[self->id];
  Clock& released = released_at(address);
  if (action != Action::store) {
    (acquires(order) ? known.now : known.for_acquire_fence).learn(released);
  }
  check_access({action, address, size});
  if (changed) {
    ++self->progress;
    record->spins = 0;
  }
  if (action == Action::load) return;

  // A store begins a new release sequence. A read-modify-write carries the old one on.
  if (action == Action::store) released.clear();
  released.learn(releases(order) ? known.now : known.at_release_fence);
  if (releases(order)) known.now.tick(self->id);
}

void fence(int order) {
  Knowledge& known = knowledge[self->id];
  note(Action::fence);
  if (acquires(order)) known.now.learn(known.for_acquire_fence);
  if (releases(order)) {
    known.at_release_fence = known.now;
    known.now.tick(self->id);
  }
}

}  // namespace pools::testing::detail
