#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <numeric>
#include <thread>
#include <vector>

#include "common/sync/channel.hpp"
#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

namespace {

constexpr int workers = 2;

// Runs a batch of `size` items on a pool that negates them. Workers call `before_job` for each.
void check_batch(std::size_t size, const std::function<void()>& before_job) {
  std::vector<int> items(size);
  std::iota(items.begin(), items.end(), 1);
  pools::Channel<int> jobs(2);
  pools::Channel<int> results(2);
  std::atomic<int> working = workers;
  const auto work = [&] {
    for (const int item : jobs) {
      before_job();
      CHECK_MESSAGE(results.send(-item) == pools::Status::ok,
                    "`results` was closed under a worker");
    }
    if (--working == 0) results.close();
  };
  const std::jthread first(work);
  const std::jthread second(work);

  std::vector<int> collected = pools::exercise::run_batch(items, jobs, results);
  CHECK_MESSAGE(jobs.try_send(0) == pools::Status::closed, "run_batch() left `jobs` open");
  jobs.close();
  CHECK_MESSAGE(collected.size() == size, size, " items gave ", collected.size(), " results");
  for (const int item : items) {
    CHECK_MESSAGE(std::count(collected.begin(), collected.end(), -item) == 1, "item ", item,
                  " should have one result");
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

namespace {

// Runs a batch whose jobs are held at first, and then let go.
void check_held_batch(std::size_t size) {
  Gate gate;
  std::atomic<bool> returned = false;
  const std::jthread caller([&] {
    name_thread("caller");
    check_batch(size, [&] {
      name_thread("worker");
      gate.pass();
    });
    returned = true;
  });
  settle();
  CHECK_MESSAGE(gate.inside() == std::min(workers, static_cast<int>(size)),
                "a worker is idle while an item waits to be sent");
  gate.open();
  settle();
  if (size == 0) {
    CHECK_MESSAGE(returned, "run_batch() is stuck, and `results` ends only once `jobs` is closed");
  }
  CHECK_MESSAGE(returned, "run_batch() is stuck after ", gate.arrivals(), " of ", size, " jobs");
  const int own_threads = pools::testing::threads_started() - workers - 1;
  CHECK_MESSAGE(own_threads <= 2, "run_batch() started ", own_threads, " threads");
}

}  // namespace

TEST_CASE("an empty batch finishes") {
  explore({.schedules = 10}, [] { check_held_batch(0); });
}

TEST_CASE("a small batch keeps both workers busy and finishes") {
  explore({.schedules = 50}, [] { check_held_batch(3); });
}

TEST_CASE("a batch larger than both buffers finishes") {
  explore({.schedules = 100}, [] { check_held_batch(12); });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads finish a large batch") {
  for (int round = 0; round < 20; ++round) check_batch(50, [] {});
}

#endif
