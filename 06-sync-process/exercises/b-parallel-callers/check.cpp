#include <doctest/doctest.h>

// Every standard header that uses std::atomic comes before the macro below.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

// The scheduler has no step between two uses of an atomic, and the likeliest mistake here lies in
// just such a gap. So the answer's std::atomic is one that offers a switch after each read.
#ifndef SKIP_SCHEDULED
namespace std {

template <typename T>
struct preempting_atomic : atomic<T> {
  using atomic<T>::atomic;
  using atomic<T>::operator=;

  operator T() const { return load(); }
  T load(memory_order order = memory_order_seq_cst) const {
    const T value = atomic<T>::load(order);
    pools::testing::preempt();
    return value;
  }
};

template <typename T>
preempting_atomic(T) -> preempting_atomic<T>;

}  // namespace std

#define atomic preempting_atomic
#define atomic_size_t preempting_atomic<size_t>
#endif

#include ANSWER
#undef atomic

namespace {

// Processes `size` items, and checks the results. Each call of process begins with `on_call`.
void check_items(std::size_t size, std::size_t workers, const std::function<void()>& on_call) {
  std::vector<std::string> items(size);
  for (std::size_t i = 0; i < size; ++i) items[i] = std::to_string(size - i);
  const std::vector<std::string> results =
      pools::exercise::process_all(items, workers, [&](const std::string& item) {
        on_call();
        return "hello: " + item;
      });
  REQUIRE_MESSAGE(results.size() == size, size, " items gave ", results.size(), " results");
  for (std::size_t i = 0; i < size; ++i) {
    REQUIRE_MESSAGE(results[i] == "hello: " + items[i], "result ", i, " of ", size,
                    " is missing or in the wrong place");
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::preempt;
using pools::testing::settle;
using pools::testing::threads_started;

TEST_CASE("every worker of the pool has a job") {
  explore({.schedules = 30}, [] {
    for (const int workers : {2, 5}) {
      Gate gate;
      std::atomic<bool> returned = false;
      const std::jthread caller([&] {
        name_thread("caller");
        const auto size = static_cast<std::size_t>(workers);
        check_items(4 * size, size, [&] { gate.pass(); });
        returned = true;
      });
      for (int wave = 0; wave < 2; ++wave) {
        settle();
        const int busy = std::min(gate.inside(), workers);  // Any further calls wait for a worker.
        CHECK_MESSAGE(busy == workers, "only ", busy, " of ", workers, " workers can have a job");
        gate.let_through(workers);
      }
      gate.open();
      settle();
      CHECK_MESSAGE(returned, "every job has finished, but process_all() has not returned");
    }
  });
}

TEST_CASE("each item is processed once and its result is in its place") {
  explore({.schedules = 100}, [] {
    for (const std::size_t size : {0U, 1U, 2U, 7U}) {
      std::atomic<std::size_t> calls = 0;
      check_items(size, 3, [&] {
        preempt();
        ++calls;
      });
      CHECK_MESSAGE(calls == size, size, " items led to ", calls, " calls of process()");
    }
  });
}

TEST_CASE("the number of threads does not grow with the items") {
  explore({.schedules = 5}, [] {
    check_items(20, 2, preempt);
    CHECK_MESSAGE(threads_started() <= 4, threads_started(), " threads were started for 2 workers");
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real callers share the items") {
  for (int round = 0; round < 20; ++round) check_items(50, 4, [] { std::this_thread::yield(); });
}

#endif
