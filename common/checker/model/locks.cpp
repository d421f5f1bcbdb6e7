// Mutexes: plain, recursive, timed and shared. There is a step before each lock. None is needed
// after an unlock: what follows either has a step of its own, or is checked for races.

#include <cerrno>

#include "common/checker/core/trace.hpp"
#include "common/checker/memory/order.hpp"
#include "common/checker/model/models.hpp"
#include "common/checker/model/objects.hpp"
#include "common/checker/search/strategy.hpp"

namespace pools::testing::detail {
namespace {

bool is_recursive(const pthread_mutex_t* mutex) {
  return (mutex->__data.__kind & 3) == PTHREAD_MUTEX_RECURSIVE;
}
bool is_recursive(const pthread_rwlock_t* /*mutex*/) { return false; }

// Readers release to a place of their own, since one reader does not order the next.
const void* readers_side(const void* mutex) { return static_cast<const char*>(mutex) + 1; }

template <typename Mutex>
bool try_take(Mutex* mutex, Object& model, Action as) {
  if (model.owner != nullptr && !(model.owner == self && is_recursive(mutex))) return false;
  if (as == Action::lock_shared) {
    ++model.readers;
    wake_all(Wait::lock, &model);  // other readers may come in too, and writers block again
  } else {
    if (model.readers > 0) return false;
    model.owner = self;
    ++model.depth;
    if constexpr (std::is_same_v<Mutex, pthread_rwlock_t>) acquire(readers_side(mutex));
  }
  acquire(mutex);
  note(as, &model);
  return true;
}

template <typename Mutex>
int take(Mutex* mutex, Action as, Time deadline) {
  for (bool first = true;; first = false) {
    Object& model = model_of(mutex);
    if (try_take(mutex, model, as)) return 0;
    if (model.owner == self && deadline == never) {
      fail(Finding::misuse, "Deadlock: %s locks a mutex that it already holds.", self->name);
    }
    if (first) note(Action::find_locked, &model, model.owner);
    if (deadline == only_try) return EBUSY;
    if (deadline <= record->now) return ETIMEDOUT;
    block(Wait::lock, &model, deadline);
  }
}

void give_back(const void* mutex, Object& model) {
  if (model.owner == self) {
    if (--model.depth == 0) model.owner = nullptr;
    release(mutex);
  } else if (model.readers > 0) {
    --model.readers;
    release(readers_side(mutex));
  } else {
    fail(Finding::misuse, "Misuse: %s unlocks a mutex that it does not hold.", self->name);
  }
}

template <typename Mutex>
int unlock_any(Mutex* mutex) {
  if (wants_step_before_unlock()) step();  // without it, a try_lock could hardly ever fail
  Object& model = model_of(mutex);
  give_back(mutex, model);
  note(Action::unlock, &model);
  if (!record->finds_races) step();
  return 0;
}

}  // namespace

int lock(pthread_mutex_t* mutex, Time deadline) {
  step();
  return take(mutex, Action::lock, deadline);
}

int lock(pthread_rwlock_t* mutex, Time deadline, Action as) {
  step();
  return take(mutex, as, deadline);
}

int unlock(pthread_mutex_t* mutex) { return unlock_any(mutex); }
int unlock(pthread_rwlock_t* mutex) { return unlock_any(mutex); }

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
