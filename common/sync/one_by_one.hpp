#pragma once

#include <iterator>
#include <optional>
#include <type_traits>
#include <utility>

namespace pools {

// These find a range's ends as a range-for does, whether they are methods or free functions.
namespace ends {
using std::begin;
using std::end;

template <typename Range>
auto begin_of(Range& range) -> decltype(begin(range)) {
  return begin(range);
}
template <typename Range>
auto end_of(Range& range) {
  return end(range);
}
}  // namespace ends

template <typename Range>
concept Iterable = requires(Range& range) {
  ends::begin_of(range);
};

// Go's iter.Pull. Returns a function that gives a copy of the range's next item, or nothing at the
// end. It touches the range only when it is called, because a step may have to wait for its item.
template <Iterable Range>
auto one_by_one(Range& range) {
  using Iterator = decltype(ends::begin_of(range));
  using Item = std::decay_t<decltype(*std::declval<Iterator&>())>;
  return [&range, place = std::optional<Iterator>()]() mutable -> std::optional<Item> {
    if (place) {
      ++*place;
    } else {
      place.emplace(ends::begin_of(range));
    }
    if (*place == ends::end_of(range)) return std::nullopt;
    return std::optional<Item>(std::in_place, **place);
  };
}

}  // namespace pools
