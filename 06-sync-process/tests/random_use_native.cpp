#include "06-sync-process/tests/subjects.hpp"
#include "common/testing/contract/random_use.hpp"

using namespace pools::testing;

TEST_CASE("SyncPool keeps its promises on native threads") {
  use_at_random_on_native_threads<SyncSubject>();
}
