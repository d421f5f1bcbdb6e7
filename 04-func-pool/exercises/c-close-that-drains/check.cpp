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

namespace {

// One thread submits while two others close. Each closer must find every accepted job finished.
void race_submit_with_close() {
  std::array<int, 5> runs{};
  std::array<int, 5> accepted{};
  std::array<std::array<int, 5>, 2> seen{};
  Pool pool(2);
  const auto submit = [&](std::size_t i) { accepted[i] = pool.submit([&runs, i] { ++runs[i]; }); };
  const auto close = [&](std::size_t closer) {
    pool.close();
    seen[closer] = runs;
  };
  submit(0);
  submit(1);
  {
    const std::jthread submitter([&] {
      for (std::size_t i = 2; i < runs.size(); ++i) submit(i);
    });
    const std::jthread other_closer(close, std::size_t{1});
    close(0);
  }
  for (const auto& runs_at_close : seen) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      REQUIRE_MESSAGE(
          runs_at_close[i] == accepted[i],
          "when close() returns, an accepted job must have run once, and a refused job never");
    }
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

namespace {

std::jthread start_closer(Pool& pool, std::atomic<int>& returned) {
  return std::jthread([&] {
    name_thread("closer");
    pool.close();
    ++returned;
  });
}

// Holds a job while `closers` threads, one after another, call close().
void close_during_a_job(std::size_t closers) {
  Gate gate;
  std::atomic<int> returned = 0;
  Pool pool(2);
  pool.submit([&] {
    name_thread("worker");
    gate.pass();
  });
  std::array<std::jthread, 2> threads;
  settle();
  for (std::size_t i = 0; i < closers; ++i) {
    threads.at(i) = start_closer(pool, returned);
    settle();
    CHECK_MESSAGE(returned == 0, "close() returned while a job was still running");
  }
  gate.open();
  settle();
  CHECK_MESSAGE(returned == static_cast<int>(closers),
                "the last job has finished, but close() is still asleep");
}

}  // namespace

TEST_CASE("close blocks while a job is running") {
  explore({.schedules = 50}, [] { close_during_a_job(1); });
}

TEST_CASE("close lets the workers finish the queue") {
  explore({.schedules = 100}, [] {
    Gate gate;
    std::atomic<int> returned = 0;
    Pool pool(2);
    for (int i = 0; i < 5; ++i) {
      const bool accepted = pool.submit([&] { gate.pass(); });
      CHECK_MESSAGE(accepted, "an open pool refused a job");
    }
    const std::jthread closer = start_closer(pool, returned);
    settle();
    gate.let_through(2);
    settle();
    CHECK_MESSAGE(gate.inside() == 2,
                  "during close(), 2 workers should go on with the queued jobs");
    gate.open();
    settle();
    CHECK_MESSAGE(gate.arrivals() == 5, "5 jobs were accepted, and ", gate.arrivals(), " ran");
    CHECK_MESSAGE(returned == 1, "the queue is finished, but close() is still asleep");
  });
}

TEST_CASE("late work is refused from the moment that close begins") {
  explore({.schedules = 50}, [] {
    Gate gate;
    std::atomic<int> returned = 0;
    const auto late_job = [] { FAIL("a job ran that was submitted after close()"); };
    Pool pool(1);
    pool.submit([&] {
      gate.pass();
      CHECK_MESSAGE(!pool.submit(late_job), "submit() accepted a job during close()");
    });
    std::jthread closer = start_closer(pool, returned);
    settle();
    gate.open();
    closer.join();
    CHECK_MESSAGE(!pool.submit(late_job), "submit() accepted a job after close()");
  });
}

TEST_CASE("a second close waits as the first does") {
  explore({.schedules = 100}, [] { close_during_a_job(2); });
}

TEST_CASE("idle and unused pools can be closed twice") {
  explore({.schedules = 50}, [] {
    for (const int jobs : {0, 2}) {
      Pool pool(2);
      for (int i = 0; i < jobs; ++i) pool.submit([] {});
      settle();
      pool.close();  // A worker that is never woken shows as a deadlock.
      pool.close();
    }
  });
}

TEST_CASE("a submit that races with close either runs or is refused") {
  explore(race_submit_with_close);
}

TEST_CASE("close neither gives up nor polls") {
  explore({.schedules = 5, .max_steps = 1000}, [] {  // A thread that polls uses up the steps.
    Gate gate;
    std::atomic<int> returned = 0;
    Pool pool(1);
    pool.submit([&] { gate.pass(); });
    const std::array closers{start_closer(pool, returned), start_closer(pool, returned)};
    std::this_thread::sleep_for(std::chrono::years(1));
    settle();
    CHECK_MESSAGE(returned == 0, "close() gave up on a job that takes long");
    gate.open();
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads submit and close together") {
  for (int round = 0; round < 50; ++round) race_submit_with_close();
}

#endif
