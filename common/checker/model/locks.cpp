// Mutexes: plain, recursive, timed, shared and spinning. There is a step before each lock. None is
// needed after an unlock: what follows either has a step of its own, or is checked for races.
//
// C++'s mutexes are built on POSIX's, but forbid some calls to which POSIX gives a meaning. So it
// matters whether a call comes from the standard library's header, or from the tested code itself.

#include "common/checker/model/locks.hpp"

#include <algorithm>
#include <cerrno>
#include <type_traits>

#include "common/checker/core/trace.hpp"
#include "common/checker/memory/order.hpp"
#include "common/checker/memory/stacks.hpp"
#include "common/checker/model/models.hpp"
#include "common/checker/model/objects.hpp"
#include "common/checker/search/strategy.hpp"

namespace pools::testing::detail {
namespace {

// One thread's hold on a shared mutex, to read or to write.
struct Hold {
  const Thread* thread;
  Object* model;
  Address mutex;
  bool is_standard;
};
OwnVector<Hold>& holds = *new OwnVector<Hold>;

auto callers_hold_on(const Object& model) {
  return std::find_if(holds.begin(), holds.end(), [&](const Hold& hold) {
    return hold.thread == self && hold.model == &model;
  });
}

template <typename Mutex>
constexpr bool is_shared_mutex = std::is_same_v<Mutex, pthread_rwlock_t>;

template <typename Mutex>
bool is_of_type(const Mutex* mutex, int type) {
  if constexpr (std::is_same_v<Mutex, pthread_mutex_t>) return (mutex->__data.__kind & 3) == type;
  return false;
}

// The C library ignores PTHREAD_RWLOCK_PREFER_WRITER_NP.
template <typename Mutex>
bool prefers_writers(const Mutex* mutex) {
  if constexpr (is_shared_mutex<Mutex>) {
    return mutex->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
  }
  return false;
}

// Readers release to a place of their own, since one reader does not order the next.
const volatile void* readers_side(const volatile void* mutex) {
  return static_cast<const volatile char*>(mutex) + 1;
}

template <typename Mutex>
bool try_take(Mutex* mutex, Object& model, Action as) {
  const bool may_take_again = model.owner == self && is_of_type(mutex, PTHREAD_MUTEX_RECURSIVE);
  if (model.owner != nullptr && !may_take_again) return false;
  if (as == Action::lock_shared) {
    if (model.writers_first > 0) return false;
    ++model.readers;
    wake_all(Wait::lock, &model);  // other readers may come in too, and writers block again
  } else {
    if (model.readers > 0) return false;
    model.owner = self;
    ++model.depth;
    if (is_shared_mutex<Mutex>) acquire(readers_side(mutex));
  }
  if (is_shared_mutex<Mutex>) {
    holds.push_back({self, &model, address_of(mutex), is_called_by_library()});
  }
  acquire(mutex);
  note(as, &model);
  return true;
}

template <typename Mutex>
int take(Mutex* mutex, Action as, Time deadline) {
  const int goes_first = as == Action::lock && prefers_writers(mutex) ? 1 : 0;
  for (bool first = true;; first = false) {
    Object& model = model_of(mutex);
    if (as == Action::lock_shared && callers_hold_on(model) != holds.end() && model.owner != self &&
        is_called_by_library()) {
      fail(Finding::misuse, "Misuse: %s locks a shared mutex to read, and already holds it.",
           self->name);
    }
    if (try_take(mutex, model, as)) return 0;
    if (model.owner == self && deadline != only_try) {
      if (is_of_type(mutex, PTHREAD_MUTEX_ERRORCHECK)) return EDEADLK;
      if (deadline == never) {
        fail(Finding::misuse, "Deadlock: %s locks a mutex that it already holds.", self->name);
      }
    }
    if (first) note(Action::find_locked, &model, model.owner);
    if (deadline == only_try) return EBUSY;
    if (deadline <= record->now) {
      if (goes_first != 0) wake_all(Wait::lock, &model);  // the readers that it has kept out
      return ETIMEDOUT;
    }
    self->wants_to_read = as == Action::lock_shared;
    model.writers_first += goes_first;
    block(Wait::lock, &model, deadline);
    model.writers_first -= goes_first;
  }
}

// Both of std::shared_mutex's ways to unlock end in the same call, a few frames down.
bool is_in_unlock_shared() {
  const Frames& frames = frames_of(*self);
  const auto depth = std::min<std::ptrdiff_t>(4, std::ssize(frames));
  return std::any_of(frames.end() - depth, frames.end(), [](const Frame& frame) {
    const Function* function = function_at(frame.code);
    return function != nullptr && function->in_library && function->name == "unlock_shared";
  });
}

[[noreturn]] void fail_as_not_held() {
  fail(Finding::misuse, "Misuse: %s unlocks a mutex that it does not hold.", self->name);
}

void end_hold_on(const Object& model) {
  const auto hold = callers_hold_on(model);
  if (hold == holds.end()) fail_as_not_held();
  const bool writes = model.owner == self;
  if (hold->is_standard && is_called_by_library() && writes == is_in_unlock_shared()) {
    fail(Finding::misuse, "Misuse: %s calls %s on a mutex that it has locked to %s.", self->name,
         writes ? "unlock_shared" : "unlock", writes ? "write" : "read");
  }
  holds.erase(hold);
}

template <typename Mutex>
void give_back(Mutex* mutex, Object& model) {
  if (is_shared_mutex<Mutex>) end_hold_on(model);
  if (model.owner == self) {
    if (--model.depth == 0) model.owner = nullptr;
    release(mutex);
  } else if (model.readers > 0) {
    --model.readers;
    release(readers_side(mutex));
  } else {
    fail_as_not_held();
  }
}

template <typename Mutex>
int unlock_any(Mutex* mutex) {
  if (wants_step_before_unlock()) step();  // without it, a try_lock could hardly ever fail
  Object& model = model_of(mutex);
  const bool knows_its_owner =
      is_of_type(mutex, PTHREAD_MUTEX_ERRORCHECK) || is_of_type(mutex, PTHREAD_MUTEX_RECURSIVE);
  if (model.owner != self && knows_its_owner && !is_called_by_library()) return EPERM;
  give_back(mutex, model);
  note(Action::unlock, &model);
  if (!record->finds_races) step();
  return 0;
}

}  // namespace

void reset_locks() { holds.clear(); }

void check_no_lock_is_held_in(const Region& memory) {
  for (const Hold& hold : holds) {
    if (!hold.is_standard || !memory.contains(hold.mutex)) continue;
    note(Action::destroy, hold.model);
    fail(Finding::misuse, "Misuse: %s destroys a mutex that %s still holds.", self->name,
         hold.thread->name);
  }
}

int lock(pthread_mutex_t* mutex, Time deadline) {
  step();
  return take(mutex, Action::lock, deadline);
}

int lock(pthread_rwlock_t* mutex, Time deadline, Action as) {
  step();
  return take(mutex, as, deadline);
}

int lock(pthread_spinlock_t* mutex, Time deadline) {
  step();
  return take(mutex, Action::lock, deadline);
}

int unlock(pthread_mutex_t* mutex) { return unlock_any(mutex); }
int unlock(pthread_rwlock_t* mutex) { return unlock_any(mutex); }
int unlock(pthread_spinlock_t* mutex) { return unlock_any(mutex); }

const Object& unlock_to_wait(pthread_mutex_t* mutex) {
  Object& model = model_of(mutex);
  if (model.owner != self) {
    fail(Finding::misuse, "Misuse: %s waits on a condition variable without holding the mutex.",
         self->name);
  }
  give_back(mutex, model);
  return model;
}

void lock_after_wait(pthread_mutex_t* mutex, Action as) { take(mutex, as, never); }

}  // namespace pools::testing::detail
