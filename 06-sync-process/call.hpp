#pragma once

#include <exception>
#include <optional>
#include <stop_token>
#include <utility>

#include "06-sync-process/handlers.hpp"
#include "common/sync/job.hpp"
#include "common/sync/pool/tuned_wait.hpp"

namespace pools {

// One call in flight. The caller and the worker own it together, through a std::shared_ptr: a
// caller that runs out of time walks away, and the worker must still have somewhere to write.
template <typename In, typename Out>
struct Call {
  explicit Call(In&& in) : input(std::move(in)) {}

  // On the worker, with no lock held.
  void run(const Handler<In, Out>& handler) {
    try {
      output.emplace(value_of([&] { return handler(std::move(*input), stop.get_token()); }));
    } catch (...) {
      error = std::current_exception();
    }
    input.reset();
  }

  // On the caller, once the call is answered.
  Storable<Out> take_output() {
    if (error) std::rethrow_exception(std::exchange(error, nullptr));
    return std::move(*output);
  }

  // These three belong to the worker until the call is answered, and then to the caller.
  std::optional<In> input;
  std::optional<Storable<Out>> output;
  std::exception_ptr error;

  std::stop_source stop;

  // Guarded by the pool's mutex. Whichever side gets there first moves the call out of `awaited`.
  enum class State { awaited, answered, abandoned };
  State state = State::awaited;
  SpinningCondition answered;
};

}  // namespace pools
