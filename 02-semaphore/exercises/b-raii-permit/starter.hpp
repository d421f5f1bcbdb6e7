// Exercise 02b: write a RAII permit.
// The task is in 02-semaphore/exercises/b-raii-permit/README.md.
// Fails: after N jobs have thrown exactly N permits are free

#pragma once

#include <utility>

namespace pools::exercise {

// Owns one of a semaphore's permits, as std::unique_lock owns a lock. `Semaphore` is any type with
// acquire() and release(), and it outlives its permits.
template <typename Semaphore>
class Permit {
 public:
  // Blocks until the semaphore has a permit to give.
  explicit Permit(Semaphore& semaphore) : semaphore_(&semaphore) { semaphore.acquire(); }

  ~Permit() {
    // TODO: a job that throws never reaches its call of release().
  }

  // TODO: a copy or a move makes two owners of one permit.

  // Gives the permit back now, if this object still owns one.
  void release() {
    semaphore_->release();  // TODO: it may own none.
  }

 private:
  Semaphore* semaphore_;
};

}  // namespace pools::exercise
