#pragma once

// The promises that every pool of tasks makes. Before including this, a test file defines
//
//   struct Subject {
//     Subject(std::size_t capacity, ErrorHandler on_error = print_error);
//     static constexpr int queue = ...;  // tasks accepted beyond those that are running
//     Status submit(Task&&);
//     Status close();
//   };

#include "common/testing/scenario.hpp"

using namespace pools;
using namespace pools::testing;

// Gives each of `capacity` workers a task that stays in `gate`, and fills the queue behind them.
inline void fill(Subject& pool, int capacity, Gate& gate) {
  for (int i = 0; i < capacity + Subject::queue; ++i) must(pool.submit([&] { gate.pass(); }));
  settle();
}

// Lost wake-ups

TEST_CASE("a task starts with no further call, on a new worker or an idle one") {
  explore([] {
    std::atomic<int> runs = 0;
    Subject pool(2);
    for (int i = 1; i <= 3; ++i) {
      must(pool.submit([&] { ++runs; }));
      settle();
      CHECK_MESSAGE(runs == i, "task ", i, " was accepted, but has not run");
    }
  });
}

TEST_CASE("each finished task lets one blocked submitter in") {
  explore([] {
    Gate gate;
    Subject pool(1);
    fill(pool, 1, gate);
    const auto submit = [&] { return pool.submit([&] { gate.pass(); }); };
    Background first(submit);
    Background second(submit);
    CHECK(first.is_blocked());
    CHECK(second.is_blocked());
    gate.let_through(1);
    CHECK(first.is_blocked() != second.is_blocked());
    gate.let_through(1);
    CHECK(first.get() == Status::ok);
    CHECK(second.get() == Status::ok);
    gate.open();
  });
}

TEST_CASE("an idle pool does nothing at all") {
  explore({.max_steps = 2'000}, [] {
    Subject pool(2);
    must(pool.submit([] {}));
    advance(24h);  // A pool that polled, even once a minute, would run out of steps.
    CHECK(threads_started() <= 2);
  });
}

// Capacity

TEST_CASE("the capacity is reached and never passed, whoever submits") {
  explore([] {
    Gate gate;
    Subject pool(2);
    const auto submit_two = [&] {
      must(pool.submit([&] { gate.pass(); }));
      return pool.submit([&] { gate.pass(); });
    };
    Background first(submit_two);
    Background second(submit_two);
    Background third(submit_two);
    settle();
    CHECK(gate.inside() == 2);
    gate.open();
    for (auto* submitter : {&first, &second, &third}) CHECK(submitter->get() == Status::ok);
    must(pool.close());
    CHECK(gate.arrivals() == 6);
    CHECK(threads_started() == 3 + 2);
  });
}

TEST_CASE("workers that were idle all start again") {
  explore([] {
    Gate first_round;
    Gate second_round;
    Subject pool(3);
    fill(pool, 3, first_round);
    first_round.open();
    settle();
    fill(pool, 3, second_round);
    CHECK(second_round.inside() == 3);
    second_round.open();
  });
}

// Close

TEST_CASE("close refuses new work, wakes blocked submitters and finishes what was accepted") {
  explore([] {
    Gate gate;
    Subject pool(1);
    fill(pool, 1, gate);
    const auto submit = [&] { return pool.submit([] { FAIL("a refused task ran"); }); };
    Background first(submit);
    Background second(submit);
    settle();
    Background closer([&] { return pool.close(); });
    CHECK(first.get() == Status::closed);
    CHECK(second.get() == Status::closed);
    CHECK(submit() == Status::closed);
    CHECK(closer.is_blocked());
    gate.open();
    CHECK(closer.get() == Status::ok);
    CHECK(gate.arrivals() == 1 + Subject::queue);
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("two closes at once both wait for the work, and a third is harmless") {
  explore([] {
    Gate gate;
    Subject pool(2);
    must(pool.submit([&] { gate.pass(); }));
    Background first([&] { return pool.close(); });
    Background second([&] { return pool.close(); });
    CHECK(first.is_blocked());
    CHECK(second.is_blocked());
    gate.open();
    CHECK(first.get() == Status::ok);
    CHECK(second.get() == Status::ok);
    CHECK(pool.close() == Status::ok);
  });
}

TEST_CASE("a new thread is an ordinary caller though it has the id of a worker that has ended") {
  explore({.schedules = 5, .reuses_thread_ids = true}, [] {
    Subject pool(1);
    must(pool.submit([] {}));
    must(pool.close());
    CHECK(Background([&] { return pool.close(); }).get() == Status::ok);
  });
}

TEST_CASE("a submit that races with close is either run or refused") {
  explore({.schedules = 500}, [] {
    std::atomic<int> runs = 0;
    std::atomic<int> accepted = 0;
    Subject pool(2);
    const auto submit = [&] {
      for (int i = 0; i < 2; ++i) accepted += pool.submit([&] { ++runs; }) == Status::ok ? 1 : 0;
    };
    std::jthread first(submit);
    std::jthread second(submit);
    must(pool.close());
    const int runs_at_close = runs;
    first.join();
    second.join();
    CHECK(runs_at_close == accepted);
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("the destructor closes") {
  explore([] {
    std::atomic<int> runs = 0;
    {
      Subject pool(2);
      for (int i = 0; i < 4; ++i) must(pool.submit([&] { ++runs; }));
    }
    CHECK(runs == 4);
    CHECK(threads_alive() == 0);
  });
}

// Re-entrancy

TEST_CASE("a task may submit while there is room, even as the pool closes") {
  explore([] {
    std::atomic<int> runs = 0;
    Status inner = Status::full;
    Subject pool(2);
    must(pool.submit([&] { inner = pool.submit([&] { ++runs; }); }));
    must(pool.close());
    CHECK(inner == (runs == 1 ? Status::ok : Status::closed));
  });
}

TEST_CASE("a task that would wait for its own pool is refused") {
  explore([] {
    Subject pool(1);
    must(pool.submit([&] {
      for (int i = 0; i < Subject::queue; ++i) CHECK(pool.submit([] {}) == Status::ok);
      CHECK(pool.submit([] {}) == Status::would_deadlock);
      CHECK(pool.close() == Status::would_deadlock);
    }));
    settle();
    CHECK(pool.submit([] {}) == Status::ok);
  });
}

TEST_CASE("a task's destructor and the error handler may call the pool") {
  explore([] {
    std::atomic<int> calls = 0;
    std::optional<Subject> pool;
    const auto call_pool = [&] {
      CHECK(pool->submit([] {}) != Status::closed);
      ++calls;
    };
    pool.emplace(2, [&](const std::exception_ptr&) { call_pool(); });
    must(pool->submit([last_words = on_destruction(call_pool)] { throw Boom(); }));
    settle();
    CHECK(calls == 2);
  });
}

// Failure

TEST_CASE("an exception reaches the error handler, and costs no worker") {
  explore({.schedules = 50}, [] {
    Gate gate;
    std::atomic<int> errors = 0;
    Subject pool(2, [&](const std::exception_ptr& error) {
      CHECK_THROWS_AS(std::rethrow_exception(error), Boom);
      ++errors;
    });
    for (int i = 0; i < 3; ++i) must(pool.submit([] { throw Boom(); }));
    fill(pool, 2, gate);
    CHECK(errors == 3);
    CHECK(gate.inside() == 2);
    CHECK(threads_started() == 2);
    gate.open();
  });
}

TEST_CASE("a thread that cannot start is reported, and costs no capacity") {
  for (const int k : {1, 2}) {
    explore([k] {
      Gate gate;
      std::optional<Subject> pool;
      int failures = 0;
      const auto twice_if_needed = [&](auto action) {
        try {
          action();
        } catch (const std::system_error&) {
          ++failures;
          action();
        }
      };
      fail_thread_creation(k);
      twice_if_needed([&] { pool.emplace(2); });
      for (int i = 0; i < 2; ++i) {
        Task task = [&] { gate.pass(); };  // Also shows that a failed submit leaves it with us.
        twice_if_needed([&] { must(pool->submit(std::move(task))); });
      }
      settle();
      CHECK(failures == 1);
      CHECK(gate.inside() == 2);
      CHECK(threads_alive() == 2);
      gate.open();
    });
  }
}

// Lifetime and edge cases

TEST_CASE("a task is destroyed as it ends, and a refused one stays with the caller") {
  explore([] {
    std::atomic<int> destroyed = 0;
    const auto make_task = [&] { return Task([owned = on_destruction([&] { ++destroyed; })] {}); };
    Subject pool(1);
    must(pool.submit(make_task()));
    settle();
    CHECK(destroyed == 1);

    must(pool.close());
    Task refused = make_task();
    CHECK(pool.submit(std::move(refused)) == Status::closed);
    CHECK(destroyed == 1);
  });
}

TEST_CASE("a pool that never had work closes cleanly") {
  explore([] {
    Subject pool(3);
    CHECK(pool.close() == Status::ok);
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("a capacity of 0 or less and an empty error handler are misuse") {
  explore({.schedules = 10}, [] {
    CHECK_THROWS_AS(Subject(0), std::invalid_argument);
    CHECK_THROWS_AS(Subject(static_cast<std::size_t>(-2)), std::invalid_argument);
    CHECK_THROWS_AS(Subject(1, ErrorHandler()), std::invalid_argument);
  });
}
