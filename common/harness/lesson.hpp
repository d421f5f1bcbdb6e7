#pragma once

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <optional>

namespace pools {

class Run;

// The most threads that a variant may have alive, the main thread included.
struct ThreadBound {
  std::size_t per_item = 0;
  std::size_t per_worker = 0;
  std::size_t extra = 1;

  std::size_t of(std::size_t items, std::size_t workers) const {
    return per_item * items + per_worker * workers + extra;
  }
};

inline constexpr ThreadBound main_thread_only{};
inline constexpr ThreadBound items_plus_one{.per_item = 1};
inline constexpr ThreadBound workers_plus_one{.per_worker = 1};

// One way to get the items done, and what the harness should expect of it.
struct Variant {
  const char* name;
  void (*run)(Run&);
  const char* summary;
  const char* mirrors;  // the post and its heading
  ThreadBound bound = workers_plus_one;
  std::optional<ThreadBound> claimed = std::nullopt;  // the post's bound: reported, not checked
  bool has_queue = false;
  bool appends = false;  // the result array starts empty, and any order is right
  std::chrono::nanoseconds default_work{0};
};

struct Lesson {
  const char* name;
  std::size_t default_items = 100'000;
  std::size_t workers_per_cpu = 1;
  bool limits_jobs = true;                  // no more than --workers jobs may run at once
  std::initializer_list<Variant> variants;  // the first is the default
};

}  // namespace pools
