#include "common/checker/report/story.hpp"

#include <algorithm>
#include <map>

#include "common/checker/core/trace.hpp"
#include "common/checker/report/wording.hpp"

namespace pools::testing::detail {
namespace {

constexpr std::int64_t longest_print = 2'000;

int id_of(const Thread* thread) { return thread == nullptr ? -1 : thread->id; }

std::vector<std::string> names_of_threads(const Record& run) {
  std::map<std::string, int> uses;
  std::vector<std::string> names;
  for (int i = 0; i < run.thread_count; ++i) ++uses[names.emplace_back(run.threads[i].name)];
  std::map<std::string, int> seen;
  for (std::string& name : names) {
    if (uses[name] > 1) name += " " + std::to_string(++seen[name]);
  }
  return names;
}

bool is_plain_access(const Line& line) { return line.action == "read" || line.action == "write"; }

class Teller {
 public:
  explicit Teller(const Attempt& attempt) : attempt_(attempt), run_(attempt.result()) {}

  Story tell() {
    story_.finding = run_.finding;
    story_.message = run_.message;
    story_.seed = run_.seed;
    story_.threads = names_of_threads(run_);
    story_.lacks_first_steps = run_.event_count > events_kept || !is_near_the_end(run_, 0, 0);

    const std::vector<const Event*> events = kept_events();
    std::vector<const Stack*> stacks;
    stacks.reserve(events.size() + max_threads_alive);
    for (const Event* event : events) stacks.push_back(&event->stack);
    for (int i = 0; i < run_.alive_count; ++i) stacks.push_back(&run_.alive[i]->stack);
    const std::vector<Place> places = find_places(stacks);

    const Place* place = places.data();
    for (const Event* event : events) add_step(*event, *place++);
    for (int i = 0; i < run_.alive_count; ++i) add_end(*run_.alive[i], *place++);
    name_the_fault();
    return std::move(story_);
  }

 private:
  // Oldest first. The culprit is among them even if the ring has lost it.
  std::vector<const Event*> kept_events() const {
    std::vector<const Event*> events;
    int marks = 0;
    for (int i = std::max(0, run_.event_count - events_kept); i < run_.event_count; ++i) {
      marks += events.emplace_back(&run_.events[i % events_kept])->marked ? 1 : 0;
    }
    if (run_.culprit_event.marked && marks < 2) events.insert(events.begin(), &run_.culprit_event);
    return events;
  }

  // Objects with no name are numbered as the story meets them, and so are two of the same name.
  std::string name_of(const Object* object) {
    if (object == nullptr) return "";
    const auto [it, is_new] = names_.try_emplace(object, object->name.text);
    std::string& name = it->second;
    if (is_new && name.empty()) {
      name = object->kind + (" " + std::to_string(++uses_[object->kind]));
    } else if (is_new && ++uses_[name] > 1) {
      name += " #" + std::to_string(uses_[name]);
    }
    return name;
  }

  void add_step(const Event& event, const Place& place) {
    Line line = {id_of(event.thread),
                 action_word(event.action),
                 event.name.text,
                 id_of(event.other),
                 value_of(event),
                 {},
                 place,
                 event.marked};
    if (event.action == Action::end_frame && !event.marked) return;
    if (place.in_gate && !event.marked) {
      // How a gate works inside is no part of the story.
      if (event.action != Action::wait && event.action != Action::wake) return;
      line.action = "gate_" + line.action;
    } else if (event.object != nullptr) {
      line.object = name_of(event.object);
      if (event.mutex != nullptr) line.value = name_of(event.mutex);
    }
    if (event.action == Action::move_clock) {
      line.thread = -1;
      line.place = {};
    } else if (event.action == Action::print) {
      line.value = attempt_.printed(event.amount, std::min(event.size, longest_print));
    } else if (event.action <= Action::update && !event.marked) {
      // What has no name is mostly the library's own, such as the count in a shared_ptr.
      if (line.object.empty() || place.file.empty() || place.in_promises) return;
      if (event.name.encoding == Encoding::reference) return;  // as in a lambda's [&count]
      const bool has_no_value = event.name.encoding == Encoding::opaque;
      if (has_no_value && (event.action >= Action::load || !has_started_a_thread_)) return;
    }
    has_started_a_thread_ =
        has_started_a_thread_ || event.action == Action::start || event.thread->id > 0;
    if (!merge_with_last(line)) story_.steps.push_back(std::move(line));
  }

  // One push_back is many reads and writes, and a loop may look many times at the same value.
  bool merge_with_last(const Line& line) {
    if (story_.steps.empty()) return false;
    Line& last = story_.steps.back();
    if (last.thread != line.thread || last.marked || last.place.line != line.place.line) {
      return false;
    }
    if (line.action == "start" && last.action == "write" && last.value.empty()) {
      last = line;  // that write was std::thread's own
      return true;
    }
    if (last.object != line.object) return false;
    if (last.action == "print" && line.action == "print") {
      last.value += line.value;
      return true;
    }
    if (is_plain_access(last) && is_plain_access(line) && last.value.empty() &&
        line.value.empty()) {
      if (line.action == "write" || line.marked) last = line;
      return true;
    }
    return !line.marked && last.action == line.action && last.value == line.value &&
           (line.action == "yield" || line.action == "load" || line.action == "read");
  }

  void add_end(const Thread& thread, const Place& place) {
    if (run_.scenario_returned && thread.id == 0) return;
    Line line = {thread.id, state_word(run_, thread), "", -1, "", {}, place, false};
    if (thread.wait == Wait::condition && place.in_gate) {
      line.action = "waits_gate";
    } else if (thread.wait == Wait::join) {
      line.other = id_of(static_cast<const Thread*>(thread.target));
    } else if (thread.wait >= Wait::lock && thread.wait <= Wait::barrier) {
      const auto* object = static_cast<const Object*>(thread.target);
      line.object = name_of(object);
      line.other = id_of(object->owner);
    }
    if (thread.deadline != never && thread.deadline > run_.now) {
      line.value = duration(thread.deadline - run_.now);
    }
    for (int i = 0; i < run_.object_count; ++i) {
      if (run_.objects[i].owner == &thread) line.holds.push_back(name_of(&run_.objects[i]));
    }
    story_.ends.push_back(std::move(line));
  }

  // Both marked steps touch the same memory, and perhaps only one of them could name it.
  void name_the_fault() {
    std::string name;
    for (const Line& step : story_.steps) {
      if (step.marked && name.empty()) name = step.object;
    }
    if (name.empty()) return;
    for (Line& step : story_.steps) {
      if (step.marked && step.object.empty()) step.object = name;
    }
    story_.message.insert(story_.message.find(':'),
                          (story_.message.starts_with("Data") ? " on " : " of ") + name);
  }

  const Attempt& attempt_;
  const Record& run_;
  Story story_;
  bool has_started_a_thread_ = false;  // until then, the test only sets things up
  std::map<const Object*, std::string> names_;
  std::map<std::string, int> uses_;
};

}  // namespace

Story tell_story(const Attempt& attempt) { return Teller(attempt).tell(); }

}  // namespace pools::testing::detail
