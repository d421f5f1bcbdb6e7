#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::Channel;

namespace {

// Two senders and two receivers share a channel of capacity 1. A missed wake-up is a deadlock.
void check_crowd(int items_each, void (*name)(const std::string&)) {
  Channel channel(1);
  std::array<std::vector<int>, 2> received;
  {
    std::vector<std::jthread> threads;
    int first = 0;
    for (std::vector<int>& mine : received) {
      threads.emplace_back([&, first] {
        name(first == 0 ? "sender 1" : "sender 2");
        for (int i = 0; i < items_each; ++i) channel.send(first + i);
      });
      threads.emplace_back([&, first] {
        name(first == 0 ? "receiver 1" : "receiver 2");
        for (int i = 0; i < items_each; ++i) mine.push_back(channel.receive());
      });
      first += items_each;
    }
  }
  for (int item = 0; item < 2 * items_each; ++item) {
    const auto times =
        std::ranges::count(received[0], item) + std::ranges::count(received[1], item);
    REQUIRE_MESSAGE(times == 1, "item ", item, " was sent once and received ", times, " times");
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::name_thread;
using pools::testing::settle;

TEST_CASE("items come out in the order in which they went in") {
  explore({.schedules = 1}, [] {
    Channel channel(3);
    for (const int item : {7, -1, 0}) channel.send(item);
    for (const int item : {7, -1, 0}) {
      CHECK_MESSAGE(channel.receive() == item, "receive() must return the oldest item");
    }
  });
}

TEST_CASE("exactly capacity sends finish when nobody receives") {
  explore({.schedules = 60}, [] {
    for (const int capacity : {1, 3}) {
      Channel channel(static_cast<std::size_t>(capacity));
      std::atomic<int> sent = 0;
      const std::jthread sender([&] {
        name_thread("sender");
        for (; sent < capacity + 2; ++sent) channel.send(sent);
      });
      settle();
      CHECK_MESSAGE(sent == capacity, "with no receiver, ", sent,
                    " sends finished on a channel of capacity ", capacity);
      for (int taken = 1; taken <= 2; ++taken) {
        CHECK_MESSAGE(channel.receive() == taken - 1, "receive() must return the oldest item");
        settle();
        CHECK_MESSAGE(sent == capacity + taken,
                      "a receive must let exactly one more send finish, there and then");
      }
    }
  });
}

TEST_CASE("each item lets one blocked receiver go on") {
  explore({.schedules = 100}, [] {
    Channel channel(2);
    std::atomic<int> returned = 0;
    const auto receive = [&] {
      name_thread("receiver");
      CHECK_MESSAGE(channel.receive() == 7, "receive() returned an item that nobody sent");
      ++returned;
    };
    const std::array receivers{std::jthread(receive), std::jthread(receive), std::jthread(receive)};
    settle();
    channel.send(7);
    settle();
    CHECK_MESSAGE(returned == 1, "one item was sent, so exactly one receiver must return");
    channel.send(7);
    channel.send(7);
    settle();
    CHECK_MESSAGE(returned == 3, "an item is in the channel, but a receiver is still asleep");
  });
}

TEST_CASE("two receives in a row let two blocked senders go on") {
  explore({.schedules = 100}, [] {
    Channel channel(2);
    std::atomic<int> sent = 0;
    const auto send = [&] {
      name_thread("sender");
      channel.send(7);
      ++sent;
    };
    channel.send(1);
    channel.send(2);
    const std::array senders{std::jthread(send), std::jthread(send)};
    settle();
    for (const int item : {1, 2}) {
      CHECK_MESSAGE(channel.receive() == item, "receive() must return the oldest item");
    }
    settle();
    CHECK_MESSAGE(sent == 2, "the channel has room, but a sender is still asleep");
  });
}

TEST_CASE("many senders and receivers pass each item exactly once") {
  explore([] { check_crowd(3, name_thread); });
}

TEST_CASE("send and receive neither give up nor poll") {
  explore({.schedules = 5, .max_steps = 1000}, [] {  // A thread that polls uses up the steps.
    Channel full(1);
    Channel empty(1);
    full.send(1);
    const std::jthread sender([&] {
      name_thread("sender");
      full.send(2);
    });
    const std::jthread receiver([&] {
      name_thread("receiver");
      empty.receive();
    });
    std::this_thread::sleep_for(std::chrono::years(1));
    settle();
    CHECK_MESSAGE(pools::testing::threads_alive() == 2, "a call gave up after waiting for a while");
    full.receive();
    empty.send(1);
  });
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads share one channel") {
  for (int round = 0; round < 30; ++round) check_crowd(10, [](const std::string&) {});
}

#endif
