#include "05-batch-results/tests/subjects.hpp"

using Subject = pools::testing::BatchPoolSubject;

#include "common/testing/contract/any_mechanism.hpp"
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

Batch<int>& describe_batch(Mechanism& m) {
  struct PoolAndBatch {
    BatchPool pool{1};
    Batch<int> batch{pool, 2};
  };
  Batch<int>& batch = m.create<PoolAndBatch>().batch;
  m.run = [&](CopyOnlyJob&& job) { must(batch.queue(std::move(job))); };
  m.use = [&] { static_cast<void>(batch.try_receive()); };
  return batch;
}

}  // namespace

std::vector<MechanismKind> mechanisms() {
  const auto a_pool = [](Mechanism& m) {
    auto& pool = m.create<Subject>(1U);
    describe_pool(m, pool, Subject::queue);
    m.run = [&](CopyOnlyJob&& job) { must(pool.BatchPool::queue(std::move(job)).status); };
  };
  const auto for_producers = [](Mechanism& m) {
    Batch<int>& batch = describe_batch(m);
    m.fill = [&] {
      for (int i = 0; i < 2; ++i) must(batch.queue([](Stop) { return 0; }));
    };
    m.calls = {{"queue", [&](auto time) { return batch.queue_for(time, [](Stop) { return 0; }); },
                Status::cancelled, [&] { must(batch.receive()); }}};
  };
  const auto for_readers = [](Mechanism& m) {
    Batch<int>& batch = describe_batch(m);
    m.fill = [] {};
    m.calls = {{"receive", [&](auto time) { return batch.receive_for(time).status; },
                Status::closed, [&] { must(batch.queue([](Stop) { return 0; })); }}};
  };
  return {{"BatchPool", a_pool}, {"a full Batch", for_producers}, {"an empty Batch", for_readers}};
}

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

TEST_CASE("a cancelled unit gives back its place and its memory, while the workers are held") {
  explore([] {
    Gate gate;
    BatchPool pool(1, {.queue_capacity = 1});
    must(pool.queue(held_in(gate, 0)));
    Handle<int> unit = must(pool.queue(held_in(gate, 0)));
    const std::weak_ptr<Unit<int>> memory = unit;
    Background blocked([&] { return pool.queue(held_in(gate, 0)).status; });
    std::exchange(unit, nullptr)->cancel();
    CHECK(memory.expired());
    CHECK(blocked.get() == Status::ok);
    gate.open();
  });
}

TEST_CASE("a job that cannot be copied takes no place, in a pool or in a batch") {
  explore([] {
    bool fails = true;
    const CopyOnlyJob job([] {}, [&] { std::exchange(fails, false) ? throw Boom() : void(); });
    BatchPool pool(1, {.queue_capacity = 1});
    Batch<int> batch(pool, 1);
    CHECK_THROWS_AS(must(pool.queue(job)), Boom);
    fails = true;
    CHECK_THROWS_AS(must(batch.queue(job)), Boom);
    CHECK(pool.try_wait() == Status::ok);
    CHECK(pool.try_queue([](Stop) { return 0; }).status == Status::ok);
    CHECK(batch.try_queue([](Stop) { return 0; }) == Status::ok);
  });
}

TEST_CASE("a job that cannot be copied wakes those who waited for it in a batch") {
  explore([] {
    Gate copying;
    bool fails = true;
    const auto fail_once = [&] {
      copying.pass();
      if (std::exchange(fails, false)) throw Boom();
    };
    const CopyOnlyJob job([] {}, fail_once);
    BatchPool pool(1);
    Batch<int> batch(pool, 1);
    const auto start_copying = [&] {
      std::jthread unlucky([&] { CHECK_THROWS_AS(must(batch.queue(job)), Boom); });
      settle();
      return unlucky;
    };

    std::jthread first = start_copying();
    Background producer([&] { return batch.queue([](Stop) { return 7; }); });
    CHECK(producer.is_blocked());
    copying.let_through(1);
    CHECK(producer.get() == Status::ok);
    CHECK(must(batch.receive()).value() == 7);
    first.join();

    fails = true;
    const std::jthread second = start_copying();
    batch.queue_complete();
    Background reader([&] { return batch.receive().status; });
    CHECK(reader.is_blocked());
    copying.open();
    CHECK(reader.get() == Status::closed);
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
  explore({.schedules = 10}, [] {
    BatchPool pool(1);
    const auto unit = must(pool.queue([](Stop) { return std::unique_ptr<int>(); }));
    must(unit->wait());
    CHECK(unit->take().has_value());
    CHECK_THROWS_AS(must(pool.queue(Function<int(std::stop_token)>())), std::invalid_argument);
  });
}

TEST_CASE("BatchPool keeps its promises under random use") {
  use_at_random_under_the_scheduler<CancellingSubject>();
}

TEST_CASE("a job may return nothing, and may leave out the stop token") {
  explore({.schedules = 10}, [] {
    int runs = 0;
    BatchPool pool(1);
    const Handle<void> silent = must(pool.queue([&](Stop) { ++runs; }));
    const Handle<void> failing = must(pool.queue([] { throw Boom(); }));
    const Handle<int> plain =
        must(pool.queue([owned = std::make_unique<int>(7)] { return *owned; }));
    must(pool.wait());
    CHECK(runs == 1);
    CHECK(silent->take().has_value());
    CHECK_THROWS_AS(failing->take().value(), Boom);
    CHECK(plain->take().value() == 7);
  });
}
