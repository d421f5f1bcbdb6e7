#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <exception>
#include <optional>
#include <system_error>
#include <utility>

#include "common/testing/contract/random_use.hpp"
#include "common/testing/promises.hpp"

#include ANSWER

// The answer, as the contract tests want it. Their cases come first.
class Subject {
 public:
  static constexpr int queue = 0;

  explicit Subject(std::size_t capacity) : pool_(capacity) {}
  Subject(std::size_t capacity, pools::ErrorHandler on_error)
      : pool_(capacity, std::move(on_error)) {}

  pools::Status submit(pools::Task&& task) { return pool_.submit(std::move(task)); }
  pools::Status close() { return pool_.close(); }

 private:
  pools::exercise::BoundedPool pool_;
};

#include "common/testing/contract/any_pool.hpp"

namespace {

void check_all_tasks_run(std::size_t capacity, std::size_t tasks, std::size_t submitters) {
  Ledger ledger(tasks);
  Subject pool(capacity);
  ledger.hand_out(submitters, [&](auto job) { must(pool.submit(std::move(job))); });
  must(pool.close());
  ledger.check_all_finished("when close() returned");
}

}  // namespace

TEST_CASE("tasks that finish together let as many submitters in") {
  explore({.schedules = 40}, [] {
    std::array<Gate, 2> gates;
    Subject pool(2);
    fill(pool, 2, gates[0]);
    const Callers submitters(3, "submitter",
                             [&](std::size_t) { must(pool.submit([&] { gates[1].pass(); })); });
    EXPECT(submitters.returned() == 0, "a full pool accepted a task");
    gates[0].open();
    EXPECT(submitters.returned() == 2, "two tasks finished, so two submitters must get in");
    EXPECT(held_at(gates[1]) == 2, "an accepted task has not started");
    gates[1].open();
  });
}

TEST_CASE("every closer sees what the tasks wrote and that the threads have ended") {
  explore({.schedules = 100}, [] {
    Ledger ledger(2);
    Subject pool(2);
    for (std::size_t i = 0; i < 2; ++i) must(pool.submit(ledger.job(i)));
    Callers closer("closer", [&] {
      must(pool.close());
      ledger.check_all_finished("when close() returned");
      EXPECT(threads_alive() == 1, "close() returned before every worker had ended");
    });
    must(pool.close());
    ledger.check_all_finished("when close() returned");
  });
}

TEST_CASE("a task that calls its pool as it closes is answered at once") {
  explore({.schedules = 30}, [] {
    Gate gate;
    Subject pool(1);
    must(pool.submit([&] {
      gate.pass();
      CHECK(pool.submit([] {}) == Status::closed);
      CHECK(pool.close() == Status::would_deadlock);
    }));
    const Callers closer("closer", [&] { must(pool.close()); });
    settle();
    gate.open();
  });
}

TEST_CASE("a task may call its pool while the pool is being destroyed") {
  explore({.schedules = 30}, [] {
    Gate gate;
    const Callers owner("owner", [&] {
      Subject pool(2);
      must(pool.submit([&] {
        gate.pass();
        CHECK(pool.submit([] {}) == Status::closed);
        CHECK(pool.close() == Status::would_deadlock);
      }));
    });
    EXPECT(owner.returned() == 0, "the destructor returned while a task was running");
    gate.open();
  });
}

TEST_CASE("a task's destructor and the error handler never wait for their own pool") {
  explore({.schedules = 20}, [] {
    Tally calls;
    std::optional<Subject> pool;
    const auto call_pool = [&] {
      for (int i = 0; i < 2; ++i) CHECK(pool->submit([] {}) != Status::closed);
      CHECK(pool->close() == Status::would_deadlock);
      calls.add();
    };
    pool.emplace(1, [&](const std::exception_ptr&) { call_pool(); });
    must(pool->submit([&, owned = on_destruction(call_pool)] { throw on_destruction(call_pool); }));
    settle();
    EXPECT(calls.count() == 3, "a worker waits for its own pool");
  });
}

TEST_CASE("a task of another pool is an ordinary caller") {
  explore({.schedules = 30}, [] {
    Gate gate;
    Subject full(1);
    Subject other(1);
    fill(full, 1, gate);
    must(other.submit([&] {
      CHECK(full.submit([] {}) == Status::ok);
      CHECK(full.close() == Status::ok);
    }));
    settle();
    gate.open();
    settle();
    EXPECT(other.submit([] {}) == Status::ok, "closing one pool closed another");
  });
}

TEST_CASE("whatever a task throws reaches the handler before close returns") {
  explore({.schedules = 30}, [] {
    Tally heard;
    Subject pool(2, [&](const std::exception_ptr& error) {
      CHECK_THROWS_AS(std::rethrow_exception(error), int);
      preempt();
      heard.add();
    });
    for (int i = 0; i < 2; ++i) must(pool.submit([] { throw 7; }));
    must(pool.close());
    EXPECT(heard.count() == 2, "two tasks threw, and the handler heard of ", heard.count());
  });
  explore({.schedules = 1}, [] {
    std::exception_ptr arrived;
    Subject pool(1, [&](const std::exception_ptr& error) { arrived = error; });
    for (const std::exception_ptr& thrown : assorted_exceptions()) {
      must(pool.submit([&] { std::rethrow_exception(thrown); }));
      settle();
      check_same_type(thrown, std::exchange(arrived, nullptr));
    }
  });
}

TEST_CASE("the error handler outlives the workers") {
  explore({.schedules = 20}, [] {
    Subject pool(1, owning_memory([](const std::exception_ptr&) {}));
    must(pool.submit([] { throw Boom(); }));
  });
}

TEST_CASE("a submit that cannot start a thread leaves the task with the caller") {
  explore({.schedules = 10}, [] {
    Ledger ledger(1);
    Subject pool(1);
    Task task = ledger.job(0);
    fail_thread_creation(1);
    try {
      must(pool.submit(std::move(task)));
    } catch (const std::system_error&) {
      // NOLINTNEXTLINE(bugprone-use-after-move): a task that is not accepted is not moved from.
      EXPECT(static_cast<bool>(task), "submit() threw, but it has moved from the task");
      must(pool.submit(std::move(task)));
    }
    must(pool.close());
    ledger.check_all_finished("when close() returned");
  });
}

TEST_CASE("submit and close neither give up nor poll") {
  explore(without_polling, [] {
    Gate gate;
    Subject pool(1);
    fill(pool, 1, gate);
    const Callers submitter("submitter", [&] { CHECK(pool.submit([] {}) == Status::closed); });
    let_a_year_pass();
    EXPECT(submitter.returned() == 0, "submit() gave up on a full pool");
    const Callers closers(2, "closer", [&](std::size_t) { must(pool.close()); });
    let_a_year_pass();
    EXPECT(closers.returned() == 0, "close() gave up on a task that takes long");
    gate.open();
    EXPECT(closers.returned() == 2, "the last task has finished, but close() goes on");
  });
}

TEST_CASE("a worker that was idle for a year is used again") {
  explore(without_polling, [] {
    Ledger ledger(2);
    Subject pool(1);
    for (std::size_t i = 0; i < 2; ++i) {
      must(pool.submit(ledger.job(i)));
      let_a_year_pass();
    }
    ledger.check_all_finished("after a year");
    EXPECT(threads_started() == 1, "a pool of one started a second thread");
  });
}

TEST_CASE("the limits hold after any mix of work") {
  explore({.schedules = 20}, [] {
    Gate gate;
    Subject pool(2);
    check_random_jobs(2, 0, gate, [&] { must(pool.submit([&] { gate.pass(); })); });
  });
}

TEST_CASE("the promises hold when three threads call the pool at random") {
  explore({.schedules = 40}, [] { RandomUse<Subject>(schedule_seed(), 4).run_and_check(); });
}

TEST_CASE("the capacity and the number of tasks may be large") {
  explore(at_scale, [] {
    constexpr int capacity = 300;
    Gate gate;
    Subject pool(capacity);
    const Callers submitter("submitter", [&] {
      for (int i = 0; i <= capacity; ++i) must(pool.submit([&] { gate.pass(); }));
    });
    EXPECT(held_at(gate) == capacity, "a large pool does not run as many as its capacity");
    gate.open();
  });
  explore(at_scale, [] { check_all_tasks_run(2, many_jobs, 1); });
}

TEST_CASE("submitters on many threads share one pool") { check_all_tasks_run(3, 12, 3); }
