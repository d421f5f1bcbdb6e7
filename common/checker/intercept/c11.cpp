// C's <threads.h>. The C library builds it on POSIX threads, but by calls within itself that nobody
// can intercept. Here it is built on them again, in the open.

#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include <cerrno>
#include <cstdint>
#include <ctime>

namespace {

int as_c11(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case EBUSY:
      return thrd_busy;
    case ETIMEDOUT:
      return thrd_timedout;
    case ENOMEM:
      return thrd_nomem;
    default:
      return thrd_error;
  }
}

pthread_mutex_t* as_posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* as_posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace

extern "C" {

// The function's int comes back in the register that would hold a pointer.
int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  const auto start = reinterpret_cast<void* (*)(void*)>(reinterpret_cast<void (*)()>(function));
  return as_c11(pthread_create(thread, nullptr, start, argument));
}

int thrd_join(thrd_t thread, int* result) {
  void* bits = nullptr;
  const int error = pthread_join(thread, &bits);
  if (result != nullptr) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(bits));
  return as_c11(error);
}

int thrd_detach(thrd_t thread) { return as_c11(pthread_detach(thread)); }
thrd_t thrd_current() { return pthread_self(); }
void thrd_yield() { sched_yield(); }
int thrd_sleep(const timespec* duration, timespec* left) { return nanosleep(duration, left); }

int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

void call_once(once_flag* flag, void (*function)()) { pthread_once(&flag->__data, function); }

int mtx_init(mtx_t* mutex, int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  if ((type & mtx_recursive) != 0) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  return as_c11(pthread_mutex_init(as_posix(mutex), &attributes));
}

void mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy(as_posix(mutex)); }
int mtx_lock(mtx_t* mutex) { return as_c11(pthread_mutex_lock(as_posix(mutex))); }
int mtx_trylock(mtx_t* mutex) { return as_c11(pthread_mutex_trylock(as_posix(mutex))); }
int mtx_unlock(mtx_t* mutex) { return as_c11(pthread_mutex_unlock(as_posix(mutex))); }

int mtx_timedlock(mtx_t* mutex, const timespec* time) {
  return as_c11(pthread_mutex_timedlock(as_posix(mutex), time));
}

void cnd_destroy(cnd_t* condition) { pthread_cond_destroy(as_posix(condition)); }
int cnd_signal(cnd_t* condition) { return as_c11(pthread_cond_signal(as_posix(condition))); }
int cnd_broadcast(cnd_t* condition) { return as_c11(pthread_cond_broadcast(as_posix(condition))); }

int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return as_c11(pthread_cond_wait(as_posix(condition), as_posix(mutex)));
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* time) {
  return as_c11(pthread_cond_timedwait(as_posix(condition), as_posix(mutex), time));
}

}  // extern "C"
