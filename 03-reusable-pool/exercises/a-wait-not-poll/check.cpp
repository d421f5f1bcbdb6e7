#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>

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

// A pool whose workers are all held at `first`, and as many submitters again, blocked behind them.
// Their tasks stop at `second`.
struct FullPool {
  explicit FullPool(std::size_t capacity) : pool(capacity) {
    for (std::size_t n = 0; n < capacity; ++n) pool.submit([this] { first.pass(); });
    for (std::size_t n = 0; n < capacity; ++n) {
      submitters.at(n) = std::jthread([this] {
        name_thread("submitter");
        pool.submit([this] { second.pass(); });
        ++returned;
      });
    }
    settle();
  }
  ~FullPool() {
    first.open();
    second.open();
  }

  Gate first;
  Gate second;
  std::atomic<int> returned = 0;
  Pool pool;
  std::array<std::jthread, 2> submitters;
};

}  // namespace

TEST_CASE("submit blocks while every worker is busy and no longer") {
  explore({.schedules = 60}, [] {
    FullPool full(1);
    CHECK_MESSAGE(full.returned == 0, "submit() returned although no worker is free");
  });
}

TEST_CASE("a blocked submitter goes on with no time passing") {
  explore({.schedules = 60}, [] {
    FullPool full(1);
    full.first.open();
    settle();  // The clock stands still, so a sleeper stays asleep.
    CHECK_MESSAGE(full.returned == 1, "a worker is free, but the submitter is still asleep");
    CHECK_MESSAGE(full.second.inside() == 1, "submit() returned, but its task has not begun");
  });
}

TEST_CASE("two workers that come free together wake two submitters") {
  explore({.schedules = 100}, [] {
    FullPool full(2);
    CHECK_MESSAGE(full.first.inside() == 2, "a pool of capacity 2 must run 2 tasks at once");
    CHECK_MESSAGE(full.returned == 0, "submit() returned although no worker is free");
    full.first.open();
    settle();
    CHECK_MESSAGE(full.second.inside() == 2, "a worker is free, but a submitter is still asleep");
  });
}

TEST_CASE("a worker that comes free during submit is not missed") {
  explore([] {
    const auto start = std::chrono::steady_clock::now();
    std::atomic<int> runs = 0;
    {
      Pool pool(1);
      for (int i = 0; i < 3; ++i) pool.submit([&] { ++runs; });  // A missed wake-up is a deadlock.
    }
    CHECK_MESSAGE(runs == 3, "3 tasks were submitted, and ", runs,
                  " had run when the pool was gone");
    const bool slept = std::chrono::steady_clock::now() > start;
    CHECK_FALSE_MESSAGE(slept, "the tasks take no time, and yet a thread waited for the clock");
  });
}

TEST_CASE("100 tasks in turn use one thread") {
  explore({.schedules = 4}, [] {
    std::atomic<int> runs = 0;
    Pool pool(4);
    for (int submitted = 1; submitted <= 100; ++submitted) {
      pool.submit([&] { ++runs; });
      settle();
      CHECK_MESSAGE(runs == submitted, "each task must run exactly once");
      CHECK_MESSAGE(threads_started() == 1, "a thread was started although no task needed it");
    }
  });
}

TEST_CASE("a blocked submitter neither gives up nor polls") {
  explore({.schedules = 5, .max_steps = 1000}, [] {  // A thread that polls uses up the steps.
    FullPool full(1);
    std::this_thread::sleep_for(std::chrono::years(1));
    settle();
    CHECK_MESSAGE(full.returned == 0, "submit() gave up, with no worker free");

  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real submitters share a small pool") {
  for (int round = 0; round < 30; ++round) {
    std::array<std::array<int, 6>, 3> runs{};  // a row for each submitter
    {
      Pool pool(2);
      std::array<std::jthread, 3> submitters;
      for (std::size_t n = 0; n < submitters.size(); ++n) {
        submitters[n] = std::jthread([&, n] {
          for (int& count : runs[n]) pool.submit([&count] { ++count; });
        });
      }
    }
    for (const auto& row : runs) {
      for (const int count : row) REQUIRE_MESSAGE(count == 1, "each task must run exactly once");
    }
  }
}

#endif
