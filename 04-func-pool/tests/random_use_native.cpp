#include "04-func-pool/tests/subjects.hpp"
#include "common/testing/contract/random_use.hpp"

using namespace pools::testing;

TEST_CASE("FuncPool keeps its promises on native threads") {
  use_at_random_on_native_threads<FuncSubject<pools::FuncPool, 8>>();
}

TEST_CASE("RingPool keeps its promises on native threads") {
  use_at_random_on_native_threads<FuncSubject<pools::RingPool, 8>>();
}
