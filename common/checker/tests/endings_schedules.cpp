// However a scenario goes wrong, it ends in a message, and the test binary lives on.

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <latch>
#include <stdexcept>
#include <thread>

#include "common/checker/tests/stories.hpp"

namespace pools::testing {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a failed REQUIRE on another thread ends the schedule with its message") {
  check_story({"A check failed on worker", "the sum is 3", "3 == 4"}, [] {
    const std::jthread worker([sum = 3] {
      name_thread("worker");
      REQUIRE_MESSAGE(sum == 4, "the sum is ", sum);
    });
  });
}

TEST_CASE("a story opens with the message of the check that failed, not of one around it") {
  const auto fails_a_check = [] {
    CHECK_MESSAGE(false, "inner");
    return true;
  };
  check_story({"A check failed:\n  inner\n", "context: outer"},
              [&] { CHECK_MESSAGE(fails_a_check(), "outer"); });
  check_story({"A check failed:\n  inner\n  context: outer"}, [] {
    INFO("outer");
    FAIL("inner");
  });
}

TEST_CASE("FAIL and the checks on exceptions end a schedule too") {
  check_story({"gave up"}, [] { FAIL("gave up"); });
  check_story({"did not throw"}, [] { CHECK_THROWS_AS(preempt(), std::logic_error); });
  check_story({"threw \"other\""},
              [] { CHECK_THROWS_AS(throw std::runtime_error("other"), std::logic_error); });
}

TEST_CASE("an uncaught exception is reported with its text") {
  check_story({"Uncaught exception on thread 1: oops"},
              [] { const std::jthread thrower([] { throw std::runtime_error("oops"); }); });
  check_story({"Uncaught exception on the test, not a std::exception"}, [] { throw 1; });
}

TEST_CASE("a std::thread that is destroyed unjoined is reported") {
  check_story({"std::terminate", "joined"}, [] { const std::thread forgotten([] {}); });
}

TEST_CASE("a crash is reported") {
  check_story({"Crash on thread 1", "pointer"},
              [] { const std::jthread crasher([] { std::raise(SIGSEGV); }); });
  check_story({"Crash on the test", "abort()"}, [] { std::abort(); });
}

TEST_CASE("an exit with code 0 does not pass for success") {
  check_story({"Early exit", "exit()"}, [] { std::exit(0); });  // NOLINT(concurrency-mt-unsafe)
  check_story({"Early exit", "code 0"}, [] { std::_Exit(0); });
}

TEST_CASE("a loop with no steps is reported") {
  const auto scenario = [] {
    while (true) asm volatile("");
  };
  check_story({"Endless loop", "keeps computing"}, scenario, {.max_cpu_milliseconds = 100});
}

TEST_CASE("a spin on an atomic that nobody sets is reported") {
  check_story({"Endless loop", "spins", "reads done (false)"}, [] {
    std::atomic<bool> done = false;
    while (!done) continue;
  });
}

TEST_CASE("a loop that yields or sleeps for ever is reported") {
  const auto repeat = [](void (*pause)()) {
    return [pause] {
      while (true) pause();
    };
  };
  check_story({"Endless loop", "yields"}, repeat([] { std::this_thread::yield(); }),
              {.max_steps = 500});
  check_story({"Endless loop", "sleeps for 1 ms"}, repeat([] { std::this_thread::sleep_for(1ms); }),
              {.max_steps = 500});
}

TEST_CASE("a primitive that is not modelled is refused by name") {
  check_story({"does not model pthread_cancel"}, [] { pthread_cancel(pthread_self()); });
}

TEST_CASE("a system call that blocks for good is reported") {
  check_story({"Stuck: the test is blocked"}, [] { pause(); });
}

TEST_CASE("a detached thread that may still be running at the end is a leak") {
  check_story({"Leaked thread: thread 1 is still running"}, [] {
    std::latch done(1);
    std::thread([&] { done.count_down(); }).detach();
    done.wait();
  });
}

TEST_CASE("a detached thread that is allowed to outlive the scenario must be able to finish") {
  const Exploration allowed = {.detached_may_outlive = true};
  const auto sleeps_then_fails = [] {
    std::thread([] {
      std::this_thread::sleep_for(1h);
      FAIL("ran to its end");
    }).detach();
  };
  check_story({"ran to its end"}, sleeps_then_fails, allowed);
  const auto waits_for_ever = [] { std::thread([] { std::latch(1).wait(); }).detach(); };
  check_story({"Leaked thread", "waits on a future"}, waits_for_ever, allowed);
}

TEST_CASE("a thread that nobody joins is a leak") {
  check_story({"nobody joined thread 1"}, [] {
    pthread_t handle;
    pthread_create(
        &handle, nullptr, [](void* result) { return result; }, nullptr);
    settle();
  });
}

TEST_CASE("a scenario inside a scenario is refused") {
  check_story({"inside a scenario"}, [] { explore([] {}); });
}

}  // namespace
}  // namespace pools::testing
