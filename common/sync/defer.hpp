#pragma once

#include <utility>

namespace pools {

// Go's `defer`: runs `action` when the scope ends, by a return or by an exception.
template <typename Action>
class [[nodiscard]] Defer {
 public:
  explicit Defer(Action action) : action_(std::move(action)) {}
  Defer(const Defer&) = delete;
  Defer& operator=(const Defer&) = delete;
  ~Defer() { action_(); }

 private:
  Action action_;
};

}  // namespace pools
