#include "common/checker/core/trace.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "common/checker/memory/regions.hpp"
#include "common/checker/report/names.hpp"

namespace pools::testing::detail {
namespace {

// The compiler announces a write before it makes it, so the value has to be fetched later.
Event* last_write = nullptr;
Address last_written = 0;

Event* last_access = nullptr;
std::uint32_t last_access_number = 0;

off_t printed = 0;  // in a traced run, the standard output is a file that the parent reads

Event& add(Action action) {
  Event& event = record->events[record->event_count++ % events_kept];
  event = {};
  event.action = action;
  event.thread = self;
  return event;
}

void fetch_value(Event& event, Address address) {
  const auto size = static_cast<std::size_t>(event.size);
  if (size <= sizeof event.amount && is_readable(address, size)) {
    std::memcpy(&event.amount, pointer_to(address), size);
  }
}

Event& add_access(Action action, Address address, std::size_t size, const Object* object) {
  catch_up();
  Event& event = add(action);
  event.object = object;
  event.size = static_cast<std::int64_t>(size);
  event.name = name_of(address);
  capture(event.stack);
  fetch_value(event, address);
  last_access = &event;
  last_access_number = record->accesses;
  if (action == Action::write) {
    last_write = &event;
    last_written = address;
  }
  return event;
}

bool is_shared(Address address) {
  if (record->job.is_given) return program_region.contains(address);  // every global
  const Record& first = *record->job.first_run;
  return std::binary_search(first.shared_words, first.shared_words + first.shared_word_count,
                            address & ~Address{7});
}

}  // namespace

Event* note(Action action, const Object* object, const Thread* other, std::int64_t amount) {
  if (!is_recording()) return nullptr;
  catch_up();
  Event& event = add(action);
  event.object = object;
  event.other = other;
  event.amount = amount;
  capture(event.stack);
  return &event;
}

void note_access(Action action, Address address, std::size_t size, const Object* object) {
  // In `to = from`, the write is announced before the read, and made after it.
  if (last_write != nullptr && action != Action::read) catch_up();
  const Culprit& culprit = record->job.first_run->culprit;
  if (record->accesses == culprit.access) {
    note_culprit(action, std::max(address, culprit.address), size, object);
  } else if (record->accesses == record->job.first_run->accesses && culprit.address != 0) {
    return;  // the fault, which note_fault records
  } else if (is_recording() && action <= Action::update &&
             (action >= Action::load || is_shared(address))) {
    add_access(action, address, size, object);
  }
}

void note_culprit(Action action, Address address, std::size_t size, const Object* object) {
  // A later stack frame with a variable at the same address takes the place of an earlier one.
  if (record->culprit_event.marked && name_of(address).text[0] == '\0') return;
  for (Event& event : record->events) {
    if (&event - record->events == record->event_count) break;
    event.marked = false;
  }
  Event& event = add_access(action, address, size, object);
  event.marked = true;
  record->culprit_event = event;
}

void note_fault(Action action, Address address, std::size_t size, const Object* object) {
  if (!is_traced()) return;
  Event& event = add_access(action, address, size, object);
  event.marked = true;
  // A write that fails is never made, and memory that is gone holds no value.
  if (action == Action::write || record->job.first_run->finding == Finding::lifetime)
    event.size = 0;
  last_write = nullptr;
}

Event* noted_access() {
  return is_traced() && last_access_number == record->accesses ? last_access : nullptr;
}

void note_call() {}

void note_return(Address /*high*/) { catch_up(); }

void catch_up() {
  if (!is_traced()) return;
  if (last_write != nullptr) fetch_value(*last_write, last_written);
  last_write = nullptr;

  if (!is_recording()) {
    printed = std::numeric_limits<off_t>::max();
    return;
  }
  const off_t end = lseek(STDOUT_FILENO, 0, SEEK_CUR);
  if (end > printed) {
    Event& event = add(Action::print);
    event.amount = printed;
    event.size = end - printed;
  }
  printed = end;
}

void capture(Stack& stack) {
  const Unscheduled unwinder;
  stack.depth = backtrace(stack.frames, Stack::capacity);
}

}  // namespace pools::testing::detail
