// Primitives that would block, or start threads, behind the scheduler's back. Each is refused by
// name. Anything else that blocks for good is caught by the parent process (supervisor.cpp).

#include <semaphore.h>
#include <threads.h>

#include "common/testing/scheduler/core.hpp"
#include "common/testing/scheduler/real.hpp"

namespace pools::testing::detail {
namespace {

void refuse_if_scheduled(const char* function) {
  if (!scheduled()) return;
  fail(Verdict::unmodelled,
       "The scheduler does not model %s, which %s calls.\n"
       "Use the C++ standard library's threads, mutexes and condition variables.",
       function, self->name);
}

}  // namespace

#define REFUSED(name) (refuse_if_scheduled(#name), REAL(name))

extern "C" {

int sem_wait(sem_t* semaphore) { return REFUSED(sem_wait)(semaphore); }

int sem_timedwait(sem_t* semaphore, const timespec* time) {
  return REFUSED(sem_timedwait)(semaphore, time);
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  return REFUSED(pthread_barrier_wait)(barrier);
}

int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  return REFUSED(pthread_spin_lock)(lock);
}

int pthread_condattr_setclock(pthread_condattr_t* attributes, clockid_t clock) noexcept {
  return REFUSED(pthread_condattr_setclock)(attributes, clock);
}

int pthread_cancel(pthread_t thread) { return REFUSED(pthread_cancel)(thread); }

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return REFUSED(thrd_create)(thread, function, argument);
}

}  // extern "C"

}  // namespace pools::testing::detail
