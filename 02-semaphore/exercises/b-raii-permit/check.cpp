#include <doctest/doctest.h>

#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/testing/scheduler.hpp"

#include ANSWER

namespace {

// A semaphore that notices when it gets back more than it gave.
class Semaphore {
 public:
  explicit Semaphore(int capacity) : capacity_(capacity), free_(capacity) {}

  void acquire() {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [this] { return free_ > 0; });
    --free_;
  }

  void release() {
    const std::lock_guard lock(mutex_);
    CHECK_MESSAGE(free_ < capacity_, "a permit was released twice");
    ++free_;
    released_.notify_one();
  }

  int free() {
    const std::lock_guard lock(mutex_);
    return free_;
  }

 private:
  const int capacity_;
  std::mutex mutex_;  // guards free_
  std::condition_variable released_;
  int free_;
};

using Permit = pools::exercise::Permit<Semaphore>;

static_assert(std::is_move_constructible_v<Permit> && std::is_move_assignable_v<Permit>,
              "a Permit needs both a move constructor and a move assignment");

// NOLINTBEGIN(performance-move-const-arg): the starter has no moves yet.

// The lesson's loop: acquire here, and move the permit into the job's thread.
void check_hand_over_to_threads() {
  Semaphore semaphore(1);
  int finished = 0;  // guarded by the only permit
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 3; ++i) {
      Permit permit(semaphore);
      threads.emplace_back([&, mine = std::move(permit)] {
        const int before = finished;
        std::this_thread::yield();
        finished = before + 1;
      });
    }
  }
  REQUIRE_MESSAGE(finished == 3, "two jobs ran at once, though there is only one permit");
  REQUIRE_MESSAGE(semaphore.free() == 1, "the jobs are over, but the permit has not come back");
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;

TEST_CASE("after N jobs have thrown exactly N permits are free") {
  explore({.schedules = 1}, [] {
    Semaphore semaphore(3);
    for (int i = 0; i < 3; ++i) {
      const int free_before = semaphore.free();
      const auto job = [&] {
        const Permit permit(semaphore);
        CHECK_MESSAGE(semaphore.free() == free_before - 1, "a new Permit must hold one permit");
        throw std::runtime_error("the job failed");
      };
      CHECK_THROWS_AS(job(), std::runtime_error);
    }
    CHECK_MESSAGE(semaphore.free() == 3, "3 jobs threw, and their permits never came back");
  });
}

TEST_CASE("a permit that is released early is released only once") {
  explore({.schedules = 1}, [] {
    Semaphore semaphore(1);
    Permit permit(semaphore);
    permit.release();
    CHECK_MESSAGE(semaphore.free() == 1, "release() did not give the permit back");
    permit.release();
    const Permit owns_nothing(std::move(permit));
  });
}

TEST_CASE("a permit cannot be copied") {
  explore({.schedules = 1}, [] {
    CHECK_FALSE_MESSAGE(std::is_copy_constructible_v<Permit>, "a copy would be a second owner");
    CHECK_FALSE_MESSAGE(std::is_copy_assignable_v<Permit>, "a copy would be a second owner");
  });
}

TEST_CASE("a moved permit is released once by its new owner") {
  explore({.schedules = 1}, [] {
    Semaphore semaphore(2);
    Permit source(semaphore);
    {
      const Permit target(std::move(source));
      CHECK_MESSAGE(semaphore.free() == 1, "a move must neither acquire nor release");
    }
    CHECK_MESSAGE(semaphore.free() == 2, "the new owner is gone, but the permit is not back");
  });
}

TEST_CASE("assigning to a permit releases the one that it owned") {
  explore({.schedules = 1}, [] {
    Semaphore first(1);
    Semaphore second(1);
    Permit source(second);
    {
      Permit target(first);
      target = std::move(source);
      CHECK_MESSAGE(first.free() == 1, "the assignment did not release the target's old permit");
      CHECK_MESSAGE(second.free() == 0, "the assignment released the permit that it should move");
      Permit& itself = target;
      target = std::move(itself);
      CHECK_MESSAGE(second.free() == 0, "assigning a Permit to itself released its permit");
    }
    CHECK_MESSAGE(second.free() == 1, "the new owner is gone, but the permit is not back");
  });
}

TEST_CASE("a permit can be handed to another thread") {
  explore({.schedules = 100}, check_hand_over_to_threads);
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads take turns with one permit") {
  for (int round = 0; round < 30; ++round) check_hand_over_to_threads();
}

#endif

// NOLINTEND(performance-move-const-arg)
