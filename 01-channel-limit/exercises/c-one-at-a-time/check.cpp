#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <thread>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::run_all;

namespace {

using Jobs = std::deque<std::function<void()>>;

// Gives three workers eight jobs, each of which calls `pause` and counts its own runs.
void check_each_runs_once(const std::function<void()>& pause) {
  std::array<int, 8> runs{};
  Jobs jobs;
  for (int& count : runs) {
    jobs.emplace_back([&] {
      pause();
      ++count;
    });
  }
  run_all(3, jobs);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    REQUIRE_MESSAGE(runs[i] == 1, "when run_all returned, job ", i, " had run ", runs[i], " times");
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::preempt;
using pools::testing::settle;
using pools::testing::threads_started;

namespace {

std::jthread start_caller(std::size_t workers, const Jobs& jobs) {
  return std::jthread([workers, jobs] {
    name_thread("caller");
    run_all(workers, jobs);
  });
}

}  // namespace

TEST_CASE("every job runs exactly once") {
  explore([] {
    run_all(2, Jobs{});  // With no jobs it just returns.
    check_each_runs_once(preempt);
  });
}

TEST_CASE("N workers run exactly N jobs at once") {
  explore({.schedules = 60}, [] {
    for (const int workers : {2, 3}) {
      const int threads_before = threads_started() + 1;  // The caller is not a worker.
      Gate gate;
      std::jthread caller =
          start_caller(static_cast<std::size_t>(workers), Jobs(6, [&] { gate.pass(); }));
      settle();
      CHECK_MESSAGE(gate.inside() == workers, "there are ", workers,
                    " workers and 6 long jobs, but the number of jobs running is ", gate.inside());
      gate.open();
      caller.join();
      const int started = threads_started() - threads_before;
      CHECK_MESSAGE(started <= workers, started, " threads were started for ", workers, " workers");
    }
  });
}

TEST_CASE("a slow job holds up no other job") {
  explore({.schedules = 60}, [] {
    Gate gate;
    std::atomic<int> finished = 0;
    Jobs jobs(5, [&] { ++finished; });
    jobs.emplace_front([&] { gate.pass(); });
    const std::jthread caller = start_caller(2, jobs);
    settle();
    CHECK_MESSAGE(finished == 5,
                  "one worker has a slow job, so the other must run the 5 quick ones");
    gate.open();
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads share the queue") {
  for (int round = 0; round < 20; ++round) {
    // The first three jobs wait for each other, so that every worker gets one. The count is
    // relaxed, so that it hides no race from ThreadSanitizer.
    std::atomic<int> begun = 0;
    check_each_runs_once([&] {
      begun.fetch_add(1, std::memory_order_relaxed);
      while (begun.load(std::memory_order_relaxed) < 3) std::this_thread::yield();
    });
  }
}

#endif
