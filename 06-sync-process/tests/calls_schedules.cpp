// What a call into a SyncPool promises. workers_schedules.cpp has the life of its workers.

#include <array>

#include "06-sync-process/tests/subjects.hpp"
#include "common/testing/contract/any_mechanism.hpp"
#include "common/testing/contract/random_use.hpp"

std::vector<MechanismKind> mechanisms() {
  const auto a_pool = [](Mechanism& m) {
    describe_pool(m, m.create<SyncSubject>(1U, print_error), 0);
  };
  const auto with_the_job_as_input = [](Mechanism& m) {
    auto& pool =
        m.create<SyncPool<CopyOnlyJob, int>>(1U, [](const CopyOnlyJob& job) { return job(); });
    m.run = [&](CopyOnlyJob&& job) { must(pool.process(std::move(job))); };
    m.use = [&] { CHECK(pool.counts().size == 1); };
  };
  return {{"SyncPool", a_pool}, {"SyncPool of jobs", with_the_job_as_input}};
}

TEST_CASE("a call that is late from the start does not run, and keeps its input") {
  explore([] {
    SyncPool<Task, int> pool(1, [](const Task& task) { return task(), 0; });
    Task task = [] { FAIL("a late call ran"); };
    const auto call = [&](Timeout time) { return pool.process_for(time, std::move(task)).status; };
    CHECK(call(-1s) == Status::timed_out);
    CHECK(call(0s) == Status::timed_out);
    CHECK(task);
    CHECK(pool.try_close() == Status::ok);
  });
}

TEST_CASE("an input that cannot be copied gives its worker back, even as the pool closes") {
  explore([] {
    bool fails = true;
    CopyOnlyJob job([] {}, [&] { std::exchange(fails, false) ? throw Boom() : void(); });
    SyncPool<CopyOnlyJob, int> pool(1, [](const CopyOnlyJob& input) { return input(); });
    Background closer([&] { return pool.close(); });
    try {
      const Status status = pool.process(std::move(job)).status;
      CHECK(status == Status::closed);
    } catch (const Boom&) {
    }
    fails = false;
    CHECK(closer.get() == Status::ok);
  });
}

TEST_CASE("calls that finish in reverse each get their own value or exception") {
  explore([] {
    std::array<Gate, 2> gates;
    SyncPool<std::size_t, std::size_t> pool(2, [&](std::size_t n) {
      gates[n].pass();
      return n == 0 ? std::size_t{100} : throw Boom();
    });
    Background first([&] { return must(pool.process(0)); });
    std::jthread second([&] { CHECK_THROWS_AS(must(pool.process(1)), Boom); });
    settle();
    gates[1].open();
    second.join();
    CHECK(first.is_blocked());
    gates[0].open();
    CHECK(first.get() == 100);
    CHECK(pool.counts().running == 0);
  });
}

TEST_CASE("exactly N calls run, the others wait, and each finished call lets one in") {
  explore([] {
    Gate gate;
    SyncPool<int, int> pool(2, [&](int n) { return gate.pass(), n; });
    std::vector<std::jthread> callers(4);
    for (auto& caller : callers) caller = std::jthread([&] { CHECK(must(pool.process(1)) == 1); });
    settle();
    CHECK(gate.inside() == 2);
    CHECK(pool.counts().running == 2);
    CHECK(pool.counts().waiting == 2);
    gate.let_through(1);
    settle();
    CHECK(gate.inside() == 2);
    CHECK(pool.counts().waiting == 1);
    gate.open();
  });
}

TEST_CASE("a call that finds no worker in time keeps its input") {
  explore([] {
    Gate gate;
    using Input = std::unique_ptr<int>;
    SyncPool<Input, Input> pool(1, [&](Input in) { return gate.pass(), std::move(in); });
    Background holder([&] { return pool.process_for(std::chrono::hours::max(), nullptr); });
    settle();
    auto input = std::make_unique<int>(7);
    const auto try_it = [&] { return pool.try_process(std::move(input)); };
    const auto wait_an_hour = [&] { return pool.process_for(1h, std::move(input)); };
    CHECK(try_it().status == Status::full);
    CHECK(wait_an_hour().status == Status::timed_out);
    gate.open();
    CHECK(must(holder.get()).get() == nullptr);
    CHECK(*must(try_it()) == 7);
  });
}

TEST_CASE("one deadline covers waiting and running") {
  explore([] {
    SyncPool<int, int> pool(1, [](int n) { return std::this_thread::sleep_for(40min), n; });
    Background ahead([&] { return pool.process(1).status; });
    settle();
    const auto start = std::chrono::steady_clock::now();
    CHECK(pool.process_for(1h, 2).status == Status::timed_out);
    CHECK((std::chrono::steady_clock::now() - start) / 1min == 60);
  });
}

TEST_CASE("a late job sees its stop token, keeps its worker, and has its value dropped") {
  explore([] {
    Gate gate;
    std::atomic<bool> dropped = false;
    std::optional<SyncPool<int, Task>> pool;
    pool.emplace(1, [&](int, const std::stop_token& stop) -> Task {
      gate.pass();
      CHECK(stop.stop_requested());
      // The late value's destructor may call the pool.
      return [owned = on_destruction([&] { dropped = pool->counts().running == 1; })] {};
    });
    CHECK(pool->process_for(1h, 0).status == Status::timed_out);
    CHECK(pool->try_process(0).status == Status::full);
    CHECK(pool->try_wait() == Status::timed_out);
    Background first([&] { return pool->wait(); });
    Background second([&] { return pool->wait(); });
    CHECK(first.is_blocked());
    gate.open();
    CHECK(first.get() == Status::ok);
    CHECK(second.get() == Status::ok);
    CHECK(dropped);
  });
}

TEST_CASE("an exception at the very deadline reaches either the caller or the handler") {
  explore({.schedules = 500}, [] {
    std::atomic<int> errors = 0;
    const auto fail_late = [](int) -> int {
      std::this_thread::sleep_for(1h);
      throw Boom();
    };
    SyncPool<int, int> pool(1, fail_late, count_errors(errors));
    try {
      const Status status = pool.process_for(1h, 0).status;
      CHECK(status == Status::timed_out);
    } catch (const Boom&) {
      ++errors;
    }
    must(pool.wait());
    CHECK(errors == 1);
  });
}

TEST_CASE("a job may call its own pool while a worker is free, and is refused after that") {
  explore([] {
    std::optional<SyncPool<int, int>> pool;
    pool.emplace(2, [&](int depth) {
      CHECK(pool->wait() == Status::would_deadlock);
      CHECK(pool->close() == Status::would_deadlock);
      const Result<int> deeper = pool->process(depth + 1);
      return deeper.status == Status::would_deadlock ? depth : must(deeper);
    });
    CHECK(must(pool->process(1)) == 2);
  });
}

TEST_CASE("SyncPool keeps its promises under random use") {
  use_at_random_under_the_scheduler<SyncSubject>();
}

TEST_CASE("a job may return nothing") {
  explore({.schedules = 10}, [] {
    int sum = 0;
    SyncPool<int, void> pool(1, [&](int n) {
      if (n < 0) throw Boom();
      sum += n;
    });
    must(pool.process(7));
    CHECK(sum == 7);
    CHECK_THROWS_AS(must(pool.process(-1)), Boom);
  });
}
