#include "common/checker/core/state.hpp"

#include <cstdio>
#include <map>
#include <string>
#include <utility>

#include "common/checker/core/baton.hpp"
#include "common/checker/report/containers.hpp"
#include "common/checker/report/frames.hpp"
#include "common/checker/report/names.hpp"

namespace pools::testing::detail {
namespace {

constexpr std::size_t most_watched = 256;
constexpr std::size_t most_watched_from_the_start = 64;
constexpr int parts_of_a_global_watched = 8;

// In the order of their addresses, each with the value that was recorded last.
using Watched = std::multimap<Address, std::pair<Variable*, std::string>>;
Watched& watched = *new Watched;

bool was_waiting[max_threads];

Change& add_change(int event) {
  Change& change = record->changes[record->change_count++ % changes_kept];
  change = {};
  change.event = event;
  return change;
}

// While the library changes a container, it has no value.
std::string value_now(const Variable& variable) {
  if (variable.is_gone || variable.calls_inside > 0) return "";
  return show({variable.type, variable.address});
}

template <typename Predicate>
void look_at(int event, Predicate may_have_changed) {
  const Unscheduled own_allocations;
  for (auto it = watched.begin(); it != watched.end();) {
    auto& [variable, recorded] = it->second;
    if (may_have_changed(*variable)) {
      if (std::string value = value_now(*variable); value != recorded) {
        Change& change = add_change(event);
        change.variable = variable;
        std::snprintf(change.value, sizeof change.value, "%s", value.c_str());
        variable->values += value.empty() ? 0 : 1;
        recorded = std::move(value);
      }
      variable->is_watched = !recorded.empty();
    }
    it = variable->is_watched ? std::next(it) : watched.erase(it);
  }
}

}  // namespace

void watch(Variable& variable) {
  if (variable.is_watched || variable.is_element || watched.size() == most_watched) return;
  const Unscheduled own_allocations;
  variable.is_watched = true;
  watched.insert({variable.address, {&variable, ""}});
}

void watch_globals() {
  for (const auto& [start, global] : globals()) {
    if (!is_own(global.entry->author, record->job.is_program)) continue;
    Address address = start;
    for (int i = 0; i < parts_of_a_global_watched && global.value.contains(address); ++i) {
      Variable* part = variable_at(address, Effort::none);
      if (part == nullptr || watched.size() == most_watched_from_the_start) break;
      if (is_scalar(part->type)) watch(*part);  // any other may yet have to be constructed
      address = part->address + size_of(part->type);
    }
  }
}

void look_at_variables(int event) {
  look_at(event, [](const Variable& /*variable*/) { return true; });
}

void look_at_variables(int event, Address written, std::size_t size) {
  look_at(event, [&](const Variable& variable) {
    if (is_container(variable.type)) return true;  // its elements lie elsewhere
    return variable.address < written + size && written < variable.address + size_of(variable.type);
  });
}

void look_at_threads(int event, Time now) {
  for (int i = 0; i < record->alive_count; ++i) {
    const Thread& thread = *record->alive[i];
    const bool waits = thread.wait != Wait::nothing && thread.deadline > now;
    if (std::exchange(was_waiting[thread.id], waits) && !waits) add_change(event).woken = &thread;
  }
}

void fetch_value(Event& event) {
  const Unscheduled own_allocations;
  const Variable& variable = *event.variable;
  const Value value = {variable.type, variable.address};
  event.size = 0;
  if (!is_scalar(value.type)) {
    std::snprintf(event.text, sizeof event.text, "%s", value_now(variable).c_str());
  } else if (can_read(value)) {
    event.amount = static_cast<std::int64_t>(word_in(value));
    event.size = static_cast<std::int64_t>(size_of(value.type));
  }
}

void forget_variables(Address object, std::size_t size) {
  for (auto it = watched.lower_bound(object); it != watched.end() && it->first < object + size;
       ++it) {
    Variable& variable = *it->second.first;
    variable.is_gone |= variable.address + size_of(variable.type) <= object + size;
  }
}

}  // namespace pools::testing::detail
