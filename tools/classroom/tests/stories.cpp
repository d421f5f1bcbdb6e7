// Programs that fail on purpose, for test_stories.py. The first argument names one. A comment that
// is one word in capitals names its line for the test.

#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <semaphore>
#include <string>
#include <thread>
#include <vector>

#include "common/sync/channel.hpp"

using namespace std::chrono_literals;

// NOLINTBEGIN: each program has a bug
namespace std {
struct usher {  // the user's own class, wherever it sits
  mutex door;
};
}  // namespace std

namespace {

struct Shelf {
  int books;
};
Shelf upper = {4};
Shelf lower = {1};
std::mutex library;
int visits = 0;

void visit(int times) {
  static std::mutex turnstile;
  for (int i = 0; i < times; ++i) {
    const std::lock_guard lock(turnstile);
    ++visits;
  }
}

void two_shelves() {
  const auto move_three = [] {
    std::unique_lock lock(library);
    if (upper.books < 3) return;  // LOOK
    lock.unlock();
    lock.lock();
    upper.books -= 3;  // TAKE
    lower.books += 3;
  };
  std::jthread other(move_three);
  move_three();
  other.join();
  assert(upper.books >= 0);
}

void same_names() {
  const auto count_twice = [] {
    int tally = 0;
    std::jthread([&] { ++tally; }).join();
    ++tally;
  };
  count_twice();
  count_twice();
  std::usher ada;
  auto shelves = std::make_unique<Shelf[]>(3);
  struct Room {
    std::mutex door;
    int books = 0;
  };
  std::map<std::string, Room> rooms;
  std::string sign = "x";
  auto* spare = new Shelf{2};
  std::jthread([&] {
    const std::lock_guard lock(ada.door);
    shelves[2].books = rooms["east"].books = 8;
    sign += "图书馆图书馆图书馆";
  }).join();
  delete spare;
  std::jthread([spare] { visits = spare->books; }).join();
}

void temporary() {
  std::jthread reader;
  const auto start = [&](const std::vector<int>& pages) {
    reader = std::jthread([&pages] {
      std::this_thread::sleep_for(1s);
      visits = static_cast<int>(pages.size());
    });
  };
  [&] { start(std::vector{1, 2}); }();
}

void channel() {
  pools::Channel<int> orders(2);
  std::counting_semaphore<3> ovens(2);
  std::jthread cook([&] {
    ovens.acquire();
    ovens.acquire();  // LAST_PERMIT
    for (int order = 5; order < 8; ++order) (void)orders.send(order);
    ovens.acquire();  // NO_PERMIT
  });
  (void)orders.receive();
}

void cycle() {
  std::mutex pens[3];
  std::vector<std::jthread> writers;
  for (int i = 0; i < 3; ++i) {
    writers.emplace_back([&, i] {
      const std::lock_guard first(pens[i]);  // FIRST_PEN
      std::this_thread::sleep_for(1ms);
      const std::lock_guard second(pens[(i + 1) % 3]);  // SECOND_PEN
    });
  }
  std::jthread late([&] {
    std::this_thread::sleep_for(1s);
    const std::lock_guard outside_the_cycle(pens[0]);
  });
}

// Each of the next three has more steps after its cause than a story keeps whole.
void far_race() {
  std::jthread writer([] { upper.books = 9; });  // FAR_WRITE
  visit(3'000);
  lower.books = upper.books;  // FAR_READ
}

void far_notify() {
  std::condition_variable bell;
  std::jthread bystander([] {
    std::this_thread::sleep_for(1s);
    visit(3'000);
  });
  bell.notify_one();  // EARLY_NOTIFY
  std::unique_lock lock(library);
  bell.wait(lock);  // LATE_WAIT
}

void far_write() {
  std::jthread([] { lower.books = 7; }).join();  // DECIDES
  std::jthread([] { visit(3'000); }).join();
  assert(lower.books == 1);
}

void only_tries() {
  std::atomic<bool> taken = true;
  std::promise<void> tried;
  std::future<void> news = tried.get_future();
  const std::lock_guard lock(library);
  std::jthread other([&] {
    if (library.try_lock()) library.unlock();
    taken.exchange(true);
    tried.set_value();
  });
  news.wait();
  assert(!taken);
}

void unlocks_twice() {
  const std::lock_guard lock(library);
  library.unlock();  // UNLOCK
}  // GUARD_ENDS

void prints() {
  std::printf("%d\n", 1);    // PRINTF
  std::cout << 2 << "nd\n";  // COUT
  std::string long_text = "x";
  while (long_text.size() < 3'000) long_text += "池";
  std::fputs(long_text.c_str(), stderr);  // LONG
  assert(long_text.empty());
}

void stale_read() {
  std::atomic<int> data = 0;
  std::atomic<bool> ready = false;
  std::jthread writer([&] {
    data.store(1, std::memory_order_relaxed);  // MISSED
    ready.store(true, std::memory_order_relaxed);
  });
  if (!ready.load(std::memory_order_relaxed)) return;
  const int seen = data.load(std::memory_order_relaxed);  // STALE
  assert(seen == 1);
}

}  // namespace

int main(int /*count*/, char** words) {
#define RUN(program) \
  if (words[1] == std::string_view(#program)) program()
  RUN(two_shelves);
  RUN(same_names);
  RUN(temporary);
  RUN(channel);
  RUN(cycle);
  RUN(far_race);
  RUN(far_notify);
  RUN(far_write);
  RUN(only_tries);
  RUN(unlocks_twice);
  RUN(prints);
  RUN(stale_read);
}
// NOLINTEND
