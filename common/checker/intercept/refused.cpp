// Primitives that would block, or start threads, behind the scheduler's back. Each is refused by
// name. Anything else that blocks for good is caught by the parent process (search/supervisor.cpp).

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <cstdarg>

#include "common/checker/core/baton.hpp"
#include "common/checker/intercept/real.hpp"

namespace pools::testing::detail {
namespace {

void refuse_if_scheduled(const char* function) {
  if (!scheduled()) return;
  fail(Finding::unmodelled,
       "The scheduler does not model %s, which %s calls.\n"
       "Use the C++ standard library's threads, mutexes and condition variables.",
       function, self->name);
}

}  // namespace

#define REFUSED(name) (refuse_if_scheduled(#name), REAL(name))

extern "C" {

// A named semaphore outlives the process, so the next schedule would inherit its permits.
sem_t* sem_open(const char* name, int flags, ...) noexcept {
  va_list list;
  va_start(list, flags);
  const auto mode = va_arg(list, mode_t);
  const auto permits = va_arg(list, unsigned);
  va_end(list);
  return REFUSED(sem_open)(name, flags, mode, permits);
}

pid_t fork() noexcept { return REFUSED(fork)(); }

int pthread_mutexattr_setrobust(pthread_mutexattr_t* attributes, int robustness) noexcept {
  return REFUSED(pthread_mutexattr_setrobust)(attributes, robustness);
}

int pthread_cancel(pthread_t thread) { return REFUSED(pthread_cancel)(thread); }

}  // extern "C"

}  // namespace pools::testing::detail
