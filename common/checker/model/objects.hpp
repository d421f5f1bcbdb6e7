#pragma once

// Finds the model of a mutex, a condition variable or the like from its memory.

#include <pthread.h>
#include <semaphore.h>

#include <cstddef>

#include "common/checker/core/record.hpp"

namespace pools::testing::detail {

inline const char* kind_of(const pthread_mutex_t* /*object*/) { return "mutex"; }
inline const char* kind_of(const pthread_rwlock_t* /*object*/) { return "mutex"; }
inline const char* kind_of(const pthread_spinlock_t* /*object*/) { return "mutex"; }
inline const char* kind_of(const pthread_cond_t* /*object*/) { return "condition"; }
inline const char* kind_of(const sem_t* /*object*/) { return "semaphore"; }
inline const char* kind_of(const pthread_barrier_t* /*object*/) { return "barrier"; }

struct Primitive {
  template <typename T>
  Primitive(T* object) : address(address_of(object)), size(sizeof(T)), kind(kind_of(object)) {}

  // Its last bytes say whether it prefers writers, and must be left alone.
  Primitive(pthread_rwlock_t* mutex) : Primitive(static_cast<const pthread_rwlock_t*>(mutex)) {
    size = offsetof(pthread_rwlock_t, __data.__flags);
  }

  // Likewise, its last bytes name its clock.
  Primitive(pthread_cond_t* condition) : Primitive(static_cast<const pthread_cond_t*>(condition)) {
    size = offsetof(pthread_cond_t, __data.__wrefs);
  }

  Address address;
  std::size_t size;
  const char* kind;
};

// Each of these fails the schedule if the object is gone, or may be.
Object& model_of(Primitive primitive);
int destroy(Primitive primitive);

// For an object that the C library has just initialised.
Object& create(Primitive primitive);

}  // namespace pools::testing::detail
