#include "05-batch-results/tests/subjects.hpp"

using Subject = pools::testing::BatchPoolSubject;

#include "common/testing/contract/random_use.hpp"
#include "common/testing/contract/waiting_pool.hpp"

namespace {

using Stop = const std::stop_token&;

auto held_in(Gate& gate, int value) {
  return [&gate, value](Stop) {
    gate.pass();
    return value;
  };
}

}  // namespace

TEST_CASE("a handle waits for its job, and hands over the value once") {
  explore([] {
    Gate gate;
    BatchPool pool(1);
    const Handle<int> unit = must(pool.queue(held_in(gate, 7)));
    Background first([&] { return unit->wait(); });
    Background second([&] { return unit->wait(); });
    CHECK(first.is_blocked());
    CHECK(unit->try_wait() == Status::timed_out);
    CHECK(unit->wait_for(1h) == Status::timed_out);
    CHECK_THROWS_AS(unit->take(), std::logic_error);
    gate.open();
    CHECK(first.get() == Status::ok);
    CHECK(second.get() == Status::ok);
    CHECK(unit->take().value() == 7);
    CHECK_THROWS_AS(unit->take(), std::logic_error);
  });
}

TEST_CASE("an error goes to whoever takes it, and otherwise to the handler") {
  explore([] {
    std::atomic<int> errors = 0;
    const auto failing = [](Stop) -> int { throw Boom(); };
    Handle<int> taken;
    Handle<int> ignored;
    {
      BatchPool pool(1, {.on_error = count_errors(errors)});
      taken = must(pool.queue(failing));
      ignored = must(pool.queue(failing));
    }  // Handles may outlive their pool.
    CHECK_THROWS_AS(taken->take().value(), Boom);
    taken.reset();
    CHECK(errors == 0);
    ignored.reset();
    CHECK(errors == 1);
  });
}

TEST_CASE("cancelling a queued unit ends it at once, and destroys its job unrun") {
  explore([] {
    Gate gate;
    bool destroyed = false;
    BatchPool pool(1);
    must(pool.queue(held_in(gate, 0)));
    const auto unit = must(pool.queue([owned = on_destruction([&] { destroyed = true; })](Stop) {
      FAIL("a cancelled job ran");
      return 0;
    }));
    unit->cancel();
    CHECK(unit->try_wait() == Status::ok);
    CHECK(destroyed);
    CHECK(unit->take().cancelled());
    gate.open();
  });
}

TEST_CASE("a running job sees its stop token, and ends with what it returns") {
  explore([] {
    Gate gate;
    BatchPool pool(1);
    const Handle<bool> unit = must(pool.queue([&](Stop stop) {
      gate.pass();
      return stop.stop_requested();
    }));
    gate.wait_for_arrivals(1);
    unit->cancel();
    CHECK(unit->try_wait() == Status::timed_out);
    gate.open();
    must(unit->wait());
    CHECK(unit->take().value());
  });
}

TEST_CASE("a unit that two threads cancel as it starts ends in exactly one way") {
  explore({.schedules = 500}, [] {
    std::atomic<int> runs = 0;
    BatchPool pool(1);
    const Handle<int> unit = must(pool.queue([&](Stop) { return ++runs; }));
    const std::jthread other([&] { unit->cancel(); });
    unit->cancel();
    must(unit->wait());
    const Outcome<int> outcome = unit->take();
    must(pool.close());
    CHECK(runs == (outcome.cancelled() ? 0 : 1));
  });
}

TEST_CASE("a job cannot wait for a unit that is queued behind it") {
  explore([] {
    BatchPool pool(1);
    const auto outer =
        must(pool.queue([&](Stop) { return must(pool.queue([](Stop) { return 0; }))->wait(); }));
    must(outer->wait());
    CHECK(outer->take().value() == Status::would_deadlock);
  });
}

TEST_CASE("a value may be move-only, and a null one is still a value") {
  BatchPool pool(1);
  const auto unit = must(pool.queue([](Stop) { return std::unique_ptr<int>(); }));
  must(unit->wait());
  CHECK(unit->take().has_value());
  CHECK_THROWS_AS(must(pool.queue(Function<int(std::stop_token)>())), std::invalid_argument);
}

TEST_CASE("BatchPool keeps its promises under random use") {
  use_at_random_under_the_scheduler<CancellingSubject>();
}
