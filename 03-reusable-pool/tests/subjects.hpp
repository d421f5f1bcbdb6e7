#pragma once

// The lesson's pools in the shape that the shared contract tests expect.

#include "03-reusable-pool/basic_pool.hpp"
#include "03-reusable-pool/elastic_pool.hpp"

namespace pools::testing {

struct BasicSubject : BasicPool {
  using BasicPool::BasicPool;
  static constexpr int queue = 0;
};

struct ElasticSubject : ElasticPool {
  explicit ElasticSubject(std::size_t capacity, ErrorHandler on_error = print_error)
      : ElasticPool(capacity, {.on_error = std::move(on_error)}) {}
  static constexpr int queue = 0;
};

// Its workers expire all the time, so that expiry races with everything else.
struct ExpiringSubject : ElasticPool {
  ExpiringSubject(std::size_t capacity, ErrorHandler on_error)
      : ElasticPool(capacity, {.idle_timeout = std::chrono::microseconds(20),
                               .on_error = std::move(on_error)}) {}
};

}  // namespace pools::testing
