#pragma once

// A property test. Several threads call a pool at random, and whatever happens: each accepted task
// runs once or is cancelled, no refused task runs, and the capacity holds.
//
// A Subject needs submit and close. Whichever of try_submit, submit_for, wait, resize, cancel and
// counts it has are mixed in. A task counts as accepted if the call took it from the caller.

#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "common/testing/scenario.hpp"

namespace pools::testing {

template <typename Subject>
class RandomUse {
 public:
  RandomUse(std::uint64_t seed, std::size_t calls_per_thread)
      : seed_(seed), calls_(calls_per_thread), tasks_(threads * calls_per_thread * 2) {}

  // Returns how many tasks ran.
  int run_and_check() {
    int cancelled = 0;
    {
      Subject pool(capacity_, count_errors(reported_));
      {
        std::vector<std::jthread> users(threads);
        for (std::size_t n = 0; n < threads; ++n) users[n] = std::jthread([&, n] { use(pool, n); });
      }
      must(pool.close());
      if constexpr (requires { pool.count_cancelled(); }) cancelled = pool.count_cancelled();
    }

    int accepted = 0;
    int ran = 0;
    int too_often = 0;
    for (const Record& task : tasks_) {
      accepted += task.accepted;
      ran += task.runs;
      too_often += task.runs > task.accepted ? 1 : 0;
    }
    INFO("seed ", seed_);
    CHECK(too_often == 0);
    CHECK(accepted == ran + cancelled);
    CHECK(thrown_ == reported_);
    CHECK_FALSE(over_capacity_);
    return ran;
  }

 private:
  static constexpr std::size_t threads = 3;
  static constexpr auto relaxed = std::memory_order_relaxed;  // so as to hide no race from TSan

  struct Record {
    int accepted = 0;
    int runs = 0;
  };

  void use(Subject& pool, std::size_t user) {
    std::minstd_rand random(static_cast<std::uint32_t>(seed_ * threads + user + 1));
    random.discard(4);  // Neighbouring seeds start alike.
    for (std::size_t call = 0; call < calls_; ++call) {
      // Each thread ends the pool with about one chance in four, at any point of its run.
      if (random() % (4 * calls_) == 0) must(pool.close());
      if (random() % 4 == 0) disturb(pool, random());
      offer(pool, (user * calls_ + call) * 2, random());
    }
  }

  void disturb([[maybe_unused]] Subject& pool, [[maybe_unused]] std::size_t dice) {
    if constexpr (requires { pool.resize(1); }) {
      if (dice % 3 == 0) static_cast<void>(pool.resize(1 + dice / 3 % capacity_));
    }
    if constexpr (requires { pool.cancel(dice); }) {
      if (dice % 3 == 1) pool.cancel(dice / 3 % calls_);
    }
    if constexpr (requires { pool.wait(); }) {
      if (dice % 12 == 2) must(pool.wait());
    }
    if constexpr (requires { pool.counts().live; }) {
      if (dice % 12 > 6 && pool.counts().live > capacity_) over_capacity_ = true;
    }
  }

  void offer(Subject& pool, std::size_t id, std::size_t dice) {
    Task task = [this, &pool, id, dice] { perform(pool, id, dice / 4); };
    send(pool, task, dice);
    tasks_[id].accepted = task ? 0 : 1;
  }

  static void send(Subject& pool, Task& task, [[maybe_unused]] std::size_t dice) {
    if constexpr (requires { pool.try_submit(Task()); }) {
      if (dice % 4 == 0) return static_cast<void>(pool.try_submit(std::move(task)));
      if (dice % 4 == 1) return static_cast<void>(pool.submit_for(20us, std::move(task)));
    }
    static_cast<void>(pool.submit(std::move(task)));
  }

  void perform(Subject& pool, std::size_t id, std::size_t dice) {
    if (running_.fetch_add(1, relaxed) >= capacity_) over_capacity_ = true;
    const Defer leave([this] { running_.fetch_sub(1, relaxed); });
    ++tasks_[id].runs;
    if (dice % 4 == 0) std::this_thread::yield();
    if (dice % 8 == 1 && id % 2 == 0) offer(pool, id + 1, dice / 8);
    if (dice % 16 == 2) {
      thrown_.fetch_add(1, relaxed);
      throw Boom();
    }
  }

  const std::uint64_t seed_;
  const std::size_t calls_;
  const std::size_t capacity_ = 1 + seed_ % 3;
  std::vector<Record> tasks_;  // each even task may offer the odd one after it
  std::atomic<std::size_t> running_ = 0;
  std::atomic<bool> over_capacity_ = false;
  std::atomic<int> thrown_ = 0;
  std::atomic<int> reported_ = 0;
};

template <typename Subject>
void use_at_random_under_the_scheduler() {
  explore({.schedules = 300, .early_timeouts = true}, [] {
    RandomUse<Subject>(schedule_seed(), 5).run_and_check();
    CHECK(threads_alive() == 0);
  });
}

// One pool after another, until as many tasks have run as the environment's TASKS asks for.
template <typename Subject>
void use_at_random_on_native_threads() {
  const char* asked = std::getenv("TASKS");  // NOLINT(concurrency-mt-unsafe): no threads yet
  const long wanted = asked != nullptr ? std::stol(asked) : 10'000;
  long ran = 0;
  std::uint64_t seed = 0;
  while (ran < wanted) {
    ++seed;
    REQUIRE_MESSAGE(seed < static_cast<std::uint64_t>(wanted), "these pools run next to nothing");
    ran += RandomUse<Subject>(seed, 400).run_and_check();
  }
  MESSAGE("tasks run: ", ran, ", pools: ", seed);
}

}  // namespace pools::testing
