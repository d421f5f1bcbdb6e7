#pragma once

#include <iterator>
#include <optional>
#include <utility>

#include "common/sync/status.hpp"

namespace pools {

// Makes a range-for out of `source.receive()`, like Go's `for item := range channel`. The loop ends
// when the source says closed. A loop cannot return any other refusal, so it throws Refused.
template <typename Source, typename T>
class ReceiveIterator {
 public:
  explicit ReceiveIterator(Source& source) : source_(&source) { ++*this; }

  T& operator*() { return *item_; }
  bool operator==(std::default_sentinel_t) const { return !item_.has_value(); }

  ReceiveIterator& operator++() {
    item_.reset();  // The last item may own something: let go of it before a long wait.
    Result<T> next = source_->receive();
    if (next.value) {
      item_.emplace(std::move(*next.value));
    } else if (next.status != Status::closed) {
      throw Refused(next.status);
    }
    return *this;
  }

 private:
  Source* source_;
  std::optional<T> item_;
};

}  // namespace pools
