// Condition variables. std::condition_variable_any is built on these too. A notify orders nothing:
// only the mutex does.

#include <cerrno>
#include <utility>

#include "common/checker/core/trace.hpp"
#include "common/checker/model/models.hpp"
#include "common/checker/model/objects.hpp"
#include "common/checker/search/strategy.hpp"

namespace pools::testing::detail {
namespace {

// All who wait at the same time must give up the same mutex.
void bind_to_mutex(Object& condition, const Object& mutex) {
  if (std::exchange(condition.mutex, &mutex) == &mutex) return;
  for (int i = 0; i < record->alive_count; ++i) {
    const Thread& other = *record->alive[i];
    if (other.wait == Wait::condition && other.target == &condition) {
      fail(Finding::misuse,
           "Misuse: %s waits on a condition variable with one mutex, and %s with another.",
           other.name, self->name);
    }
  }
}

}  // namespace

int wait(pthread_cond_t* condition, pthread_mutex_t* mutex, Time deadline) {
  // The caller has tested its predicate and is not yet a waiter: a notify in this gap is lost.
  // That is so common a bug that the gap is a change point more often than other steps are.
  step(wants_stall_before_wait() ? Step::yield : Step::ordinary);
  Object& model = model_of(condition);
  const Object& given_up = unlock_to_wait(mutex);
  if (Event* event = note(Action::wait, &model)) event->mutex = &given_up;
  bind_to_mutex(model, given_up);

  self->woke_spuriously = false;
  if (!block(Wait::condition, &model, deadline)) {
    lock_after_wait(mutex, Action::time_out);
    return ETIMEDOUT;
  }
  lock_after_wait(mutex, self->woke_spuriously ? Action::wake_spuriously : Action::wake);
  return 0;
}

int notify_one(pthread_cond_t* condition) {
  step();
  const Object& model = model_of(condition);
  note(Action::notify_one, &model, wake_one(Wait::condition, &model));
  return 0;
}

int notify_all(pthread_cond_t* condition) {
  step();
  const Object& model = model_of(condition);
  note(Action::notify_all, &model, nullptr, wake_all(Wait::condition, &model));
  return 0;
}

}  // namespace pools::testing::detail
