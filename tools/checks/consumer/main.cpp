// Includes every mechanism, to show that each one's headers were shipped, and uses one.

#include <atomic>

#include "00-unbounded/goroutines.hpp"
#include "02-semaphore/joined_threads.hpp"
#include "02-semaphore/semaphore.hpp"
#include "03-reusable-pool/basic_pool.hpp"
#include "03-reusable-pool/elastic_pool.hpp"
#include "03-reusable-pool/retry.hpp"
#include "04-func-pool/func_pool.hpp"
#include "04-func-pool/ring_pool.hpp"
#include "05-batch-results/batch.hpp"
#include "05-batch-results/in_order.hpp"
#include "06-sync-process/sync_pool.hpp"
#include "common/sync/wait_group.hpp"

int main() {
  std::atomic<int> sum = 0;
  pools::ElasticPool pool(2);
  for (int n = 1; n <= 100; ++n) pools::must(pool.submit([&sum, n] { sum += n; }));
  pools::must(pool.wait());
  return sum == 5050 ? 0 : 1;
}
