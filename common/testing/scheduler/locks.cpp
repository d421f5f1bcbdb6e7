// Mutexes: plain, recursive, timed and shared. There is a step before each lock and after each
// unlock, so whatever a thread does just outside a critical section can be overtaken.

#include <cerrno>

#include "common/testing/scheduler/clock.hpp"
#include "common/testing/scheduler/core.hpp"
#include "common/testing/scheduler/objects.hpp"
#include "common/testing/scheduler/real.hpp"
#include "common/testing/scheduler/strategy.hpp"

namespace pools::testing::detail {
namespace {

constexpr Time only_try = INT64_MIN;  // a deadline that means try_lock

bool is_recursive(const pthread_mutex_t* mutex) {
  return (mutex->__data.__kind & 3) == PTHREAD_MUTEX_RECURSIVE;
}
bool is_recursive(const pthread_rwlock_t* /*mutex*/) { return false; }

template <typename Mutex>
bool try_take(Mutex* mutex, Action as) {
  Object& model = model_of(mutex);
  if (model.owner != nullptr && !(model.owner == self && is_recursive(mutex))) return false;
  if (as == Action::lock_shared) {
    ++model.readers;
    wake_all(Wait::lock, &model);  // other readers may come in too, and writers block again
  } else {
    if (model.readers > 0) return false;
    model.owner = self;
    ++model.depth;
  }
  note(as, &model);
  return true;
}

template <typename Mutex>
int take(Mutex* mutex, Action as, Time deadline) {
  for (bool first = true; !try_take(mutex, as); first = false) {
    const Object& model = model_of(mutex);
    if (model.owner == self && deadline == never) {
      fail(Verdict::misuse, "Deadlock: %s locks a mutex that it already holds.", self->name);
    }
    if (first) note(Action::find_locked, &model, model.owner);
    if (deadline == only_try) return EBUSY;
    if (deadline <= run->now) return ETIMEDOUT;
    block(Wait::lock, &model, deadline);
  }
  return 0;
}

template <typename Mutex>
int lock(Mutex* mutex, Time deadline, Action as = Action::lock) {
  step();
  return take(mutex, as, deadline);
}

void give_back(Object& model) {
  if (model.owner == self) {
    if (--model.depth == 0) model.owner = nullptr;
  } else if (model.readers > 0) {
    --model.readers;
  } else {
    fail(Verdict::misuse, "Misuse: %s unlocks a mutex that it does not hold.", self->name);
  }
}

template <typename Mutex>
int unlock(Mutex* mutex) {
  if (wants_step_before_unlock()) step();  // without it, a try_lock could hardly ever fail
  Object& model = model_of(mutex);
  give_back(model);
  note(Action::unlock, &model);
  step();
  return 0;
}

}  // namespace

void release(pthread_mutex_t* mutex) {
  Object& model = model_of(mutex);
  if (model.owner != self) {
    fail(Verdict::misuse, "Misuse: %s waits on a condition variable without holding the mutex.",
         self->name);
  }
  give_back(model);
}

void reacquire(pthread_mutex_t* mutex, Action as) { take(mutex, as, never); }

extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  return scheduled() ? lock(mutex, never) : REAL(pthread_mutex_lock)(mutex);
}

int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  return scheduled() ? lock(mutex, only_try) : REAL(pthread_mutex_trylock)(mutex);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                            const timespec* time) noexcept {
  if (!scheduled()) return REAL(pthread_mutex_clocklock)(mutex, clock, time);
  return lock(mutex, deadline_at(clock, *time));
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) noexcept {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, time);
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  return scheduled() ? unlock(mutex) : REAL(pthread_mutex_unlock)(mutex);
}

int pthread_rwlock_wrlock(pthread_rwlock_t* mutex) noexcept {
  return scheduled() ? lock(mutex, never) : REAL(pthread_rwlock_wrlock)(mutex);
}

int pthread_rwlock_trywrlock(pthread_rwlock_t* mutex) noexcept {
  return scheduled() ? lock(mutex, only_try) : REAL(pthread_rwlock_trywrlock)(mutex);
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t* mutex, clockid_t clock,
                               const timespec* time) noexcept {
  if (!scheduled()) return REAL(pthread_rwlock_clockwrlock)(mutex, clock, time);
  return lock(mutex, deadline_at(clock, *time));
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t* mutex, const timespec* time) noexcept {
  return pthread_rwlock_clockwrlock(mutex, CLOCK_REALTIME, time);
}

int pthread_rwlock_rdlock(pthread_rwlock_t* mutex) noexcept {
  if (!scheduled()) return REAL(pthread_rwlock_rdlock)(mutex);
  return lock(mutex, never, Action::lock_shared);
}

int pthread_rwlock_tryrdlock(pthread_rwlock_t* mutex) noexcept {
  if (!scheduled()) return REAL(pthread_rwlock_tryrdlock)(mutex);
  return lock(mutex, only_try, Action::lock_shared);
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t* mutex, clockid_t clock,
                               const timespec* time) noexcept {
  if (!scheduled()) return REAL(pthread_rwlock_clockrdlock)(mutex, clock, time);
  return lock(mutex, deadline_at(clock, *time), Action::lock_shared);
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t* mutex, const timespec* time) noexcept {
  return pthread_rwlock_clockrdlock(mutex, CLOCK_REALTIME, time);
}

int pthread_rwlock_unlock(pthread_rwlock_t* mutex) noexcept {
  return scheduled() ? unlock(mutex) : REAL(pthread_rwlock_unlock)(mutex);
}

}  // extern "C"

}  // namespace pools::testing::detail
