// Exercise 03c, solved.

#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "common/sync/wait_group.hpp"

namespace pools::exercise {

using Job = std::function<std::string(const std::string&)>;

// Runs `job` on each item, in `pool`, and returns the results in the order of the items.
// pool.submit(task) hands the task to another thread, which may begin it at any later time.
template <typename Pool>
std::vector<std::string> run_all(Pool& pool, const std::vector<std::string>& items,
                                 const Job& job) {
  std::vector<std::string> results(items.size());
  WaitGroup group;
  for (std::size_t i = 0; i < items.size(); ++i) {
    group.add(1);  // Here, and not in the task: no wait can come before this line.
    pool.submit([&, i] {
      results[i] = job(items[i]);
      group.done();
    });
  }
  group.wait();
  return results;
}

}  // namespace pools::exercise
