#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <system_error>
#include <thread>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::Outcome;
using pools::exercise::run_all;

constexpr std::size_t job_count = 4;

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::fail_thread_creation;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

namespace {

// Calls run_all on a system that refuses one thread, after it has given `available` of them.
Outcome run_with_threads(std::size_t available, const std::function<void(std::size_t)>& job) {
  fail_thread_creation(static_cast<int>(available) + 1);
  Outcome outcome;
  CHECK_NOTHROW_MESSAGE(outcome = run_all(job_count, job), "run_all let the exception out");
  return outcome;
}

// Holds the jobs, to see that they all run together and that run_all waits for them.
void check_that_it_waits(std::size_t available) {
  Gate gate;
  const std::function<void(std::size_t)> held_job = [&](std::size_t) { gate.pass(); };
  std::atomic<bool> returned = false;
  const std::jthread caller([&] {
    name_thread("caller");
    run_with_threads(available, held_job);
    returned = true;
  });
  settle();
  CHECK_MESSAGE(gate.inside() == static_cast<int>(available),
                "every job that has a thread should be running");
  for (std::size_t running = available; running > 0; --running) {
    CHECK_MESSAGE(!returned, "run_all returned while ", running, " of its jobs still ran");
    gate.let_through(1);
    settle();
  }
}

}  // namespace

TEST_CASE("with threads enough all the jobs run together and are waited for") {
  explore([] { check_that_it_waits(job_count); });
}

TEST_CASE("when a thread cannot start the earlier ones are waited for") {
  explore([] { check_that_it_waits(job_count - 1); });
}

TEST_CASE("the reason why a thread cannot start is reported") {
  explore({.schedules = 50}, [] {
    for (std::size_t available = 0; available < job_count; ++available) {
      const Outcome outcome = run_with_threads(available, [](std::size_t) {});
      CHECK_MESSAGE(outcome.error == std::errc::resource_unavailable_try_again,
                    "outcome.error should be the code of the std::system_error");
    }
  });
}

TEST_CASE("exactly the jobs before the refused thread run and are counted") {
  explore({.schedules = 50}, [] {
    for (std::size_t available = 0; available < job_count; ++available) {
      std::array<std::atomic<int>, job_count> runs{};
      const Outcome outcome = run_with_threads(available, [&](std::size_t i) { ++runs.at(i); });
      settle();
      for (std::size_t i = 0; i < job_count; ++i) {
        CHECK_MESSAGE(runs[i] == (i < available ? 1 : 0), "the thread for job ", available,
                      " was refused, and job ", i, " ran ", runs[i], " times");
      }
      CHECK_MESSAGE(outcome.started == available, "outcome.started should be ", available);
    }
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads run every job once and report no error") {
  for (int round = 0; round < 50; ++round) {
    std::array<int, job_count> runs{};
    const Outcome outcome = run_all(job_count, [&](std::size_t i) { ++runs.at(i); });
    REQUIRE(outcome.started == job_count);
    REQUIRE_FALSE(outcome.error);
    for (const int count : runs) REQUIRE(count == 1);
  }
}

#endif
