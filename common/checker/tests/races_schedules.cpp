// Data races: what orders two accesses, what does not, and how the story names them.

#include <atomic>
#include <cstring>
#include <latch>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "common/checker/tests/stories.hpp"

namespace pools::testing {
namespace {

using enum std::memory_order;
using Call = std::function<void()>;

void at_once(const Call& first, const Call& second) {
  const std::jthread other(second);
  first();
}

// One thread writes a message and then calls `publish`. Another reads it once `sees` is true.
Call pass_message(void (*publish)(std::atomic<int>&), bool (*sees)(std::atomic<int>&)) {
  return [=] {
    int message = 0;
    std::atomic<int> ready = 0;
    const std::jthread reader([&] {
      while (!sees(ready)) continue;
      CHECK(message == 7);
    });
    message = 7;
    publish(ready);
  };
}

void store_release(std::atomic<int>& ready) { ready.store(1, release); }
void store_relaxed(std::atomic<int>& ready) { ready.store(1, relaxed); }
void fence_then_store(std::atomic<int>& ready) {
  std::atomic_thread_fence(release);
  ready.store(1, relaxed);
}
void store_then_fence(std::atomic<int>& ready) {
  ready.store(1, relaxed);
  std::atomic_thread_fence(release);
}
bool load_acquire(std::atomic<int>& ready) { return ready.load(acquire) == 1; }
bool load_relaxed(std::atomic<int>& ready) { return ready.load(relaxed) == 1; }
bool load_then_fence(std::atomic<int>& ready) {
  const bool seen = ready.load(relaxed) == 1;
  std::atomic_thread_fence(acquire);
  return seen;
}

TEST_CASE("a race shows both accesses, by name and value") {
  check_story({"Data race on counter.count_", "* the test  writes counter.count_ (1)",
               "* thread 1  reads counter.count_ (1)"},
              [] {
                struct {
                  int count_ = 0;
                } counter;
                const Call add = [&] { ++counter.count_; };
                at_once(add, add);
              });
}

TEST_CASE("memory on the heap and inside containers has the name that the code gives it") {
  check_story({"Data race on slots[2]"}, [] {
    std::vector<int> slots(4);
    at_once([&] { slots[2] = 1; }, [&] { slots[2] = 2; });
  });
  check_story({"Data race on account->balance", "(2.5)"}, [] {
    struct Account {
      double balance = 0;
    };
    const auto account = std::make_shared<Account>();
    at_once([=] { account->balance = 2.5; }, [=] { account->balance = 1; });
  });
  check_story({"Data race on ages"}, [] {
    std::map<int, int> ages;
    at_once([&] { ages[1] = 1; }, [&] { ages[2] = 2; });
  });
  check_story({"Data race on total"}, [] {
    static int total = 0;
    at_once([] { ++total; }, [] { total = total + 1; });
  });
}

TEST_CASE("a wait on an atomic or a latch orders as a load does") {
  const auto store_and_notify = [](std::atomic<int>& ready) {
    ready.store(1, release);
    ready.notify_one();
  };
  explore(pass_message(store_and_notify, [](auto& ready) { return ready.wait(0, acquire), true; }));
  check_story({"Data race on message"}, pass_message(store_and_notify, [](auto& ready) {
                return ready.wait(0, relaxed), true;
              }));
  explore([] {
    int message = 0;
    std::latch written(1);
    const std::jthread writer([&] {
      message = 7;
      written.count_down();
    });
    written.wait();
    CHECK(message == 7);
  });
}

TEST_CASE("neighbouring bytes do not race, but the bits of a vector<bool> do") {
  explore([] {
    char bytes[2] = {};
    at_once([&] { bytes[0] = 1; }, [&] { bytes[1] = 1; });
    CHECK(bytes[0] + bytes[1] == 2);
  });
  check_story({"Data race"}, [] {
    std::vector<bool> bits(2);
    at_once([&] { bits[0] = true; }, [&] { bits[1] = true; });
  });
}

TEST_CASE("memcpy and its kin are seen") {
  check_story({"Data race on text"}, [] {
    char text[100] = {};
    std::size_t size = sizeof text;
    at_once([&] { std::memset(text, 'a', size - 1); }, [&] { CHECK(std::strlen(text) < size); });
  });
  check_story({"Data race on text"}, [] {
    std::string text(100, 'a');
    at_once([&] { std::memcpy(text.data(), "bb", text.size() / 50); },
            [&] { CHECK(std::string(text).size() == 100); });
  });
}

TEST_CASE("a release and an acquire pass a message, as operations or as fences") {
  for (const auto publish : {store_release, fence_then_store}) {
    for (const auto sees : {load_acquire, load_then_fence}) explore(pass_message(publish, sees));
  }
}

TEST_CASE("a message races if either side is relaxed, or its fence is misplaced") {
  check_story({"Data race on message"}, pass_message(store_relaxed, load_acquire));
  check_story({"Data race on message"}, pass_message(store_release, load_relaxed));
  check_story({"Data race on message"}, pass_message(store_then_fence, load_acquire));
}

TEST_CASE("a relaxed update carries a release on, and a relaxed store does not") {
  const auto through = [](void (*relay)(std::atomic<int>&)) {
    return [relay] {
      int message = 0;
      std::atomic<int> stage = 0;
      const std::jthread middle([&] {
        while (stage.load(relaxed) != 1) continue;
        relay(stage);
      });
      const std::jthread reader([&] {
        while (stage.load(relaxed) != 2) continue;
        CHECK(stage.load(acquire) + message == 9);
      });
      message = 7;
      stage.store(1, release);
    };
  };
  explore(through([](std::atomic<int>& stage) { stage.fetch_add(1, relaxed); }));
  check_story({"Data race on message"},
              through([](std::atomic<int>& stage) { stage.store(2, relaxed); }));
}

TEST_CASE("two different mutexes order nothing, and nor do two readers of one") {
  check_story({"Data race on count"}, [] {
    std::mutex mutexes[2];
    int count = 0;
    const auto add = [&](int which) {
      const std::lock_guard lock(mutexes[which]);
      ++count;
    };
    at_once([&] { add(0); }, [&] { add(1); });
  });
  check_story({"Data race on count"}, [] {
    std::shared_mutex mutex;
    int count = 0;
    const Call add = [&] {
      const std::shared_lock lock(mutex);
      ++count;
    };
    at_once(add, add);
  });
}

TEST_CASE("a spin on a plain bool is a race, not an endless loop") {
  check_story({"Data race on done"}, [] {
    bool done = false;
    const std::jthread setter([&] { done = true; });
    while (!done) continue;  // NOLINT(bugprone-infinite-loop)
  });
}

TEST_CASE("threads switch between a test and a change of an atomic") {
  check_story({"reads used (0)", "updates used (was 1, now 2)"}, [] {
    std::atomic<int> used = 0;
    const Call take = [&] {
      if (used < 1) CHECK(++used == 1);
    };
    at_once(take, take);
  });
}

TEST_CASE("a spin lock works") {
  explore([] {
    std::atomic_flag busy;
    int count = 0;
    const Call add = [&] {
      while (busy.test_and_set(acquire)) continue;
      preempt();
      ++count;
      busy.clear(release);
    };
    at_once(add, add);
    CHECK(count == 2);
  });
}

TEST_CASE("the search for races can be turned off") {
  explore({.data_races = false}, [] {
    int count = 0;
    at_once([&] { ++count; }, [&] { ++count; });
    CHECK(count == 2);
  });
}

TEST_CASE("a look into a list or a map races with a change of its links") {
  using List = std::list<int>;
  using Map = std::map<int, int>;
  for (const auto change : std::initializer_list<void (*)(List&, Map&)>{
           [](List&list, Map&) { list.push_back(3); },
           [](List&list, Map&) { list.splice(list.begin(), list, ++list.begin()); },
           [](List&, Map&map) { map[3] = 3; }, [](List&, Map&map) { map.erase(1); }}) {
    check_story({"Data race"}, [change] {
      List list = {1, 2};
      Map map = {{2, 2}, {1, 1}};
      at_once([&] { change(list, map); }, [&] { CHECK(list.back() + map.at(2) > 0); });
    });
  }
}

TEST_CASE("an element of a list or a map may be used while others come and go") {
  explore({.schedules = 2}, [] {
    std::list<int> list = {1, 2};
    std::map<int, int> map = {{1, 1}, {2, 2}};
    at_once([&, &first = list.front(), &second = map[2]] { first += ++second; },
            [&] {
              list.pop_back();
              list.push_front(0);
              map.erase(1);
              map[3] = 3;
            });
    CHECK(list.back() == 4);
  });
}

TEST_CASE("a step of a map's iterator races with an insertion") {
  check_story({"Data race"}, [] {
    std::map<int, int> squares = {{1, 1}, {2, 4}};
    auto first = squares.begin();
    const std::jthread walker([&] { ++first; });
    squares[3] = 9;
  });
}

}  // namespace
}  // namespace pools::testing
