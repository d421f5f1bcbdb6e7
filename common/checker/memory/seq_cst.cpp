#include "common/checker/memory/seq_cst.hpp"

#include <array>
#include <bitset>

namespace pools::testing::detail {
namespace {

constexpr std::uint64_t operations_kept = 256;

struct Logged : Operation {
  Moment moment{};
  Clock knew;
};

struct Log {
  std::array<Logged, operations_kept> ring;
  std::uint64_t next = 1;
  bool has_fence = false;

  Logged& operator[](std::uint64_t number) { return ring[number % operations_kept]; }
};
Log& operations = *new Log;

void write_next(const Operation& operation) {
  Logged& logged = operations[operations.next];
  static_cast<Operation&>(logged) = operation;
  logged.moment = this_moment();
  logged.knew = clock_of(*self);
}

// Follows all that must come after the newest operation, and sees if that leads back to it.
class CircleSearch {
 public:
  explicit CircleSearch(std::uint64_t first) : first_(first) {}

  bool finds_one() {
    as_earlier_at_its_atomic(last_);
    return found_;
  }

 private:
  using Visited = std::bitset<operations_kept>;

  static bool is_new(Visited& visited, std::uint64_t number) {
    const bool was_new = !visited[number % operations_kept];
    visited[number % operations_kept] = true;
    return was_new;
  }

  static bool happens_before(std::uint64_t a, std::uint64_t b) {
    return a < b && operations[a].moment.is_known_to(operations[b].knew);
  }

  // For an operation, it is what its thread does next that must happen before.
  static bool strongly_happens_before(std::uint64_t a, std::uint64_t b) {
    Moment after = operations[a].moment;
    if (operations[a].releases && operations[a].address != 0) ++after.time;
    return a < b && after.is_known_to(operations[b].knew);
  }

  void as_earlier_at_its_atomic(std::uint64_t a) {
    if (!is_new(earlier_, a)) return;
    for (std::uint64_t b = first_; b <= last_ && !found_; ++b) {
      if (operations[b].address == operations[a].address &&
          operations[b].rank > operations[a].rank) {
        as_later_at_its_atomic(b);
      }
    }
  }

  void as_later_at_its_atomic(std::uint64_t b) {
    if (!is_new(later_, b)) return;
    if (operations[b].is_seq_cst) as_ordered(b);
    for (std::uint64_t q = b + 1; q <= last_ && operations.has_fence; ++q) {
      if (operations[q].address == 0 && happens_before(b, q)) as_ordered(q);
    }
  }

  void as_ordered(std::uint64_t p) {
    if (found_ || !is_new(ordered_, p)) return;
    const bool is_fence = operations[p].address == 0;
    found_ = p == last_ || (is_fence && happens_before(p, last_));
    if (!is_fence) as_earlier_at_its_atomic(p);
    for (std::uint64_t q = p + 1; q <= last_ && !found_; ++q) {
      if (operations[q].is_seq_cst && strongly_happens_before(p, q)) as_ordered(q);
      if (is_fence && operations[q].address != 0 && happens_before(p, q)) {
        as_earlier_at_its_atomic(q);
      }
    }
  }

  std::uint64_t first_;
  std::uint64_t last_ = operations.next;
  Visited earlier_;
  Visited later_;
  Visited ordered_;
  bool found_ = false;
};

}  // namespace

void reset_operations() {
  operations.next = 1;
  operations.has_fence = false;
}

std::uint64_t next_operation() { return operations.next; }

bool keeps_seq_cst_order(const Operation& operation) {
  if (!operation.is_seq_cst && !operations.has_fence) return true;
  write_next(operation);
  // Only a missed store leads back in time, so a circle can reach no further back than this.
  std::uint64_t first = operation.oldest_missed;
  for (std::uint64_t number = operations.next; number >= first; --number) {
    first = std::min(first, operations[number].oldest_missed);
    if (operations.next - first >= operations_kept) return false;
  }
  return !CircleSearch(first).finds_one();
}

void log_operation(const Operation& operation) {
  write_next(operation);
  operations.has_fence = operations.has_fence || operation.address == 0;
  ++operations.next;
}

}  // namespace pools::testing::detail
