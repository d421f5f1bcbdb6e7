#pragma once

// Finds the model of a mutex or a condition variable from its memory.

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

constexpr int dead_byte = 0xDD;  // fills memory whose lifetime has ended

// Fails the schedule if the object has been destroyed. `kind` names it in that message.
Object& model_at(void* end_of_object, const char* kind);

inline Object& model_of(pthread_mutex_t* mutex) { return model_at(mutex + 1, "mutex"); }
inline Object& model_of(pthread_rwlock_t* mutex) { return model_at(mutex + 1, "shared mutex"); }
inline Object& model_of(pthread_cond_t* condition) {
  return model_at(condition + 1, "condition variable");
}

// The two halves of a condition wait, from locks.cpp.
void release(pthread_mutex_t* mutex);
void reacquire(pthread_mutex_t* mutex, Action as);

}  // namespace pools::testing::detail
