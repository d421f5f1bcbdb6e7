#include "02-semaphore/tests/random_requests.hpp"

TEST_CASE("random requests on native threads neither exceed nor leak a unit") {
  for (std::uint64_t seed = 1; seed <= 40; ++seed) pools::testing::request_at_random(seed, 30);
}
