#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::Batch;

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

namespace {

// A batch on a pool that gives each task a thread, once the gate `pool` lets it through.
struct Stream {
  void start_reader() {
    threads.emplace_back([this] {
      name_thread("reader");
      while (const std::optional<int> result = batch.receive()) results.push_back(*result);
      ++ends;
      CHECK_MESSAGE(!batch.receive().has_value(), "the stream ended, and then gave another result");
    });
  }

  void submit(std::function<void()> task) {
    threads.emplace_back([this, task = std::move(task)] {
      name_thread("worker");
      pool.pass();
      task();
    });
  }

  Gate pool;
  std::vector<int> results;  // Unguarded, for the scheduler runs one thread at a time.
  int ends = 0;
  Batch batch{[this](std::function<void()> task) { submit(std::move(task)); }};
  std::vector<std::jthread> threads;
};

}  // namespace

TEST_CASE("results arrive in the order that their jobs finish") {
  explore({.schedules = 100}, [] {
    std::array<Gate, 3> gates;
    Stream stream;
    stream.pool.open();
    for (std::size_t i = 0; i < gates.size(); ++i) {
      stream.batch.queue([&, i, producer = std::this_thread::get_id()] {
        CHECK_MESSAGE(std::this_thread::get_id() != producer, "queue() ran the job itself");
        gates[i].pass();
        return static_cast<int>(i);
      });
    }
    stream.batch.queue_complete();
    stream.start_reader();
    settle();
    for (const int job : {2, 0, 1}) {
      CHECK_MESSAGE(stream.ends == 0, "the stream ended while job ", job, " was still running");
      const std::size_t before = stream.results.size();
      gates.at(static_cast<std::size_t>(job)).open();
      settle();
      REQUIRE_MESSAGE(stream.results.size() == before + 1, "job ", job,
                      " has finished, so the reader should have one more result");
      CHECK_MESSAGE(stream.results.back() == job, "the reader got another job's result");
    }
    CHECK_MESSAGE(stream.ends == 1, "every result has been read, but the stream has not ended");
  });
}

TEST_CASE("the stream stays open until the queue is complete") {
  explore({.schedules = 100}, [] {
    for (const int jobs : {0, 2}) {
      Stream stream;
      stream.pool.open();
      stream.start_reader();
      stream.start_reader();
      for (int i = 0; i < jobs; ++i) {
        settle();
        stream.batch.queue([] { return 7; });
      }
      settle();
      CHECK_MESSAGE(stream.ends == 0, "the stream ended, although more jobs may yet be queued");
      stream.batch.queue_complete();
      settle();
      CHECK_MESSAGE(stream.ends == 2,
                    "the queue is complete and finished, but a reader is still asleep");
    }
  });
}

TEST_CASE("every reader waits for a job that no worker has started") {
  explore({.schedules = 100}, [] {
    Stream stream;
    stream.batch.queue([] { return 7; });
    stream.batch.queue_complete();
    for (int i = 0; i < 3; ++i) stream.start_reader();
    settle();
    CHECK_MESSAGE(stream.ends == 0, "the stream ended while a job was waiting in the pool");
    stream.pool.open();
    settle();
    CHECK_MESSAGE(stream.results.size() == 1U, "one job should give one result, to one reader");
    CHECK_MESSAGE(stream.ends == 3, "the last result has been read, but a reader is still asleep");
  });
}

TEST_CASE("results wait in order for a late reader") {
  explore({.schedules = 20}, [] {
    const std::vector<int> values{5, 0, -1, 5};
    Stream stream;
    stream.pool.open();
    for (const int value : values) {
      stream.batch.queue([value] { return value; });
      settle();
    }
    CHECK_MESSAGE(pools::testing::threads_alive() == 0, "a worker is waiting for a reader");
    stream.batch.queue_complete();
    stream.start_reader();
    settle();
    CHECK_MESSAGE(stream.results == values, "the reader should get 5, 0, -1 and 5, in that order");
  });
}

TEST_CASE("a reader neither gives up nor polls") {
  explore({.schedules = 5, .max_steps = 1000}, [] {  // A thread that polls uses up the steps.
    Stream stream;
    stream.batch.queue([] { return 7; });
    stream.batch.queue_complete();
    stream.start_reader();
    std::this_thread::sleep_for(std::chrono::years(1));
    settle();
    CHECK_MESSAGE(stream.ends == 0, "receive() gave up on a job that takes long");
    stream.pool.open();
  });
}

TEST_CASE("a full pool holds up queue and nothing else") {
  explore({.schedules = 50}, [] {
    std::jthread worker;
    Batch batch([&](std::function<void()> task) {
      if (worker.joinable()) worker.join();  // This pool runs one task at a time, and has no queue.
      worker = std::jthread([task = std::move(task)] {
        name_thread("worker");
        task();
      });
    });
    for (const int result : {1, 2}) batch.queue([result] { return result; });
    batch.queue_complete();
    worker.join();
    for (const int result : {1, 2}) {
      CHECK_MESSAGE(batch.receive().value_or(0) == result, "result ", result, " is missing");
    }
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads queue and read together") {
  for (int round = 0; round < 30; ++round) {
    std::atomic<int> finished = 0;  // relaxed, so that it hides no race
    std::vector<std::jthread> workers;
    Batch batch([&](std::function<void()> task) {
      workers.emplace_back([&, task = std::move(task)] {
        task();
        finished.fetch_add(1, std::memory_order_relaxed);
      });
    });
    const std::jthread producer([&] {
      for (int i = 1; i <= 6; ++i) {
        batch.queue([i] { return i; });
        // Every other job is over before the next is queued.
        while (i % 2 == 0 && finished.load(std::memory_order_relaxed) < i)
          std::this_thread::yield();
      }
      batch.queue_complete();
      workers.clear();
    });
    int sum = 0;
    while (const std::optional<int> result = batch.receive()) sum += *result;
    CHECK_MESSAGE(sum == 21, "the results 1 to 6 should each arrive once");
  }
}

#endif
