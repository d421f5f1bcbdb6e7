#include <array>

#include "05-batch-results/tests/subjects.hpp"
#include "common/testing/contract/random_use.hpp"

using namespace pools;
using namespace pools::testing;

namespace {

using Stop = const std::stop_token&;

int zero(Stop) { return 0; }

// Returns 1 once it is asked to stop, and not before.
int until_stopped(Stop stop) {
  Gate gate;
  const std::stop_callback open_on_stop(stop, [&] { gate.open(); });
  gate.pass();
  return 1;
}

// The whole stream: each value, and -1 for a cancelled unit.
std::vector<int> read_all(Batch<int>& batch) {
  std::vector<int> seen;
  for (Outcome<int>& outcome : batch.results()) {
    seen.push_back(outcome.cancelled() ? -1 : outcome.value());
  }
  return seen;
}

}  // namespace

TEST_CASE("outcomes stream in the order that jobs end, and the stream ends only when complete") {
  explore([] {
    std::array<Gate, 3> gates;
    BatchPool pool(3);
    Batch<int> batch(pool);
    for (std::size_t i = 0; i < 3; ++i) {
      must(batch.queue([&, i](Stop) {
        gates[i].pass();
        return static_cast<int>(i);
      }));
    }
    Background reader([&] { return read_all(batch); });
    for (const std::size_t i : {2U, 0U, 1U}) {
      gates[i].open();
      CHECK(reader.is_blocked());
    }
    batch.queue_complete();
    CHECK(reader.get() == std::vector{2, 0, 1});
  });
}

TEST_CASE("the last outcome ends the stream for every reader") {
  explore([] {
    Gate gate;
    BatchPool pool(1);
    Batch<int> batch(pool);
    must(batch.queue([&](Stop) { return gate.pass(), 0; }));
    batch.queue_complete();
    CHECK(batch.queue(zero) == Status::closed);
    Background first([&] { return batch.receive().status; });
    Background second([&] { return batch.receive().status; });
    CHECK(batch.try_receive().status == Status::timed_out);
    CHECK(batch.receive_for(1h).status == Status::timed_out);
    gate.open();
    CHECK(first.get() != second.get());  // one ok, and one closed
  });
}

TEST_CASE("unread outcomes hold up their own producer, but not the pool's other batches") {
  explore([] {
    BatchPool pool(1);
    Batch<int> unread(pool, 2);
    for (int i = 0; i < 2; ++i) must(unread.queue(zero));
    Background producer([&] { return unread.queue(zero); });
    CHECK(unread.try_queue(zero) == Status::full);
    CHECK(unread.queue_for(1h, zero) == Status::timed_out);

    Batch<int> other(pool);
    must(other.queue(zero));
    CHECK(other.receive().status == Status::ok);
    CHECK(producer.is_blocked());
    CHECK(unread.receive().status == Status::ok);
    CHECK(producer.get() == Status::ok);
  });
}

TEST_CASE("cancel stops the running job, drops the queued ones and ends the stream") {
  explore([] {
    BatchPool pool(1);
    Batch<int> batch(pool, 3);
    for (int i = 0; i < 3; ++i) must(batch.queue(until_stopped));
    Background producer([&] { return batch.queue(zero); });
    settle();
    batch.cancel();
    CHECK(producer.get() == Status::cancelled);
    CHECK(read_all(batch) == std::vector{-1, -1, 1});
  });
}

TEST_CASE("cancel touches no other batch, and does not wait for its jobs") {
  explore([] {
    BatchPool pool(1);
    Batch<int> other(pool);
    must(other.queue(until_stopped));
    Batch<int> batch(pool);
    must(batch.queue(zero));
    batch.cancel();
    CHECK(read_all(batch) == std::vector{-1});
    CHECK(other.receive_for(1h).status == Status::timed_out);
  });
}

TEST_CASE("leaving the loop early frees the producer") {
  explore([] {
    BatchPool pool(2);
    Batch<int> batch(pool, 2);
    const std::jthread producer([&] {
      Status status = Status::ok;
      while (status == Status::ok) status = batch.queue(zero);
      CHECK(status == Status::cancelled);
    });
    for (const Outcome<int>& outcome : batch.results()) {
      if (outcome.has_value()) break;
    }
  });
}

TEST_CASE("the destructor waits for running jobs, and unread errors go to the handler") {
  explore([] {
    std::atomic<int> errors = 0;
    BatchPool pool(1, {.on_error = count_errors(errors)});
    {
      Batch<int> batch(pool);
      must(batch.queue([](Stop stop) -> int {
        until_stopped(stop);
        std::this_thread::sleep_for(1h);
        throw Boom();
      }));
      settle();
    }
    settle();
    CHECK(errors == 1);
  });
}

TEST_CASE("closing the pool wakes a blocked producer and completes the batch") {
  explore([] {
    BatchPool pool(1);
    Batch<int> batch(pool, 1);
    must(batch.queue(zero));
    Background producer([&] { return batch.queue(zero); });
    must(pool.close());
    CHECK(producer.get() == Status::closed);
    CHECK(read_all(batch) == std::vector{0});
    Batch<int> too_late(pool);
    CHECK(read_all(too_late).empty());
  });
}

TEST_CASE("a job may cancel its own batch, but cannot wait for it") {
  explore([] {
    BatchPool pool(1);
    Batch<int> batch(pool, 1);
    must(batch.queue([&](Stop stop) {
      CHECK(batch.queue(zero) == Status::would_deadlock);
      CHECK(batch.receive().status == Status::would_deadlock);
      batch.cancel();
      return until_stopped(stop);
    }));
    CHECK(read_all(batch) == std::vector{1});
  });
}

TEST_CASE("a batch's units do not use up the pool's queue") {
  explore([] {
    BatchPool pool(1, {.queue_capacity = 2});
    Batch<int> batch(pool);
    for (int i = 0; i < 3; ++i) must(batch.queue(until_stopped));
    for (int i = 0; i < 2; ++i) CHECK(pool.try_queue(zero).status == Status::ok);
    CHECK(pool.try_queue(zero).status == Status::full);
  });
}

TEST_CASE("after a loop that has read to the end, queue still says closed") {
  explore([] {
    BatchPool pool(1);
    Batch<int> batch(pool);
    must(batch.queue(zero));
    batch.queue_complete();
    CHECK(read_all(batch) == std::vector{0});
    CHECK(batch.queue(zero) == Status::closed);
  });
}

TEST_CASE("a job that is queued as the batch is cancelled does not wait for a held worker") {
  explore([] {
    BatchPool pool(1);
    Batch<int> other(pool);
    must(other.queue(until_stopped));
    Batch<int> batch(pool);
    Background producer([&] { return batch.queue(zero); });
    batch.cancel();
    const std::size_t outcomes = read_all(batch).size();
    CHECK(outcomes == (producer.get() == Status::ok ? 1 : 0));
  });
}

TEST_CASE("a reader may destroy the batch as soon as a cancel has ended its stream") {
  explore([] {
    BatchPool pool(1);
    auto batch = std::make_unique<Batch<int>>(pool);
    for (int i = 0; i < 2; ++i) must(batch->queue(until_stopped));
    const std::jthread canceller([&target = *batch] { target.cancel(); });
    CHECK(read_all(*batch).size() == 2);
    batch.reset();
  });
}

TEST_CASE("the destructor waits for a cancel whose job has ended by itself meanwhile") {
  explore([] {
    Gate gate;
    BatchPool pool(1);
    auto batch = std::make_unique<Batch<int>>(pool);
    must(batch->queue([&](Stop) { return gate.pass(), 7; }));
    settle();
    const std::jthread canceller([&target = *batch] { target.cancel(); });
    gate.open();
    CHECK(read_all(*batch) == std::vector{7});
    batch.reset();
  });
}

TEST_CASE("the destructor ends another thread's loop over the results, and waits for it") {
  explore([] {
    BatchPool pool(1);
    auto batch = std::make_unique<Batch<int>>(pool);
    must(batch->queue(until_stopped));
    Background reader([&target = *batch] { return read_all(target); });
    settle();
    batch.reset();
    CHECK(reader.get() == std::vector{1});
  });
}

TEST_CASE("a loop over the results that destroys its batch ends the program, and says why") {
  const std::string story = find_failure({.schedules = 10}, [] {
    BatchPool pool(1);
    auto batch = std::make_unique<Batch<int>>(pool);
    must(batch->queue(zero));
    for ([[maybe_unused]] const Outcome<int>& outcome : batch->results()) batch.reset();
  });
  INFO(story);
  CHECK(story.find("by one of its own loops") != std::string::npos);
}

TEST_CASE("a wait for a unit takes any duration, and goes on while the pool is destroyed") {
  explore({.schedules = 50}, [] {
    auto pool = std::make_unique<BatchPool>(1);
    const Handle<int> unit = must(pool->queue(until_stopped));
    CHECK(unit->wait_for(std::chrono::hours::min()) == Status::timed_out);
    Background patient([&] { return unit->wait_for(std::chrono::hours::max()); });
    const std::jthread owner([&] { pool.reset(); });
    advance(std::chrono::years(150));
    CHECK(patient.is_blocked());
    unit->cancel();
    CHECK(patient.get() == Status::ok);
  });
}

TEST_CASE("two threads may make batches on one pool at once") {
  explore([] {
    BatchPool pool(1);
    const auto use_a_batch = [&] {
      Batch<int> batch(pool);
      must(batch.queue(zero));
      CHECK(must(batch.receive()).value() == 0);
    };
    const std::jthread other(use_a_batch);
    use_a_batch();
  });
}

TEST_CASE("two loops over one batch share its outcomes") {
  explore([] {
    BatchPool pool(1);
    Batch<int> batch(pool);
    for (int i = 0; i < 3; ++i) must(batch.queue(zero));
    batch.queue_complete();
    Background other([&] { return read_all(batch); });
    const std::size_t mine = read_all(batch).size();
    CHECK(mine + other.get().size() == 3);
  });
}

TEST_CASE("a batch that outlives its pool can still be read") {
  explore([] {
    auto pool = std::make_unique<BatchPool>(1);
    Batch<int> batch(*pool);
    must(batch.queue(zero));
    pool.reset();
    CHECK(batch.queue(zero) == Status::closed);
    CHECK(read_all(batch) == std::vector{0});
  });
}

TEST_CASE("a job may destroy a batch that is not its own") {
  explore([] {
    BatchPool pool(1);
    auto other = std::make_unique<Batch<int>>(pool);
    Batch<int> batch(pool);
    must(batch.queue([&](Stop) { return must(other->queue(zero)), other.reset(), 7; }));
    CHECK(must(batch.receive()).value() == 7);
  });
}

TEST_CASE("a window of 0 and an empty job are misuse") {
  explore({.schedules = 10}, [] {
    BatchPool pool(1);
    CHECK_THROWS_AS(Batch<int>(pool, 0), std::invalid_argument);
    Batch<int> batch(pool);
    CHECK_THROWS_AS(must(batch.queue(Function<int(std::stop_token)>())), std::invalid_argument);
  });
}

TEST_CASE("Batch keeps its promises under random use") {
  use_at_random_under_the_scheduler<StreamSubject>();
}

// It is long enough for the naps to begin.
TEST_CASE("a long stream gives every outcome, and its jobs can still run together") {
  explore({.schedules = 10, .early_timeouts = true}, [] {
    BatchPool pool(2);
    Batch<int> batch(pool);
    for (int round = 0; round < 40; ++round) {
      Gate gate;
      for (int n = 0; n < 2; ++n) {
        must(batch.queue([&](const std::stop_token&) { return gate.pass(), round; }));
      }
      gate.wait_for_arrivals(2);
      gate.open();
      for (int n = 0; n < 2; ++n) CHECK(must(batch.receive()).value() == round);
    }
  });
}

TEST_CASE("a loop with a timeout throws on time, and frees the producer") {
  explore([] {
    BatchPool pool(1);
    Batch<int> batch(pool, 1);
    const std::jthread producer([&] {
      must(batch.queue(zero));
      while (batch.queue(until_stopped) == Status::ok) continue;
    });
    const auto start = std::chrono::steady_clock::now();
    int seen = 0;
    const auto read = [&] {
      for (Outcome<int>& outcome : batch.results_for(1h)) seen += 1 + outcome.value();
    };
    CHECK_THROWS_WITH_AS(read(), "refused: timed out", Refused);
    CHECK(seen == 1);
    CHECK((std::chrono::steady_clock::now() - start) / 1min == 60);
  });
}

TEST_CASE("a return from a loop with a timeout frees the producer") {
  explore([] {
    BatchPool pool(1);
    Batch<int> batch(pool, 1);
    const std::jthread producer([&] {
      while (batch.queue(zero) == Status::ok) continue;
    });
    for (Outcome<int>& outcome : batch.results_for(1h)) {
      if (outcome.value() == 0) return;
    }
    FAIL("the stream ended");
  });
}

TEST_CASE("a slow loop runs out of time though outcomes are ready, unless all jobs have ended") {
  for (const bool complete : {false, true}) {
    explore({.schedules = 20}, [complete] {
      BatchPool pool(1);
      Batch<void> batch(pool);
      for (int n = 0; n < 3; ++n) must(batch.queue([] {}));
      if (complete) batch.queue_complete();
      int seen = 0;
      try {
        for (Outcome<void>& outcome : batch.results_for(1h)) {
          seen += outcome.has_value() ? 1 : 0;
          advance(2h);
        }
      } catch (const Refused& refusal) {
        CHECK(refusal.status == Status::timed_out);
      }
      CHECK(seen == (complete ? 3 : 1));
    });
  }
}
