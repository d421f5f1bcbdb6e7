#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "common/sync/channel.hpp"
#include "common/sync/wait_group.hpp"
#include "common/testing/scenario.hpp"

using namespace pools;
using namespace pools::testing;

TEST_CASE("a channel and a wait group carry plain writes from thread to thread") {
  for (int round = 0; round < 50; ++round) {
    std::vector<int> data(200);
    Channel<int*> channel(4);
    WaitGroup group;
    std::vector<std::jthread> consumers(3);
    for (std::jthread& consumer : consumers) {
      consumer = std::jthread([&] {
        for (int* slot : channel) {
          ++*slot;
          group.done();
        }
      });
    }
    for (int& slot : data) {
      slot = 1;
      group.add();
      must(channel.send(&slot));
    }
    group.wait();
    CHECK(std::accumulate(data.begin(), data.end(), 0) == 400);
    channel.close();
  }
}

TEST_CASE("a Function holds a move-only callable, and a move empties it") {
  Function<int(int)> add = [owned = std::make_unique<int>(2)](int n) { return n + *owned; };
  const Function<int(int)> moved = std::exchange(add, {});
  CHECK(moved(1) == 3);
  CHECK_THROWS_AS(add(1), std::bad_function_call);
}

TEST_CASE("a Function made from an empty one is empty") {
  CHECK_FALSE(Task(std::function<void()>()));
  CHECK_FALSE(Task(static_cast<void (*)()>(nullptr)));
  CHECK(Task([] {}));
}

TEST_CASE("an error handler that throws does not take the thread with it") {
  int calls = 0;
  run_guarded([] { throw Boom(); },
              [&](const std::exception_ptr&) {
                ++calls;
                throw 42;
              });
  CHECK(calls == 1);
}

TEST_CASE("a timeout that is not a number does not wait") {
  Channel<int> channel(1);
  const Timeout not_a_number(std::numeric_limits<double>::quiet_NaN());
  CHECK(channel.receive_for(not_a_number).status == Status::timed_out);
}

TEST_CASE("must turns a refusal into an exception that names it") {
  CHECK_THROWS_WITH(must(Status::would_deadlock), "refused: would deadlock");
}
