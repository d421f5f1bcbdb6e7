#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <span>
#include <stop_token>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/sync/defer.hpp"
#include "common/sync/job.hpp"
#include "common/sync/one_by_one.hpp"
#include "common/sync/pool/tuned_wait.hpp"
#include "common/sync/task.hpp"

namespace pools {

struct OrderOptions {
  std::optional<std::size_t> window{};  // inputs taken and not yet used; by default, 8 x the limit
  Timeout timeout = forever;            // for the whole call
  std::stop_token stop{};
};

// A circle of slots, in which results wait for their turn. Input number n has slot n % size.
//
// The invariant: begun_ - used_ <= size. So when an input is taken, the result that had its slot
// before has been used.
template <typename Out>
class Window {
 public:
  // A slot is its worker's until it is ready, and then the reader's. So neither needs the lock to
  // touch the value or the error. A ready slot that has neither marks the end of the inputs.
  struct Slot {
    std::optional<Out> value;
    std::exception_ptr error;
    bool ready = false;
  };

  explicit Window(std::size_t size) : slots_(require_count(size, "the window")) {}

  Slot& slot(std::uint64_t number) { return slots_[number % slots_.size()]; }

  // A worker's life. `fill_next()` takes the next input, fills its slot, and returns that slot.
  template <typename Fill>
  void work(Fill fill_next) {
    Lock lock = lock_patiently(mutex_);
    while (wait_for_room(lock)) {
      ++begun_;
      lock.unlock();
      Slot& filled = fill_next();
      lock = lock_patiently(mutex_);
      filled.ready = true;
      if (!filled.value) closed_ = true;  // Nothing after an error, or after the end, will be used.
      if (slot(used_).ready) has_result_.notify_one();
    }
  }

  // Waits for the oldest slot, however many newer ones are ready. Returns it with the ready slots
  // that follow it, so that the reader locks once for many.
  Result<std::span<Slot>> wait_for_oldest(Deadline deadline) {
    Lock lock = lock_patiently(mutex_);
    const Status waited =
        has_result_.wait(lock, deadline, [this] { return cancelled_ || slot(used_).ready; });
    if (waited != Status::ok) return {waited};
    if (cancelled_) return {Status::cancelled};
    const std::span<Slot> rest = std::span(slots_).subspan(used_ % slots_.size());
    // Tuning: the workers get no room until all of these are used, so take only a few.
    const std::size_t most = std::min(rest.size(), slots_.size() / 4);
    std::size_t count = 1;
    while (count < most && rest[count].ready) ++count;
    return {Status::ok, rest.first(count)};
  }

  void give_back(std::span<Slot> used) {
    Lock lock = lock_patiently(mutex_);
    for (Slot& each : used) each.ready = false;
    used_ += used.size();
    has_room_.notify_one();
  }

  void cancel() {
    Lock lock = lock_patiently(mutex_);
    closed_ = cancelled_ = true;
    has_room_.notify_all();
    has_result_.notify_all();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  bool is_full() const { return begun_ - used_ == slots_.size(); }

  // Returns false when no more inputs are wanted.
  bool wait_for_room(Lock& lock) {
    hurry_the_reader();
    if (is_full()) {
      must(has_room_.wait(lock, Deadline::never(), [this] { return closed_ || !is_full(); }));
      has_room_.notify_one();  // There may be room for the next worker too.
    }
    return !closed_;
  }

  // Tuning: ends the reader's nap as the window fills, so that the workers need not wait for it.
  void hurry_the_reader() {
    if (begun_ - used_ == slots_.size() / 2 || is_full()) has_result_.notify_all();
  }

  std::mutex mutex_;  // guards everything below
  std::vector<Slot> slots_;
  std::uint64_t begun_ = 0;  // inputs that are taken, or about to be
  std::uint64_t used_ = 0;
  bool closed_ = false;
  bool cancelled_ = false;
  SpinningCondition has_room_;
  NappingCondition has_result_;
};

template <typename F>
concept InputSource = std::invocable<F&> || std::invocable<F&, const std::stop_token&>;

// The inputs, which the workers take in turn. They have a mutex of their own, so that results still
// flow while `next` waits for an input.
template <typename Next>
struct Inputs {
  Next next;
  std::mutex mutex{};  // guards `next`, and everything below
  std::uint64_t taken = 0;
  bool open = true;

  // Once `next` has given nothing, or has thrown, it is not called again.
  ValueOf<Next> take(const std::stop_token& stop) {
    if (!std::exchange(open, false) || stop.stop_requested()) return std::nullopt;
    ValueOf<Next> input = call_job(next, stop);
    open = input.has_value();
    return input;
  }
};

// On a worker: runs the job for the next input.
template <typename Out, typename Next, typename Job>
auto& fill_next_slot(Window<Out>& window, Inputs<Next>& inputs, Job& job,
                     const std::stop_token& stop) {
  std::unique_lock turn = lock_patiently(inputs.mutex);
  auto& slot = window.slot(inputs.taken++);
  try {
    auto input = inputs.take(stop);
    turn.unlock();
    if (!input) return slot;
    slot.value.emplace(value_of([&] { return call_job(job, stop, std::move(*input)); }));
  } catch (...) {
    slot.error = std::current_exception();
  }
  return slot;
}

// On the calling thread: gives each result to `use`.
template <typename Out, typename Use>
Status use_results(Window<Out>& window, Use& use, Deadline deadline, const std::stop_token& stop) {
  using Answer = std::invoke_result_t<Use&, Out>;
  static_assert(std::is_void_v<Answer> || std::same_as<Answer, bool>, "use returns void or bool");
  while (true) {
    const auto oldest = window.wait_for_oldest(deadline);
    if (oldest.status != Status::ok) return oldest.status;
    for (auto& slot : *oldest.value) {
      if (stop.stop_requested()) return Status::cancelled;  // A job that saw it may have given up.
      if (slot.error) std::rethrow_exception(slot.error);
      if (!slot.value) return Status::ok;
      if (deadline.has_passed()) return Status::timed_out;
      if constexpr (std::is_void_v<Answer>) {
        use(std::move(*slot.value));
      } else if (!use(std::move(*slot.value))) {
        return Status::cancelled;
      }
      slot.value.reset();
    }
    window.give_back(*oldest.value);
  }
}

// Does what `for (input : inputs) use(job(input));` does, with `limit` jobs at once. `next()` gives
// the next input in a std::optional, or nothing at the end. The end need never come.
//
// - `use` runs on the calling thread, in the order of the inputs. `job` and `next` run on workers,
//   `next` on one at a time. Those two may take a std::stop_token as their last parameter.
// - At most `window` inputs are taken and not yet used, however slow one job or `use` is.
// - It says ok when every result has been used, timed_out after the timeout, and cancelled after a
//   stop request or when `use` returns false. The first exception in the order of the inputs is
//   thrown again here, after the results before it; later ones are dropped.
// - However it ends, it raises the stop token, and returns only when its threads have ended.
template <InputSource Next, typename Job, typename Use>
Status for_each_in_order(Next next, std::size_t limit, Job job, Use use,
                         const OrderOptions& options = {}) {
  require_count(limit, "the limit");
  require_function(next, "the source of inputs");
  require_function(job, "the job");
  require_function(use, "the use of results");
  using In = typename ValueOf<Next>::value_type;
  Window<Storable<ValueOf<Job, In>>> window(options.window.value_or(8 * limit));
  const Deadline deadline = Deadline::after(options.timeout);
  if (deadline.has_passed()) return Status::timed_out;

  std::stop_source stop;
  const std::stop_token token = stop.get_token();
  const auto cancel = [&] {
    window.cancel();  // First: what a job returns once it has seen the token must not be used.
    stop.request_stop();
  };
  const std::stop_callback cancel_on_request(options.stop, cancel);

  Inputs<Next> inputs{std::move(next)};
  const auto fill_next = [&]() -> auto& { return fill_next_slot(window, inputs, job, token); };
  std::vector<std::jthread> workers(limit);
  const Defer cancel_before_joining(cancel);
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] { window.work(fill_next); });
  }
  return use_results(window, use, deadline, options.stop);
}

// The same, for a range: a container, a view, a directory. Each job gets a copy of its input.
template <Iterable Range, typename Job, typename Use>
Status for_each_in_order(Range&& range, std::size_t limit, Job job, Use use,
                         const OrderOptions& options = {}) {
  return for_each_in_order(one_by_one(range), limit, std::move(job), std::move(use), options);
}

}  // namespace pools
