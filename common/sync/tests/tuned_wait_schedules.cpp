// A pool's callers pass wake-ups on to each other, which can hide one that these parts have lost.

#include "common/sync/pool/tuned_wait.hpp"

#include <doctest/doctest.h>

#include <chrono>
#include <thread>
#include <vector>

#include "common/sync/pool/waiting_room.hpp"
#include "common/testing/scheduler.hpp"

using namespace pools;
using namespace pools::testing;

TEST_CASE("a spinner takes one notify, and the next goes to a sleeper") {
  explore([] {
    std::mutex mutex;
    int items = 0;
    SpinningCondition not_empty;
    const auto take = [&] {
      std::unique_lock lock(mutex);
      must(not_empty.wait(lock, Deadline::never(), [&] { return items > 0; }));
      --items;
    };
    std::jthread sleeper(take);
    settle();
    std::jthread spinner(take);
    for (int n = 0; n < 2; ++n) {
      const std::lock_guard lock(mutex);
      ++items;
      not_empty.notify_one();
    }
    sleeper.join();
    spinner.join();
    CHECK(items == 0);
  });
}

TEST_CASE("a caller that only lingers does not use up a waiter's wake-up") {
  explore([] {
    std::mutex mutex;
    bool has_room = false;
    const WorkerThreads workers;
    WaitingRoom room(workers);
    const std::jthread waiter([&] {
      std::unique_lock lock(mutex);
      CHECK(room.wait(lock, Deadline::never(), [&] { return has_room; }) == Status::ok);
    });
    settle();
    const std::jthread lingerer([&] {
      std::unique_lock lock(mutex);
      room.linger(lock, Deadline::never());
    });
    const std::lock_guard lock(mutex);
    has_room = true;
    room.wake_one();
  });
}

TEST_CASE("a waiter that leaves its place unused passes the wake-up on") {
  explore([] {
    std::mutex mutex;
    bool has_room = false;
    const WorkerThreads workers;
    WaitingRoom room(workers);
    const auto wait_and_leave = [&] {
      std::unique_lock lock(mutex);
      CHECK(room.wait(lock, Deadline::never(), [&] { return has_room; }) == Status::ok);
    };
    const std::jthread first(wait_and_leave);
    const std::jthread second(wait_and_leave);
    settle();
    const std::lock_guard lock(mutex);
    has_room = true;
    room.wake_one();
  });
}

// Naps begin only after many waits, so the short tests of a pool never reach one.

namespace {

struct Items {
  void put() {
    const std::lock_guard lock(mutex);
    ++count;
    not_empty.notify_one();
  }
  Status take(Deadline deadline) {
    std::unique_lock lock = lock_patiently(mutex);
    const Status waited = not_empty.wait(lock, deadline, [this] { return count > 0; });
    if (waited == Status::ok) --count;
    return waited;
  }

  std::mutex mutex;
  int count = 0;
  NappingCondition not_empty;
};

}  // namespace

TEST_CASE("the notifies that a nap saves up reach the other waiters") {
  explore([] {
    Items items;
    for (int n = 0; n < 32; ++n) CHECK(items.take(Deadline::no_wait()) == Status::full);
    std::vector<std::jthread> takers(3);
    for (auto& taker : takers) taker = std::jthread([&] { must(items.take(Deadline::never())); });
    settle();
    for (int n = 0; n < 3; ++n) items.put();
    takers.clear();
    CHECK(items.count == 0);
  });
}

TEST_CASE("a nap never outlasts the caller's deadline") {
  explore({.schedules = 1}, [] {
    Items items;
    const auto start = std::chrono::steady_clock::now();
    for (int n = 0; n < 64; ++n) CHECK(items.take(Deadline::no_wait()) == Status::full);
    CHECK(std::chrono::steady_clock::now() - start < std::chrono::microseconds(50));
  });
}
