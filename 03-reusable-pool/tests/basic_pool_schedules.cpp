#include "03-reusable-pool/tests/subjects.hpp"

using Subject = pools::testing::BasicSubject;

#include "03-reusable-pool/tests/hand_off.hpp"
#include "common/testing/contract/random_use.hpp"

TEST_CASE("BasicPool keeps its promises under random use") {
  use_at_random_under_the_scheduler<Subject>();
}
