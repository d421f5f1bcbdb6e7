#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::WaitGroup;

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::name_thread;
using pools::testing::settle;

namespace {

// Starts a thread that waits for the group, and then counts itself in `returned`.
std::jthread start_waiter(WaitGroup& group, std::atomic<int>& returned) {
  return std::jthread([&] {
    name_thread("waiter");
    group.wait();
    ++returned;
  });
}

}  // namespace

TEST_CASE("wait returns at once when there are no jobs") {
  explore({.schedules = 10}, [] {
    WaitGroup group;
    std::atomic<int> returned = 0;
    const std::jthread waiter = start_waiter(group, returned);
    settle();
    CHECK_MESSAGE(returned == 1, "the count is zero, but wait() has not returned");
  });
}

TEST_CASE("wait blocks while one job is unfinished") {
  explore([] {
    WaitGroup group;
    std::atomic<int> returned = 0;
    group.add(2);
    group.add(1);
    const std::jthread waiter = start_waiter(group, returned);
    for (int unfinished = 3; unfinished > 0; --unfinished) {
      settle();
      CHECK_MESSAGE(returned == 0, "wait() returned with ", unfinished, " of 3 jobs unfinished");
      group.done();
    }
  });
}

TEST_CASE("the last done wakes every waiter") {
  explore([] {
    WaitGroup group;
    std::atomic<int> returned = 0;
    group.add(1);
    const std::array waiters{start_waiter(group, returned), start_waiter(group, returned),
                             start_waiter(group, returned)};
    settle();
    group.done();
    settle();
    CHECK_MESSAGE(returned == 3, "the count is zero, but a waiter is still asleep");
  });
}

TEST_CASE("a done that races with wait is not missed") {
  explore([] {
    WaitGroup group;
    group.add(1);
    const std::jthread job([&] {
      name_thread("job");
      group.done();
    });
    group.wait();  // A missed wake-up shows as a deadlock.
  });
}

TEST_CASE("a group can be used again") {
  explore([] {
    WaitGroup group;
    for (int round = 1; round <= 2; ++round) {
      std::atomic<int> returned = 0;
      group.add(1);
      const std::jthread waiter = start_waiter(group, returned);
      settle();
      CHECK_MESSAGE(returned == 0, "in round ", round, ", wait() returned before done()");
      group.done();
    }
  });
}

TEST_CASE("wait neither gives up nor polls") {
  explore({.schedules = 5, .max_steps = 1000}, [] {  // A thread that polls uses up the steps.
    WaitGroup group;
    std::atomic<int> returned = 0;
    group.add(1);
    const std::jthread waiter = start_waiter(group, returned);
    std::this_thread::sleep_for(std::chrono::years(1));
    settle();
    CHECK_MESSAGE(returned == 0, "wait() gave up on a job that takes long");
    group.done();
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("jobs on many threads share one group") {
  for (int round = 0; round < 50; ++round) {
    WaitGroup group;
    std::array<int, 4> results{};
    std::array<std::jthread, 4> jobs;
    group.add(4);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      jobs[i] = std::jthread([&, i] {
        // Nothing but the group orders these threads, so what it leaves unguarded is a race.
        group.add(1);
        group.done();
        results[i] = 1;
        group.done();
      });
    }
    group.wait();
    for (const int result : results) REQUIRE_MESSAGE(result == 1, "wait() returned too early");
  }
}

#endif
