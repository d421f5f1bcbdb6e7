#pragma once

#include <concepts>
#include <memory>
#include <stop_token>
#include <utility>

#include "common/sync/job.hpp"
#include "common/sync/task.hpp"

namespace pools {

// What one worker of a SyncPool runs for each call. What it captures is that worker's own state,
// such as a connection or a buffer, and needs no lock.
template <typename In, typename Out>
using Handler = Function<Out(In, std::stop_token)>;

// Makes a handler for each new worker. It runs inside resize, so a resize from here is told
// would_deadlock.
template <typename In, typename Out>
using Factory = Function<Handler<In, Out>()>;

// A job without state is a plain function, which may leave out the stop token.
template <typename F, typename In>
concept JobFunction = std::invocable<F&, In> || std::invocable<F&, In, const std::stop_token&>;

// A factory whose handlers all call the same `function`.
template <typename In, typename Out, JobFunction<In> F>
Factory<In, Out> share(F function) {
  require_function(function, "the pool's function");
  return [shared = std::make_shared<F>(std::move(function))]() -> Handler<In, Out> {
    return [shared](In input, const std::stop_token& stop) -> Out {
      return call_job(*shared, stop, std::move(input));
    };
  };
}

}  // namespace pools
