// The standard library's primitives keep their meaning under the scheduler.

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <thread>

#include "common/checker/tests/stories.hpp"

namespace pools::testing {
namespace {

using namespace std::chrono_literals;

// `wait` must block another thread until `release` has been called.
void check_blocks(const std::function<void()>& wait, const std::function<void()>& release) {
  const std::jthread waiter(wait);
  settle();
  CHECK(threads_alive() == 1);
  release();
  settle();
  CHECK(threads_alive() == 0);
}

TEST_CASE("a recursive mutex is free once it is unlocked as often as it was locked") {
  explore([] {
    std::recursive_mutex mutex;
    mutex.lock();
    mutex.lock();
    mutex.unlock();
    check_blocks([&] { const std::lock_guard lock(mutex); }, [&] { mutex.unlock(); });
  });
}

TEST_CASE("a crowd at one mutex takes a few steps a thread") {
  explore({.schedules = 20, .max_steps = 1000}, [] {
    std::mutex mutex;
    std::jthread crowd[100];
    const std::lock_guard held(mutex);
    for (auto& thread : crowd) thread = std::jthread([&] { const std::lock_guard lock(mutex); });
    settle();
    CHECK(threads_alive() == 100);
  });
}

TEST_CASE("a timed mutex gives up at its deadline") {
  explore([] {
    std::timed_mutex mutex;
    const std::lock_guard held(mutex);
    const auto start = std::chrono::steady_clock::now();
    std::jthread([&] { CHECK_FALSE(mutex.try_lock_for(1h)); }).join();
    CHECK(std::chrono::steady_clock::now() - start == 1h);
  });
}

TEST_CASE("try_lock can meet a mutex in the middle of a short critical section") {
  check_story({"tries to lock mutex, and fails: it is held by thread 1"}, [] {
    std::mutex mutex;
    const std::jthread other([&] { const std::lock_guard lock(mutex); });
    const std::unique_lock lock(mutex, std::try_to_lock);
    CHECK(lock.owns_lock());
  });
}

TEST_CASE("a shared mutex admits many readers or one writer") {
  explore([] {
    std::shared_mutex mutex;
    const auto read = [&] { const std::shared_lock lock(mutex); };
    mutex.lock_shared();
    std::jthread(read).join();
    check_blocks([&] { const std::lock_guard lock(mutex); }, [&] { mutex.unlock_shared(); });
    mutex.lock();
    check_blocks(read, [&] { mutex.unlock(); });
  });
}

TEST_CASE("readers that waited for a writer get in together") {
  explore([] {
    std::shared_mutex mutex;
    std::latch both_inside(2);
    const auto read = [&] {
      const std::shared_lock lock(mutex);
      both_inside.arrive_and_wait();
    };
    mutex.lock();
    const std::jthread first(read);
    const std::jthread second(read);
    settle();
    mutex.unlock();
    settle();
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("call_once holds other callers, and tries again after an exception") {
  explore([] {
    std::once_flag flag;
    int attempts = 0;
    const auto initialise = [&] {
      preempt();
      if (++attempts == 1) throw std::runtime_error("first attempt");
    };
    const auto call = [&] {
      try {
        std::call_once(flag, initialise);
        CHECK(attempts == 2);
      } catch (const std::runtime_error& error) {
        CHECK(std::string(error.what()) == "first attempt");
      }
    };
    const std::jthread callers[] = {std::jthread(call), std::jthread(call), std::jthread(call)};
  });
}

TEST_CASE("a stop request ends a wait on condition_variable_any") {
  explore([] {
    std::mutex mutex;
    std::condition_variable_any changed;
    std::stop_source source;
    const auto wait = [&] {
      std::unique_lock lock(mutex);
      changed.wait(lock, source.get_token(), [] { return false; });
    };
    check_blocks(wait, [&] { source.request_stop(); });
  });
}

TEST_CASE("a future blocks until its value is set, or times out") {
  explore([] {
    std::promise<int> promise;
    std::future<int> future = promise.get_future();
    CHECK(future.wait_for(1h) == std::future_status::timeout);
    CHECK(future.wait_until(std::chrono::system_clock::now() + 1h) == std::future_status::timeout);
    check_blocks([&] { CHECK(future.get() == 7); }, [&] { promise.set_value(7); });
  });
}

TEST_CASE("a latch, a barrier and an atomic wait block until they are released") {
  explore([] {
    std::latch latch(1);
    check_blocks([&] { latch.wait(); }, [&] { latch.count_down(); });

    std::barrier barrier(2);
    const auto meet = [&] { barrier.arrive_and_wait(); };
    check_blocks(meet, meet);

    std::atomic<bool> ready = false;
    const auto publish = [&] {
      ready = true;
      ready.notify_one();
    };
    check_blocks([&] { ready.wait(false); }, publish);
  });
}

TEST_CASE("a POSIX semaphore counts its permits, and passes on what was written before") {
  explore([] {
    sem_t permits;
    sem_init(&permits, 0, 1);
    CHECK(sem_trywait(&permits) == 0);
    CHECK((sem_trywait(&permits) == -1 && errno == EAGAIN));
    const timespec soon = {time(nullptr) + 5, 0};
    CHECK((sem_timedwait(&permits, &soon) == -1 && errno == ETIMEDOUT));
    int message = 0;
    check_blocks([&] { CHECK((sem_wait(&permits) == 0 && message == 7)); },
                 [&] {
                   message = 7;
                   sem_post(&permits);
                 });
    sem_destroy(&permits);
  });
}

TEST_CASE("a POSIX barrier holds its threads in every round, and picks one of them") {
  explore([] {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, 2);
    int slots[2] = {};
    std::atomic<int> picked = 0;
    const auto take_part = [&](int me) {
      for (int round = 1; round <= 2; ++round) {
        slots[me] = round;
        picked += pthread_barrier_wait(&barrier) != 0;
        CHECK(slots[1 - me] == round);
        pthread_barrier_wait(&barrier);
      }
    };
    std::jthread other(take_part, 1);
    take_part(0);
    other.join();
    CHECK(picked.load() == 2);
  });
}

TEST_CASE("a static variable is set up once, and afresh in each schedule") {
  explore({.schedules = 20}, [] {
    static int calls = 0;
    const auto use = [] {
      static const std::string name =
          (preempt(), std::string(40, static_cast<char>('a' + calls++)));
      CHECK(name.front() == 'a');
    };
    const std::jthread other(use);
    use();
  });
}

TEST_CASE("an exception may cross a future whose promise the worker still owns") {
  explore([] {
    struct Error {
      std::string text = std::string(40, 'x');
    };
    std::packaged_task<void()> task([] { throw Error(); });
    std::future<void> future = task.get_future();
    const std::jthread worker(std::move(task));
    try {
      future.get();
    } catch (const Error& error) {
      CHECK(error.text.size() == 40);
    }
  });
}

TEST_CASE("a thread_local is fresh in each thread, and its destructor is scheduled") {
  struct LocksAtExit {
    ~LocksAtExit() { const std::lock_guard lock(*mutex); }
    std::mutex* mutex = nullptr;
  };
  explore([] {
    std::mutex mutex;
    mutex.lock();
    const auto leave = [&] {
      thread_local LocksAtExit local;
      CHECK(local.mutex == nullptr);
      local.mutex = &mutex;
    };
    check_blocks(leave, [&] { mutex.unlock(); });
  });
}

TEST_CASE("a promise that is kept at thread exit wakes its future") {
  explore([] {
    std::promise<int> promise;
    std::future<int> future = promise.get_future();
    const std::jthread keeper([&] { promise.set_value_at_thread_exit(7); });
    CHECK(future.get() == 7);
  });
}

TEST_CASE("outside a scenario threads and clocks are the real ones") {
  const auto start = std::chrono::steady_clock::now();
  std::async(std::launch::async, [] { std::this_thread::sleep_for(1ms); }).get();
  CHECK(std::chrono::steady_clock::now() - start >= 1ms);
}

}  // namespace
}  // namespace pools::testing
