#pragma once

// The way from a variable of the tested code to an address, spelt as that code would spell it:
// `alice.balance`, `forks[2]` or `job->id`. Nothing here remembers anything.

#include <optional>
#include <string>

#include "common/checker/report/frames.hpp"

namespace pools::testing::detail {

struct Path {
  Value value;             // where it leads
  std::string name;        // it has none if it starts at `this`
  std::string short_name;  // from the first member of the tested code, if a test owns the object
  bool is_own = false;     // the tested code declares it
  bool is_member = false;
  bool is_blurred = false;   // a bit-field, or inside a union: its bytes are not its value
  Address holder = 0;        // the container, future or the like that stands for it in the state
  bool is_nameless = false;  // so that it goes by the name of its holder
};

Path path_to(const Declared& variable);

// Goes on to the part that holds the address. It stops at a library's object, unless told not to.
Path innermost(Path path, Address address, bool enters_library = false);

struct OnStack {
  Declared variable;
  std::size_t depth;
};
std::optional<OnStack> find_on_stack(const Thread& owner, Address address);
const Declared* find_global(Address address);

// The whole object or element that holds the address, by the fewest pointers from the oldest
// variable, which is usually its owner.
std::optional<Path> find_by_pointers(const Thread& caller, Address address);

}  // namespace pools::testing::detail
