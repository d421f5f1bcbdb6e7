#pragma once

// One thing that a thread did, as the child process records it. report/ puts it into words.

#include <cstdint>

namespace pools::testing::detail {

struct Object;
struct Thread;

struct Stack {
  static constexpr int capacity = 40;
  int depth;
  void* frames[capacity];  // return addresses, innermost first
};

// How to print a variable. `opaque` is the inside of something like a std::vector.
enum class Encoding {
  opaque,
  signed_number,
  unsigned_number,
  boolean,
  floating,
  pointer,
  reference
};

// What the tested code calls a piece of memory. It is empty if the debug information does not say.
struct Name {
  char text[48];
  Encoding encoding;
};

enum class Action {
  read,
  write,
  load,
  store,
  update,
  fence,
  free,
  end_frame,
  end_block,
  lock,
  lock_shared,
  find_locked,
  unlock,
  wait,
  wake,
  wake_spuriously,
  time_out,
  notify_one,
  notify_all,
  use,  // any call on an Object, where that call is the fault
  destroy,
  futex_wait,
  futex_wake,
  sem_wait,
  sem_take,
  sem_post,
  barrier,
  start,
  fail_to_start,
  begin_join,
  join,
  detach,
  finish,
  sleep,
  yield,
  settle,
  leave_scenario,
  move_clock,
  print,
};

// What an atomic operation did that taking turns cannot explain, and that C++ allows.
enum class Weakness {
  none,
  stale,      // it read `older`, though the other thread had written `newer`
  overtaken,  // its write counts as made before the other thread's write of `newer`, which stays
  spurious,   // a compare_exchange_weak found the value that it expected, and failed
};

struct Event {
  Action action;
  const Thread* thread;
  const Thread* other;
  const Object* object;
  const Object* mutex;  // the one that a wait gives up
  std::int64_t amount;  // a duration, a number of threads, a value, or where a print begins
  std::int64_t size;    // of that value or print, in bytes
  Weakness weakness;
  std::int64_t older;  // these two have the size and the encoding of the value
  std::int64_t newer;
  std::int64_t found;  // the value that an update replaced
  Name name;
  bool marked;  // this is where it went wrong
  Stack stack;
};

}  // namespace pools::testing::detail
