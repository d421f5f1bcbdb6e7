#pragma once

// The contract of FuncPool and RingPool. Before including this, a test file defines Pool<Arg>.

#include <vector>

#include "04-func-pool/tests/subjects.hpp"

using Subject = pools::testing::FuncSubject<Pool, 1>;

#include "common/testing/contract/any_mechanism.hpp"
#include "common/testing/contract/random_use.hpp"
#include "common/testing/contract/waiting_pool.hpp"

// NOLINTNEXTLINE(misc-definitions-in-headers): each test program includes this once.
std::vector<MechanismKind> mechanisms() {
  return {{"a function pool", [](Mechanism& m) { describe_pool(m, m.create<Subject>(1U), 1); }}};
}

TEST_CASE("a caller that has often had to wait still gets a free place within a millisecond") {
  explore({.schedules = 5}, [] {
    Gate gate;
    Pool<int> pool(1, [&](int) { gate.pass(); }, {.queue_capacity = 8});
    std::atomic<int> accepted = 0;
    const std::jthread caller([&] {
      while (pool.invoke(0) == Status::ok && ++accepted < 100) continue;
    });
    for (int finished = 0; finished < 80; ++finished) {
      advance(finished % 8 == 0 ? 1ms : 0ms);
      CHECK(accepted >= finished + (finished % 8 == 0 ? 9 : 6));
      gate.let_through(1);
    }
    gate.open();
  });
}

TEST_CASE("arguments reach the function in order, round and round the queue") {
  explore([] {
    std::vector<int> seen;
    Pool<int> pool(1, [&](int n) { seen.push_back(n); }, {.queue_capacity = 3});
    for (int n = 0; n < 7; ++n) must(pool.invoke(n));
    must(pool.wait());
    CHECK(seen == std::vector{0, 1, 2, 3, 4, 5, 6});
  });
}

TEST_CASE("a worker starts only when no idle one is left") {
  explore([] {
    Gate gate;
    Pool<bool> pool(8, [&](bool held) {
      if (held) gate.pass();
    });
    CHECK(threads_started() == 0);
    for (int i = 0; i < 3; ++i) {
      must(pool.invoke(false));
      must(pool.wait());
    }
    CHECK(threads_started() == 1);
    for (int i = 0; i < 3; ++i) must(pool.invoke(true));
    settle();
    CHECK(gate.inside() == 3);
    CHECK(threads_started() == 3);
    gate.open();
  });
}

TEST_CASE("the counts follow the queue, and a caller past the limit is told full") {
  explore([] {
    Gate gate;
    Pool<int> pool(1, [&](int) { gate.pass(); }, {.queue_capacity = 2, .max_blocked = 1});
    for (int n = 0; n < 3; ++n) must(pool.invoke(n));
    Background blocked([&] { return pool.invoke(3); });
    settle();
    CHECK(pool.invoke(4) == Status::full);
    const FuncCounts busy = pool.counts();
    CHECK(std::vector{busy.capacity, busy.live, busy.queued, busy.blocked} ==
          std::vector<std::size_t>{1, 1, 2, 1});
    CHECK(busy.open);
    gate.open();
    CHECK(blocked.get() == Status::ok);
    must(pool.close());
    const FuncCounts closed = pool.counts();
    CHECK(closed.live + closed.queued + closed.blocked == 0);
    CHECK_FALSE(closed.open);
  });
}

TEST_CASE("two arguments sent at once wake two workers") {
  explore({.schedules = 500}, [] {
    Gate warm_up;
    Gate gate;
    Pool<Gate*> pool(2, [](Gate* held_in) { held_in->pass(); }, {.queue_capacity = 2});
    for (int i = 0; i < 2; ++i) must(pool.invoke(&warm_up));
    warm_up.open();
    settle();
    Background other([&] { return pool.invoke(&gate); });
    must(pool.invoke(&gate));
    settle();
    CHECK(gate.inside() == 2);
    gate.open();
  });
}

TEST_CASE("two places freed at once admit two callers") {
  explore({.schedules = 500}, [] {
    Gate first_round;
    Gate gate;
    Pool<Gate*> pool(2, [](Gate* held_in) { held_in->pass(); }, {.queue_capacity = 2});
    for (Gate* held_in : {&first_round, &first_round, &gate, &gate}) must(pool.invoke(held_in));
    Background first([&] { return pool.invoke(&gate); });
    Background second([&] { return pool.invoke(&gate); });
    settle();
    first_round.open();
    CHECK_FALSE(first.is_blocked());
    CHECK_FALSE(second.is_blocked());
    gate.open();
  });
}

TEST_CASE("a caller that is woken and cannot start a worker does not use up the free place") {
  explore([] {
    Gate start;
    Gate gate;
    std::atomic<int> accepted = 0;
    Pool<int> pool(3, [&](int) { gate.pass(); }, {.queue_capacity = 1});
    const auto invoke = [&] {
      start.pass();
      try {
        must(pool.invoke(0));
        ++accepted;
      } catch (const std::system_error&) {
      }
    };
    std::vector<std::jthread> callers(3);
    for (std::jthread& caller : callers) caller = std::jthread(invoke);
    fail_thread_creation(2);
    start.open();
    settle();
    CHECK(accepted == 2);
    gate.open();
  });
}

TEST_CASE("a null pointer is an argument like any other") {
  explore({.schedules = 10}, [] {
    int nulls = 0;
    Pool<std::unique_ptr<int>> pool(1, [&](std::unique_ptr<int> arg) { nulls += arg ? 0 : 1; });
    must(pool.invoke(nullptr));
    must(pool.close());
    CHECK(nulls == 1);
  });
}

TEST_CASE("an empty function and a queue of 0 are misuse") {
  explore({.schedules = 10}, [] {
    CHECK_THROWS_AS(Pool<int>(1, {}), std::invalid_argument);
    CHECK_THROWS_AS(Pool<int>(1, [](int) {}, {.queue_capacity = 0}), std::invalid_argument);
  });
}

TEST_CASE("an unlimited queue is refused, with the reason") {
  explore({.schedules = 1}, [] {
    CHECK_THROWS_WITH(Pool<int>(1, [](int) {}, {.queue_capacity = unlimited}),
                      "the queue's capacity needs a bound: it cannot be unlimited");
  });
}

TEST_CASE("a job may have the pool destroyed, though its caller found no worker asleep") {
  explore({.schedules = 500}, [] {
    Gate busy;
    Gate told;
    auto pool =
        std::make_unique<Pool<bool>>(1, [&](bool last) { last ? told.open() : busy.pass(); });
    must(pool->invoke(false));
    settle();
    const std::jthread caller([&same = *pool] { must(same.invoke(true)); });
    busy.open();
    told.pass();
    pool.reset();
  });
}

TEST_CASE("a function pool keeps its promises under random use") {
  use_at_random_under_the_scheduler<FuncSubject<Pool, 1>>();
  use_at_random_under_the_scheduler<FuncSubject<Pool, 3>>();
}
