#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <list>
#include <random>
#include <string>
#include <vector>

#include "common/testing/promises.hpp"

#include ANSWER

using namespace pools::testing;
using pools::exercise::Semaphore;

namespace {

// A thread that asks for `weight` units and keeps them. It is served or waiting by the time the
// constructor returns, so requests arrive in the order in which they are made.
class Request {
 public:
  Request(Semaphore& semaphore, std::size_t weight)
      : caller_(("request for " + std::to_string(weight)).c_str(),
                [&semaphore, weight] { semaphore.acquire(weight); }) {
    settle();
  }

  bool served() const { return caller_.returned() == 1; }

 private:
  Callers caller_;
};

// `unit` is the size of the smallest request.
void check_all_units_are_needed(std::size_t unit) {
  Semaphore semaphore(3 * unit);
  semaphore.acquire(2 * unit);
  const Request fits(semaphore, unit);
  EXPECT(fits.served(), "enough is free and nobody is ahead, but the request waits");
  const Request large(semaphore, 2 * unit);
  semaphore.release(2 * unit - 1);
  EXPECT(!large.served(), "a request for ", 2 * unit, " was served with one unit too few");
  semaphore.release(1);
  EXPECT(large.served(), 2 * unit, " units are free, but the request for them is still asleep");
}

// No two requests for 2 fit together, so the semaphore alone guards `turns`.
void check_turns(std::size_t threads) {
  Semaphore semaphore(3);
  std::size_t turns = 0;
  Callers callers(threads, "request", [&](std::size_t) {
    for (int turn = 0; turn < 2; ++turn) {
      semaphore.acquire(2);
      ++turns;
      semaphore.release(2);
    }
  });
  callers.join();
  EXPECT(turns == 2 * threads, "two threads held 2 of the 3 units at once");
}

void check_one_release_serves(std::size_t first, std::size_t second, std::size_t third) {
  const std::size_t all = first + second + third;
  Semaphore semaphore(all);
  semaphore.acquire(all);
  const std::array<Request, 3> line{{{semaphore, first}, {semaphore, second}, {semaphore, third}}};
  semaphore.release(all);
  for (const Request& request : line) {
    EXPECT(request.served(), all, " units came free for requests of ", first, ", ", second, " and ",
           third, ", but one still sleeps");
  }
}

}  // namespace

TEST_CASE("a request waits until all its units are free") {
  explore({.schedules = 20}, [] { check_all_units_are_needed(1); });
}

TEST_CASE("a later small request does not overtake a waiting large one") {
  explore({.schedules = 40}, [] {
    Semaphore semaphore(2);
    semaphore.acquire(1);
    const Request large(semaphore, 2);
    const Request small(semaphore, 1);
    EXPECT(!small.served(), "a request for 1 overtook the request for 2 that came first");
    semaphore.release(1);
    EXPECT(large.served(), "2 units are free, but the first in line has not got them");
    EXPECT(!small.served(), "a request was served with no unit free");
    semaphore.release(2);
    EXPECT(small.served(), "its turn has come, but the request for 1 is still asleep");
  });
}

TEST_CASE("waiting requests are served in their order of arrival") {
  explore({.schedules = 30}, [] {
    constexpr std::array<std::size_t, 4> weights{1, 1, 2, 1};
    Semaphore semaphore(5);
    semaphore.acquire(5);
    const std::array<Request, 4> line{{{semaphore, weights[0]},
                                       {semaphore, weights[1]},
                                       {semaphore, weights[2]},
                                       {semaphore, weights[3]}}};
    for (std::size_t released = 1; released <= 5; ++released) {
      semaphore.release(1);
      std::size_t needed = 0;
      for (std::size_t i = 0; i < line.size(); ++i) {
        needed += weights[i];
        const bool due = needed <= released;
        EXPECT(line[i].served() == due, "requests for 1, 1, 2 and 1 came in that order. With ",
               released, " released, number ", i + 1, due ? " must be served" : " must still wait");
      }
    }
  });
}

TEST_CASE("one release serves every request that then fits") {
  explore({.schedules = 30}, [] { check_one_release_serves(1, 1, 1); });
  explore({.schedules = 30}, [] { check_one_release_serves(4, 2, 1); });
}

TEST_CASE("a thread that releases and asks again goes to the back of the line") {
  explore({.schedules = 50}, [] {
    Semaphore semaphore(1);
    semaphore.acquire(1);
    const Request first(semaphore, 1);
    const Callers newcomer("newcomer", [&] {
      semaphore.release(1);
      semaphore.acquire(1);
    });
    EXPECT(first.served(), "the unit went to a newcomer, and not to the request that waited");
    semaphore.release(1);
  });
}

TEST_CASE("a newcomer waits for the whole line and not only for its head") {
  explore({.schedules = 30}, [] {
    Semaphore semaphore(5);
    semaphore.acquire(5);
    const Request first(semaphore, 1);
    const Request second(semaphore, 4);
    const Callers newcomer("newcomer", [&] {
      semaphore.release(4);
      semaphore.acquire(2);
    });
    EXPECT(newcomer.returned() == 0, "a request for 2 overtook the request for 4 that came first");
    semaphore.release(1);
    EXPECT(second.served(), "4 units are free, but the request for them is still asleep");
    semaphore.release(2);
  });
}

TEST_CASE("releases that race with each other and with a request are all counted") {
  explore({.schedules = 80}, [] {
    Semaphore semaphore(3);
    semaphore.acquire(3);
    const Request first(semaphore, 1);
    const Callers releasers(2, "releaser", [&](std::size_t) { semaphore.release(1); });
    const Callers requests(2, "request", [&](std::size_t) { semaphore.acquire(1); });
    EXPECT(first.served(), "2 units came free, but the first in line has got none");
    EXPECT(requests.returned() == 1, "1 unit is left, so exactly one later request must be served");
    semaphore.release(1);
  });
}

TEST_CASE("racing requests all finish and never hold more than the capacity") {
  explore({.schedules = 80}, [] {
    Semaphore semaphore(3);
    Tally held;
    // A missed wake-up shows as a deadlock.
    const Callers requests(3, "request for", [&](std::size_t n) {
      const std::size_t weight = n + 1;
      for (int turn = 0; turn < 2; ++turn) {
        semaphore.acquire(weight);
        EXPECT(held.add(static_cast<int>(weight)) <= 3,
               "more units are held than the semaphore has");
        held.add(-static_cast<int>(weight));
        semaphore.release(weight);
      }
    });
  });
}

TEST_CASE("what a thread wrote before release is visible to the next holder") {
  explore({.schedules = 80}, [] { check_turns(2); });
}

TEST_CASE("the line is kept after any mix of requests and releases") {
  explore({.schedules = 20}, [] {
    std::mt19937 random(static_cast<unsigned>(schedule_seed()));
    Semaphore semaphore(4);
    std::list<Request> line;
    std::vector<std::size_t> totals{0};  // of the first 0, 1, 2... requests
    for (std::size_t released = 0; line.size() < 10 || released < totals.back();) {
      const std::size_t due =
          *std::prev(std::upper_bound(totals.begin(), totals.end(), released + 4));
      std::size_t number = 0;
      for (const Request& request : line) {
        ++number;
        EXPECT(request.served() == (totals[number] <= due), "request number ", number,
               totals[number] <= due ? " must be served" : " must still wait");
      }
      if (due == released || (line.size() < 10 && random() % 2 == 0)) {
        const std::size_t weight = 1 + random() % 4;
        line.emplace_back(semaphore, weight);
        totals.push_back(totals.back() + weight);
      } else {
        const std::size_t portion = 1 + random() % (due - released);
        semaphore.release(portion);
        released += portion;
      }
    }
  });
}

TEST_CASE("two semaphores do not affect each other") {
  explore({.schedules = 20}, [] {
    Semaphore other(1);
    other.acquire(1);
    const Request waiting(other, 1);
    check_all_units_are_needed(1);
    EXPECT(!waiting.served(), "a request was served from another semaphore's units");
    other.release(1);
  });
  explore_side_by_side([](std::size_t) { check_turns(2); });
}

TEST_CASE("a request neither gives up nor polls") {
  explore(without_polling, [] {
    Semaphore semaphore(2);
    semaphore.acquire(1);
    const Request first(semaphore, 2);
    const Request second(semaphore, 1);
    let_a_year_pass();
    EXPECT(!first.served(), "acquire() gave up, with too few units free");
    EXPECT(!second.served(), "a request grew tired of the line, and overtook an earlier one");
    semaphore.release(1);
    EXPECT(first.served(), "the first in line lost its place while it waited");
    semaphore.release(2);
  });
}

TEST_CASE("there may be billions of units") {
  explore(at_scale, [] { check_all_units_are_needed(std::size_t{1} << 32); });
}

TEST_CASE("there may be very many requests") {
  explore(at_scale, [] {
    Semaphore semaphore(2);
    for (int turn = 2; turn < many_calls; ++turn) {
      semaphore.acquire(1);
      semaphore.release(1);
    }
    semaphore.acquire(1);
    const Request large(semaphore, 2);
    const Request small(semaphore, 1);
    EXPECT(!small.served(), "request number ", many_calls + 1, " overtook the one before it");
    semaphore.release(1);
    EXPECT(large.served(), "2 units are free, but the first in line has not got them");
    semaphore.release(2);
  });
  Exploration twice = at_scale;
  twice.schedules = 2;  // In the second, notify_one may wake any waiter, not just the oldest.
  explore(twice, [] {
    constexpr std::size_t length = 260;
    Semaphore semaphore(length + 1);
    semaphore.acquire(length);
    std::list<Request> line;
    line.emplace_back(semaphore, 2);
    while (line.size() < length) line.emplace_back(semaphore, 1);
    EXPECT(threads_alive() == length, "a request overtook the first of ", length, " in line");
    semaphore.release(1);
    EXPECT(line.front().served(), "the first of ", length, " in line has not got its units");
    EXPECT(threads_alive() == length - 1, "a request was served with no unit free");
    semaphore.release(length - 1);
  });
}

TEST_CASE("three threads that each need most of the units take turns") { check_turns(3); }
