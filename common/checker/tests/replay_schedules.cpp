// Seeds, the environment, and the replay command.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

#include "common/checker/tests/stories.hpp"
#include "common/sync/channel.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs while the environment is used
namespace pools::testing {
namespace {

// Sets an environment variable for as long as it lives.
class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~Setting() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

struct Outcome {
  int exit_code;
  std::string output;
};

Outcome shell(const std::string& command) {
  std::FILE* pipe = popen((command + " 2>&1").c_str(), "r");
  REQUIRE(pipe != nullptr);
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  const int status = pclose(pipe);
  return {WEXITSTATUS(status), output};
}

std::string this_program() { return "/proc/" + std::to_string(getpid()) + "/exe"; }

void lost_update() {
  std::mutex mutex;
  int count = 0;
  const auto increment = [&] {
    std::unique_lock lock(mutex);
    const int seen = count;
    lock.unlock();
    lock.lock();
    count = seen + 1;
  };
  std::jthread other(increment);
  increment();
  other.join();
  CHECK(count == 2);
}

TEST_CASE("a story shows the reads of a variable, and not those of a reference to it") {
  const std::string story = find_failure({}, [] {
    int count = 0;
    for (int round = 0; round < 2; ++round) {
      const auto increment = [&] { ++count; };
      std::jthread([&] { increment(); }).join();
    }
    CHECK(count == 0);
  });
  CHECK_MESSAGE(mentions(story, "reads count (0)"), story);
  CHECK_FALSE_MESSAGE((mentions(story, "reads count  ") || mentions(story, "null")), story);
}

TEST_CASE("a story is the same in every run") {
  const std::string story = find_failure({}, lost_update);
  CHECK(mentions(story, "1 == 2"));
  for (int i = 0; i < 3; ++i) CHECK(find_failure({}, lost_update) == story);
}

TEST_CASE("a story gives lines of the tested code" *
          doctest::skip(std::system("command -v addr2line >/dev/null") != 0)) {
  const std::string place = "replay_schedules.cpp:" + std::to_string(__LINE__ + 3) + "\n";
  check_story({place}, [] {
    std::mutex mutex;
    const std::lock_guard lock(mutex);
    FAIL("stop here");
  });
}

TEST_CASE("a call that blocks in a channel is placed at the caller's line" *
          doctest::skip(std::system("command -v addr2line >/dev/null") != 0)) {
  const std::string caller = "replay_schedules.cpp:" + std::to_string(__LINE__ + 3);
  const std::string story = find_failure({}, [] {
    Channel<int> empty(1);
    for (const int item : empty) FAIL("received ", item);
  });
  CHECK_MESSAGE(mentions(story, caller + ", in channel.hpp:"), story);
  CHECK_FALSE_MESSAGE(mentions(story, "deadline.hpp"), story);
}

TEST_CASE("a replay shows the steps that the first story left out") {
  const auto long_story = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(7));
    for (int i = 0; i < 50; ++i) std::this_thread::sleep_for(std::chrono::seconds(1));
    FAIL("the end");
  };
  const std::string first = find_failure({}, long_story);
  CHECK(mentions(first, "a replay shows all"));
  CHECK(mentions(first, "other steps"));

  const Setting seed("SEED", "1");
  check_story({"Every step, in order:\n  the test  sleeps for 7 ms"}, long_story);
  CHECK_FALSE(mentions(find_failure({}, long_story), "other steps"));
}

TEST_CASE("a replay that is too long to keep does not claim to show every step") {
  const Setting seed("SEED", "1");
  check_story({"The steps that were kept, in order:", "(some steps were not kept)"}, [] {
    for (int i = 0; i < 2'500; ++i) std::this_thread::yield();
    FAIL("the end");
  });
}

TEST_CASE("no seed rescues a lost wake-up with a spurious one") {
  for (int number = 3; number <= 48; number += 3) {  // the seeds that have spurious wake-ups
    const Setting seed("SEED", std::to_string(number));
    check_story({"Deadlock"}, [] {
      std::mutex mutex;
      std::condition_variable never_notified;
      std::unique_lock lock(mutex);
      never_notified.wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions): the planted bug
    });
  }
}

TEST_CASE("the replay command gives the same story, for a name with ' \" $x $(y) * # \\ in it") {
  if (std::getenv("REPLAYING") != nullptr) {
    explore(lost_update);
    return;
  }
  const Setting command("REPLAY_COMMAND",
                        "MAKEFLAGS= make -f /dev/null --eval='replay: ; @" + this_program() + "'");
  const std::string story = find_failure({}, lost_update);
  const Setting replaying("REPLAYING", "yes");
  const Outcome replay = shell(story.substr(story.rfind('\n')));
  CHECK(replay.exit_code != 0);
  CHECK_MESSAGE(mentions(replay.output, story.substr(story.find("The threads at"))), replay.output);
  CHECK(mentions(replay.output, "schedules explored: 1\n"));
}

TEST_CASE("TEST is an exact name, and a binary without it is skipped") {
  const Setting schedules("SCHEDULES", "1234");
  const Outcome found = shell("TEST='a seed is a number' " + this_program());
  CHECK(found.exit_code == 0);
  CHECK(mentions(found.output, "schedules explored: 1234\n"));
  CHECK(shell("TEST='a seed is*' " + this_program()).exit_code == 77);
}

TEST_CASE("a seed is a number") {
  explore([] { CHECK(schedule_seed() > 0); });
  for (const char* text : {"abc", "-1", "12x", "99999999999999999999"}) {
    const Setting seed("SEED", text);
    CHECK_THROWS_AS(explore([] {}), std::invalid_argument);
  }
}

TEST_CASE("FIRST_SEED and SCHEDULES give the range of seeds") {
  const Setting first("FIRST_SEED", "5000");
  const Setting schedules("SCHEDULES", "1500");
  explore([] { CHECK((schedule_seed() >= 5000 && schedule_seed() < 6500)); });
  check_story({"SEED=6499 "}, [] { CHECK(schedule_seed() != 6499); });
}

TEST_CASE("exploring no schedules is refused, not passed") {
  const Setting schedules("SCHEDULES", "0");
  CHECK_THROWS_AS(explore([] {}), std::invalid_argument);
}

TEST_CASE("a short failing schedule is preferred to the first") {
  const Setting first("FIRST_SEED", "1");
  check_story({"SEED=7 "}, [] {
    for (int i = 0; i < (schedule_seed() == 7 ? 1 : 10); ++i) preempt();
    FAIL("always");
  });
}

TEST_CASE("no schedule sees what an earlier one changed") {
  int runs = 0;
  std::deque<int> items;
  explore({.schedules = 5}, [&] {
    items.push_back(++runs);
    CHECK(items == std::deque{1});
  });
}

TEST_CASE("a pass says how many delays it has covered") {
  if (std::getenv("COUNTING") != nullptr) {
    explore({.schedules = 10}, [] { const std::jthread other([] {}); });
    return;
  }
  const Outcome outcome =
      shell("COUNTING=1 TEST='a pass says how many delays it has covered' " + this_program());
  CHECK_MESSAGE(mentions(outcome.output, "9 chosen by seed, and all with up to 3 delays."),
                outcome.output);
}

TEST_CASE("the plans find a bug that needs two delays") {
  check_story({"SEED=100"}, [] {
    std::atomic<int> step = 0;
    const std::jthread watcher([&] {
      const int first = step;
      CHECK_FALSE((first == 5 && step == 12));
    });
    for (int i = 1; i < 12; ++i) step = i;
    step = 12;
  });
}

TEST_CASE("a story is also written as JSON") {
  const std::string path = "/tmp/story-" + std::to_string(getpid()) + ".json";
  const Setting file("STORY_FILE", path);
  check_story({"prints: a \"b\""}, [] {
    std::puts("a \"b\"");
    FAIL("the end");
  });
  const std::string json = shell("cat " + path + "; rm " + path).output;
  CHECK_MESSAGE(mentions(json, R"("kind":"check")"), json);
  CHECK_MESSAGE(mentions(json, R"("value":"a \u0022b\u0022\u000a")"), json);
}

}  // namespace
}  // namespace pools::testing
// NOLINTEND(concurrency-mt-unsafe)
