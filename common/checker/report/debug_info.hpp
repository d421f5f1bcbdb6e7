#pragma once

// The program's own debug information: its functions, their variables, and the types of those.
// It reads DWARF version 4, which flags.txt asks for, and only what is needed to name an address.

#include <cstdint>
#include <string_view>
#include <vector>

#include "common/checker/core/record.hpp"
#include "common/checker/report/authors.hpp"

namespace pools::testing::detail {

// The numbers are the DWARF standard's.
enum class Tag : std::uint64_t {
  array = 0x01,
  class_type = 0x02,
  enumeration = 0x04,
  parameter = 0x05,
  block = 0x0b,
  member = 0x0d,
  pointer = 0x0f,
  reference = 0x10,
  unit = 0x11,
  structure = 0x13,
  alias = 0x16,
  union_type = 0x17,
  base_class = 0x1c,
  dimension = 0x21,
  base_type = 0x24,
  const_type = 0x26,
  enumerator = 0x28,
  function = 0x2e,
  template_type = 0x2f,
  variable = 0x34,
  volatile_type = 0x35,
  restrict_type = 0x37,
  rvalue_reference = 0x42,
  atomic_type = 0x47,
};

// One node of the tree. Which fields mean anything depends on its tag.
struct Entry {
  Tag tag{};
  std::string_view name;
  const Entry* type = nullptr;
  const Entry* origin = nullptr;  // the declaration, which may hold the name and the type
  const Entry* first_child = nullptr;
  const Entry* next = nullptr;
  Author author = Author::unknown;
  bool in_library = false;
  bool is_declaration = false;  // or a virtual base class: neither has a fixed place
  bool is_generated = false;    // the compiler wrote it
  bool is_bit_field = false;

  std::uint64_t size = 0;      // in bytes; for a dimension, in elements
  std::uint64_t encoding = 0;  // of a base type
  std::int64_t offset =
      0;  // of a member in its class, or a variable in its frame; an enumerator's value
  bool is_in_frame = false;
  bool frame_is_at_caller = false;  // offsets count from the caller's frame, not the frame pointer
  Address address = 0;              // of a global variable or a function
  std::string_view ranges;  // of a block that lies in pieces: .debug_ranges, from its list onwards
};

// Empty if the program has none. The first call reads it.
const std::vector<Entry>& debug_info();

const Entry* without_aliases(const Entry* type);  // and without const or volatile
bool is_pointer(const Entry& type);               // or a reference
std::uint64_t size_of(const Entry* type);         // 0 if it is not known

}  // namespace pools::testing::detail
