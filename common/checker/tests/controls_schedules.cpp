// Virtual time, settle(), the counts of threads, and failed thread creation.

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>
#include <thread>

#include "common/checker/tests/stories.hpp"
#include "common/testing/gate.hpp"

namespace pools::testing {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using std::chrono::system_clock;

// A waiter with an hour's patience is notified after `delay`, and must not time out.
void notify_after(std::chrono::nanoseconds delay) {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  const std::jthread waiter([&] {
    std::unique_lock lock(mutex);
    const bool in_time = changed.wait_for(lock, 1h, [&] { return ready; });
    CHECK(in_time);
  });
  std::this_thread::sleep_for(delay);
  const std::lock_guard lock(mutex);
  ready = true;
  changed.notify_one();
}

TEST_CASE("a sleep moves both clocks by exactly its length") {
  explore([] {
    const auto steady_start = steady_clock::now();
    const auto system_start = system_clock::now();
    std::this_thread::sleep_for(24h + 1ns);
    CHECK(steady_clock::now() - steady_start == 24h + 1ns);
    CHECK(system_clock::now() - system_start == 24h + 1ns);
  });
}

TEST_CASE("a timeout does not come while another thread can still run") {
  explore([] { notify_after(59min); });
}

TEST_CASE("equal deadlines race") {
  check_story({"times out"}, [] { notify_after(1h); });
}

TEST_CASE("early_timeouts lets a timeout overtake a thread that could run") {
  check_story({"times out"}, [] { notify_after(0s); }, {.early_timeouts = true});
}

TEST_CASE("reuses_thread_ids gives each joined thread's id to one new thread") {
  explore({.reuses_thread_ids = true}, [] {
    const std::thread::id joined = std::jthread([] {}).get_id();
    for (int round = 0; round < 2; ++round) {
      std::thread::id own;
      std::jthread heir([&] { own = std::this_thread::get_id(); });
      const std::jthread other([] {});
      CHECK(heir.get_id() != other.get_id());
      CHECK((heir.get_id() == joined || other.get_id() == joined));
      const std::thread::id expected = heir.get_id();
      heir.join();
      CHECK(own == expected);
    }
  });
}

TEST_CASE("the last possible deadline never comes") {
  check_story({"Deadlock", "sleeps for ever"},
              [] { std::this_thread::sleep_until(steady_clock::time_point::max()); });
}

TEST_CASE("a loop that yields lets a sleeper wake") {
  explore({.schedules = 20}, [] {
    std::atomic<bool> done = false;
    const std::jthread sleeper([&] {
      std::this_thread::sleep_for(1s);
      done = true;
    });
    while (!done) std::this_thread::yield();
    CHECK(threads_started() == 1);
  });
}

TEST_CASE("a loop that watches the clock ends") {
  explore({.schedules = 1}, [] {
    const auto end = steady_clock::now() + 1s;
    while (steady_clock::now() < end) continue;
    CHECK(steady_clock::now() < end + 1s);
  });
}

TEST_CASE("settle lets the others run as far as they can, and no time passes") {
  explore([] {
    const auto start = steady_clock::now();
    std::atomic<int> progress = 0;
    const std::jthread sleeper([&] {
      for (; progress < 20; ++progress) preempt();
      std::this_thread::sleep_for(1ns);
      ++progress;
    });
    settle();
    CHECK(progress.load() == 20);
    CHECK(steady_clock::now() == start);
  });
}

TEST_CASE("threads are counted as they start and finish") {
  explore([] {
    Gate gate;
    const std::jthread first([&] { gate.pass(); });
    const std::jthread second([&] { gate.pass(); });
    CHECK(threads_alive() == 2);
    gate.open();
    settle();
    CHECK(threads_alive() == 0);
    std::jthread([] {}).join();
    CHECK(threads_started() == 3);
    CHECK(peak_threads_alive() == 2);
  });
}

TEST_CASE("the chosen thread creation fails, and only that one") {
  explore([] {
    const auto start = [] { std::jthread([] {}).join(); };
    fail_thread_creation(2);
    start();
    CHECK_THROWS_AS(start(), std::system_error);
    start();
    CHECK(threads_started() == 2);
  });
}

TEST_CASE("the kernel has forgotten a thread by the time its join returns") {
  explore([] {
    pid_t id = 0;
    std::jthread([&] { id = gettid(); }).join();
    CHECK(tgkill(getpid(), id, 0) == -1);
  });
}

TEST_CASE("a scenario sees four CPUs, one or many, whatever the machine has") {
  using std::thread;
  CHECK_FALSE(find_failure({}, [] { CHECK(thread::hardware_concurrency() < 32); }).empty());
  CHECK_FALSE(find_failure({}, [] { CHECK(thread::hardware_concurrency() == 1); }).empty());
  const std::string story =
      find_failure({.schedules = 1}, [] { CHECK(thread::hardware_concurrency() == 4); });
  CHECK(story.find("the number of CPUs is 1") != std::string::npos);
}

TEST_CASE("a gate lets through as many as it is told, oldest first") {
  explore([] {
    Gate gate;
    std::atomic<int> last_through = 0;
    const auto pass = [&](int id) {
      gate.pass();
      last_through = id;
    };
    const std::jthread first(pass, 1);
    gate.wait_for_arrivals(1);
    const std::jthread second(pass, 2);
    gate.wait_for_arrivals(2);
    gate.let_through(1);
    settle();
    CHECK(last_through.load() == 1);
    CHECK(gate.inside() == 1);
    gate.open();
    gate.pass();
    CHECK(gate.arrivals() == 3);
    CHECK(gate.peak_inside() == 2);
  });
}

TEST_CASE("a gate holds native threads too") {
  Gate gate;
  const std::jthread held([&] { gate.pass(); });
  gate.wait_for_arrivals(1);
  CHECK(gate.inside() == 1);
  gate.let_through(1);
}

}  // namespace
}  // namespace pools::testing
