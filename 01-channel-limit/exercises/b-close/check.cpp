#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::Channel;

namespace {

// A sender and a receiver are busy with the channel while this thread closes it.
void check_close_in_mid_stream(void (*name)(const std::string&)) {
  Channel channel(1);
  std::vector<int> accepted;
  std::vector<int> received;
  {
    const std::jthread sender([&] {
      name("sender");
      for (int item = 1; item <= 3 && channel.send(item); ++item) accepted.push_back(item);
    });
    const std::jthread receiver([&] {
      name("receiver");
      while (const std::optional<int> item = channel.receive()) received.push_back(*item);
    });
    channel.close();  // A thread that misses this shows as a deadlock.
  }
  const bool same_items = received == accepted;
  REQUIRE_MESSAGE(same_items, "the items received (", received.size(),
                  ") are not those for which send() said true (", accepted.size(), ")");
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::name_thread;
using pools::testing::settle;

TEST_CASE("a closed channel refuses new items") {
  explore({.schedules = 1}, [] {
    Channel channel(2);
    CHECK_MESSAGE(channel.send(1), "send() said false, but the channel is open and has room");
    channel.close();
    CHECK_FALSE_MESSAGE(channel.send(2), "send() accepted an item after close()");
  });
}

TEST_CASE("items sent before the close still arrive") {
  explore({.schedules = 1}, [] {
    Channel channel(3);
    for (const int item : {7, -1, 0}) CHECK_MESSAGE(channel.send(item), "the channel has room");
    for (const int item : {7, -1, 0}) {
      channel.close();  // Closing again changes nothing.
      const bool arrived = channel.receive() == item;
      CHECK_MESSAGE(arrived, "item ", item, " was next, but receive() did not return it");
    }
    for (int call = 0; call < 2; ++call) {
      CHECK_FALSE_MESSAGE(channel.receive().has_value(), "the closed channel has no item left");
    }
  });
}

TEST_CASE("close wakes every blocked receiver") {
  explore({.schedules = 100}, [] {
    Channel channel(1);
    std::atomic<int> returned = 0;
    const auto receive = [&] {
      name_thread("receiver");
      CHECK_FALSE_MESSAGE(channel.receive().has_value(), "nobody sent the item that was received");
      ++returned;
    };
    const std::array receivers{std::jthread(receive), std::jthread(receive), std::jthread(receive)};
    settle();
    CHECK_MESSAGE(returned == 0, "receive() returned although the channel is empty and open");
    channel.close();
    settle();
    CHECK_MESSAGE(returned == 3, "the channel is closed, but a receiver is still asleep");
  });
}

TEST_CASE("close refuses every blocked sender") {
  explore({.schedules = 100}, [] {
    for (const bool room_comes_free : {false, true}) {
      Channel channel(1);
      CHECK_MESSAGE(channel.send(1), "the channel has room");
      std::atomic<int> returned = 0;
      const auto send = [&] {
        name_thread("sender");
        CHECK_FALSE_MESSAGE(channel.send(2),
                            "send() said true, but there was no room before close()");
        ++returned;
      };
      const std::array senders{std::jthread(send), std::jthread(send), std::jthread(send)};
      settle();
      CHECK_MESSAGE(returned == 0, "send() returned although the channel is full and open");
      channel.close();
      if (room_comes_free) CHECK_MESSAGE(channel.receive().has_value(), "the first item is lost");
      settle();
      CHECK_MESSAGE(returned == 3, "the channel is closed, but a sender is still asleep");
      if (!room_comes_free) CHECK_MESSAGE(channel.receive().has_value(), "the first item is lost");
      CHECK_FALSE_MESSAGE(channel.receive().has_value(), "a refused item got into the channel");
    }
  });
}

TEST_CASE("a close in mid-stream loses no accepted item") {
  explore([] { check_close_in_mid_stream(name_thread); });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads see a close in mid-stream") {
  for (int round = 0; round < 50; ++round) check_close_in_mid_stream([](const std::string&) {});
}

TEST_CASE("real threads arrive just after the close") {
  Channel channel(1);
  // Relaxed, so that it makes the threads late without hiding a race from ThreadSanitizer.
  std::atomic<bool> closed = false;
  const auto be_late = [&] {
    while (!closed.load(std::memory_order_relaxed)) std::this_thread::yield();
  };
  const std::jthread sender([&] {
    be_late();
    CHECK_FALSE_MESSAGE(channel.send(1), "send() accepted an item after close()");
  });
  const std::jthread receiver([&] {
    be_late();
    CHECK_FALSE_MESSAGE(channel.receive().has_value(), "the closed channel has no item");
  });
  channel.close();
  closed.store(true, std::memory_order_relaxed);
}

#endif
