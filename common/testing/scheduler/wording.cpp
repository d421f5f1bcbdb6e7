#include "common/testing/scheduler/wording.hpp"

#include <cstdio>
#include <cstring>

namespace pools::testing::detail {
namespace {

std::string number_of(const void* object, std::vector<const void*>& known) {
  std::size_t index = 0;
  while (index < known.size() && known[index] != object) ++index;
  if (index == known.size()) known.push_back(object);
  return std::to_string(index + 1);
}

std::string duration(Time nanoseconds) {
  if (nanoseconds == never) return "ever";
  const bool brief = nanoseconds < one_second;
  char text[32];
  std::snprintf(text, sizeof text, "%g %s", static_cast<double>(nanoseconds) / (brief ? 1e6 : 1e9),
                brief ? "ms" : "s");
  return text;
}

std::string wakes(std::int64_t count) {
  if (count == 0) return ": nobody is waiting";
  return ": wakes " + std::to_string(count) + (count == 1 ? " thread" : " threads");
}

// How a gate works inside is no part of the story.
std::string action_in_gate(const Event& event) {
  if (event.action == Action::wait) return "waits at a gate";
  if (event.action == Action::wake) return "wakes at a gate";
  return "";
}

}  // namespace

std::string Wording::name(const Thread* thread) const {
  for (int i = 0; i < run_.thread_count; ++i) {
    const Thread& other = run_.threads[i];
    if (&other != thread && std::strcmp(other.name, thread->name) == 0) {
      return thread->name + (" #" + std::to_string(thread - run_.threads));
    }
  }
  return thread->name;
}

std::string Wording::mutex(const void* object) { return "mutex " + number_of(object, mutexes_); }

std::string Wording::condition(const void* object) {
  return "condition " + number_of(object, conditions_);
}

std::string Wording::holder(const Object& lock) const {
  if (lock.owner == nullptr) return std::to_string(lock.readers) + " reader(s)";
  return name(lock.owner) + (lock.owner->wait == Wait::finished ? ", which has finished" : "");
}

std::string Wording::waiting(const Thread& thread, bool in_gate) {
  switch (thread.wait) {
    case Wait::nothing:
      return &thread == run_.running ? "is running" : "is ready to run";
    case Wait::lock:
      if (waits_for_a_free_lock(thread)) return "is about to lock " + mutex(thread.target);
      return "waits for " + mutex(thread.target) + ", held by " +
             holder(*static_cast<const Object*>(thread.target));
    case Wait::condition:
      return in_gate ? "waits at a gate" : "waits for a notify on " + condition(thread.target);
    case Wait::futex:
      return "waits on a future, latch or atomic";
    case Wait::once:
      return "waits for a call_once to end";
    case Wait::join:
      return "waits for " + name(static_cast<const Thread*>(thread.target)) + " to finish";
    case Wait::sleep:
      return "sleeps";
    case Wait::settle:
      return "waits in settle() for the others to block";
    case Wait::finished:
      break;
  }
  return "has finished";
}

std::string Wording::state(const Thread& thread, bool in_gate) {
  std::string text = waiting(thread, in_gate);
  if (thread.deadline != never && thread.deadline > run_.now) {
    text += " (" + duration(thread.deadline - run_.now) + " left)";
  }
  for (int i = 0; i < run_.object_count; ++i) {
    if (run_.objects[i].owner == &thread) text += ", holding " + mutex(&run_.objects[i]);
  }
  return text;
}

std::string Wording::action(const Event& event, bool in_gate) {
  if (in_gate) return action_in_gate(event);
  const Object* object = event.object;
  switch (event.action) {
    case Action::lock:
      return "locks " + mutex(object);
    case Action::lock_shared:
      return "locks " + mutex(object) + " to read";
    case Action::find_locked:
      return "finds " + mutex(object) + " held by " + (event.other ? name(event.other) : "readers");
    case Action::unlock:
      return "unlocks " + mutex(object);
    case Action::wait:
      return "unlocks, and waits on " + condition(object);
    case Action::wake:
      return "wakes, and locks " + mutex(object);
    case Action::wake_spuriously:
      return "wakes SPURIOUSLY, and locks " + mutex(object);
    case Action::time_out:
      return "times out, and locks " + mutex(object);
    case Action::notify_one:
      return "notifies one on " + condition(object) +
             (event.other ? ": wakes " + name(event.other) : wakes(0));
    case Action::notify_all:
      return "notifies all on " + condition(object) + wakes(event.amount);
    case Action::destroy:
      return "destroys " + condition(object);
    case Action::futex_wait:
      return "waits on a future, latch or atomic";
    case Action::futex_wake:
      return "sets a future, latch or atomic" + wakes(event.amount);
    case Action::start:
      return "starts " + name(event.other);
    case Action::fail_to_start:
      return "cannot start a thread, as the test arranged";
    case Action::begin_join:
      return "waits for " + name(event.other) + " to finish";
    case Action::join:
      return "has joined " + name(event.other);
    case Action::detach:
      return "detaches " + name(event.other);
    case Action::finish:
      return "finishes";
    case Action::sleep:
      return "sleeps for " + duration(event.amount);
    case Action::yield:
      return "yields";
    case Action::preempt:
      return "reaches preempt()";
    case Action::settle:
      return "has settled: no other thread can run";
    case Action::leave_scenario:
      return "returns from the scenario";
    case Action::move_clock:
      break;
  }
  return "(" + duration(event.amount) + " pass)";
}

}  // namespace pools::testing::detail
