// How a SyncPool's workers start, resize and end. calls_schedules.cpp has the calls themselves.

#include <vector>

#include "06-sync-process/sync_pool.hpp"
#include "common/testing/scenario.hpp"

using namespace pools;
using namespace pools::testing;

namespace {

using Pool = SyncPool<int, int>;

int echo(int n) { return n; }

auto held_in(Gate& gate) {
  return [&gate](int n) {
    gate.pass();
    return n;
  };
}

}  // namespace

TEST_CASE("all workers exist from the start, do nothing while idle, and end with the pool") {
  explore({.max_steps = 2'000}, [] {
    {
      const Pool pool(3, echo);
      advance(24h);
      CHECK(threads_alive() == 3);
    }
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("counts may be read while the pool grows") {
  explore([] {
    Pool pool(1, echo);
    const std::jthread resizer([&] { must(pool.resize(2)); });
    const std::size_t size = pool.counts().size;
    CHECK((size == 1 || size == 2));
  });
}

TEST_CASE("the destructor waits for a resize that is still in the factory") {
  explore([] {
    Gate factory;
    factory.let_through(1);
    auto pool = std::make_unique<Pool>(1, [&]() -> Handler<int, int> {
      factory.pass();
      return [](int n, const std::stop_token&) { return n; };
    });
    Background resizer([&target = *pool] { return target.resize(2); });
    settle();
    Background owner([&] { return pool.reset(), true; });
    CHECK(owner.is_blocked());
    factory.open();
    CHECK(resizer.get() == Status::closed);
  });
}

TEST_CASE("each worker has its own state, whose destructor may call the pool") {
  explore([] {
    int made = 0;
    std::atomic<int> destroyed = 0;
    std::optional<Pool> pool;
    const auto last_words = [&] { destroyed += pool->counts().running == 0 ? 1 : 0; };
    pool.emplace(2, [&]() -> Handler<int, int> {
      ++made;
      return [owner = std::thread::id(), state = on_destruction(last_words)](
                 int n, const std::stop_token&) mutable {
        if (owner == std::thread::id()) owner = std::this_thread::get_id();
        CHECK((owner == std::this_thread::get_id()));
        return n;
      };
    });
    for (int n = 0; n < 4; ++n) must(pool->process(n));
    must(pool->resize(1));
    settle();
    CHECK(destroyed == 1);
    must(pool->close());
    CHECK(made == 2);
    CHECK(destroyed == 2);
  });
}

TEST_CASE("close refuses waiting calls, and answers the running one") {
  explore([] {
    Gate gate;
    Pool pool(1, held_in(gate));
    Background running([&] { return pool.process(1); });
    settle();
    Background first([&] { return pool.process(2).status; });
    Background second([&] { return pool.process(3).status; });
    Background closer([&] { return pool.close(); });
    CHECK(first.get() == Status::closed);
    CHECK(second.get() == Status::closed);
    CHECK(pool.close_for(1h) == Status::timed_out);
    CHECK(pool.resize(2) == Status::closed);
    CHECK(closer.is_blocked());
    gate.open();
    CHECK(pool.close() == Status::ok);
    CHECK(must(running.get()) == 1);
    CHECK(closer.get() == Status::ok);
  });
}

TEST_CASE("growing lets a waiting call in at once") {
  explore([] {
    Gate gate;
    Pool pool(1, held_in(gate));
    Background first([&] { return pool.process(1); });
    Background second([&] { return pool.process(2); });
    settle();
    must(pool.resize(2));
    settle();
    CHECK(gate.inside() == 2);
    gate.open();
  });
}

TEST_CASE("after a shrink no call starts until the pool is below its new size") {
  explore([] {
    Gate gate;
    Pool pool(3, held_in(gate));
    Background first([&] { return pool.process(1); });
    Background second([&] { return pool.process(2); });
    settle();
    must(pool.resize(1));
    gate.let_through(1);
    settle();
    CHECK(pool.try_process(3).status == Status::full);
    CHECK(threads_alive() == 2);  // one worker, and its caller
    gate.open();
  });
}

TEST_CASE("resizes at once end at one of their sizes, with that many workers") {
  explore([] {
    Pool pool(2, echo);
    std::jthread other([&] { must(pool.resize(4)); });
    must(pool.resize(1));
    must(pool.resize(3));
    other.join();
    settle();
    const std::size_t size = pool.counts().size;
    CHECK((size == 3 || size == 4));
    CHECK(static_cast<std::size_t>(threads_alive()) == size);
  });
}

TEST_CASE("a worker that is one too many may resize the pool from a thread_local") {
  explore([] {
    Gate gate;
    std::atomic<int> returned = 0;
    std::optional<Pool> pool;
    pool.emplace(2, [&](int n) {
      thread_local const Defer last_words([&] {
        CHECK(pool->resize(2) != Status::would_deadlock);
        ++returned;
      });
      return gate.pass(), n;
    });
    {
      Background first([&] { return pool->process(1); });
      Background second([&] { return pool->process(2); });
      settle();
      gate.open();
    }
    must(pool->resize(1));
    must(pool->resize(3));
    must(pool->close());
    CHECK(returned == 2);
  });
}

TEST_CASE("the factory may call the pool, but cannot resize it") {
  explore([] {
    Pool* made = nullptr;
    Pool pool(1, [&]() -> Handler<int, int> {
      if (made != nullptr) CHECK(must(made->process(7)) == 7);
      if (made != nullptr) CHECK(made->resize(5) == Status::would_deadlock);
      return [](int n, const std::stop_token&) { return n; };
    });
    made = &pool;
    CHECK(pool.resize(2) == Status::ok);
  });
}

TEST_CASE("a constructor that gets half way leaves no thread") {
  explore([] {
    fail_thread_creation(3);
    CHECK_THROWS_AS(Pool(3, echo), std::system_error);
    const auto second_fails = [made = 0]() mutable -> Handler<int, int> {
      if (++made == 2) throw Boom();
      return [](int n, const std::stop_token&) { return n; };
    };
    CHECK_THROWS_AS(Pool(3, second_fails), Boom);
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("a resize that gets half way leaves a working pool of the size that it reached") {
  explore([] {
    Pool pool(1, echo);
    fail_thread_creation(2);
    CHECK_THROWS_AS(must(pool.resize(4)), std::system_error);
    CHECK(pool.counts().size == 2);
    CHECK(must(pool.process(7)) == 7);
  });
}

TEST_CASE("a size of 0 and empty functions are misuse") {
  explore({.schedules = 10}, [] {
    CHECK_THROWS_AS(Pool(0, echo), std::invalid_argument);
    CHECK_THROWS_AS(Pool(static_cast<std::size_t>(-1), echo), std::invalid_argument);
    CHECK_THROWS_AS(Pool(1, static_cast<int (*)(int)>(nullptr)), std::invalid_argument);
    CHECK_THROWS_AS(Pool(1, Factory<int, int>()), std::invalid_argument);
    CHECK_THROWS_AS(Pool(1, [] { return Handler<int, int>(); }), std::invalid_argument);
  });
}

TEST_CASE("a worker kept for a call retires when that call's input throws during a close") {
  struct Input {
    explicit Input(Gate& moving) : gate(moving) {}
    // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape)
    Input(Input&& other) : gate(other.gate) {
      gate.pass();
      throw Boom();
    }
    Gate& gate;
  };
  explore([] {
    Gate moving;
    SyncPool<Input, int> pool(1, [](const Input&) { return 0; });
    const std::jthread caller(
        [&] { CHECK_THROWS_AS(static_cast<void>(pool.process(Input(moving))), Boom); });
    moving.wait_for_arrivals(1);
    Background closer([&] { return pool.close(); });
    CHECK(closer.is_blocked());
    moving.open();
    CHECK(closer.get() == Status::ok);
  });
}
