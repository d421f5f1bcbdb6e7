// Half of the seeds walk at random, which finds bugs that need many switches close together. The
// other half go by priority, after PCT (probabilistic concurrency testing): the highest priority
// runs, and at a few change points the running thread drops to the bottom. That finds bugs that
// need one thread to stand still for a long time. PCT proper spreads its change points over a
// schedule of known length; here the seed picks their average distance instead.

#include "common/testing/scheduler/strategy.hpp"

#include "common/testing/scheduler/core.hpp"

namespace pools::testing::detail {
namespace {

// With no limit, waiters could keep each other awake, and settle() would never return.
constexpr int max_spurious_wakeups = 8;

// "Odds" of n mean once in n times, and 0 means never.
struct Strategy {
  std::uint64_t random_state;
  bool by_priority;
  std::uint64_t change_odds;
  std::uint64_t spurious_odds;
  std::uint64_t timeout_odds;
  std::uint64_t stall_odds;
  bool steps_before_unlock;
  std::int64_t lowest_priority;
};
Strategy strategy;

// SplitMix64: unlike the distributions of <random>, it gives the same numbers with any library.
std::uint64_t below(std::uint64_t limit) {
  std::uint64_t bits = strategy.random_state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return (bits ^ (bits >> 31)) % limit;
}

bool once_in(std::uint64_t odds) { return odds != 0 && below(odds) == 0; }

std::uint64_t power_of_two(std::uint64_t from, std::uint64_t to) {
  return std::uint64_t{1} << (from + below(to - from + 1));
}

Thread& highest_priority(const Candidates& runnable) {
  Thread* best = runnable.threads[0];
  for (int i = 1; i < runnable.count; ++i) {
    if (runnable.threads[i]->priority > best->priority) best = runnable.threads[i];
  }
  return *best;
}

}  // namespace

void start_strategy(std::uint64_t seed) {
  strategy = {};
  strategy.random_state = seed;
  strategy.by_priority = seed % 2 == 0;
  strategy.change_odds = strategy.by_priority ? power_of_two(2, 7) : power_of_two(0, 2);
  if (run->job.spurious_wakeups && seed % 3 == 0) strategy.spurious_odds = power_of_two(2, 6);
  if (run->job.early_timeouts && seed % 5 != 0) strategy.timeout_odds = power_of_two(1, 6);
  if (once_in(2)) strategy.stall_odds = power_of_two(0, 2);
  strategy.steps_before_unlock = once_in(4);
}

Thread& pick_next(const Candidates& runnable) {
  const bool change = once_in(strategy.change_odds);
  if (strategy.by_priority) {
    if (change) demote(*self);
    return highest_priority(runnable);
  }
  return self->wait == Wait::nothing && !change ? *self : *pick_any(runnable);
}

Thread* pick_any(const Candidates& candidates) {
  if (candidates.count == 0) return nullptr;
  return candidates.threads[below(static_cast<std::uint64_t>(candidates.count))];
}

std::int64_t first_priority() { return static_cast<std::int64_t>(below(INT32_MAX)); }

void demote(Thread& thread) { thread.priority = --strategy.lowest_priority; }

bool wants_spurious_wakeup(bool about_to_settle) {
  if (strategy.spurious_odds == 0 || run->spurious_wakeups == max_spurious_wakeups) return false;
  // A test settles just before it checks who is blocked: the best moment to try a waiter.
  return once_in(about_to_settle ? 2 : strategy.spurious_odds);
}

bool wants_early_timeout() { return once_in(strategy.timeout_odds); }

bool wants_stall_before_wait() { return once_in(strategy.stall_odds); }

bool wants_step_before_unlock() { return strategy.steps_before_unlock; }

}  // namespace pools::testing::detail
