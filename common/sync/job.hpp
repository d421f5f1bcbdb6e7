#pragma once

// A job that has an answer may leave out its stop token, and may return nothing.

#include <concepts>
#include <functional>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "common/sync/status.hpp"

namespace pools {

// Calls `job(args..., stop)`, or `job(args...)` if the job takes no token.
template <typename Job, typename... Args>
decltype(auto) call_job(Job& job, const std::stop_token& stop, Args&&... args) {
  if constexpr (std::invocable<Job&, Args..., const std::stop_token&>) {
    return std::invoke(job, std::forward<Args>(args)..., stop);
  } else {
    return std::invoke(job, std::forward<Args>(args)...);
  }
}

// What that call returns, as a value.
template <typename Job, typename... Args>
using ValueOf = std::decay_t<decltype(call_job(std::declval<std::decay_t<Job>&>(), {},
                                               std::declval<Args>()...))>;

// Returns `call()`, in a form that can be stored even if it is void.
template <typename Call>
Storable<std::decay_t<std::invoke_result_t<Call&>>> value_of(Call call) {
  if constexpr (std::is_void_v<std::invoke_result_t<Call&>>) {
    call();
    return {};
  } else {
    return call();
  }
}

}  // namespace pools
