#include <doctest/doctest.h>

#include <atomic>
#include <cstddef>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::run_all;

namespace {

using Strings = std::vector<std::string>;

std::string hello(const std::string& item) { return "hello: " + item; }

void check_each_slot(const Strings& items, const Strings& results) {
  REQUIRE_MESSAGE(results.size() == items.size(), "there must be one result for each item");
  for (std::size_t i = 0; i < items.size(); ++i) {
    REQUIRE_MESSAGE(results[i] == hello(items[i]), "result ", i, " should be that of \"", items[i],
                    "\", which is item ", i);
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

TEST_CASE("no items give no results") {
  explore({.schedules = 1}, [] { CHECK(run_all({}, hello).empty()); });
}

TEST_CASE("all the jobs can be running at the same time") {
  explore([] {
    Gate gate;
    const std::jthread caller([&] {
      name_thread("caller");
      run_all({"1", "2", "3"}, [&](const std::string& item) {
        gate.pass();
        return hello(item);
      });
    });
    settle();
    CHECK_MESSAGE(gate.inside() == 3, "a job had to wait for another job to finish");
    gate.open();
  });
}

TEST_CASE("jobs that finish in reverse still give results in input order") {
  explore([] {
    const Strings items{"cat", "ant", "bee"};  // Sorting the results will not do.
    std::map<std::string, Gate> gates;
    for (const std::string& item : items) gates.try_emplace(item);
    Strings results;
    std::jthread caller([&] {
      name_thread("caller");
      results = run_all(items, [&](const std::string& item) {
        name_thread("job of \"" + item + "\"");
        gates.at(item).pass();
        return hello(item);
      });
    });
    for (auto item = items.rbegin(); item != items.rend(); ++item) {
      settle();
      gates.at(*item).open();
    }
    caller.join();
    check_each_slot(items, results);
  });
}

TEST_CASE("the job runs once for each item even when items repeat") {
  explore([] {
    const Strings items{"7", "", "7", "7"};
    std::atomic<int> runs = 0;
    const Strings results = run_all(items, [&](const std::string& item) {
      ++runs;
      return hello(item);
    });
    CHECK_MESSAGE(runs == 4, "4 items need 4 runs of the job");
    check_each_slot(items, results);
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads fill every slot") {
  Strings items;
  for (int i = 1; i <= 12; ++i) items.push_back(std::to_string(i));
  for (int round = 0; round < 20; ++round) check_each_slot(items, run_all(items, hello));
}

#endif
