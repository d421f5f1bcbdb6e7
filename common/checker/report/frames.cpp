#include "common/checker/report/frames.hpp"

#include "common/checker/memory/stacks.hpp"

namespace pools::testing::detail {
namespace {

struct Symbols {
  std::map<Address, const Entry*> functions;
  std::map<Address, Declared> globals;
};

const Symbols& symbols() {
  static Symbols* known = nullptr;  // the guard of a static's initialiser would be intercepted
  if (known != nullptr) return *known;
  known = new Symbols;
  for (const Entry& entry : debug_info()) {
    if (entry.address == 0) continue;
    if (entry.tag == Tag::function) known->functions[entry.address] = &entry;
    if (entry.tag == Tag::variable && !entry.in_library && !entry.name.empty() &&
        !entry.name.starts_with("__") && size_of(entry.type) > 0) {
      known->globals[entry.address] = {&entry, {without_aliases(entry.type), entry.address}};
    }
  }
  return *known;
}

void add_variables(const Entry& scope, Address base, std::vector<Declared>& variables) {
  for (const Entry* child = scope.first_child; child != nullptr; child = child->next) {
    if (child->tag == Tag::block) add_variables(*child, base, variables);
    if (child->is_in_frame && size_of(child->type) > 0) {
      variables.push_back({child, Value{nullptr, base}.part(*child)});
    }
  }
}

}  // namespace

const std::map<Address, Declared>& globals() { return symbols().globals; }

const Entry* function_at(const Thread& thread, std::size_t depth) {
  const Address code = frames_of(thread)[depth].code;
  const auto after = symbols().functions.upper_bound(code);
  if (after == symbols().functions.begin()) return nullptr;
  const Entry* function = std::prev(after)->second;
  return code - function->address < function->size ? function : nullptr;
}

std::vector<Declared> variables_at(const Thread& thread, std::size_t depth) {
  const Frames& frames = frames_of(thread);
  std::vector<Declared> variables;
  if (const Entry* function = depth < frames.size() ? function_at(thread, depth) : nullptr) {
    add_variables(
        *function,
        function->frame_is_at_caller ? frames[depth - 1].low : frames[depth].frame_pointer,
        variables);
  }
  return variables;
}

Value object_at(const Thread& thread, std::size_t depth) {
  const std::vector<Declared> variables = variables_at(thread, depth);
  return variables.empty() || variables[0].entry->name != "this" ? Value()
                                                                 : target_of(variables[0].value);
}

std::size_t open_call(const Thread& thread, std::size_t depth) {
  for (; depth > 0; --depth) {
    const Entry* function = function_at(thread, depth);
    if (function == nullptr || is_sealed(*function)) continue;
    if (!function->is_generated || function->name.starts_with("operator()")) break;
  }
  return depth;
}

std::size_t depth_holding(const Thread& thread, Address address) {
  std::size_t depth = 0;
  while (depth <= depth_of(thread) && address < frames_of(thread)[depth].low) ++depth;
  return depth;
}

std::size_t depth_of(const Thread& thread) { return frames_of(thread).size() - 1; }

}  // namespace pools::testing::detail
