#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::Pool;

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;
using pools::testing::threads_started;

namespace {

// Runs `warm_up` quick tasks in turn. Then `capacity` + 1 submitters race, with a long task each.
void check_race(int capacity, int warm_up) {
  Gate gate;
  std::atomic<int> returned = 0;
  const int racers = capacity + 1;
  const auto check_workers = [&] {
    const int workers = threads_started() - racers;
    CHECK_MESSAGE(workers <= capacity, "a pool of capacity ", capacity, " started ", workers,
                  " workers");
  };
  {
    Pool pool(static_cast<std::size_t>(capacity));
    for (int i = 0; i < warm_up; ++i) {
      pool.submit([] {});
      settle();
      CHECK_MESSAGE(threads_started() == 1, "a thread was started although no task needed it");
    }

    std::vector<std::jthread> submitters;
    for (int n = 1; n <= racers; ++n) {
      submitters.emplace_back([&, n] {
        name_thread("submitter " + std::to_string(n));
        pool.submit([&] { gate.pass(); });
        check_workers();  // Failing here keeps the story short enough to show the race.
        ++returned;
      });
    }
    settle();
    check_workers();
    CHECK_MESSAGE(gate.inside() == capacity, "the capacity is ", capacity,
                  ", but the number of tasks running is ", gate.inside());
    CHECK_MESSAGE(returned == capacity, "submit() must return if a worker is free, and only then");
    gate.open();
  }
  CHECK_MESSAGE(gate.arrivals() == racers, "each task must run exactly once");
  check_workers();
}

}  // namespace

TEST_CASE("racing submitters never make more workers than the capacity") {
  explore([] { check_race(1, 0); });
}

TEST_CASE("racing submitters fill the whole capacity") {
  explore({.schedules = 100}, [] { check_race(3, 0); });
}

TEST_CASE("a worker that is used again still counts") {
  explore({.schedules = 100}, [] { check_race(2, 2); });
}

TEST_CASE("a submit that races with the end of a task starts no worker too many") {
  explore({.schedules = 40}, [] {
    std::atomic<int> runs = 0;
    {
      Pool pool(1);
      for (int i = 0; i < 3; ++i) pool.submit([&] { ++runs; });
    }
    CHECK_MESSAGE(runs == 3, "3 tasks were submitted, and ", runs,
                  " had run when the pool was gone");
    CHECK_MESSAGE(threads_started() == 1, "a pool of capacity 1 must use exactly one thread");
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real submitters fill a pool together") {
  constexpr std::size_t capacity = 3;
  for (int round = 0; round < 20; ++round) {
    // The first tasks wait for each other, so that several submitters start a worker. The count is
    // relaxed, so that it hides no race from ThreadSanitizer.
    std::atomic<std::size_t> begun = 0;
    const auto task = [&] {
      begun.fetch_add(1, std::memory_order_relaxed);
      while (begun.load(std::memory_order_relaxed) < capacity) std::this_thread::yield();
    };
    {
      Pool pool(capacity);
      std::array<std::jthread, 2 * capacity> submitters;
      for (std::jthread& submitter : submitters)
        submitter = std::jthread([&] { pool.submit(task); });
    }
    REQUIRE_MESSAGE(begun == 2 * capacity, "each task must run exactly once");
  }
}

#endif
