// Condition variables. std::condition_variable_any is built on these too.

#include <cerrno>

#include "common/testing/scheduler/clock.hpp"
#include "common/testing/scheduler/core.hpp"
#include "common/testing/scheduler/objects.hpp"
#include "common/testing/scheduler/real.hpp"
#include "common/testing/scheduler/strategy.hpp"

namespace pools::testing::detail {
namespace {

int wait(pthread_cond_t* condition, pthread_mutex_t* mutex, Time deadline) {
  // The caller has tested its predicate and is not yet a waiter: a notify in this gap is lost.
  // That is so common a bug that the gap is a change point more often than other steps are.
  if (wants_stall_before_wait()) demote(*self);
  step();
  const Object& model = model_of(condition);
  release(mutex);
  note(Action::wait, &model);

  self->woke_spuriously = false;
  if (!block(Wait::condition, &model, deadline)) {
    reacquire(mutex, Action::time_out);
    return ETIMEDOUT;
  }
  reacquire(mutex, self->woke_spuriously ? Action::wake_spuriously : Action::wake);
  return 0;
}

const Object& begin_notify(pthread_cond_t* condition) {
  step();
  return model_of(condition);
}

}  // namespace

extern "C" {

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return scheduled() ? wait(condition, mutex, never) : REAL(pthread_cond_wait)(condition, mutex);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* time) {
  if (!scheduled()) return REAL(pthread_cond_timedwait)(condition, mutex, time);
  return wait(condition, mutex, deadline_at(CLOCK_REALTIME, *time));
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  if (!scheduled()) return REAL(pthread_cond_clockwait)(condition, mutex, clock, time);
  return wait(condition, mutex, deadline_at(clock, *time));
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  if (!scheduled()) return REAL(pthread_cond_signal)(condition);
  const Object& model = begin_notify(condition);
  note(Action::notify_one, &model, wake_one(Wait::condition, &model));
  return 0;
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  if (!scheduled()) return REAL(pthread_cond_broadcast)(condition);
  const Object& model = begin_notify(condition);
  note(Action::notify_all, &model, nullptr, wake_all(Wait::condition, &model));
  return 0;
}

int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  if (!scheduled()) return REAL(pthread_cond_destroy)(condition);
  Object& model = model_of(condition);
  for (int i = 0; i < run->alive_count; ++i) {
    const Thread& thread = *run->alive[i];
    if (thread.wait == Wait::condition && thread.target == &model) {
      fail(Verdict::misuse, "Misuse: %s destroys a condition variable while %s waits on it.",
           self->name, thread.name);
    }
  }
  model.destroyed = true;
  note(Action::destroy, &model);
  return 0;
}

}  // extern "C"

}  // namespace pools::testing::detail
