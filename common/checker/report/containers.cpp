#include "common/checker/report/containers.hpp"

#include <algorithm>

#include "common/checker/memory/regions.hpp"

namespace pools::testing::detail {
namespace {

using MaybeContents = std::optional<Contents>;

constexpr std::size_t longest_list_counted = 1'000;

const Entry* template_type(const Entry* type, int place) {
  for (const Entry* it = type == nullptr ? nullptr : type->first_child; it != nullptr;
       it = it->next) {
    if (it->tag == Tag::template_type && place-- == 0) return without_aliases(it->type);
  }
  return nullptr;
}

// `next` gives one element after another.
template <typename Next>
MaybeContents collect(std::size_t size, std::size_t most, Next next) {
  if (size > heap_size) return {};
  Contents contents = {size, {}};
  while (contents.first.size() < std::min(size, most)) {
    const Value element = next();
    if (element.type == nullptr) break;
    if (!can_read(element)) return {};
    contents.first.push_back(element);
  }
  return contents;
}

MaybeContents in_array(Value start, std::size_t size, std::size_t most) {
  if (size > 0 && !can_read(target_of(start).element(size - 1))) return {};
  std::size_t index = 0;
  MaybeContents contents = collect(size, most, [&] { return target_of(start).element(index++); });
  if (contents) contents->is_array = true;
  return contents;
}

// In elements.
std::size_t distance(Value from, Value to) {
  return (word_in(to) - word_in(from)) / std::max<std::uint64_t>(size_of(from.type->type), 1);
}

MaybeContents in_vector(Value vector, std::size_t most) {
  const Value start = field(vector, "_M_start");
  const Value finish = field(vector, "_M_finish");
  if (word_in(start) != 0 &&
      target_of(is_pointer(*start.type) ? start : field(start, "_M_p")).type == nullptr)
    return {};
  if (is_pointer(*start.type)) return in_array(start, distance(start, finish), most);
  const std::size_t words = distance(field(start, "_M_p"), field(finish, "_M_p"));  // of bools
  return collect(64 * words + word_in(field(finish, "_M_offset")), 0, [] { return Value(); });
}

// A deque is a table of pointers to chunks of the same size.
MaybeContents in_deque(Value deque, std::size_t most) {
  const Value start = field(deque, "_M_start");
  const Value finish = field(deque, "_M_finish");
  const Value table = target_of(field(start, "_M_node"));
  const std::size_t chunk = distance(field(start, "_M_first"), field(start, "_M_last"));
  if (table.type == nullptr || chunk == 0) return {};
  std::size_t place = distance(field(start, "_M_first"), field(start, "_M_cur"));
  const std::size_t end = chunk * distance(field(start, "_M_node"), field(finish, "_M_node")) +
                          distance(field(finish, "_M_first"), field(finish, "_M_cur"));
  return collect(end - place, most, [&] {
    const std::size_t at = place++;
    return target_of(table.element(at / chunk)).element(at % chunk);
  });
}

// A node's element lies after its links. One that may need more alignment than they have is left.
Value element_of(Value node, const Entry* type) {
  const std::uint64_t links = size_of(node.type);
  if (node.type == nullptr || (links % 16 != 0 && size_of(type) % 16 == 0 && !is_small(type)))
    return {};
  return {type, node.address + links};
}

MaybeContents in_chain(Value head, const char* link, const Entry* type, std::size_t size,
                       std::size_t most) {
  return collect(size, most, [&] { return element_of(head = target_of(field(head, link)), type); });
}

MaybeContents in_forward_list(Value list, std::size_t most) {
  const Value head = field(list, "_M_head");
  std::size_t size = 0;
  for (Value node = head; word_in(field(node, "_M_next")) != 0;) {
    node = target_of(field(node, "_M_next"));
    if (node.type == nullptr || ++size > longest_list_counted) return {};
  }
  return in_chain(head, "_M_next", template_type(list.type, 0), size, most);
}

void add_in_order(Value node, int depth, std::size_t most, std::vector<Value>& nodes) {
  if (node.type == nullptr || depth == 0 || nodes.size() >= most) return;
  add_in_order(target_of(field(node, "_M_left")), depth - 1, most, nodes);
  nodes.push_back(node);
  add_in_order(target_of(field(node, "_M_right")), depth - 1, most, nodes);
}

MaybeContents in_tree(Value tree, std::size_t most) {
  std::vector<Value> nodes;
  add_in_order(target_of(field(tree, "_M_parent")), 64, most, nodes);
  nodes.resize(most);
  auto node = nodes.begin();
  return collect(word_in(field(tree, "_M_node_count")), most,
                 [&] { return element_of(*node++, template_type(tree.type, 1)); });
}

MaybeContents in_bounded_queue(Value queue, std::size_t most) {
  const MaybeContents slots = contents_of(field(queue, "slots_"), 1);
  if (!slots || slots->first.empty()) return {};
  std::size_t place = word_in(field(queue, "front_"));
  return collect(word_in(field(queue, "size_")), most,
                 [&] { return field(slots->first[0].element(place++ % slots->size), "_M_value"); });
}

}  // namespace

bool is_string(const Entry* type) { return is_library_class(type, {"basic_string<char,"}); }

bool is_container(const Entry* type) {
  return is_library_class(type, {"vector<", "deque<", "list<", "forward_list<", "basic_string<",
                                 "set<", "map<", "multiset<", "multimap<", "unordered_", "queue<",
                                 "stack<", "priority_queue<", "BoundedQueue<"});
}

MaybeContents contents_of(Value container, std::size_t most) {
  if (!is_container(container.type) || !can_read(container)) return {};
  const auto is = [&](std::string_view prefix) { return container.type->name.starts_with(prefix); };
  const auto member = [&](std::string_view name) { return field(container, name); };
  if (is("BoundedQueue<")) return in_bounded_queue(container, most);
  if (member("c").type != nullptr) return contents_of(member("c"), most);  // a queue or a stack
  if (is("vector<")) return in_vector(container, most);
  if (is("deque<")) return in_deque(container, most);
  if (is("forward_list<")) return in_forward_list(container, most);
  if (is("basic_string<")) {
    return in_array(member("_M_p"), word_in(member("_M_string_length")), most);
  }
  if (is("list<")) {
    return in_chain(member("_M_node"), "_M_next", template_type(container.type, 0),
                    word_in(member("_M_size")), most);
  }
  if (is("unordered_")) {
    return in_chain(member("_M_before_begin"), "_M_nxt", template_type(member("_M_h").type, 1),
                    word_in(member("_M_element_count")), most);
  }
  return in_tree(member("_M_t"), most);
}

}  // namespace pools::testing::detail
