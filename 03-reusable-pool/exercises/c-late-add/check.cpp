#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "common/sync/task.hpp"
#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::run_all;

namespace {

using Strings = std::vector<std::string>;

// A pool with a worker to spare for every task. Each calls `on_handover` before it begins its task.
class Pool {
 public:
  explicit Pool(std::function<void()> on_handover = [] {}) : on_handover_(std::move(on_handover)) {}

  void submit(pools::Task task) {
    workers_.emplace_back([this, task = std::move(task)] {
      on_handover_();
      on_worker = true;
      task();
    });
  }

  static inline thread_local bool on_worker = false;

 private:
  const std::function<void()> on_handover_;
  std::vector<std::jthread> workers_;
};

std::string hello(const std::string& item) { return "hello: " + item; }

void check_results(const Strings& items) {
  std::atomic<std::size_t> runs = 0;  // relaxed, so that it hides no race from ThreadSanitizer
  Pool pool;
  const Strings results = run_all(pool, items, [&](const std::string& item) {
    CHECK_MESSAGE(Pool::on_worker, "a job ran outside the pool");
    runs.fetch_add(1, std::memory_order_relaxed);
    return hello(item);
  });
  REQUIRE_MESSAGE(results.size() == items.size(), "there must be one result for each item");
  for (std::size_t i = 0; i < items.size(); ++i) {
    REQUIRE_MESSAGE(results[i] == hello(items[i]), "run_all returned without result ", i);
  }
  REQUIRE_MESSAGE(runs == items.size(), "the job must run exactly once for each item");
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

TEST_CASE("no items give no results") {
  explore({.schedules = 1}, [] { check_results({}); });
}

TEST_CASE("the wait covers tasks that have not begun") {
  explore({.schedules = 60}, [] {
    Gate handover;
    Pool pool([&] {
      name_thread("worker");
      handover.pass();
    });
    std::atomic<bool> returned = false;
    const std::jthread caller([&] {
      name_thread("caller");
      run_all(pool, Strings{"1", "2"}, hello);
      returned = true;
    });
    for (int waiting = 2; waiting > 0; --waiting) {
      std::this_thread::sleep_for(std::chrono::hours(1));  // No sleep is long enough.
      settle();
      CHECK_FALSE_MESSAGE(returned, "run_all returned with ", waiting,
                          " of its 2 tasks not yet begun");
      handover.let_through(1);
    }
  });
}

TEST_CASE("all the jobs can be running at the same time") {
  explore({.schedules = 60}, [] {
    Gate gate;
    Pool pool([] { name_thread("worker"); });
    std::atomic<bool> returned = false;
    const std::jthread caller([&] {
      name_thread("caller");
      run_all(pool, Strings{"1", "2", "3"}, [&](const std::string& item) {
        gate.pass();
        return hello(item);
      });
      returned = true;
    });
    settle();
    CHECK_MESSAGE(gate.inside() == 3, "a job had to wait for another job to finish");
    CHECK_FALSE_MESSAGE(returned, "run_all returned while its jobs were running");
    gate.open();
    settle();
    CHECK_MESSAGE(returned, "every job has finished, but run_all is still asleep");
  });
}

TEST_CASE("no schedule returns before every result is in") {
  explore([] { check_results({"2", "1", "2"}); });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads bring in every result") {
  for (int round = 0; round < 50; ++round) check_results({"1", "2", "3", "4"});
}

#endif
