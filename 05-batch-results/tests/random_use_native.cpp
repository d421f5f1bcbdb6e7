#include "05-batch-results/tests/subjects.hpp"
#include "common/testing/contract/random_use.hpp"

using namespace pools::testing;

TEST_CASE("BatchPool keeps its promises on native threads") {
  use_at_random_on_native_threads<CancellingSubject>();
}

TEST_CASE("Batch keeps its promises on native threads") {
  use_at_random_on_native_threads<StreamSubject>();
}
