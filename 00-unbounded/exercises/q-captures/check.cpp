#include <doctest/doctest.h>

#include <array>
#include <cstddef>

#include "common/testing/promises.hpp"

#include ANSWER

using namespace pools::testing;
using pools::exercise::for_each_number;

namespace {

void check_each_runs_once(int count) {
  Ledger ledger(static_cast<std::size_t>(count));
  for_each_number(count, owning_memory([&](int i) { ledger.run(static_cast<std::size_t>(i)); }));
  ledger.check_all_finished("when for_each_number() returned");
}

void check_all_run_at_once(int count) {
  Gate gate;
  const Callers caller("caller", [&] { for_each_number(count, [&](int) { gate.pass(); }); });
  EXPECT(held_at(gate) == count, "not all ", count, " jobs are running");
  let_a_year_pass();
  EXPECT(caller.returned() == 0, "for_each_number() returned while jobs were running");
  gate.open();
}

}  // namespace

TEST_CASE("the job runs once for each number") {
  for (const int count : {1, 3, 0}) {
    explore({.schedules = 40}, [count] {
      check_each_runs_once(count);
      check_no_thread_is_left("when for_each_number() returned");
    });
  }
}

TEST_CASE("all the jobs can be running at the same time") {
  explore({.schedules = 20}, [] { check_all_run_at_once(3); });
}

TEST_CASE("two calls at once do not affect each other") {
  explore({.schedules = 40}, [] {
    std::array<Gate, 2> gates;
    Ledger ledger(4);
    const Callers callers(2, "caller", [&](std::size_t n) {
      for_each_number(2, [&](int i) {
        gates[n].pass();
        ledger.run(2 * n + static_cast<std::size_t>(i));
      });
    });
    EXPECT(held_at(gates[0]) + held_at(gates[1]) == 4, "not all 4 jobs are running");
    gates[1].open();
    EXPECT(callers.returned() == 1, "one call's jobs have finished, so it must return");
    gates[0].open();
    settle();
    ledger.check_all_finished("when both calls had returned");
  });
  explore_side_by_side([](std::size_t n) { check_each_runs_once(static_cast<int>(n) + 1); });
}

TEST_CASE("the count may be large") {
  explore(at_scale, [] { check_each_runs_once(many_jobs); });
  const auto other = [](Gate& held) { for_each_number(1, [&](int) { held.pass(); }); };
  explore_at_scale_beside(other, [] { check_all_run_at_once(many_jobs); });
}

TEST_CASE("a second call begins at zero again") {
  check_each_runs_once(4);
  check_each_runs_once(2);
}
