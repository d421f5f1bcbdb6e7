#include "03-reusable-pool/tests/subjects.hpp"
#include "common/testing/contract/random_use.hpp"

using namespace pools::testing;

TEST_CASE("BasicPool keeps its promises on native threads") {
  use_at_random_on_native_threads<BasicSubject>();
}

TEST_CASE("ElasticPool keeps its promises on native threads") {
  use_at_random_on_native_threads<ExpiringSubject>();
}
