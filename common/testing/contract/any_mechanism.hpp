#pragma once

// The promises that pools, batches, the runtime, the channel, the wait group and the semaphore
// share. The test file that includes this defines `mechanisms`.

#include <string>

#include "common/testing/contract/mechanism.hpp"

using namespace pools;
using namespace pools::testing;

std::vector<MechanismKind> mechanisms();

// Explores `scenario` on each mechanism that has the function `needed`.
inline void explore_each(std::function<void()> Mechanism::*needed, void (*scenario)(Mechanism&)) {
  for (const MechanismKind& kind : mechanisms()) {
    INFO(std::string(kind.name));
    explore({.schedules = 100}, [&] {
      Mechanism m;
      kind.make(m);
      if (needed == nullptr || m.*needed) scenario(m);
    });
  }
}

// Explores `scenario` on each call that can block, with the mechanism full.
inline void explore_each_call(const Exploration& options,
                              void (*scenario)(Mechanism&, const BlockingCall&)) {
  for (const MechanismKind& kind : mechanisms()) {
    for (std::size_t n = 0; n < Mechanism::most_calls; ++n) {
      INFO(std::string(kind.name), ", call ", n);
      explore(options, [&] {
        Mechanism m;
        kind.make(m);
        REQUIRE(m.calls.size() <= Mechanism::most_calls);
        if (n >= m.calls.size()) return;
        INFO(std::string(m.calls[n].name));
        m.fill();
        settle();
        scenario(m, m.calls[n]);
        m.gate.open();
      });
    }
  }
}

constexpr auto longest = std::chrono::hours::max();

TEST_CASE("a destructor returns only when every caller that it woke has left") {
  explore_each_call({.schedules = 60}, [](Mechanism& m, const BlockingCall& blocking) {
    Background first([&] { return blocking.call(longest); });
    Background second([&] { return blocking.call(longest); });
    settle();
    // The jobs end only once the destructor has begun, and then everyone races.
    const std::jthread opener([&] {
      std::this_thread::sleep_for(1h);
      m.gate.open();
    });
    m.object.reset();
    CHECK(first.get() == blocking.when_destroyed);
    CHECK(second.get() == blocking.when_destroyed);
  });
}

TEST_CASE("a destructor waits for blocked callers even if it has no job to wait for") {
  explore_each_call({.schedules = 60}, [](Mechanism& m, const BlockingCall& blocking) {
    Background caller([&] { return blocking.call(longest); });
    settle();
    m.gate.open();
    m.object.reset();
    const Status status = caller.get();
    CHECK((status == Status::ok || status == blocking.when_destroyed));
  });
}

TEST_CASE("a job may tell the owner to destroy the mechanism, while the call is still returning") {
  explore_each(nullptr, [](Mechanism& m) {
    m.run(CopyOnlyJob([] {}));  // A pool's first call may take a slower way than the later ones.
    settle();
    Gate told;
    const std::jthread caller([&] { m.run(CopyOnlyJob([&] { told.open(); })); });
    told.pass();
    m.object.reset();
  });
}

TEST_CASE("a job's copy constructor and destructor may call the mechanism") {
  explore_each(&Mechanism::use, [](Mechanism& m) {
    std::atomic<int> runs = 0;
    m.run(CopyOnlyJob([&] { ++runs; }, m.use));
    settle();
    CHECK(runs == 1);
  });
}

TEST_CASE("the destructor of a worker's thread_local may call the mechanism") {
  explore_each(&Mechanism::retire, [](Mechanism& m) {
    std::atomic<int> returned = 0;
    m.run(CopyOnlyJob([&] {
      thread_local const Defer last_words([&] {
        m.reenter();
        ++returned;
      });
    }));
    settle();
    m.retire();
    settle();
    CHECK(returned == 1);
  });
}

TEST_CASE("the most negative timeout means already late, and the largest means for ever") {
  explore_each_call({.schedules = 10}, [](Mechanism& m, const BlockingCall& blocking) {
    if (blocking.has_timeout) {
      const auto start = std::chrono::steady_clock::now();
      CHECK(blocking.call(std::chrono::hours::min()) == Status::timed_out);
      CHECK(blocking.call(-1h) == Status::timed_out);
      CHECK(std::chrono::steady_clock::now() - start < 1s);
    }
    Background patient([&] { return blocking.call(longest); });
    advance(std::chrono::years(150));
    CHECK(patient.is_blocked());
    const std::jthread owner([&] { m.object.reset(); });
    settle();
    m.gate.open();
  });
}

TEST_CASE("a job that drops the last owner works, or ends the program with a line that says so") {
  for (const MechanismKind& kind : mechanisms()) {
    const std::string story = find_failure({.schedules = 20}, [&] {
      Mechanism m;
      kind.make(m);
      const auto drop = [&] {
        m.gate.pass();
        m.object.reset();
      };
      const std::jthread caller([&] { m.run(CopyOnlyJob(drop)); });
      settle();
      m.gate.open();
      settle();
      CHECK(threads_alive() == 0);
    });
    INFO(std::string(kind.name), ": ", story);
    CHECK((story.empty() || story.find("by one of its own") != std::string::npos));
  }
}

TEST_CASE("the cost of a turn does not grow with the number of blocked callers") {
  // To wake them all for each turn would take callers x callers / 2 wake-ups: too many steps.
  static constexpr int callers = 150;
  const Exploration options{.schedules = 1, .spurious_wakeups = false, .max_steps = callers * 100};
  explore_each_call(options, [](Mechanism&, const BlockingCall& blocking) {
    if (!blocking.let_one_in) return;
    std::list<std::jthread> blocked;
    for (int n = 0; n < callers; ++n) blocked.emplace_back([&] { must(blocking.call(longest)); });
    for (int n = 0; n <= callers; ++n) {
      settle();
      blocking.let_one_in();
    }
  });
}
