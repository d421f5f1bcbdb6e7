#pragma once

#include <exception>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "common/sync/status.hpp"

namespace pools {

// How a unit of work ended: with a value, with an error, or cancelled before it ran.
template <typename T>
class Outcome {
 public:
  bool has_value() const { return value_.has_value(); }
  bool has_error() const { return error_ != nullptr; }
  bool cancelled() const { return !has_value() && !has_error(); }

  const std::exception_ptr& error() const { return error_; }

  // Rethrows the job's exception if there was one. Returns a T&, or nothing if T is void.
  std::add_lvalue_reference_t<T> value() {
    if (has_error()) std::rethrow_exception(error_);
    if (cancelled()) throw std::logic_error("a cancelled unit has no value");
    if constexpr (!std::is_void_v<T>) return *value_;
  }

 private:
  template <typename>
  friend class Unit;

  std::optional<Storable<T>> value_;
  std::exception_ptr error_;
};

}  // namespace pools
