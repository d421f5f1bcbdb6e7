// The classic mistakes, each planted in a few lines.

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "common/checker/tests/stories.hpp"

namespace pools::testing {
namespace {

struct Flag {
  void wait() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return is_set.load(); });
  }
  void set() {
    const std::lock_guard lock(mutex);
    is_set = true;
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<bool> is_set = false;
};

void wait_with_if() {
  Flag flag;
  const std::jthread waiter([&] {
    std::unique_lock lock(flag.mutex);
    if (!flag.is_set) flag.changed.wait(lock);
    CHECK(flag.is_set.load());
  });
  settle();
  flag.set();
}

TEST_CASE("the scheduler finds no fault in a correct wait") {
  explore([] {
    Flag flag;
    const std::jthread first([&] { flag.wait(); });
    const std::jthread second([&] { flag.wait(); });
    flag.set();
  });
}

TEST_CASE("the scheduler finds a flag that is set without the lock") {
  check_story({"Deadlock", "nobody is waiting", "waits for a notify on flag.changed"}, [] {
    Flag flag;
    const std::jthread waiter([&] { flag.wait(); });
    flag.is_set = true;
    flag.changed.notify_all();
  });
}

TEST_CASE("the scheduler finds a counter that is updated just after its lock") {
  check_story({"updates inside (was 1, now 2)", "2 <= 1"}, [] {
    std::mutex mutex;
    std::atomic<int> inside = 0;
    const auto enter = [&] {
      std::unique_lock lock(mutex);
      if (inside == 1) return;
      lock.unlock();
      CHECK(++inside <= 1);
    };
    const std::jthread other(enter);
    enter();
  });
}

TEST_CASE("the scheduler finds locks taken in opposite orders, and says who holds them") {
  check_story({"Deadlock", "left, held by Ada, holding right", "right, held by Bo, holding left"},
              [] {
                std::mutex left;
                std::mutex right;
                const auto take = [](const char* name, std::mutex* first, std::mutex* second) {
                  name_thread(name);
                  const std::lock_guard outer(*first);
                  const std::lock_guard inner(*second);
                };
                const std::jthread ada(take, "Ada", &left, &right);
                const std::jthread bo(take, "Bo", &right, &left);
              });
}

TEST_CASE("the scheduler finds a wait with if, through a spurious wake-up") {
  check_story({"SPURIOUSLY"}, wait_with_if);
}

TEST_CASE("spurious wake-ups can be turned off") {
  explore({.spurious_wakeups = false}, wait_with_if);
}

TEST_CASE("notify_one may wake a waiter other than the oldest") {
  const auto scenario = [] {
    Flag flag;
    int first_awake = 0;
    const auto wait = [&](int id) {
      flag.wait();
      if (first_awake == 0) first_awake = id;
    };
    const std::jthread oldest(wait, 1);
    settle();
    const std::jthread newest(wait, 2);
    settle();
    flag.is_set = true;
    flag.changed.notify_one();
    settle();
    CHECK(first_awake == 1);
    flag.set();
  };
  check_story({"2 == 1"}, scenario, {.spurious_wakeups = false});
}

TEST_CASE("the scheduler finds a bug that needs one thread to stand still for long") {
  check_story({"rounds < 40"}, [] {
    std::atomic<int> rounds = 0;
    const std::jthread late([&] { CHECK(rounds < 40); });
    for (; rounds < 40; ++rounds) preempt();
    preempt();
  });
}

TEST_CASE("the scheduler finds a store with no notify, though the wait spins before it sleeps") {
  const auto scenario = [] {
    std::atomic<bool> go = false;
    const std::jthread waiter([&] { go.wait(false); });
    go = true;
  };
  check_story({"Deadlock"}, scenario, {.schedules = 30});
}

TEST_CASE("the scheduler finds a mutex locked twice") {
  check_story({"already holds"}, [] {
    std::mutex mutex;
    const std::lock_guard once(mutex);
    const std::lock_guard twice(mutex);
  });
}

TEST_CASE("the scheduler finds an unlock by a thread that does not hold the mutex") {
  check_story({"thread 1 unlocks a mutex that it does not hold"}, [] {
    std::mutex mutex;
    mutex.lock();
    const std::jthread other([&] { mutex.unlock(); });
  });
}

}  // namespace
}  // namespace pools::testing
