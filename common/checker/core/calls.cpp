#include "common/checker/core/calls.hpp"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>

#include "common/checker/core/state.hpp"
#include "common/checker/core/trace.hpp"
#include "common/checker/memory/stacks.hpp"
#include "common/checker/report/containers.hpp"
#include "common/checker/report/frames.hpp"
#include "common/checker/report/names.hpp"

namespace pools::testing::detail {
namespace {

// A step that is noted when its call returns.
struct Deferred {
  const Thread* thread;
  std::size_t depth;
  Variable* variable;  // null for a call of the tested code
  bool writes;
  bool is_shared;
  std::int64_t before;  // the container's size, or how many exceptions were under way
};
OwnVector<Deferred>& deferred = *new OwnVector<Deferred>;

// Looking at the frames may allocate, and only the checker's own heap must notice that.
template <typename Look>
auto look_at_frames(Look look) {
  const Thread& thread = *self;
  const Unscheduled own_allocations;
  return look(thread, depth_of(thread));
}

std::int64_t size_now(const Variable& variable) {
  const Unscheduled own_allocations;
  const auto contents = contents_of({variable.type, variable.address}, 0);
  return contents ? static_cast<std::int64_t>(contents->size) : -1;
}

bool is_called_by_test(const Thread& thread, std::size_t depth) {
  const Entry* function = function_at(thread, depth);
  if (function == nullptr || function->author != Author::own || function->is_generated ||
      function->name.starts_with("operator()") || record->job.is_program) {
    return false;
  }
  const Entry* caller = function_at(thread, open_call(thread, depth - 1));
  return caller != nullptr && caller->author == Author::test;
}

// As in "send(item = 3)".
void describe_call(Event& event, [[maybe_unused]] bool with_values) {
  look_at_frames([&](const Thread& thread, std::size_t depth) {
    const std::string_view name = function_at(thread, depth)->name;
    std::string text(name.starts_with("operator") ? name : name.substr(0, name.find('<')));
    std::string arguments;
    for (const auto& [entry, value] : variables_at(thread, depth)) {
      if (entry->tag != Tag::parameter || entry->is_generated || !with_values) continue;
      if (entry->name.empty()) continue;
      arguments.append(arguments.empty() ? "" : ", ").append(entry->name);
#ifndef __clang__  // which announces a call before it has put the arguments into the frame
      const std::string shown = is_scalar(value.type) && is_small(value.type) ? show(value) : "";
      if (!shown.empty()) arguments += " = " + shown;
#endif
    }
    if (text.size() + arguments.size() + 2 >= sizeof event.text) arguments = "...";
    return std::snprintf(event.text, sizeof event.text, "%s(%s)", text.c_str(), arguments.c_str());
  });
}

// Whether the function that returns is a constructor or an assignment, and so no push or pop.
bool replaces_contents(const Variable& container) {
  const Entry* function = function_at(*self, depth_of(*self));
  const auto stem = [](std::string_view name) { return name.substr(0, name.find('<')); };
  const std::string_view name = function == nullptr ? "" : stem(function->name);
  return function == nullptr || function->is_generated || name == "operator=" || name == "assign" ||
         name == "swap" || name == stem(container.type->name);
}

void note_deferred(const Deferred& step) {
  if (step.variable == nullptr) {
    const bool throws = std::uncaught_exceptions() > step.before;
    if (Event* event = note(throws ? Action::unwind : Action::leave)) describe_call(*event, false);
    return;
  }
  Variable& variable = *step.variable;
  if (variable.is_gone) return;
  const bool has_size = step.before >= 0 && !replaces_contents(variable);
  const std::int64_t growth = has_size ? size_now(variable) - step.before : 0;
  const Action change = growth > 0 ? Action::push : growth < 0 ? Action::pop : Action::write;
  note_use(step.writes || growth != 0 ? change : Action::read, variable, step.is_shared);
}

}  // namespace

bool is_in_library_call() { return open_call(*self, depth_of(*self)) != depth_of(*self); }

bool is_in_call_of_container() {
  return look_at_frames([](const Thread& thread, std::size_t depth) {
    return is_container(object_at(thread, open_call(thread, depth) + 1).type);
  });
}

bool is_being_assigned(const Variable& variable) {
  return look_at_frames([&](const Thread& thread, std::size_t depth) {
    const std::size_t call = open_call(thread, depth) + 1;
    const Entry* function = function_at(thread, call);
    return function != nullptr && function->name.starts_with("operator=") &&
           !function->name.starts_with("operator==") &&
           object_at(thread, call).address == variable.address;
  });
}

bool reaches_out_of_own_call(Address address) {
  const std::size_t open = open_call(*self, depth_of(*self));
  if (open == 0 || (stack_owner(address) == self && address < frames_of(*self)[open - 1].low)) {
    return false;
  }
  for (std::size_t depth = open; depth > 0; --depth) {
    const Entry* function = function_at(*self, depth);
    if (function != nullptr && is_own(function->author, record->job.is_program)) return true;
  }
  return false;
}

void defer_to_return(Variable& variable, Action action, bool is_shared) {
  const std::size_t depth = open_call(*self, depth_of(*self)) + 1;
  auto step = std::find_if(deferred.begin(), deferred.end(), [&](const Deferred& other) {
    return other.thread == self && other.depth == depth && other.variable == &variable;
  });
  if (step == deferred.end()) {
    step = deferred.insert(step, {self, depth, &variable, false, false, size_now(variable)});
  }
  step->is_shared |= is_shared;
  if (action == Action::write && !std::exchange(step->writes, true)) ++variable.calls_inside;
}

void note_call() {
  renew_frame();
  if (!is_recording() || !is_called_by_test(*self, depth_of(*self))) return;
  deferred.push_back({self, depth_of(*self), nullptr, false, false, std::uncaught_exceptions()});
  describe_call(*note(Action::call), true);
}

void note_return(Address high) {
  complete_write();
  const std::size_t depth = depth_of(*self);
  const Entry* function = function_at(*self, depth);
  if (function != nullptr && function->name.starts_with("~")) {
    const Value object = look_at_frames(object_at);
    // An empty base class has the address of its neighbour.
    if (size_of(object.type) > 1) forget_variables(object.address, size_of(object.type));
  }

  const auto is_due = [&](const Deferred& step) {
    return step.thread == self && step.depth >= depth;
  };
  for (const Deferred& step : deferred) {
    if (is_due(step) && step.writes) --step.variable->calls_inside;
  }
  for (const Deferred& step : deferred) {
    if (is_due(step)) note_deferred(step);
  }
  std::erase_if(deferred, is_due);
  const Address low = frames_of(*self).back().low;
  forget_variables(low, high - low);
}

}  // namespace pools::testing::detail
