// Correct code that uses much of the library. If the checker fails it, no learner is at fault.

#include <doctest/doctest.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <string>
#include <thread>

#include "common/testing/scheduler.hpp"

TEST_CASE("correct code passes") {
  pools::testing::explore({.schedules = 5}, [] {
    std::mutex mutex;
    std::condition_variable filled;
    std::deque<std::string> queue;
    std::atomic<bool> taken = false;
    std::promise<std::string> result;

    const std::jthread worker([&] {
      std::unique_lock lock(mutex);
      filled.wait(lock, [&] { return !queue.empty(); });
      result.set_value(queue.front());
      taken = true;
      taken.notify_one();
    });
    {
      const std::lock_guard lock(mutex);
      queue.emplace_back("a text that is too long to stay off the heap");
    }
    filled.notify_one();
    taken.wait(false);
    CHECK(result.get_future().get().starts_with("a text"));
  });
}
