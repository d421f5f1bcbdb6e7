// What C++ forbids of its locks, and what POSIX and C add to them.

#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "common/checker/tests/stories.hpp"

namespace pools::testing {
namespace {

using namespace std::chrono_literals;

timespec in_a_minute(clockid_t clock = CLOCK_REALTIME) {
  timespec time = {};
  clock_gettime(clock, &time);
  time.tv_sec += 60;
  return time;
}

TEST_CASE("a shared mutex is unlocked by the thread that locked it, and in the same way") {
  check_story({"thread 1 unlocks a mutex that it does not hold"}, [] {
    std::shared_mutex mutex;
    mutex.lock_shared();
    std::jthread([&] { mutex.unlock_shared(); }).join();
  });
  check_story({"calls unlock on a mutex that it has locked to read"}, [] {
    std::shared_mutex mutex;
    mutex.lock_shared();
    mutex.unlock();
  });
  check_story({"calls unlock_shared on a mutex that it has locked to write"}, [] {
    std::shared_timed_mutex mutex;
    mutex.lock();
    mutex.unlock_shared();
  });
}

TEST_CASE("a thread may read twice over under POSIX's lock, but not under std::shared_mutex") {
  check_story({"locks a shared mutex to read, and already holds it"}, [] {
    std::shared_mutex mutex;
    const std::shared_lock first(mutex);
    const std::shared_lock second(mutex);
  });
  explore([] {
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    for (int i = 0; i < 2; ++i) CHECK(pthread_rwlock_rdlock(&lock) == 0);
    for (int i = 0; i < 2; ++i) CHECK(pthread_rwlock_unlock(&lock) == 0);
  });
}

TEST_CASE("a shared mutex may not be destroyed while it is held") {
  const char* misuse = "destroys a mutex that the test still holds";
  check_story({misuse}, [] { std::make_unique<std::shared_mutex>()->lock_shared(); });
  check_story({misuse}, [] { std::shared_mutex().lock_shared(); });
  check_story({misuse}, [] { std::shared_mutex().lock(); });
  check_story({"destroys a mutex that is still locked to read"}, [] {
    pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_rdlock(&lock);
    pthread_rwlock_destroy(&lock);
  });
}

TEST_CASE("a condition variable may serve two mutexes in turn, but not at once") {
  const auto wait_with_two_mutexes = [](bool in_turn) {
    std::condition_variable changed;
    const auto wait = [&] {
      std::mutex own;
      std::unique_lock lock(own);
      changed.wait_for(lock, 1s);
    };
    std::jthread other(wait);
    if (in_turn) other.join();
    wait();
  };
  explore([&] { wait_with_two_mutexes(true); });
  check_story({"with one mutex, and", "with another"}, [&] { wait_with_two_mutexes(false); });
}

TEST_CASE("POSIX's mutexes that know their owner return an error") {
  explore([] {
    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    CHECK(pthread_mutex_lock(&checked) == 0);
    CHECK(pthread_mutex_lock(&checked) == EDEADLK);
    CHECK(pthread_mutex_trylock(&checked) == EBUSY);
    std::jthread([&] { CHECK(pthread_mutex_unlock(&checked) == EPERM); }).join();
    CHECK(pthread_mutex_unlock(&checked) == 0);
    CHECK(pthread_mutex_unlock(&recursive) == EPERM);
  });
  check_story({"unlocks a mutex that it does not hold"}, [] { std::recursive_mutex().unlock(); });
}

TEST_CASE("a lock that prefers writers keeps a new reader behind a writer that waits") {
  explore([] {
    pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    bool written = false;
    pthread_rwlock_rdlock(&lock);
    const std::jthread writer([&] {
      pthread_rwlock_wrlock(&lock);
      written = true;
      pthread_rwlock_unlock(&lock);
    });
    settle();
    const std::jthread reader([&] {
      pthread_rwlock_rdlock(&lock);
      CHECK(written);
      pthread_rwlock_unlock(&lock);
    });
    pthread_rwlock_unlock(&lock);
  });
}

TEST_CASE("a reader that reads again behind a waiting writer is stuck until the writer gives up") {
  const auto read_twice = [](bool gives_up) {
    pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_rwlock_rdlock(&lock);
    std::jthread writer([&] {
      const timespec deadline = in_a_minute();
      gives_up ? pthread_rwlock_timedwrlock(&lock, &deadline) : pthread_rwlock_wrlock(&lock);
    });
    settle();
    pthread_rwlock_rdlock(&lock);
    writer.join();
    for (int i = 0; i < 2; ++i) pthread_rwlock_unlock(&lock);
  };
  explore([&] { read_twice(true); });
  check_story({"Deadlock"}, [&] { read_twice(false); });
}

TEST_CASE("a spin lock is a mutex") {
  const auto count = [](bool locks) {
    pthread_spinlock_t lock;
    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    int total = 0;
    std::jthread other([&] {
      while (pthread_spin_trylock(&lock) != 0) std::this_thread::yield();
      ++total;
      pthread_spin_unlock(&lock);
    });
    if (locks) pthread_spin_lock(&lock);
    ++total;
    if (locks) pthread_spin_unlock(&lock);
    other.join();
    pthread_spin_destroy(&lock);
  };
  explore([&] { count(true); });
  check_story({"Data race on total"}, [&] { count(false); });
}

TEST_CASE("a join may be tried, or given a deadline") {
  explore([] {
    int answer = 0;
    const auto sleep_and_answer = [](void* place) {
      std::this_thread::sleep_for(90s);
      *static_cast<int*>(place) = 7;
      return place;
    };
    pthread_t thread;
    pthread_create(&thread, nullptr, sleep_and_answer, &answer);
    void* result = nullptr;
    CHECK(pthread_tryjoin_np(thread, &result) == EBUSY);
    const timespec deadline = in_a_minute();
    CHECK(pthread_timedjoin_np(thread, &result, &deadline) == ETIMEDOUT);
    while (pthread_tryjoin_np(thread, &result) == EBUSY) std::this_thread::sleep_for(10s);
    CHECK((result == &answer && answer == 7));
  });
}

TEST_CASE("a condition variable waits by the clock that it was given") {
  for (const clockid_t clock : {CLOCK_MONOTONIC, CLOCK_REALTIME}) {
    explore({.spurious_wakeups = false}, [clock] {
      pthread_condattr_t attributes;
      pthread_condattr_init(&attributes);
      pthread_condattr_setclock(&attributes, clock);
      pthread_cond_t changed;
      pthread_cond_init(&changed, &attributes);
      std::mutex mutex;
      const std::lock_guard lock(mutex);
      const auto start = std::chrono::steady_clock::now();
      for (int waits = 1; waits <= 2; ++waits) {
        const timespec deadline = in_a_minute(clock);
        CHECK(pthread_cond_timedwait(&changed, mutex.native_handle(), &deadline) == ETIMEDOUT);
        CHECK((std::chrono::steady_clock::now() - start) / 1min == waits);
      }
    });
  }
}

struct Mailbox {
  mtx_t mutex;
  cnd_t filled;
  int letter = 0;
};

int post(void* shared) {
  auto& box = *static_cast<Mailbox*>(shared);
  mtx_lock(&box.mutex);
  box.letter = 7;
  cnd_signal(&box.filled);
  mtx_unlock(&box.mutex);
  return -3;
}

void collect(bool looks_first) {
  Mailbox box;
  mtx_init(&box.mutex, mtx_plain);
  cnd_init(&box.filled);
  thrd_t postman;
  CHECK(thrd_create(&postman, post, &box) == thrd_success);
  mtx_lock(&box.mutex);
  if (!looks_first) cnd_wait(&box.filled, &box.mutex);
  while (box.letter == 0) cnd_wait(&box.filled, &box.mutex);
  mtx_unlock(&box.mutex);
  int result = 0;
  thrd_join(postman, &result);
  CHECK(result == -3);
  cnd_destroy(&box.filled);
  mtx_destroy(&box.mutex);
}

TEST_CASE("C's threads, mutexes and condition variables are modelled") {
  explore([] { collect(true); });
  check_story({"Deadlock", "nobody is waiting"}, [] { collect(false); });
}

TEST_CASE("C's timed lock and sleep go by the checker's clock") {
  explore([] {
    mtx_t mutex;
    mtx_init(&mutex, mtx_timed | mtx_recursive);
    for (int i = 0; i < 2; ++i) CHECK(mtx_lock(&mutex) == thrd_success);
    std::jthread([&] {
      timespec time = {};
      timespec_get(&time, TIME_UTC);
      const time_t start = time.tv_sec;
      time.tv_sec += 60;
      CHECK(mtx_trylock(&mutex) == thrd_busy);
      CHECK(mtx_timedlock(&mutex, &time) == thrd_timedout);
      const timespec hour = {3600, 0};
      thrd_sleep(&hour, nullptr);
      CHECK(std::time(nullptr) - start == 3660);
    }).join();
  });
}

TEST_CASE("a thread that has another's old id can still be named by it") {
  explore({.reuses_thread_ids = true}, [] {
    std::jthread first([] {});
    const std::thread::id id = first.get_id();
    first.join();
    std::jthread([&] {
      CHECK(std::this_thread::get_id() == id);
      pthread_attr_t attributes;
      pthread_getattr_np(pthread_self(), &attributes);
      void* stack = nullptr;
      std::size_t size = 0;
      pthread_attr_getstack(&attributes, &stack, &size);
      CHECK(static_cast<std::size_t>(reinterpret_cast<char*>(&size) - static_cast<char*>(stack)) <
            size);
      pthread_attr_destroy(&attributes);
    }).join();
  });
}

}  // namespace
}  // namespace pools::testing
