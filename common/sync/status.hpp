#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace pools {

// How a call ended. Anything but `ok` is a refusal, which is part of normal life and so is a
// value. Misuse, such as a capacity of 0, is a bug in the caller and so is an exception.
// clang-format off
enum class [[nodiscard]] Status {
  ok,
  full,            // no room, and the caller would not or may not wait for it
  closed,          // takes no more work, or has no more to give
  timed_out,       // not ready in the time allowed; try_receive and try_wait allow none
  cancelled,       // somebody asked for it to stop
  would_deadlock,  // the caller would have to wait for itself
};
// clang-format on

inline const char* to_string(Status status) {
  switch (status) {
    case Status::ok:
      return "ok";
    case Status::full:
      return "full";
    case Status::closed:
      return "closed";
    case Status::timed_out:
      return "timed out";
    case Status::cancelled:
      return "cancelled";
    case Status::would_deadlock:
      return "would deadlock";
  }
  return "unknown";
}

// No variable can hold a void, so the empty type std::monostate stands in for it.
template <typename T>
using Storable = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

// A value, or the reason why there is none. `value` is set exactly when `status` is ok.
template <typename T>
struct [[nodiscard]] Result {
  Status status;
  std::optional<Storable<T>> value = std::nullopt;
};

// A refusal as an exception, for code that cannot return it.
struct Refused : std::runtime_error {
  explicit Refused(Status why)
      : std::runtime_error(std::string("refused: ") + to_string(why)), status(why) {}
  Status status;
};

// For a caller that expects no refusal. This is Go's `if err != nil { panic(err) }`.
inline void must(Status status) {
  if (status != Status::ok) throw Refused(status);
}

template <typename T>
Storable<T> must(Result<T> result) {
  if (!result.value) throw Refused(result.status);
  return std::move(*result.value);
}

// As a limit, this means "none". It is also what -1 becomes, which means the same in Go's ants.
inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

// These return `count`, so that a constructor can check it in its initialiser list.
// A negative number that was converted to std::size_t lies in the upper half of its range.
inline std::size_t require_count(std::size_t count, const char* name) {
  if (count == unlimited) {
    throw std::invalid_argument(std::string(name) + " needs a bound: it cannot be unlimited");
  }
  if (count == 0 || count > unlimited / 2) {
    throw std::invalid_argument(std::string(name) + " must be at least 1");
  }
  return count;
}

// The same, for a limit, which may be `unlimited`.
inline std::size_t require_positive(std::size_t count, const char* name) {
  return count == unlimited ? count : require_count(count, name);
}

}  // namespace pools
