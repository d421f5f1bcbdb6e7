#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::Semaphore;

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::name_thread;
using pools::testing::preempt;
using pools::testing::settle;

namespace {

// A thread that asks for `weight` units and keeps them. It is served or waiting by the time the
// constructor returns, so requests arrive in the order in which they are made.
struct Request {
  Request(Semaphore& semaphore, std::size_t weight)
      : thread([this, &semaphore, weight] {
          name_thread("request for " + std::to_string(weight));
          semaphore.acquire(weight);
          served = true;
        }) {
    settle();
  }

  std::atomic<bool> served = false;
  std::jthread thread;
};

void release_and_settle(Semaphore& semaphore, std::size_t weight) {
  semaphore.release(weight);
  settle();
}

}  // namespace

TEST_CASE("a request waits until all its units are free") {
  explore({.schedules = 60}, [] {
    Semaphore semaphore(3);
    semaphore.acquire(2);
    const Request fits(semaphore, 1);
    CHECK_MESSAGE(fits.served, "a unit is free and nobody is ahead, but the request waits");
    const Request large(semaphore, 2);
    release_and_settle(semaphore, 1);
    CHECK_FALSE_MESSAGE(large.served, "a request for 2 was served with only 1 unit free");
    release_and_settle(semaphore, 1);
    CHECK_MESSAGE(large.served, "2 units are free, but the request for 2 is still asleep");
  });
}

TEST_CASE("a later small request does not overtake a waiting large one") {
  explore({.schedules = 100}, [] {
    Semaphore semaphore(2);
    semaphore.acquire(1);
    const Request large(semaphore, 2);
    const Request small(semaphore, 1);
    CHECK_FALSE_MESSAGE(small.served, "a request for 1 overtook the request for 2 that came first");
    release_and_settle(semaphore, 1);
    CHECK_MESSAGE(large.served, "2 units are free, but the first in line has not got them");
    CHECK_FALSE_MESSAGE(small.served, "a request was served with no unit free");
    release_and_settle(semaphore, 2);
    CHECK_MESSAGE(small.served, "its turn has come, but the request for 1 is still asleep");
  });
}

TEST_CASE("waiting requests are served in their order of arrival") {
  explore({.schedules = 60}, [] {
    constexpr std::array<std::size_t, 4> weights{1, 1, 2, 1};
    Semaphore semaphore(5);
    semaphore.acquire(5);
    const std::array<Request, 4> line{{{semaphore, weights[0]},
                                       {semaphore, weights[1]},
                                       {semaphore, weights[2]},
                                       {semaphore, weights[3]}}};
    for (std::size_t released = 1; released <= 5; ++released) {
      release_and_settle(semaphore, 1);
      std::size_t needed = 0;
      for (std::size_t i = 0; i < line.size(); ++i) {
        needed += weights[i];
        const bool due = needed <= released;
        CHECK_MESSAGE(line[i].served == due, "requests for 1, 1, 2 and 1 came in that order. With ",
                      released, " released, number ", i + 1,
                      std::string(due ? " must be served" : " must still wait"));
      }
    }
  });
}

TEST_CASE("one release serves every request that then fits") {
  explore({.schedules = 100}, [] {
    Semaphore semaphore(3);
    semaphore.acquire(3);
    const std::array<Request, 3> line{{{semaphore, 1}, {semaphore, 1}, {semaphore, 1}}};
    release_and_settle(semaphore, 3);
    for (const Request& request : line) {
      CHECK_MESSAGE(request.served, "3 units came free for 3 requests of 1, but one still sleeps");
    }
  });
}

TEST_CASE("a thread that releases and asks again goes to the back of the line") {
  explore({.schedules = 100}, [] {
    Semaphore semaphore(1);
    semaphore.acquire(1);
    const Request first(semaphore, 1);
    const std::jthread newcomer([&] {
      name_thread("newcomer");
      semaphore.release(1);
      semaphore.acquire(1);
    });
    settle();
    CHECK_MESSAGE(first.served, "the unit went to a newcomer, and not to the request that waited");
    semaphore.release(1);
  });
}

TEST_CASE("racing requests all finish and never hold more than the capacity") {
  explore([] {
    Semaphore semaphore(3);
    std::atomic<std::size_t> held = 0;
    std::vector<std::jthread> threads;  // A missed wake-up shows as a deadlock.
    for (std::size_t weight = 1; weight <= 3; ++weight) {
      threads.emplace_back([&, weight] {
        name_thread("request for " + std::to_string(weight));
        for (int turn = 0; turn < 2; ++turn) {
          semaphore.acquire(weight);
          held += weight;
          CHECK_MESSAGE(held <= 3U, "more units are held than the semaphore has");
          preempt();
          held -= weight;
          semaphore.release(weight);
        }
      });
    }
  });
}

TEST_CASE("a request neither gives up nor polls") {
  explore({.schedules = 5, .max_steps = 1000}, [] {  // A thread that polls uses up the steps.
    Semaphore semaphore(1);
    semaphore.acquire(1);
    const Request first(semaphore, 1);
    const Request second(semaphore, 1);
    std::this_thread::sleep_for(std::chrono::years(1));
    settle();
    CHECK_FALSE_MESSAGE((first.served || second.served), "acquire() gave up, with no unit free");
    release_and_settle(semaphore, 1);
    semaphore.release(1);
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads that each need most of the units take turns") {
  for (int round = 0; round < 30; ++round) {
    Semaphore semaphore(3);
    int turns = 0;  // guarded by the semaphore: no two requests for 2 fit together
    const auto take_turns = [&] {
      for (int turn = 0; turn < 5; ++turn) {
        semaphore.acquire(2);
        ++turns;
        semaphore.release(2);
      }
    };
    {
      const std::array threads{std::jthread(take_turns), std::jthread(take_turns),
                               std::jthread(take_turns)};
    }
    REQUIRE_MESSAGE(turns == 15, "two threads held 2 of the 3 units at once");
  }
}

#endif
