// POSIX semaphores and barriers. flags.txt has libstdc++ build C++'s semaphores on these, and not
// on atomics. The versions that offer that choice are those whose usual semaphore loses wake-ups.

#include <cerrno>

#include "common/checker/core/trace.hpp"
#include "common/checker/memory/callers.hpp"
#include "common/checker/memory/order.hpp"
#include "common/checker/model/models.hpp"
#include "common/checker/model/objects.hpp"

namespace pools::testing::detail {

int take_permit(sem_t* semaphore, Time deadline) {
  const Caller caller = find_caller();
  if (caller.through_std_semaphore && !caller.is_library) record->used_std_semaphore = true;
  step();
  for (bool first = true;; first = false) {
    Object& model = model_of(semaphore);
    if (model.count > 0) {
      acquire(semaphore);
      note(Action::sem_take, &model, nullptr, --model.count);
      return 0;
    }
    if (deadline == only_try) return EAGAIN;
    if (deadline <= record->now) return ETIMEDOUT;
    if (first) note(Action::sem_wait, &model);
    block(Wait::semaphore, &model, deadline);
  }
}

int give_permit(sem_t* semaphore) {
  step();
  Object& model = model_of(semaphore);
  release(semaphore);
  note(Action::sem_post, &model, nullptr, ++model.count);
  wake_all(Wait::semaphore, &model);  // any of them may win it, or a newcomer
  return 0;
}

int count_permits(sem_t* semaphore) {
  step();
  return model_of(semaphore).count;
}

int arrive_and_wait(pthread_barrier_t* barrier) {
  step();
  Object& model = model_of(barrier);
  note(Action::barrier, &model, nullptr, model.count - ++model.arrived);
  if (model.arrived < model.count) {
    release(barrier);
    block(Wait::barrier, &model);
    return 0;
  }
  // The last to arrive hears from all, and tells all at once: one of them may soon arrive again.
  acquire(barrier);
  for (int i = 0; i < record->alive_count; ++i) {
    const Thread& waiter = *record->alive[i];
    if (waiter.wait == Wait::barrier && waiter.target == &model) order(*self, waiter);
  }
  wake_all(Wait::barrier, &model);
  model.arrived = 0;
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

}  // namespace pools::testing::detail
