#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "common/sync/channel.hpp"
#include "common/sync/task.hpp"
#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::process;

namespace {

thread_local bool on_a_worker = false;

struct Pool {
  explicit Pool(std::size_t size) : workers(size) {
    for (std::jthread& worker : workers) worker = std::jthread([this] { work(); });
  }
  ~Pool() { tasks.close(); }

  void work() {
#ifndef SKIP_SCHEDULED
    pools::testing::name_thread("worker");
#endif
    on_a_worker = true;
    for (pools::Task& task : tasks) task();
  }

  pools::Channel<pools::Task> tasks{1};
  std::vector<std::jthread> workers;
};

// Not a std::exception, and empty: ThreadSanitizer cannot see how the standard library shares an
// exception between threads, and may take a read of its members for a race.
struct Oddity {};

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

TEST_CASE("process returns the value that a worker computed") {
  explore({.schedules = 100}, [] {
    Pool pool(1);
    for (const char* const text : {"hello", ""}) {
      int runs = 0;
      const std::string value = process(pool.tasks, [&]() -> std::string {
        CHECK_MESSAGE(on_a_worker, "the job ran on a thread that is not one of the pool's workers");
        ++runs;
        return text;
      });
      CHECK_MESSAGE(value == text, "process() did not return what the job returned");
      CHECK_MESSAGE(runs == 1, "one call should run its job once");
    }
  });
}

TEST_CASE("an exception of any type comes out of process") {
  explore({.schedules = 50}, [] {
    Pool pool(1);
    CHECK_THROWS_AS_MESSAGE(
        process(pool.tasks, []() -> std::string { throw std::out_of_range("a bad job"); }),
        std::out_of_range, "the caller should catch the very type that the job threw");
    CHECK_THROWS_AS_MESSAGE(process(pool.tasks, []() -> std::string { throw Oddity(); }), Oddity,
                            "not every exception is a std::exception");
    CHECK_NOTHROW_MESSAGE(process(pool.tasks, [] { return "fine"; }),
                          "a good job got an earlier job's exception");
  });
}

TEST_CASE("calls that finish in reverse each get their own answer") {
  explore({.schedules = 100}, [] {
    const std::array<std::string, 3> expected{"value 0", "error 1", "value 2"};
    std::array<std::string, 3> answers;
    std::array<Gate, 3> gates;
    Pool pool(3);
    std::array<std::jthread, 3> callers;
    for (std::size_t i = 0; i < callers.size(); ++i) {
      callers[i] = std::jthread([&, i] {
        name_thread("caller " + std::to_string(i));
        try {
          answers[i] = process(pool.tasks, [&] {
            gates[i].pass();
            if (i == 1) throw std::runtime_error("error 1");
            return "value " + std::to_string(i);
          });
        } catch (const std::runtime_error& error) {
          answers[i] = error.what();
        }
      });
      settle();
      CHECK_MESSAGE(gates[i].inside() == 1, "a worker is free, but call ", i, " has not started");
    }
    for (std::size_t i = callers.size(); i-- > 0;) {
      CHECK_MESSAGE(answers[i].empty(), "caller ", i, " returned while its job was still running");
      gates[i].open();
      settle();
      CHECK_MESSAGE(answers[i] == expected[i], "job ", i,
                    " has finished, but its caller does not have its answer");
    }
  });
}

TEST_CASE("a caller neither gives up nor polls") {
  explore({.schedules = 5, .max_steps = 1000}, [] {  // A thread that polls uses up the steps.
    Gate gate;
    Pool pool(1);
    bool returned = false;
    const std::jthread caller([&] {
      name_thread("caller");
      process(pool.tasks, [&] {
        gate.pass();
        return "late";
      });
      returned = true;
    });
    std::this_thread::sleep_for(std::chrono::years(1));
    settle();
    CHECK_FALSE_MESSAGE(returned, "process() gave up on a job that takes long");
    gate.open();
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real callers share two workers") {
  Pool pool(2);
  std::array<std::jthread, 4> callers;
  for (std::size_t i = 0; i < callers.size(); ++i) {
    callers[i] = std::jthread([&pool, i] {
      for (int round = 0; round < 30; ++round) {
        const std::string value = process(pool.tasks, [i] { return std::to_string(i); });
        CHECK_MESSAGE(value == std::to_string(i), "a caller got somebody else's value");
        CHECK_THROWS_AS(process(pool.tasks, []() -> std::string { throw Oddity(); }), Oddity);
      }
    });
  }
}

#endif
