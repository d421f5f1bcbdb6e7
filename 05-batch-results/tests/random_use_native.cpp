#include "05-batch-results/tests/subjects.hpp"
#include "common/testing/contract/random_use.hpp"

using namespace pools::testing;

TEST_CASE("BatchPool keeps its promises on native threads") {
  use_at_random_on_native_threads<CancellingSubject>();
}

TEST_CASE("Batch keeps its promises on native threads") {
  use_at_random_on_native_threads<StreamSubject>();
}

TEST_CASE("for_each_in_order keeps its promises on native threads") {
  use_at_random_on_native_threads<OrderedSubject>();
}

TEST_CASE("a long stream of tiny jobs stays in order, in any window") {
  for (const std::size_t window : {1U, 3U, 64U, 1000U}) {
    int taken = 0;
    int used = 0;
    const auto in_order = [&](int n) { return n == used && ++used < 5'000; };
    const pools::Status status =
        pools::for_each_in_order([&] { return std::optional(taken++); }, 3, [](int n) { return n; },
                                 in_order, {.window = window});
    CHECK(status == pools::Status::cancelled);
    CHECK(used == 5'000);
  }
}

// Here, and not under the scheduler, so that it runs on libc++ too.
TEST_CASE("an error that its reader has taken does not reach the error handler") {
  std::atomic<int> errors = 0;
  {
    const auto failing = [](const std::stop_token&) -> int { throw Boom(); };
    pools::BatchPool pool(1, {.on_error = count_errors(errors)});
    pools::Batch<int> batch(pool);
    must(batch.queue(failing));
    CHECK(must(batch.receive()).has_error());
    const auto unit = must(pool.queue(failing));
    must(unit->wait());
    CHECK(unit->take().has_error());
  }
  CHECK(errors == 0);
}
