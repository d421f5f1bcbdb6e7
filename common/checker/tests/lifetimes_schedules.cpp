// Memory that is used after its life has ended, or may be.

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "common/checker/tests/stories.hpp"

namespace pools::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a use of freed memory shows the free as well") {
  check_story({"Use after free", "* the test  frees", "* the test  reads"}, [] {
    std::deque<std::vector<int>> queue = {{1, 2}};
    const int& first = queue.front().front();
    queue.pop_front();
    CHECK(first + 1 == 2);
  });
}

TEST_CASE("a free races with a use that it does not wait for") {
  check_story({"Race with destruction", "* thread 1  reads", "* the test  frees"}, [] {
    auto number = std::make_unique<int>(1);
    const std::jthread reader([raw = number.get()] { CHECK(*raw + 1 == 2); });
    std::this_thread::sleep_for(1s);  // long enough, but it orders nothing
    number.reset();
  });
}

TEST_CASE("a borrowed promise may not be destroyed as soon as its future is ready") {
  check_story({"Race with destruction"}, [] {
    std::jthread keeper;
    std::promise<int> promise;
    std::future<int> future = promise.get_future();
    keeper = std::jthread([&] { promise.set_value(7); });
    CHECK(future.get() == 7);
  });
}

TEST_CASE("a double free, and an access past the end of a block, are found") {
  check_story({"Double free"}, [] {
    const auto first = std::make_unique<int>(1);
    const std::unique_ptr<int> second(first.get());
  });
  check_story({"Out of bounds"}, [] {
    std::vector<int> items(3);
    items.data()[items.size()] = 1;
  });
}

TEST_CASE("a variable of a function that has returned is dead, even under a newer frame") {
  const auto start = [] {
    int local = 7;
    return std::jthread([&local] {
      std::this_thread::sleep_for(1s);
      CHECK(local + 1 == 8);
    });
  };
  const std::string returns = "returns, which ends the life of local";
  check_story({"Use after return of local", returns}, [&] { start().join(); });
  check_story({"Use after return of local", returns}, [&] {
    const std::jthread user = start();
    [] {
      char overlay[1000] = {};
      std::this_thread::sleep_for(1h + 1s * overlay[0]);
    }();
  });
}

TEST_CASE("a return races with a use of its variables that it does not wait for") {
  check_story({"Race with destruction of local"}, [] {
    const std::jthread user = [] {
      int local = 7;
      std::jthread thread([&local] { CHECK(local + 1 == 8); });
      std::this_thread::sleep_for(1s);
      return thread;
    }();
  });
}

TEST_CASE("a thread's own dangling reference, and a finished thread's stack, are found") {
  const auto dangling = [] {
    int local = 7;
    return std::ref(local);
  };
  check_story({"Use after return of local"}, [&] { CHECK(dangling().get() + 1 == 8); });
  check_story({"Use after return"}, [] {
    thread_local int own = 7;
    const int* theirs = nullptr;
    std::jthread([&] { theirs = &own; }).join();
    CHECK(*theirs + 1 == 8);
  });
}

TEST_CASE("memory from alloca is alive") {
  explore([] {
    auto* slot = static_cast<int*>(__builtin_alloca(1000));
    std::jthread([slot] { *slot = 7; }).join();
    CHECK(*slot == 7);
  });
}

TEST_CASE("a destroyed mutex is found, though its memory is still there") {
  check_story({"Use after destruction of mutex", "* the test  destroys mutex"}, [] {
    std::optional<std::mutex> mutex(std::in_place);
    std::mutex& same = *mutex;
    mutex.reset();
    const std::lock_guard lock(same);
  });
  check_story({"destroys a mutex that the test still holds"}, [] { std::mutex().lock(); });
}

struct Flag {
  void wait() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return is_set; });
  }
  void set(bool unlocks_first) {
    std::unique_lock lock(mutex);
    is_set = true;
    if (unlocks_first) lock.unlock();
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  bool is_set = false;
};

void destroy_as_the_wait_returns(bool unlocks_first) {
  std::optional<Flag> flag(std::in_place);
  const std::jthread setter(&Flag::set, &*flag, unlocks_first);
  flag->wait();
  flag.reset();
}

TEST_CASE("a waiter may destroy the object only if the notify was made under the lock") {
  explore([] { destroy_as_the_wait_returns(false); });
  check_story({"destruction of flag->changed", "destroys flag->changed"},
              [] { destroy_as_the_wait_returns(true); });
}

TEST_CASE("a condition variable that is destroyed under its waiter is found") {
  check_story({"destroys a condition variable while thread 1 waits"}, [] {
    std::jthread waiter;
    Flag flag;
    waiter = std::jthread([&] { flag.wait(); });
    settle();
  });
}

TEST_CASE("whoever sees a relaxed atomic change may destroy it") {
  explore([] {
    auto done = std::make_unique<std::atomic<bool>>(false);
    const std::jthread setter([raw = done.get()] { raw->store(true, std::memory_order_relaxed); });
    while (!done->load(std::memory_order_relaxed)) continue;
    done.reset();
    CHECK(threads_started() == 1);
  });
}

TEST_CASE("a free races with the one load among many that it does not wait for") {
  check_story({"Race with destruction", "* thread 1 "}, [] {
    auto flag = std::make_unique<std::atomic<bool>>(false);
    const auto look = [raw = flag.get()] { CHECK(!raw->load()); };
    const std::jthread forgotten(look);
    std::this_thread::sleep_for(1s);
    for (int i = 0; i < 20; ++i) std::jthread{look}.join();
    flag.reset();
  });
}

TEST_CASE("the last owner of a shared_ptr may be any thread") {
  explore([] {
    auto text = std::make_shared<std::string>(40, 'a');
    const auto read = [](const std::shared_ptr<std::string>& own) { CHECK(own->size() == 40); };
    const std::jthread first(read, text);
    const std::jthread second(read, std::move(text));
  });
}

TEST_CASE("a loop variable that is captured by reference shows both lines") {
  check_story({"Data race on i", "writes i", "reads i"}, [] {
    std::size_t i = 0;
    std::vector<std::jthread> threads(2);
    for (; i < 2; ++i) threads[i] = std::jthread([&] { CHECK(i + 1 < 9); });
  });
}

}  // namespace
}  // namespace pools::testing
