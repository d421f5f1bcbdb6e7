#include <array>
#include <string>
#include <vector>

#include "05-batch-results/tests/subjects.hpp"
#include "common/testing/contract/any_mechanism.hpp"
#include "common/testing/contract/random_use.hpp"

namespace {

using Stop = const std::stop_token&;
using Numbers = std::vector<int>;

int same(int n) { return n; }

void wait_until_stopped(Stop stop) {
  Gate gate;
  const std::stop_callback open_on_stop(stop, [&] { gate.open(); });
  gate.pass();
}

// Returns 0 and 1 at once. From 2 on, it ends only when it is asked to stop.
int quick_then_stuck(int n, Stop stop) {
  if (n >= 2) wait_until_stopped(stop);
  return n;
}

// The inputs 0, 1, 2... without end, and the results that were used.
struct Stream {
  auto next() {
    return [this] { return std::optional(taken++); };
  }
  auto use() {
    return [this](int n) { used.push_back(n); };
  }

  std::atomic<int> taken = 0;
  Numbers used;
};

}  // namespace

// There is no object to destroy. What stands for it is a stop request to every call.
std::vector<MechanismKind> mechanisms() {
  return {{"for_each_in_order", [](Mechanism& m) {
             const std::stop_source source;
             m.object = on_destruction([source] { source.request_stop(); });
             const auto once = [stop = source.get_token()](const auto& job, Timeout timeout) {
               return for_each_in_order(std::array{0}, 1, std::cref(job), [](const auto&) {},
                                        {.timeout = timeout, .stop = stop});
             };
             m.run = [once](CopyOnlyJob&& job) {
               static_cast<void>(once(CopyOnlyJob(job), forever));
             };
             m.use = m.reenter = [once] { must(once(same, forever)); };
             m.retire = m.fill = [] {};
             const auto stuck = [](int, Stop stop) { wait_until_stopped(stop); };
             m.calls = {{"for_each_in_order", [=](auto time) { return once(stuck, time); },
                         Status::cancelled}};
           }}};
}

TEST_CASE("results come in the order of the inputs, on the calling thread, as soon as they can") {
  explore([] {
    std::array<Gate, 3> gates;
    Numbers used;
    Background call([&] {
      const auto job = [&](std::size_t i) { return gates[i].pass(), static_cast<int>(i); };
      const auto use = [&, caller = std::this_thread::get_id()](int n) {
        CHECK((std::this_thread::get_id() == caller));
        used.push_back(n);
      };
      return for_each_in_order(std::vector<std::size_t>{0, 1, 2}, 3, job, use);
    });
    gates[2].open();
    settle();
    CHECK(used.empty());
    gates[0].open();
    settle();
    CHECK(used == Numbers{0});
    gates[1].open();
    CHECK(call.get() == Status::ok);
    CHECK(used == Numbers{0, 1, 2});
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("one slow job, or a slow use, lets only a window of endless inputs be taken") {
  for (const bool slow_job : {false, true}) {
    explore([slow_job] {
      Gate gate;
      Stream stream;
      const auto job = [&](int n) {
        if (slow_job && n == 1) gate.pass();
        return n;
      };
      const auto use = [&](int n) {
        if (n == 1) gate.pass();
        stream.used.push_back(n);
        return n < 7;
      };
      Background call([&] { return for_each_in_order(stream.next(), 2, job, use, {.window = 4}); });
      advance(1h);
      CHECK(stream.taken == 1 + 4);
      gate.open();
      CHECK(call.get() == Status::cancelled);
      CHECK(stream.used == Numbers{0, 1, 2, 3, 4, 5, 6, 7});
    });
  }
}

TEST_CASE("places that come free together let as many workers go on") {
  explore({.schedules = 30}, [] {
    Gate first_job;
    Gate later;
    Stream stream;
    const auto job = [&](int n) {
      if (n == 0) first_job.pass();
      if (n >= 8) later.pass();
      return n;
    };
    const auto use = [&](int n) { return n < 2 || (later.pass(), false); };
    Background call([&] { return for_each_in_order(stream.next(), 3, job, use, {.window = 8}); });
    settle();
    first_job.open();
    settle();
    CHECK(stream.taken == 8 + 2);
    later.open();
  });
}

TEST_CASE("the first error in the order of the inputs is thrown, after the results before it") {
  explore([] {
    Stream stream;
    const auto job = [](int n, Stop stop) {
      if (n == 1) std::this_thread::sleep_for(1h);
      if (n == 1) throw Boom();
      if (n == 2) wait_until_stopped(stop);
      if (n == 3) throw std::logic_error("sooner, but later in the order");
      return n;
    };
    CHECK_THROWS_AS(must(for_each_in_order(stream.next(), 3, job, stream.use())), Boom);
    CHECK(stream.used == Numbers{0});
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("no input is taken once a job has failed") {
  explore([] {
    Stream stream;
    const auto job = [](int n) {
      if (n == 1) throw Boom();
      std::this_thread::sleep_for(1h);
      return n;
    };
    CHECK_THROWS_AS(must(for_each_in_order(stream.next(), 2, job, stream.use())), Boom);
    CHECK(stream.taken == 2);
  });
}

TEST_CASE("inputs that have ended or thrown are not asked again") {
  for (const bool throws : {false, true}) {
    explore([throws] {
      Stream stream;
      const auto next = [&]() -> std::optional<int> {
        if (stream.taken++ == 0) return 0;
        if (throws) throw Boom();
        return std::nullopt;
      };
      const auto run = [&] { must(for_each_in_order(next, 3, same, stream.use())); };
      if (throws) CHECK_THROWS_AS(run(), Boom);
      if (!throws) run();
      CHECK(stream.used == Numbers{0});
      CHECK(stream.taken == 2);
    });
  }
}

TEST_CASE("an exception from use stops the running jobs") {
  explore([] {
    Stream stream;
    const auto use = [](int) { throw Boom(); };
    CHECK_THROWS_AS(must(for_each_in_order(stream.next(), 2, quick_then_stuck, use)), Boom);
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("a timeout stops the running jobs on time") {
  explore([] {
    Stream stream;
    const auto start = std::chrono::steady_clock::now();
    CHECK(for_each_in_order(stream.next(), 2, quick_then_stuck, stream.use(), {.timeout = 1h}) ==
          Status::timed_out);
    CHECK((std::chrono::steady_clock::now() - start) / 1min == 60);
    CHECK(stream.used == Numbers{0, 1});
  });
}

TEST_CASE("a timeout ends a stream whose results are always ready") {
  explore({.schedules = 20}, [] {
    Stream stream;
    int used = 0;
    const auto use = [&](int) { ++used, std::this_thread::sleep_for(25min); };
    CHECK(for_each_in_order(stream.next(), 1, same, use, {.timeout = 1h}) == Status::timed_out);
    CHECK(used == 3);
  });
}

TEST_CASE("a job that gives up at a stop request has no result used, whichever token it saw") {
  for (const bool own_token : {false, true}) {
    explore([own_token] {
      Stream stream;
      const std::stop_source source;
      const auto job = [&](int n, Stop stop) {
        return quick_then_stuck(n, own_token ? source.get_token() : stop);
      };
      Background call([&] {
        return for_each_in_order(stream.next(), 2, job, stream.use(), {.stop = source.get_token()});
      });
      settle();
      source.request_stop();
      CHECK(call.get() == Status::cancelled);
      CHECK(stream.used == Numbers{0, 1});
    });
  }
}

TEST_CASE("a call that is already late or stopped takes no input") {
  explore({.schedules = 20}, [] {
    Stream stream;
    const std::stop_source source;
    source.request_stop();
    const auto run = [&](const OrderOptions& options) {
      return for_each_in_order(stream.next(), 2, same, stream.use(), options);
    };
    CHECK(run({.timeout = 0s}) == Status::timed_out);
    CHECK(run({.stop = source.get_token()}) == Status::cancelled);
    CHECK(stream.taken == 0);
  });
}

TEST_CASE("results flow while the inputs wait, so a result may lead to the next input") {
  explore([] {
    Channel<int> inputs(1);
    Numbers used;
    must(inputs.send(0));
    must(for_each_in_order(inputs, 2, same, [&](int n) {
      used.push_back(n);
      n < 2 ? must(inputs.send(n + 1)) : inputs.close();
    }));
    CHECK(used == Numbers{0, 1, 2});
  });
}

TEST_CASE("inputs that wait can be stopped through their token") {
  explore([] {
    const auto next = [](Stop stop) { return wait_until_stopped(stop), std::optional<int>(); };
    CHECK(for_each_in_order(next, 2, same, [](int) {}, {.timeout = 1h}) == Status::timed_out);
  });
}

TEST_CASE("a range keeps its items, and may be empty; inputs and results may be move-only") {
  explore({.schedules = 10}, [] {
    std::vector<std::string> words{"one", "two"};
    std::string joined;
    const auto own = [](std::string word) {
      return std::make_unique<std::string>(std::move(word));
    };
    const auto use = [&](std::unique_ptr<std::string> word) { joined += *word; };
    must(for_each_in_order(words, 2, own, use));
    must(for_each_in_order(std::vector<std::string>(), 2, own, use));
    const char* const array[] = {"+"};
    must(for_each_in_order(array, 2, own, use));
    CHECK(words[1] == "two");

    const auto next = [&] { return words.empty() ? std::nullopt : std::optional(own("!")); };
    must(for_each_in_order(
        next, 1, [&](auto word) { return words.clear(), std::move(word); }, use));
    CHECK(joined == "onetwo+!");
  });
}

TEST_CASE("a thread that cannot start is reported, once the others have ended") {
  explore([] {
    Stream stream;
    fail_thread_creation(2);
    CHECK_THROWS_AS(must(for_each_in_order(stream.next(), 2, quick_then_stuck, stream.use())),
                    std::system_error);
    CHECK(threads_alive() == 0);
  });
}

TEST_CASE("a limit or a window of 0 or without a bound, and an empty job, are misuse") {
  explore({.schedules = 1}, [] {
    const auto run = [](std::size_t limit, int (*job)(int), const OrderOptions& options) {
      must(for_each_in_order(
          Numbers{1}, limit, job, [](int) {}, options));
    };
    for (const std::size_t bad : {std::size_t{0}, unlimited}) {
      CHECK_THROWS_AS(run(bad, same, {}), std::invalid_argument);
      CHECK_THROWS_AS(run(1, same, {.window = bad}), std::invalid_argument);
    }
    CHECK_THROWS_AS(run(1, nullptr, {}), std::invalid_argument);
  });
}

TEST_CASE("for_each_in_order keeps its promises under random use") {
  use_at_random_under_the_scheduler<OrderedSubject>();
}
