#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <thread>
#include <utility>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

namespace {

using Parcel = std::unique_ptr<std::size_t>;
using Pool = pools::exercise::FuncPool<Parcel>;

Parcel parcel(std::size_t number) { return std::make_unique<std::size_t>(number); }

// Offers the pool an argument, and checks who has it afterwards.
bool offer(Pool& pool, std::size_t number) {
  Parcel mine = parcel(number);
  const std::size_t* const contents = mine.get();
  const bool accepted = pool.invoke(std::move(mine));
  // NOLINTNEXTLINE(bugprone-use-after-move): std::move only allows a move, which is the point.
  const bool still_mine = mine.get() == contents;
  CHECK_MESSAGE(
      still_mine != accepted,
      doctest::String(accepted ? "invoke() said true, but left the argument with the caller"
                               : "invoke() said false, but the caller's argument is gone"));
  return accepted;
}

void send_six_parcels() {
  std::array<int, 6> arrivals{};
  {
    Pool pool(2, [&](Parcel arrived) {
      const bool is_empty = arrived == nullptr;
      REQUIRE_MESSAGE(!is_empty, "the function was given an argument that had been moved from");
      ++arrivals.at(*arrived);
    });
    for (std::size_t i = 0; i < arrivals.size(); ++i) {
      const bool accepted = offer(pool, i);
      CHECK_MESSAGE(accepted, "an open pool refused an argument");
    }
  }
  for (std::size_t i = 0; i < arrivals.size(); ++i) {
    CHECK_MESSAGE(arrivals[i] == 1, "argument ", i, " reached the function ", arrivals[i],
                  " times");
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

TEST_CASE("each argument arrives exactly once") { explore({.schedules = 100}, send_six_parcels); }

TEST_CASE("every worker can be inside the function at once") {
  explore({.schedules = 100}, [] {
    Gate gate;
    std::atomic<int> accepted = 0;
    Pool pool(2, [&](Parcel) { gate.pass(); });
    const std::jthread caller([&] {
      name_thread("caller");
      for (std::size_t i = 0; i < 5; ++i) accepted += offer(pool, i);
    });
    settle();
    CHECK_MESSAGE(gate.inside() == 2, "2 workers should be inside the function together");
    CHECK_MESSAGE(accepted == 4, "with 2 running and 2 queued, the fifth invoke() should block");
    gate.open();
  });
}

TEST_CASE("a closed pool leaves the argument with the caller") {
  explore({.schedules = 5}, [] {
    Pool pool(2, [](Parcel) { FAIL("a refused argument reached the function"); });
    pool.close();
    const bool accepted = offer(pool, 1);
    CHECK_MESSAGE(!accepted, "a closed pool accepted an argument");
  });
}

TEST_CASE("a caller that is refused while it waits keeps its argument") {
  explore({.schedules = 100}, [] {
    Gate gate;
    Pool pool(1, [&](Parcel) { gate.pass(); });
    offer(pool, 1);
    offer(pool, 2);
    std::jthread caller([&] {
      name_thread("caller");
      const bool accepted = offer(pool, 3);
      CHECK_MESSAGE(!accepted, "the pool closed while full, yet accepted the argument");
    });
    settle();
    pool.close();
    caller.join();
    gate.open();
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads hand each argument over") {
  for (int round = 0; round < 30; ++round) send_six_parcels();
}

#endif
