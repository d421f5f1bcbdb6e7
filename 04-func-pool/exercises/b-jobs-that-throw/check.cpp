#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <exception>
#include <stdexcept>
#include <thread>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::Pool;

namespace {

void ignore(const std::exception_ptr&) {}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

TEST_CASE("jobs queued behind throwing jobs start with no further submit") {
  explore({.schedules = 100}, [] {
    Gate bad_jobs;
    Gate good_jobs;
    Pool pool(2, ignore);
    const std::jthread submitter([&] {
      name_thread("submitter");
      for (int i = 0; i < 2; ++i) {
        pool.submit([&] {
          name_thread("worker");
          bad_jobs.pass();
          throw std::runtime_error("a bad job");
        });
      }
      for (int i = 0; i < 2; ++i) pool.submit([&] { good_jobs.pass(); });
    });
    settle();
    CHECK_MESSAGE(bad_jobs.inside() == 2, "a pool of 2 should run 2 jobs at once");
    bad_jobs.open();
    settle();
    CHECK_MESSAGE(good_jobs.inside() == 2, "2 jobs threw, and now a job is stranded in the queue");
    good_jobs.open();
  });
}

TEST_CASE("each exception is reported once whatever its type") {
  explore({.schedules = 50}, [] {
    std::atomic<int> standard = 0;
    std::atomic<int> numbers = 0;
    Pool pool(2, [&](const std::exception_ptr& error) {
      REQUIRE_MESSAGE(static_cast<bool>(error), "on_error was called with no exception");
      try {
        std::rethrow_exception(error);
      } catch (const std::out_of_range&) {
        ++standard;
      } catch (int) {
        ++numbers;
      } catch (...) {
        FAIL("on_error was given something other than what the job threw");
      }
    });
    pool.submit([] { throw std::out_of_range("a bad job"); });
    pool.submit([] {});
    pool.submit([] { throw 42; });
    settle();
    CHECK_MESSAGE(standard == 1, "on_error should hear once of the job that threw out_of_range");
    CHECK_MESSAGE(numbers == 1, "on_error should hear once of the job that threw an int");
  });
}

TEST_CASE("exceptions do not change the capacity") {
  explore({.schedules = 50}, [] {
    Gate gate;
    Pool pool(2, ignore);
    for (int i = 0; i < 2; ++i) pool.submit([] { throw std::runtime_error("a bad job"); });
    settle();
    for (int i = 0; i < 4; ++i) pool.submit([&] { gate.pass(); });
    settle();
    CHECK_MESSAGE(gate.inside() == 2, "after 2 jobs threw, a pool of 2 runs ", gate.inside(),
                  " at once");
    gate.open();
  });
}

TEST_CASE("every job runs once even if all of them throw") {
  explore({.schedules = 100}, [] {
    std::atomic<int> runs = 0;
    {
      Pool pool(1, ignore);
      for (int i = 0; i < 4; ++i) {
        pool.submit([&] {  // A submit that is never given room shows as a deadlock.
          ++runs;
          throw std::runtime_error("a bad job");
        });
      }
    }
    CHECK_MESSAGE(runs == 4, "the pool was destroyed after ", runs, " runs of 4 jobs");
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real workers survive a mixture of good and bad jobs") {
  struct Failure {};
  for (int round = 0; round < 30; ++round) {
    std::array<int, 12> runs{};
    {
      Pool pool(3, ignore);
      for (std::size_t i = 0; i < runs.size(); ++i) {
        pool.submit([&runs, i] {
          ++runs[i];
          if (i % 2 == 0) throw Failure();
        });
      }
    }
    for (const int count : runs) REQUIRE_MESSAGE(count == 1, "each job should run once");
  }
}

#endif
