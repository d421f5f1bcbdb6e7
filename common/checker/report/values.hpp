#pragma once

// Reads the tested code's memory by its types, and puts what it finds into a few characters.
// Nothing here trusts that memory: it may be half made, or freed.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "common/checker/report/debug_info.hpp"

namespace pools::testing::detail {

// Something of a known type at a known address.
struct Value {
  const Entry* type = nullptr;  // without aliases
  Address address = 0;

  bool contains(Address inner) const { return inner - address < size_of(type); }
  Value part(const Entry& member) const {
    return {without_aliases(member.type), address + static_cast<Address>(member.offset)};
  }
  Value element(std::size_t index) const { return {type, address + index * size_of(type)}; }
};

// The data members and the base classes.
const std::vector<const Entry*>& parts_of(const Entry& type);

// A member, however deep among the parts. Its type is null if there is none of that name.
Value field(Value whole, std::string_view name);

// The number or pointer there, or 0 if it cannot be read.
std::uint64_t word_in(Value value);
Value target_of(Value pointer);  // its type is null unless all of it can be read
bool can_read(Value value);

// The learner does not look inside the library's code, or inside a class that only holds values.
inline bool is_sealed(const Entry& entry) {
  return entry.author == Author::library || entry.author == Author::holder;
}
bool is_library_class(const Entry* type, std::initializer_list<std::string_view> prefixes);

// The pointer inside a unique_ptr or a shared_ptr, or a null type for anything else.
Value owning_pointer_in(Value value);

// A number, a bool, an enum, a pointer, or an atomic of one: up to 8 bytes, which say it all.
bool is_scalar(const Entry* type);

// Whether a container shows the values of such elements.
bool is_small(const Entry* type);

// These are empty if the value is not known, or cannot be put briefly.
std::string show(Value value);          // as in `7`, `true` or `size 2: [10, 20]`
std::string show_element(Value value);  // more briefly, as in `"ann"` or `{1, 2}`
std::string show_scalar(const Entry* type, std::int64_t bits);

}  // namespace pools::testing::detail
