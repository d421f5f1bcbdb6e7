#include "common/checker/report/story.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "common/checker/report/bystanders.hpp"
#include "common/checker/report/cause.hpp"
#include "common/checker/report/labels.hpp"
#include "common/checker/report/steps.hpp"
#include "common/checker/report/wording.hpp"

namespace pools::testing::detail {
namespace {

int id_of(const Thread* thread) { return thread == nullptr ? -1 : thread->id; }

bool waits_on_object(const Thread& thread) {
  return thread.wait >= Wait::lock && thread.wait <= Wait::barrier;
}

// Oldest first. The culprit is among them even if the ring has lost it.
std::vector<const Event*> kept_events(const Record& run) {
  std::vector<const Event*> events;
  for (int number = 0; number < run.event_count; ++number) {
    const Event& event = run.events[place_of_event(number)];
    if (event.number == number) {
      events.push_back(&event);
    } else if (run.culprit_event.marked && run.culprit_event.number == number) {
      events.push_back(&run.culprit_event);
    }
  }
  return events;
}

std::vector<const Change*> kept_changes(const Record& run) {
  std::vector<const Change*> changes;
  for (int i = std::max(0, run.change_count - changes_kept); i < run.change_count; ++i) {
    changes.push_back(&run.changes[i % changes_kept]);
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](const Change* a, const Change* b) { return a->event < b->event; });
  return changes;
}

class Teller {
 public:
  explicit Teller(const Attempt& attempt) : attempt_(attempt), run_(attempt.result()) {}

  Story tell() {
    story_.finding = run_.finding;
    story_.message = run_.message;
    story_.seed = run_.seed;
    story_.counted_threads = run_.steps > 0 && run_.threads_counted_at == run_.steps;
    choose_steps();
    label_variables();
    for (const Told& step : told_) add_step(step);
    for (int i = 0; i < run_.alive_count; ++i) add_end(*run_.alive[i], end_places_.data()[i]);
    name_threads();
    if (run_.job.is_given) return std::move(story_);
    add_failure();
    mark_cause(story_);
    fold_bystanders(story_);
    return std::move(story_);
  }

 private:
  struct Told {
    const Event* event;
    Place place;
    bool follows_gap;
  };

  void choose_steps() {
    const std::vector<const Event*> events = kept_events(run_);
    std::vector<const Stack*> stacks;
    stacks.reserve(events.size() + max_threads_alive);
    for (const Event* event : events) stacks.push_back(&event->stack);
    for (int i = 0; i < run_.alive_count; ++i) stacks.push_back(&run_.alive[i]->stack);
    const std::vector<Place> places = find_places(stacks, run_.job.is_program);
    end_places_.assign(places.end() - run_.alive_count, places.end());
    setting_.is_given = run_.job.is_given;
    setting_.has_own_code = std::any_of(places.begin(), places.end(), [](const Place& place) {
      return place.is_own || place.file.ends_with("check.cpp");
    });

    bool follows_gap = false;
    for (std::size_t i = 0; i < events.size(); ++i) {
      const Event& event = *events[i];
      follows_gap |= event.follows_gap || (i > 0 && event.number != events[i - 1]->number + 1);
      setting_.has_threads |= event.action == Action::start || event.thread->id > 0;
      if (is_told(event, places[i], setting_)) {
        told_.push_back({&event, places[i], std::exchange(follows_gap, false)});
      }
    }
  }

  // The state holds what the steps use, and the members of the tested code that never change.
  void label_variables() {
    std::vector<const Variable*> shown;
    const auto add_object = [&](const Object* object) {
      if (object != nullptr) shown.push_back(object->name);
    };
    for (const Told& step : told_) {
      if (step.place.in_gate && !step.event->marked) continue;
      shown.push_back(step.event->variable);
      add_object(step.event->object);
      add_object(step.event->mutex);
    }
    for (int i = 0; i < run_.alive_count; ++i) {
      if (!waits_on_object(*run_.alive[i]) || end_places_.data()[i].in_gate) continue;
      add_object(static_cast<const Object*>(run_.alive[i]->target));
    }
    for (int i = 0; i < run_.object_count; ++i) {
      if (run_.objects[i].owner != nullptr) add_object(&run_.objects[i]);
    }
    if (run_.finding == Finding::misuse) add_object(run_.last_object);
    for (const Change* change : changes_) {
      const Variable* variable = change->variable;
      if (variable != nullptr && variable->is_own && variable->is_member) shown.push_back(variable);
    }
    labels_ = Labels(shown);
    std::set<std::string> listed;
    for (const Variable* variable : shown) {
      if (variable != nullptr && variable->is_own && listed.insert(labels_.of(variable)).second) {
        story_.own.push_back(labels_.of(variable));
      }
    }
  }

  void take_changes(Line& line, int last_event) {
    for (; next_change_ < changes_.size() && changes_[next_change_]->event <= last_event;
         ++next_change_) {
      const Change& change = *changes_[next_change_];
      if (change.woken != nullptr) line.wakes.push_back(change.woken->id);
      if (const std::string name = labels_.of(change.variable);
          !name.empty() && !change.variable->is_element) {
        line.changes[name] = change.value;
      }
    }
  }

  Line line_of(const Event& event, const Place& place) {
    Line line;
    line.thread = event.action == Action::move_clock ? -1 : id_of(event.thread);
    line.action = action_word(event);
    line.object = labels_.of(event.variable);
    line.other = id_of(event.other);
    line.value = value_of(event);
    line.marked = event.marked;
    if (line.thread >= 0) line.place = place;
    if (place.in_gate && !event.marked) {
      line.action = "gate_" + line.action;
    } else if (event.object != nullptr) {
      line.object = labels_.of(event.object);
      if (event.mutex != nullptr) line.value = labels_.of(event.mutex);
    }
    if (event.action == Action::update || event.weakness == Weakness::stale)
      line.found = value_of(event, event.found);
    line.weakness = weakness_word(event.weakness);
    if (event.weakness != Weakness::none && event.other != nullptr)
      line.newer = value_of(event, event.newer);
    if (event.action == Action::print) {
      const auto size = static_cast<std::size_t>(event.size);
      line.value = cut_print(
          attempt_.printed(event.amount, std::min<std::int64_t>(event.size, longest_print + 1)),
          size);
    }
    return line;
  }

  void add_step(const Told& step) {
    if (step.follows_gap) add_gap();
    Line line = line_of(*step.event, step.place);
    take_changes(line, step.event->number);
    if (line.action.starts_with("sem_")) {
      line.changes[line.object] = line.value.empty() ? "0" : line.value;
      semaphores_.insert(line.object);
    }
    if (line.action == "leave" || line.action == "unwind") place_at_call(line);
    if (story_.steps.empty() || !merge(story_.steps.back(), line)) {
      story_.steps.push_back(std::move(line));
    }
  }

  // A function leaves through shared code, whose line may be that of any of its returns.
  void place_at_call(Line& leave) const {
    const std::string_view name =
        std::string_view(leave.value).substr(0, leave.value.find('(') + 1);
    const auto call =
        std::find_if(story_.steps.rbegin(), story_.steps.rend(), [&](const Line& one) {
          return one.thread == leave.thread && one.action == "call" && one.value.starts_with(name);
        });
    if (call != story_.steps.rend()) leave.place = call->place;
  }

  // The variables are looked at again after it. A semaphore's count is known from its steps alone.
  void add_gap() {
    story_.lacks_steps = true;
    Line& gap = story_.steps.emplace_back();
    gap.action = "gap";
    for (const std::string& semaphore : semaphores_) gap.changes[semaphore] = "";
  }

  void add_end(const Thread& thread, const Place& place) {
    if (run_.scenario_returned && thread.id == 0) return;
    Line line;
    line.thread = thread.id;
    line.action = state_word(run_, thread);
    line.place = place;
    if (thread.wait == Wait::condition && place.in_gate) {
      line.action = "waits_gate";
    } else if (thread.wait == Wait::join) {
      line.other = id_of(static_cast<const Thread*>(thread.target));
    } else if (waits_on_object(thread)) {
      const auto* object = static_cast<const Object*>(thread.target);
      line.object = labels_.of(object);
      line.other = id_of(object->owner);
    } else if (thread.wait == Wait::futex) {
      for (const Line& step : story_.steps) {
        if (step.thread == thread.id && step.action == "futex_wait") line.object = step.object;
      }
    }
    if (thread.deadline != never && thread.deadline > run_.now) {
      line.value = duration(thread.deadline - run_.now);
    }
    for (int i = 0; i < run_.object_count; ++i) {
      if (run_.objects[i].owner == &thread) line.holds.push_back(labels_.of(&run_.objects[i]));
    }
    story_.ends.push_back(std::move(line));
  }

  void name_threads() {
    story_.threads = names_of_threads(run_, setting_.has_own_code);
    if (story_.threads.empty() || story_.message.starts_with("A check failed:")) return;
    for (const Thread* thread : {static_cast<const Thread*>(run_.running), &run_.threads[0]}) {
      const std::string old_name = thread->name;
      const std::size_t at = story_.message.find(" " + old_name);
      if (at < story_.message.find('\n')) {
        story_.message.replace(at + 1, old_name.size(), story_.threads.data()[thread->id]);
      }
      if (thread == run_.threads) break;
    }
  }

  // The last step, which brings the state up to the end. A race or the like has its own.
  void add_failure() {
    if (story_.steps.empty() ? story_.ends.empty() : story_.steps.back().marked) return;
    Line last;
    last.action = "end";
    for (const Line& end : story_.ends) {
      if (end.action != "failed") continue;
      last.thread = end.thread;
      last.action = story_.finding == Finding::check ? "fail_check" : "fail";
      last.place = end.place;
      if (story_.finding == Finding::misuse) last.object = labels_.of(run_.last_object);
    }
    take_changes(last, run_.event_count);
    story_.steps.push_back(std::move(last));
  }

  const Attempt& attempt_;
  const Record& run_;
  Story story_;
  std::vector<Told> told_;
  std::vector<Place> end_places_;
  Setting setting_;
  Labels labels_{{}};
  const std::vector<const Change*> changes_ = kept_changes(run_);
  std::size_t next_change_ = 0;
  std::set<std::string> semaphores_;
};

}  // namespace

Story tell_story(const Attempt& attempt) { return Teller(attempt).tell(); }

}  // namespace pools::testing::detail
