#include <doctest/doctest.h>

#include <cstddef>
#include <optional>

#include "common/testing/promises.hpp"

#include ANSWER

using namespace pools::testing;
using pools::exercise::Pool;

namespace {

// A pool whose workers are all held at `first`, and some submitters, blocked behind them. Their
// tasks stop at `second`.
struct FullPool {
  FullPool(std::size_t capacity, std::size_t blocked) : pool(capacity) {
    for (std::size_t n = 0; n < capacity; ++n) pool.submit([this] { first.pass(); });
    submitters.emplace(blocked, "submitter",
                       [this](std::size_t) { pool.submit([this] { second.pass(); }); });
    const int running = held_at(first);
    EXPECT(running == static_cast<int>(capacity), "a pool of capacity ", capacity, " runs ",
           running, " tasks at once");
    EXPECT(submitters->returned() == 0, "submit() returned although no worker is free");
  }
  ~FullPool() {
    first.open();
    second.open();
  }

  Gate first;
  Gate second;
  Pool pool;
  std::optional<Callers> submitters;
};

constexpr auto check_each_runs_once = check_pool_runs_each_once<Pool>;

}  // namespace

TEST_CASE("submit blocks while every worker is busy and no longer") {
  explore({.schedules = 30}, [] {
    FullPool full(1, 1);
    full.first.open();
    full.second.wait_for_arrivals(1);
  });
}

TEST_CASE("a blocked submitter goes on with no time passing") {
  explore({.schedules = 30}, [] {
    FullPool full(1, 2);
    full.first.open();  // The clock stands still, so a sleeper stays asleep.
    EXPECT(full.submitters->returned() == 1, "a worker is free, so one submitter must go on");
    EXPECT(held_at(full.second) == 1, "submit() returned, but its task has not begun");
    full.second.open();
    EXPECT(full.submitters->returned() == 2, "the worker is free again, but a submitter sleeps");
  });
}

TEST_CASE("two workers that come free together wake two submitters") {
  explore({.schedules = 60}, [] {
    FullPool full(2, 2);
    full.first.open();
    EXPECT(held_at(full.second) == 2, "a worker is free, but a submitter is still asleep");
  });
}

TEST_CASE("an idle worker takes one task of a burst and new workers the rest") {
  explore({.schedules = 30}, [] {
    Gate gate;
    Pool pool(3);
    pool.submit([] {});
    settle();
    const Callers submitters(2, "submitter",
                             [&](std::size_t) { pool.submit([&] { gate.pass(); }); });
    EXPECT(held_at(gate) == 2, "the pool has room for 3 tasks, but one of 2 has not begun");
    EXPECT(threads_started() - 2 == 2, "a thread was started although a worker was idle");
    gate.open();
  });
}

TEST_CASE("a submitter takes whichever worker comes free") {
  explore({.schedules = 10}, [] {
    FullPool full(3, 1);
    full.first.let_through(1);
    EXPECT(held_at(full.second) == 1, "a worker is free, but the submitter is still asleep");
    full.second.open();
    full.pool.submit([] {});  // Only that same worker can take this.
  });
}

TEST_CASE("a worker that comes free during submit is not missed") {
  explore({.schedules = 100}, [] {
    Pool pool(1);
    const Callers submitter("submitter", [&] {
      for (int i = 0; i < 3; ++i) pool.submit([] {});
    });
    EXPECT(submitter.returned() == 1, "the worker is free, but the submitter is still asleep");
  });
}

TEST_CASE("racing submitters have each task run once") {
  explore({.schedules = 80}, [] {
    check_each_runs_once(1, 3, 3);
    check_no_thread_is_left("when the pool was gone");
    EXPECT(threads_started() - 3 == 1, "a pool of capacity 1 must use exactly one thread");
  });
  explore({.schedules = 40}, [] { check_each_runs_once(2, 2, 4); });
}

TEST_CASE("100 tasks in turn use one thread") {
  explore(at_scale, [] {
    Ledger ledger(100);
    Pool pool(100);
    for (std::size_t i = 0; i < ledger.size(); ++i) {
      pool.submit(ledger.job(i));
      settle();
      EXPECT(ledger.has_finished(i), "a worker is free, but the task has not run");
      EXPECT(threads_started() == 1, "a thread was started although no task needed it");
    }
  });
}

TEST_CASE("the limits hold after any mix of work") {
  explore({.schedules = 20}, [] {
    Gate gate;
    Pool pool(2);
    check_random_jobs(2, 0, gate, [&] { pool.submit([&] { gate.pass(); }); });
  });
}

TEST_CASE("two pools do not affect each other") {
  explore({.schedules = 20}, [] {
    FullPool one(1, 1);
    FullPool other(2, 1);
    other.first.open();
    EXPECT(held_at(other.second) == 1, "a worker is free, but its pool's submitter is asleep");
    EXPECT(one.submitters->returned() == 0, "a submitter took another pool's worker");
  });
  explore_side_by_side([](std::size_t) { check_each_runs_once(1, 1, 2); });
}

TEST_CASE("nobody gives up or polls") {
  explore(without_polling, [] {
    FullPool full(1, 2);
    let_a_year_pass();
    EXPECT(full.submitters->returned() == 0, "submit() gave up, with no worker free");
    full.first.open();
    full.second.open();
    let_a_year_pass();  // for the idle worker
    full.pool.submit([] {});
  });
}

TEST_CASE("there may be very many workers and submitters and tasks") {
  const auto other = [](Gate& held) { Pool(1).submit([&] { held.pass(); }); };
  explore_at_scale_beside(other, [] {
    FullPool full(many_threads, many_threads);
    full.first.open();
    EXPECT(held_at(full.second) == many_threads, "a worker is free, but a submitter is asleep");
  });
  explore(at_scale, [] { check_each_runs_once(2, 1, many_jobs); });
}

TEST_CASE("three submitters share a small pool") { check_each_runs_once(2, 3, 12); }
