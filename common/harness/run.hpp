#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <string>
#include <utility>

#include "common/harness/job.hpp"
#include "common/harness/run_details.hpp"
#include "common/sync/errors.hpp"

namespace pools {

// One run of a variant: an input array, a result array, and the job that leads from one to the
// other. Any thread may call it. `index` counts from 0, so item 1 has index 0.
//
// The base class does the measuring. You do not need to read it.
class Run : public RunDetails {
 public:
  explicit Run(Options options) : RunDetails(std::move(options)) {}

  std::size_t items() const { return options().items; }
  std::size_t workers() const { return options().workers; }
  std::size_t queue() const { return options().queue; }

  // Does the job for one item, and puts the result in that item's own slot. Throws at --fail-at.
  void job(std::size_t index) { store(index, compute(index)); }

  // Its two halves, for designs that carry the result to another thread.
  std::string compute(std::size_t index) { return measure(index, add_prefix); }
  void store(std::size_t index, std::string&& result) { slot_to_fill(index) = std::move(result); }

  // An exception that leaves a thread ends the program. These two put it in the report instead:
  // give the handler to a pool, and use recover on a thread of your own, as in Go.
  ErrorHandler error_handler() {
    return [this](const std::exception_ptr& error) { fail(error); };
  }
  template <typename Action>
  void recover(Action&& action) noexcept {
    try {
      action();
    } catch (...) {
      fail(std::current_exception());
    }
  }

  // For the harness: runs the variant, and returns how long that took.
  std::chrono::nanoseconds execute() {
    return time_of([this] { recover([this] { options().variant->run(*this); }); });
  }
};

}  // namespace pools
