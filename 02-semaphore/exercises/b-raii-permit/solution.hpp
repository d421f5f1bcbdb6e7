// Exercise 02b, solved.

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

  ~Permit() { release(); }

  // Declaring the moves also deletes the copies.
  Permit(Permit&& other) noexcept : semaphore_(std::exchange(other.semaphore_, nullptr)) {}
  Permit& operator=(Permit&& other) noexcept {
    if (this != &other) {
      release();
      semaphore_ = std::exchange(other.semaphore_, nullptr);
    }
    return *this;
  }

  // Gives the permit back now, if this object still owns one.
  void release() {
    if (semaphore_ != nullptr) std::exchange(semaphore_, nullptr)->release();
  }

 private:
  Semaphore* semaphore_;  // null when this object owns nothing
};

}  // namespace pools::exercise
