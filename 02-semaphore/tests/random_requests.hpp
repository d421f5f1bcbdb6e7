#pragma once

#include <cstdint>
#include <random>

#include "02-semaphore/semaphore.hpp"
#include "common/testing/scenario.hpp"

namespace pools::testing {

// Three threads make requests of random weights in every form, while a fourth cancels.
inline void request_at_random(std::uint64_t seed, int requests_per_thread) {
  constexpr std::size_t capacity = 3;
  Semaphore semaphore(capacity);
  std::stop_source stop;
  std::atomic<std::size_t> in_use = 0;

  const auto request = [&](std::size_t dice, std::size_t weight) {
    if (dice % 4 == 0) return semaphore.try_acquire(weight);
    if (dice % 4 == 1) return semaphore.acquire_for(20us, weight);
    if (dice % 4 == 2) return semaphore.acquire(weight, stop.get_token());
    return semaphore.acquire(weight);
  };
  const auto use = [&](std::uint64_t user) {
    std::mt19937 random(static_cast<std::uint32_t>(seed * 3 + user));
    for (int i = 0; i < requests_per_thread; ++i) {
      const std::size_t weight = 1 + random() % capacity;
      const Result<Semaphore::Permit> result = request(random(), weight);
      if (result.status != Status::ok) continue;
      CHECK(in_use.fetch_add(weight, std::memory_order_relaxed) + weight <= capacity);
      std::this_thread::yield();
      in_use.fetch_sub(weight, std::memory_order_relaxed);
    }
  };
  {
    const std::jthread first(use, 0);
    const std::jthread second(use, 1);
    const std::jthread third(use, 2);
    stop.request_stop();
  }
  const Result<Semaphore::Permit> all = semaphore.try_acquire(capacity);
  CHECK(all.status == Status::ok);
  CHECK(semaphore.try_acquire().status == Status::full);
}

}  // namespace pools::testing
