// The POSIX threads library, on which std::thread, std::mutex and their kin are built.
// Outside a schedule, each call goes straight to the real function.

#include <pthread.h>
#include <semaphore.h>

#include <cerrno>

#include "common/checker/core/baton.hpp"
#include "common/checker/intercept/real.hpp"
#include "common/checker/memory/stacks.hpp"
#include "common/checker/model/models.hpp"
#include "common/checker/model/objects.hpp"

// What libstdc++'s std::call_once passes to pthread_once.
extern "C" [[gnu::weak]] void __once_proxy();

namespace pools::testing::detail {
namespace {

// The semaphore functions report through errno.
int as_errno(int error) {
  if (error == 0) return 0;
  errno = error;
  return -1;
}

// Where pthread_cond_init keeps the choice of pthread_condattr_setclock.
clockid_t clock_for(const pthread_cond_t& condition) {
  return (condition.__data.__wrefs & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

int created(Primitive primitive, int error, unsigned count = 0) {
  if (scheduled() && error == 0) create(primitive).count = static_cast<int>(count);
  return error;
}

}  // namespace

extern "C" {

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*function)(void*),
                   void* argument) noexcept {
  if (!scheduled()) return REAL(pthread_create)(handle, attributes, function, argument);
  if (program_region.contains(address_of(__builtin_return_address(0)))) {
    note_caller(address_of(__builtin_dwarf_cfa()), address_of(__builtin_return_address(0)));
  }
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  return start_thread(handle, state == PTHREAD_CREATE_DETACHED, function, argument);
}

pthread_t pthread_self() noexcept {
  return scheduled() && self->known_as != 0 ? self->known_as : REAL(pthread_self)();
}

int pthread_join(pthread_t handle, void** result) {
  return scheduled() ? join_thread(handle, result) : REAL(pthread_join)(handle, result);
}

int pthread_tryjoin_np(pthread_t handle, void** result) noexcept {
  if (!scheduled()) return REAL(pthread_tryjoin_np)(handle, result);
  return join_thread(handle, result, only_try);
}

int pthread_clockjoin_np(pthread_t handle, void** result, clockid_t clock, const timespec* time) {
  if (!scheduled()) return REAL(pthread_clockjoin_np)(handle, result, clock, time);
  return join_thread(handle, result, time == nullptr ? never : deadline_at(clock, *time));
}

int pthread_timedjoin_np(pthread_t handle, void** result, const timespec* time) {
  return pthread_clockjoin_np(handle, result, CLOCK_REALTIME, time);
}

int pthread_detach(pthread_t handle) noexcept {
  return scheduled() ? detach_thread(handle) : REAL(pthread_detach)(handle);
}

int pthread_once(pthread_once_t* flag, void (*function)()) {
  // Other callers are libraries that set themselves up, which is no part of a schedule.
  const bool is_tested =
      function == &__once_proxy || program_region.contains(reinterpret_cast<Address>(function));
  return scheduled() && is_tested ? call_once(flag, function) : REAL(pthread_once)(flag, function);
}

// Mutexes

int pthread_mutex_init(pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) noexcept {
  return created(mutex, REAL(pthread_mutex_init)(mutex, attributes));
}

int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  if (!scheduled()) return REAL(pthread_mutex_destroy)(mutex);
  // Only under the checker has std::mutex a destructor. A thread may use a global one to the last.
  const bool lasts = record->is_exiting && program_region.contains(address_of(mutex));
  return lasts && is_called_by_library() ? 0 : destroy(mutex);
}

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

// Spin locks

int pthread_spin_init(pthread_spinlock_t* mutex, int shared) noexcept {
  return created(mutex, REAL(pthread_spin_init)(mutex, shared));
}

int pthread_spin_destroy(pthread_spinlock_t* mutex) noexcept {
  return scheduled() ? destroy(mutex) : REAL(pthread_spin_destroy)(mutex);
}

int pthread_spin_lock(pthread_spinlock_t* mutex) noexcept {
  return scheduled() ? lock(mutex, never) : REAL(pthread_spin_lock)(mutex);
}

int pthread_spin_trylock(pthread_spinlock_t* mutex) noexcept {
  return scheduled() ? lock(mutex, only_try) : REAL(pthread_spin_trylock)(mutex);
}

int pthread_spin_unlock(pthread_spinlock_t* mutex) noexcept {
  return scheduled() ? unlock(mutex) : REAL(pthread_spin_unlock)(mutex);
}

// Shared mutexes

int pthread_rwlock_destroy(pthread_rwlock_t* mutex) noexcept {
  return scheduled() ? destroy(mutex) : REAL(pthread_rwlock_destroy)(mutex);
}

int pthread_rwlock_wrlock(pthread_rwlock_t* mutex) noexcept {
  return scheduled() ? lock(mutex, never, Action::lock) : REAL(pthread_rwlock_wrlock)(mutex);
}

int pthread_rwlock_trywrlock(pthread_rwlock_t* mutex) noexcept {
  return scheduled() ? lock(mutex, only_try, Action::lock) : REAL(pthread_rwlock_trywrlock)(mutex);
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t* mutex, clockid_t clock,
                               const timespec* time) noexcept {
  if (!scheduled()) return REAL(pthread_rwlock_clockwrlock)(mutex, clock, time);
  return lock(mutex, deadline_at(clock, *time), Action::lock);
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t* mutex, const timespec* time) noexcept {
  return pthread_rwlock_clockwrlock(mutex, CLOCK_REALTIME, time);
}

int pthread_rwlock_rdlock(pthread_rwlock_t* mutex) noexcept {
  return scheduled() ? lock(mutex, never, Action::lock_shared) : REAL(pthread_rwlock_rdlock)(mutex);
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

// Condition variables

int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  return scheduled() ? destroy(condition) : REAL(pthread_cond_destroy)(condition);
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return scheduled() ? wait(condition, mutex, never) : REAL(pthread_cond_wait)(condition, mutex);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* time) {
  if (!scheduled()) return REAL(pthread_cond_timedwait)(condition, mutex, time);
  return wait(condition, mutex, deadline_at(clock_for(*condition), *time));
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  if (!scheduled()) return REAL(pthread_cond_clockwait)(condition, mutex, clock, time);
  return wait(condition, mutex, deadline_at(clock, *time));
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return scheduled() ? notify_one(condition) : REAL(pthread_cond_signal)(condition);
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return scheduled() ? notify_all(condition) : REAL(pthread_cond_broadcast)(condition);
}

// Semaphores and barriers

int sem_init(sem_t* semaphore, int shared, unsigned permits) noexcept {
  return created(semaphore, REAL(sem_init)(semaphore, shared, permits), permits);
}

int sem_destroy(sem_t* semaphore) noexcept {
  return scheduled() ? destroy(semaphore) : REAL(sem_destroy)(semaphore);
}

int sem_wait(sem_t* semaphore) {
  return scheduled() ? as_errno(take_permit(semaphore, never)) : REAL(sem_wait)(semaphore);
}

int sem_trywait(sem_t* semaphore) noexcept {
  return scheduled() ? as_errno(take_permit(semaphore, only_try)) : REAL(sem_trywait)(semaphore);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  if (!scheduled()) return REAL(sem_clockwait)(semaphore, clock, time);
  return as_errno(take_permit(semaphore, deadline_at(clock, *time)));
}

int sem_timedwait(sem_t* semaphore, const timespec* time) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

int sem_post(sem_t* semaphore) noexcept {
  return scheduled() ? give_permit(semaphore) : REAL(sem_post)(semaphore);
}

int sem_getvalue(sem_t* semaphore, int* permits) noexcept {
  if (!scheduled()) return REAL(sem_getvalue)(semaphore, permits);
  *permits = count_permits(semaphore);
  return 0;
}

int pthread_barrier_init(pthread_barrier_t* barrier, const pthread_barrierattr_t* attributes,
                         unsigned threads) noexcept {
  return created(barrier, REAL(pthread_barrier_init)(barrier, attributes, threads), threads);
}

int pthread_barrier_destroy(pthread_barrier_t* barrier) noexcept {
  return scheduled() ? destroy(barrier) : REAL(pthread_barrier_destroy)(barrier);
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  return scheduled() ? arrive_and_wait(barrier) : REAL(pthread_barrier_wait)(barrier);
}

}  // extern "C"

}  // namespace pools::testing::detail
