#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/sync/status.hpp"

namespace pools {

// Cores trade memory in lines of this size. Two variables on one line fight as if they were one.
inline constexpr std::size_t cache_line = 64;

// A bounded first-in, first-out queue for many threads, with no lock and no waiting: a call that
// cannot go on says so. The idea of a turn number in each slot is Dmitry Vyukov's.
//
// Pushes are numbered 0, 1, 2... and so are pops; number n uses slot n % capacity. A thread claims
// a number by raising `tail_` or `head_`, and then has the slot to itself until it raises the
// slot's turn:
//
//     turn 2n: empty, waiting for push n   ->   turn 2n + 1: full, waiting for pop n
//
// A thread that stalls between those two steps holds up that one slot. Until it goes on, the ring
// looks empty (or full) at that point to the others.
//
// Memory orders. A turn hands the slot's contents from thread to thread, for which release and
// acquire would do. It is also one half of the handshake in parking.hpp, so it is seq_cst, except
// where a pusher stores it: see try_sign_off there. A claim carries no data, but it is seq_cst too:
// a thread about to park must not inspect the slot of a number that is long gone.
template <typename T, std::size_t alignment = cache_line>
class Ring {
  static_assert(std::is_nothrow_move_constructible_v<T>,
                "items must move without throwing: wrap this type in a std::unique_ptr");

 public:
  explicit Ring(std::size_t capacity) : slots_(require_count(capacity, "the queue's capacity")) {
    // relaxed: no other thread can see the ring yet.
    for (std::size_t n = 0; n < capacity; ++n) slots_[n].turn.store(2 * n, relaxed);
  }

  // Returns ok, full or closed. Moves from `item` only when it returns ok.
  Status try_push(T& item) {
    Number n = tail_.load(relaxed);  // relaxed: only a guess, which the claim confirms
    while (true) {
      if ((n & closed_bit) != 0) return Status::closed;
      Slot& slot = slot_of(n);
      const Number turn = slot.turn.load(seq_cst);
      if (turn < 2 * n) return Status::full;                 // Last lap's item is still there.
      if (tail_.compare_exchange_weak(n, n + 1, seq_cst)) {  // On failure, this reloads n.
        slot.item.emplace(std::move(item));
        slot.turn.store(2 * n + 1, std::memory_order_release);
        return Status::ok;
      }
    }
  }

  std::optional<T> try_pop() {
    Number n = head_.load(seq_cst);  // seq_cst: parking may rest on the answer "empty"
    while (true) {
      Slot& slot = slot_of(n);
      if (slot.turn.load(seq_cst) < 2 * n + 1) return std::nullopt;  // Push n has not finished.
      if (head_.compare_exchange_weak(n, n + 1, seq_cst)) {
        std::optional<T> item(std::move(*slot.item));
        slot.item.reset();
        slot.turn.store(2 * (n + slots_.size()), seq_cst);
        return item;
      }
    }
  }

  // The flag lives in `tail_`, so that "is it open?" and "I claim n" are one atomic step, and no
  // push can slip in after the close. seq_cst: it takes its place among the claims.
  void close() { tail_.fetch_or(closed_bit, seq_cst); }

  // These decide whether a thread parks or retires, hence seq_cst. The counts include pushes that
  // are claimed and not finished.
  bool closed() const { return (tail_.load(seq_cst) & closed_bit) != 0; }
  std::size_t size() const {
    const Number popped = head_.load(seq_cst);  // First, so that it cannot have passed the tail.
    return std::min<std::size_t>(pushes() - popped, slots_.size());
  }
  std::uint64_t pushes() const { return tail_.load(seq_cst) & ~closed_bit; }
  bool can_push() {
    const Number n = pushes();
    return slot_of(n).turn.load(seq_cst) >= 2 * n;
  }
  bool can_pop() {
    const Number n = head_.load(seq_cst);
    return slot_of(n).turn.load(seq_cst) >= 2 * n + 1;
  }

 private:
  using Number = std::uint64_t;  // At a billion pushes a second, 63 bits last for 292 years.
  static constexpr Number closed_bit = Number{1} << 63;
  static constexpr auto relaxed = std::memory_order_relaxed;
  static constexpr auto seq_cst = std::memory_order_seq_cst;

  struct Slot {
    std::atomic<Number> turn;
    std::optional<T> item;
  };

  // A division can cost more than the job, and a power of two needs none.
  Slot& slot_of(Number n) {
    const std::size_t capacity = slots_.size();
    return slots_[(capacity & (capacity - 1)) == 0 ? n & (capacity - 1) : n % capacity];
  }

  std::vector<Slot> slots_;
  alignas(alignment) std::atomic<Number> tail_{0};  // the next push; only pushers write it
  alignas(alignment) std::atomic<Number> head_{0};  // the next pop; only poppers write it
};

}  // namespace pools
