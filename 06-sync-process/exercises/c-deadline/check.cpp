#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <thread>

#include "common/sync/channel.hpp"
#include "common/sync/task.hpp"
#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using namespace std::chrono_literals;
using pools::exercise::process_for;
using Tasks = pools::Channel<pools::Task>;

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

namespace {

using Clock = std::chrono::steady_clock;

// One worker, and room for one more task. The worker catches nothing.
struct Pool {
  ~Pool() { tasks.close(); }

  Tasks tasks{1};
  std::jthread worker{[this] {
    name_thread("worker");
    for (pools::Task& task : tasks) task();
  }};
};

std::function<int()> job_of(std::chrono::seconds length, int value) {
  return [length, value] {
    std::this_thread::sleep_for(length);
    return value;
  };
}

// Makes a call with a timeout of a minute. It should give `expected`, or 0 for nothing, `after` it
// began.
void check_call(Pool& pool, const std::function<int()>& job, int expected,
                std::chrono::seconds after) {
  const Clock::time_point start = Clock::now();
  const std::optional<int> value = process_for<int>(pool.tasks, 60s, job);
  const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start);
  CHECK_MESSAGE(waited / 1s == after.count(), "the caller left after ", waited / 1s, " s, not ",
                after.count(), " s");
  CHECK_MESSAGE(value.has_value() == (expected != 0),
                "a call gives a value if, and only if, its job ends in time");
  CHECK_MESSAGE(value.value_or(0) == expected, "the call gave a value that is not its job's");
}

// A dangling reference often goes unnoticed, because nothing else is using that memory yet. These
// two functions make sure that something is. The first puts process_for's frame well down the
// stack. The second then fills that part of the stack, and watches it while the late job ends.
[[gnu::noinline]] void time_out_down_the_stack(Pool& pool, const std::function<int()>& job) {
  [[maybe_unused]] std::array<volatile char, 2048> padding{};
  check_call(pool, job, 0, 60s);
}

[[gnu::noinline]] bool stack_survives_opening(Gate& gate) {
  constexpr unsigned char paint = 0xa5;
  std::array<volatile unsigned char, 16384> stack;
  for (volatile unsigned char& byte : stack) byte = paint;
  gate.open();
  settle();
  for (const volatile unsigned char& byte : stack) {
    if (byte != paint) return false;
  }
  return true;
}

// A job that can tell whether it is the caller's own object, or a copy.
struct WaryJob {
  int operator()() const {
    gate->pass();
    CHECK_MESSAGE(this != *original,
                  "the worker is using the caller's `job` after the call has returned");
    return 1;
  }

  Gate* gate;
  const WaryJob* const* original;
};

}  // namespace

TEST_CASE("an answer in time is returned at once") {
  explore({.schedules = 50}, [] {
    Pool pool;
    const std::thread::id worker = pool.worker.get_id();
    const auto job = [worker] {
      CHECK_MESSAGE(std::this_thread::get_id() == worker,
                    "the job did not run on the pool's worker");
      return 7;
    };
    check_call(pool, job, 7, 0s);
    check_call(pool, job_of(37s, 8), 8, 37s);
  });
}

TEST_CASE("a late job touches no local variable of the call") {
  explore({.schedules = 50}, [] {
    Gate gate;
    const std::function<int()> job = [&] {
      gate.pass();
      return 1;
    };
    Pool pool;
    time_out_down_the_stack(pool, job);
    const bool untouched = stack_survives_opening(gate);
    CHECK_MESSAGE(untouched, "the late job wrote to a local variable of a call that had returned");
  });
}

TEST_CASE("a late job does not use the function that was passed in") {
  explore({.schedules = 20}, [] {
    Gate gate;
    const WaryJob* original = nullptr;
    const std::function<int()> job = WaryJob{&gate, &original};
    original = job.target<WaryJob>();
    Pool pool;
    check_call(pool, job, 0, 60s);  // is running at its deadline
    check_call(pool, job, 0, 60s);  // is still queued at its deadline
    gate.open();
  });
}

TEST_CASE("a late value does not reach the next call") {
  explore({.schedules = 20}, [] {
    Pool pool;
    check_call(pool, job_of(70s, 1), 0, 60s);
    check_call(pool, job_of(5s, 2), 2, 15s);
  });
}

TEST_CASE("a late value is freed") {
  explore({.schedules = 20}, [] {
    const auto value = std::make_shared<int>(1);
    {
      Pool pool;
      const auto late = process_for<std::shared_ptr<int>>(pool.tasks, 60s, [&value] {
        std::this_thread::sleep_for(70s);
        return std::shared_ptr<int>(value);
      });
    }
    CHECK_MESSAGE(value.use_count() == 1, "the pool is gone, and the late value has leaked");
  });
}

TEST_CASE("one deadline covers the wait for room and the wait for the answer") {
  explore({.schedules = 20}, [] {
    for (const std::chrono::seconds full_for : {40s, 100s}) {
      Pool pool;
      pools::must(pool.tasks.send(job_of(full_for, 1)));
      pools::must(pool.tasks.send([] {}));
      check_call(pool, job_of(40s, 2), 0, 60s);
    }
  });
}

TEST_CASE("a job may end just at the deadline") {
  explore({.schedules = 100}, [] {
    Pool pool;
    const std::optional<int> value = process_for<int>(pool.tasks, 60s, job_of(60s, 7));
    CHECK_MESSAGE(value.value_or(7) == 7, "the call should give the job's value, or nothing");
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("a real worker answers on time and late") {
  for (int round = 0; round < 20; ++round) {
    std::atomic<bool> caller_left = false;  // relaxed, so that it hides no race
    const std::function<int()> late_job = [&] {
      while (!caller_left.load(std::memory_order_relaxed)) std::this_thread::yield();
      return 2;
    };
    Tasks tasks(2);
    const std::jthread worker([&] {
      for (pools::Task& task : tasks) task();
    });
    CHECK_MESSAGE(process_for<int>(tasks, 1h, [] { return 1; }).value_or(0) == 1,
                  "a prompt answer was lost");
    CHECK_MESSAGE(!process_for<int>(tasks, 2ms, late_job).has_value(),
                  "an unfinished job gave a value");
    caller_left.store(true, std::memory_order_relaxed);
    tasks.close();
  }
}

#endif
