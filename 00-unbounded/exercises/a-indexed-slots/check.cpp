#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <string>

#include "common/testing/promises.hpp"

#include ANSWER

using namespace pools::testing;
using pools::exercise::run_all;

namespace {

// Each job waits at `gate` before it answers.
Strings run_held(const Strings& items, Gate& gate) {
  return run_all(items, [&](const std::string& item) {
    gate.pass();
    return hello(item);
  });
}

// Returns the results.
Strings check_all_run_together(const Strings& items) {
  const int count = static_cast<int>(items.size());
  Gate gate;
  Strings results;
  Callers caller("caller", [&] { results = run_held(items, gate); });
  const int running = held_at(gate);
  EXPECT(running == count, "only ", running, " of ", count, " jobs can run at the same time");
  gate.open();
  caller.join();
  return results;
}

}  // namespace

TEST_CASE("no items give no results") {
  explore({.schedules = 1}, [] { check_hellos({}, run_all({}, hello)); });
}

TEST_CASE("all the jobs can be running at the same time") {
  explore({.schedules = 20}, [] { check_all_run_together(numbered_items(3)); });
}

TEST_CASE("jobs that finish in reverse still give results in input order") {
  explore({.schedules = 20}, [] {
    const Strings items{"cat", "ant", "bee"};  // Sorting the results will not do.
    std::array<Gate, 3> gates;
    const Callers caller("caller", [&] {
      check_hellos(items, run_all(items, [&](const std::string& item) {
                     name_thread("job of \"" + item + "\"");
                     for (std::size_t i = 0; i < items.size(); ++i) {
                       if (item == items[i]) gates[i].pass();
                     }
                     return hello(item);
                   }));
    });
    for (std::size_t i = gates.size(); i-- > 0;) {
      settle();
      gates[i].open();
    }
  });
}

TEST_CASE("the job runs once for each item even when items repeat") {
  explore({.schedules = 50}, [] {
    const Strings items{"7", "", "7", "7"};
    Tally runs;
    const Strings results = run_all(items, [&](const std::string& item) {
      runs.add();
      return item;
    });
    EXPECT(runs.count() == 4, "4 items need 4 runs of the job");
    const bool same = results == items;
    EXPECT(same, "each job returned its item, but a repeated or empty one is out of place");
  });
}

TEST_CASE("items that are equal keep results that differ") {
  explore({.schedules = 5}, [] {
    Tally runs;
    const Strings results =
        run_all(Strings(2, "7"), [&](const std::string&) { return std::to_string(runs.add()); });
    const bool both = results == Strings{"1", "2"} || results == Strings{"2", "1"};
    EXPECT(both, "one run of the job returned 1 and the other 2, but those are not the results");
  });
}

TEST_CASE("every thread has finished when run_all returns") {
  explore({.schedules = 100}, [] {
    for (const Strings& items : {numbered_items(3), numbered_items(1, 3)}) {
      check_hellos(items, run_all(items, owning_memory(&hello)));
      check_no_thread_is_left("when run_all returned");
    }
  });
}

TEST_CASE("run_all neither gives up nor polls") {
  explore(without_polling, [] {
    Gate gate;
    const Callers caller("caller", [&] { run_held(numbered_items(2), gate); });
    let_a_year_pass();
    EXPECT(caller.returned() == 0, "run_all gave up on its jobs");
    gate.open();
  });
}

TEST_CASE("two calls at once do not affect each other") {
  explore({.schedules = 30}, [] {
    check_two_calls([](std::size_t n, Gate& gate) {
      const Strings items = numbered_items(2, 2 * n);
      check_hellos(items, run_held(items, gate));
    });
  });
  explore_side_by_side([](std::size_t n) {
    const Strings items = numbered_items(n + 1, n);
    check_hellos(items, run_all(items, hello));
  });
}

TEST_CASE("there may be very many items") {
  const auto other = [](Gate& held) { run_held(numbered_items(1), held); };
  explore_at_scale_beside(other, [] {
    const Strings items = numbered_items(many_jobs);
    check_hellos(items, check_all_run_together(items));
  });
}

TEST_CASE("a dozen threads fill every slot") {
  const Strings items = numbered_items(12);
  check_hellos(items, run_all(items, hello));
}
