#include "common/checker/report/wording.hpp"

#include <bit>
#include <cstdio>
#include <iterator>
#include <string_view>

namespace pools::testing::detail {
namespace {

// In a pattern, %o is the object, %v the value and %t the other thread. What stands in [brackets]
// is left out if one of those is missing, and what follows a | in them then takes its place.
struct Phrase {
  const char* word;
  const char* pattern;
};

// The first come in the order of Action.
constexpr Phrase phrases[] = {
    {"read", "reads [%o|a variable][ (%v)]"},
    {"write", "writes [%o|a variable][ (%v)]"},
    {"load", "reads [%o|an atomic][ (%v)]"},
    {"store", "writes [%o|an atomic][ (%v)]"},
    {"update", "updates [%o|an atomic][ (now %v)]"},
    {"fence", "passes a fence"},
    {"free", "frees [the memory of %o|memory]"},
    {"end_frame", "returns, which ends the life of [%o|its variables]"},
    {"end_block", "has left a block, which ends the life of [%o|its variables]"},
    {"lock", "locks %o"},
    {"lock_shared", "locks %o to read"},
    {"find_locked", "finds %o held by [%t|readers]"},
    {"unlock", "unlocks %o"},
    {"wait", "unlocks %v, and waits on %o"},
    {"wake", "wakes, and locks %o"},
    {"wake_spuriously", "wakes SPURIOUSLY, and locks %o"},
    {"time_out", "times out, and locks %o"},
    {"notify_one", "notifies one on %o: [wakes %t|nobody is waiting]"},
    {"notify_all", "notifies all on %o: [wakes %v|nobody is waiting]"},
    {"use", "uses %o"},
    {"destroy", "destroys %o"},
    {"futex_wait", "waits on a future, latch or atomic"},
    {"futex_wake", "sets a future, latch or atomic: wakes %v"},
    {"sem_wait", "waits for a permit of %o"},
    {"sem_take", "takes a permit of %o (%v left)"},
    {"sem_post", "gives a permit to %o (now %v)"},
    {"barrier", "arrives at %o (%v to come)"},
    {"start", "starts %t"},
    {"fail_to_start", "cannot start a thread, as the test arranged"},
    {"begin_join", "waits for %t to finish"},
    {"join", "has joined %t"},
    {"detach", "detaches %t"},
    {"finish", "finishes"},
    {"sleep", "sleeps for %v"},
    {"yield", "yields"},
    {"settle", "has settled: no other thread can run"},
    {"leave_scenario", "comes to its end"},
    {"move_clock", "(the clock moves on by %v)"},
    {"print", "prints: %v"},
    {"gate_wait", "waits at a gate"},
    {"gate_wake", "wakes at a gate"},

    {"running", "is running"},
    {"ready", "is [about to lock %o|ready to run]"},
    {"waits_lock", "waits for %o, held by [%t|readers][ (%v left)]"},
    {"waits_condition", "waits for a notify on %o[ (%v left)]"},
    {"waits_gate", "waits at a gate"},
    {"waits_futex", "waits on a future, latch or atomic[ (%v left)]"},
    {"waits_semaphore", "waits for a permit of %o[ (%v left)]"},
    {"waits_barrier", "waits at %o"},
    {"waits_once", "waits for something that runs only once"},
    {"waits_join", "waits for %t to finish"},
    {"sleeps", "sleeps[ (%v left)]"},
    {"settles", "waits in settle() for the others to block"},
};
static_assert(std::string_view(phrases[static_cast<int>(Action::print)].word) == "print");

std::string number(double value) {
  char text[32];
  std::snprintf(text, sizeof text, "%g", value);
  return text;
}

std::string variable_value(const Event& event) {
  if (event.size == 0 || event.size > 8) return "";
  const auto bits = static_cast<std::uint64_t>(event.amount);
  const auto unused_bits = 64 - 8 * event.size;
  switch (event.name.encoding) {
    case Encoding::signed_number:
      return std::to_string(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
    case Encoding::unsigned_number:
      return std::to_string(bits);
    case Encoding::boolean:
      return (bits & 0xff) != 0 ? "true" : "false";
    case Encoding::floating:
      return number(event.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                    : std::bit_cast<double>(bits));
    case Encoding::pointer:
      return bits == 0 ? "null" : "not null";
    case Encoding::reference:
    case Encoding::opaque:
      break;
  }
  return "";
}

// Returns nothing if the pattern needs something that the line lacks.
std::string fill(std::string_view pattern, const Story& story, const Line& line) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '[') {
      const std::string_view choice = pattern.substr(i + 1, pattern.find(']', i) - i - 1);
      const std::size_t bar = choice.find('|');
      const std::string first = fill(choice.substr(0, bar), story, line);
      text += first.empty() && bar != std::string_view::npos ? choice.substr(bar + 1) : first;
      i += choice.size() + 1;
    } else if (pattern[i] == '%') {
      const std::string other = line.other < 0 ? "" : story.threads.begin()[line.other];
      const char field = pattern[++i];
      const std::string& part = field == 'o' ? line.object : field == 'v' ? line.value : other;
      if (part.empty()) return "";
      text += part;
    } else {
      text += pattern[i];
    }
  }
  return text;
}

}  // namespace

const char* finding_word(Finding finding) {
  constexpr const char* words[] = {"none",       "check",    "deadlock",  "leak",  "misuse",
                                   "race",       "lifetime", "exception", "crash", "exit",
                                   "unmodelled", "endless",  "too_long",  "stuck", "unmodelled"};
  static_assert(std::size(words) == static_cast<int>(Finding::nested) + 1);
  return words[static_cast<int>(finding)];
}

const char* action_word(Action action) { return phrases[static_cast<int>(action)].word; }

const char* state_word(const Record& run, const Thread& thread) {
  constexpr const char* words[] = {
      "ready",       "waits_lock", "waits_condition", "waits_semaphore", "waits_barrier",
      "waits_futex", "waits_once", "waits_join",      "sleeps",          "settles"};
  static_assert(std::size(words) == static_cast<int>(Wait::finished));
  if (thread.wait == Wait::nothing && &thread == run.running) return "running";
  return waits_for_a_free_lock(thread) ? "ready" : words[static_cast<int>(thread.wait)];
}

std::string value_of(const Event& event) {
  if (event.action <= Action::update) return variable_value(event);
  switch (event.action) {
    case Action::sleep:
    case Action::move_clock:
      return duration(event.amount);
    case Action::notify_all:
      return event.amount == 0 ? "" : std::to_string(event.amount);
    case Action::futex_wake:
    case Action::sem_take:
    case Action::sem_post:
    case Action::barrier:
      return std::to_string(event.amount);
    default:
      return "";
  }
}

std::string duration(Time nanoseconds) {
  struct Unit {
    double seconds;
    const char* one;
    const char* many;
  };
  constexpr Unit units[] = {{31'556'952, "year", "years"},
                            {86'400, "day", "days"},
                            {3'600, "hour", "hours"},
                            {60, "min", "min"},
                            {1, "s", "s"},
                            {1e-3, "ms", "ms"},
                            {1e-6, "µs", "µs"}};
  if (nanoseconds == never) return "ever";
  for (const Unit& unit : units) {
    const double count = static_cast<double>(nanoseconds) / (unit.seconds * 1e9);
    if (count < 0.999'999) continue;
    return number(count) + " " + (number(count) == "1" ? unit.one : unit.many);
  }
  return std::to_string(nanoseconds) + " ns";
}

std::string sentence(const Story& story, const Line& line) {
  std::string text;
  for (const Phrase& phrase : phrases) {
    if (phrase.word == line.action) text = fill(phrase.pattern, story, line);
  }
  for (const std::string& mutex : line.holds) text += ", holding " + mutex;
  return text;
}

}  // namespace pools::testing::detail
