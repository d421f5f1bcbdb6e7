#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::run_all;

namespace {

void check_each_runs_once() {
  std::array<int, 5> runs{};
  run_all(2, runs.size(), [&](std::size_t i) {
    std::this_thread::yield();
    CHECK_MESSAGE(i < runs.size(), "job ", i, " was run, but the jobs are 0 to 4");
    ++runs.at(i);
  });
  for (std::size_t i = 0; i < runs.size(); ++i) {
    REQUIRE_MESSAGE(runs[i] == 1, "when run_all returned, job ", i, " had run ", runs[i], " times");
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;
using pools::testing::threads_alive;

namespace {

std::jthread start_caller(int limit, int count, const std::function<void()>& job) {
  return std::jthread([=] {
    name_thread("caller");
    run_all(static_cast<std::size_t>(limit), static_cast<std::size_t>(count),
            [&](std::size_t) { job(); });
  });
}

}  // namespace

TEST_CASE("every job runs exactly once") {
  explore({.schedules = 100}, [] {
    run_all(2, 0, [](std::size_t) { FAIL("a job was run, but the count is 0"); });
    check_each_runs_once();
  });
}

TEST_CASE("exactly N jobs run at once") {
  explore({.schedules = 40}, [] {
    for (const int limit : {1, 3}) {
      Gate gate;
      const std::jthread caller = start_caller(limit, 5, [&] { gate.pass(); });
      settle();
      CHECK_MESSAGE(gate.inside() == limit, "the limit is ", limit,
                    ", but the number of jobs running is ", gate.inside());
      gate.open();
    }
  });
}

TEST_CASE("no thread exists for a job that has to wait") {
  explore({.schedules = 20}, [] {
    // The smaller run comes first, because its failure is the shorter to read.
    for (const int count : {4, 20}) {
      Gate gate;
      const std::jthread caller = start_caller(2, count, [&] { gate.pass(); });
      for (int finished = 0; finished < count; ++finished) {
        settle();
        const int threads = threads_alive() - 1;  // The caller's does not count.
        CHECK_MESSAGE(threads <= 2, "the limit is 2, but ", threads, " threads exist for ", count,
                      " jobs");
        gate.let_through(1);
      }
    }
  });
}

TEST_CASE("a slow job holds up no other job") {
  explore({.schedules = 40}, [] {
    Gate gate;
    std::atomic<int> begun = 0;
    const std::jthread caller = start_caller(2, 6, [&] {
      if (++begun == 1) gate.pass();
    });
    settle();
    CHECK_MESSAGE(begun == 6, "one job is slow, so the 5 quick ones must share the other permit");
    gate.open();
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads run every job") {
  for (int round = 0; round < 30; ++round) check_each_runs_once();
}

#endif
