#include "common/checker/report/names.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <utility>

#include "common/checker/core/baton.hpp"
#include "common/checker/memory/heap.hpp"
#include "common/checker/memory/stacks.hpp"
#include "common/checker/report/debug_info.hpp"

namespace pools::testing::detail {
namespace {

constexpr int most_pointers_followed = 3;
constexpr int most_values_visited = 5'000;

// Something of a known type at a known address, and the last name on the way there.
struct Value {
  const Entry* type = nullptr;
  Address address = 0;
  std::string name;
  bool is_opaque = false;   // it is inside the library's object of that name
  bool is_blurred = false;  // it is a bit-field, or inside a union
};

struct Known {
  std::map<Address, const Entry*> functions;
  std::vector<Value> globals;
  std::map<Address, Name> heap_names;  // the heap uses no address twice
};
Known* known = nullptr;

bool contains(const Value& value, Address address) {
  return address - value.address < size_of(value.type);
}

// These hold nothing but their value, so it can be shown.
bool is_thin_wrapper(const Entry& type) {
  return type.name.starts_with("atomic") || type.name.starts_with("__atomic_") ||
         type.name.starts_with("array<");
}

Value member_of(const Value& whole, const Entry& type, const Entry& member) {
  Value part = {member.type, whole.address + static_cast<Address>(member.offset), whole.name,
                whole.is_opaque || (type.in_library && !is_thin_wrapper(type)),
                whole.is_blurred || member.is_bit_field || type.tag == Tag::union_type};
  if (!type.in_library && !member.name.empty() && member.name != "this" &&
      member.name != "__this") {
    // g++ calls the members of a lambda __x, where the lambda says x.
    part.name = member.name.substr(member.name.starts_with("__") ? 2 : 0);
    part.is_opaque = false;
  }
  return part;
}

bool is_part(const Entry& entry) {
  return (entry.tag == Tag::member && !entry.is_declaration) || entry.tag == Tag::base_class;
}

Value element_at(Address address, const Value& array, const Entry* element) {
  const std::uint64_t index = (address - array.address) / size_of(element);
  return {element, array.address + index * size_of(element),
          array.is_opaque ? array.name : array.name + "[" + std::to_string(index) + "]",
          array.is_opaque, array.is_blurred};
}

// The smallest part of `value` that holds the address.
Value innermost(const Value& value, Address address) {
  const Entry& type = *without_aliases(value.type);
  if (type.tag == Tag::array) return innermost(element_at(address, value, type.type), address);
  // A pthread_mutex_t and its kin are unions, of members like __size.
  const Entry* first = type.first_child;
  if (type.tag == Tag::union_type && first != nullptr && first->name.starts_with("__"))
    return value;
  for (const Entry* child = type.first_child; child != nullptr; child = child->next) {
    if (!is_part(*child)) continue;
    const Value part = member_of(value, type, *child);
    const Entry* part_type = without_aliases(part.type);
    const bool is_empty_base =
        child->tag == Tag::base_class && size_of(part_type) <= 1 && !is_thin_wrapper(*part_type);
    if (contains(part, address) && !is_empty_base) return innermost(part, address);
  }
  return value;
}

// Follows the pointers inside a value, to something that holds the address.
class PointerSearch {
 public:
  explicit PointerSearch(Address address) : address_(address) {}

  bool from(const Value& value, int pointers, bool is_array_start = false) {
    const Entry* type = without_aliases(value.type);
    if (type == nullptr || ++visited_ > most_values_visited) return false;
    if (is_pointer(*type)) return through(value, *type, pointers, is_array_start);
    for (const Entry* child = type->first_child; child != nullptr; child = child->next) {
      if (is_part(*child) &&
          from(member_of(value, *type, *child), pointers, child->name == "_M_start")) {
        return true;
      }
    }
    return false;
  }

  Value found;

 private:
  bool through(const Value& pointer, const Entry& type, int pointers, bool is_array_start) {
    Value target = {type.type, 0, pointer.name, pointer.is_opaque && !is_array_start};
    if (size_of(target.type) == 0 || !is_readable(pointer.address, sizeof(Address))) return false;
    std::memcpy(&target.address, pointer_to(pointer.address), sizeof(Address));
    if (!is_readable(target.address, size_of(target.type))) return false;

    const Block& block = block_at(address_);
    const bool is_array =
        is_array_start || (!pointer.is_opaque && block.size > size_of(target.type) &&
                           without_aliases(target.type)->tag == Tag::base_type);
    if (is_array && target.address == block.begin)
      target = element_at(address_, target, target.type);
    if (contains(target, address_)) {
      found = innermost(target, address_);
      return !found.name.empty();
    }
    return pointers > 1 && from(target, pointers - 1);
  }

  Address address_;
  int visited_ = 0;
};

const Entry* function_of(const Frame& frame) {
  const auto after = known->functions.upper_bound(frame.code);
  if (after == known->functions.begin()) return nullptr;
  const Entry* function = std::prev(after)->second;
  return frame.code - function->address < function->size ? function : nullptr;
}

void add_variables(const Entry& scope, Address base, std::vector<Value>& variables) {
  for (const Entry* child = scope.first_child; child != nullptr; child = child->next) {
    if (child->tag == Tag::block) add_variables(*child, base, variables);
    if (!child->is_in_frame) continue;
    const bool is_hidden = child->name == "this" || child->name.starts_with("__");
    variables.push_back({child->type, base + static_cast<Address>(child->offset),
                         std::string(is_hidden ? "" : child->name)});
  }
}

// The variables of a thread's calls, innermost first. `library_object` is set to the first
// parameter of the library function that the tested code is calling, if it is calling one.
std::vector<Value> variables_of(const Thread& thread, Value* library_object = nullptr) {
  std::vector<Value> variables;
  const Frames& frames = frames_of(thread);
  for (std::size_t i = frames.size(); i-- > 1;) {
    const Entry* function = function_of(frames[i]);
    if (function == nullptr) continue;
    const Address base = function->frame_is_at_caller ? frames[i - 1].low : frames[i].frame_pointer;
    std::vector<Value> own;
    add_variables(*function, base, own);
    if (!function->in_library) {
      variables.insert(variables.end(), own.begin(), own.end());
      library_object = nullptr;
    } else if (library_object != nullptr && !own.empty()) {
      *library_object = own.front();
    }
  }
  return variables;
}

Value find_on_heap(Address address, const std::vector<Value>& variables) {
  for (int pointers = 1; pointers <= most_pointers_followed; ++pointers) {
    PointerSearch search(address);
    for (const std::vector<Value>* roots : {&variables, &std::as_const(known->globals)}) {
      for (const Value& root : *roots) {
        if (search.from(root, pointers)) return search.found;
      }
    }
  }
  return {};
}

Value find(Address address, const Thread& caller, bool may_ask_library) {
  if (!heap_region.contains(address)) {
    const Thread* owner = stack_owner(address);
    for (const Value& variable : owner != nullptr ? variables_of(*owner) : known->globals) {
      if (contains(variable, address)) return innermost(variable, address);
    }
    return {};
  }
  Value self_pointer;
  Value found = find_on_heap(address, variables_of(caller, &self_pointer));
  const Entry* type = without_aliases(self_pointer.type);
  if (!found.name.empty() || !may_ask_library || type == nullptr || !is_pointer(*type))
    return found;

  // A node deep in a std::map, say, goes by the name of the map whose method is running.
  Address object = 0;
  std::memcpy(&object, pointer_to(self_pointer.address), sizeof object);
  return {nullptr, 0, find(object, caller, false).name, true};
}

Encoding encoding_of(const Value& value) {
  const Entry* type = without_aliases(value.type);
  if (type == nullptr || value.is_opaque) return Encoding::opaque;
  if (is_pointer(*type)) return type->tag == Tag::pointer ? Encoding::pointer : Encoding::reference;
  if (type->tag == Tag::enumeration) return Encoding::signed_number;
  if (type->tag != Tag::base_type) return Encoding::opaque;
  switch (type->encoding) {  // DW_ATE_boolean and its kin
    case 0x02:
      return Encoding::boolean;
    case 0x04:
      return Encoding::floating;
    case 0x05:
    case 0x06:
      return Encoding::signed_number;
    default:
      return Encoding::unsigned_number;
  }
}

}  // namespace

void load_names() {
  if (known != nullptr) return;
  known = new Known;
  for (const Entry& entry : debug_info()) {
    if (entry.address == 0) continue;
    if (entry.tag == Tag::function) known->functions[entry.address] = &entry;
    if (entry.tag == Tag::variable && !entry.in_library && !entry.name.starts_with("_")) {
      known->globals.push_back({entry.type, entry.address, std::string(entry.name)});
    }
  }
}

const Entry* scalar_at(Address address) {
  const Thread& caller = *self;
  const Unscheduled own_allocations;
  const Value value = find(address, caller, false);
  const Entry* type = without_aliases(value.type);
  if (type == nullptr || value.address != address || value.is_blurred) return nullptr;
  return is_pointer(*type) || type->tag == Tag::base_type || type->tag == Tag::enumeration
             ? type
             : nullptr;
}

Name name_of(Address address) {
  const Thread& caller = *self;
  const Unscheduled own_allocations;
  if (const auto it = known->heap_names.find(address); it != known->heap_names.end()) {
    return it->second;
  }
  const Value value = find(address, caller, true);
  Name name = {{}, value.name.empty() ? Encoding::opaque : encoding_of(value)};
  value.name.copy(name.text, sizeof name.text - 1);
  if (heap_region.contains(address) && !value.name.empty()) known->heap_names[address] = name;
  return name;
}

}  // namespace pools::testing::detail
