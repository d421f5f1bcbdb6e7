"""The real ThreadSanitizer and AddressSanitizer referee the checker's own detectors."""

import random
import subprocess

from ..judge.running import environment
from ..judge.verdict import Verdict, read_story
from ..learn import program
from .support import CompilerTest

# Three threads act out the arguments, such as "0 write 1", one after the other. They take turns by
# a relaxed atomic, which orders nothing. So a script has a race in every run, or in none.
ACTORS = r"""
#include <atomic>
#include <cstring>
#include <mutex>
#include <string_view>
#include <thread>

std::atomic<int> turn;
struct alignas(64) { long data; std::atomic<long> flag; std::mutex mutex; } things[2];

void act(std::string_view verb, int which) {
  auto& [data, flag, mutex] = things[which];
  volatile std::size_t size = sizeof data;
  long copy = 0;
  if (verb == "read") copy = data;
  if (verb == "write") data = 1;
  if (verb == "memcpy") std::memcpy(&data, &copy, size);
  if (verb == "memset") std::memset(&data, 0, size);
  if (verb == "lock") { const std::lock_guard lock(mutex); }
  if (verb == "locked-write") { const std::lock_guard lock(mutex); ++data; }
  if (verb == "release") flag.store(1, std::memory_order_release);
  if (verb == "acquire") copy = flag.load(std::memory_order_acquire);
  if (verb == "peek") copy = flag.load(std::memory_order_relaxed);
  if (verb == "add") flag.fetch_add(1);
  if (verb == "add-relaxed") flag.fetch_add(1, std::memory_order_relaxed);
  if (verb == "add-release") flag.fetch_add(1, std::memory_order_release);
  if (verb == "add-acquire") flag.fetch_add(1, std::memory_order_acquire);
}

int main(int argc, char** argv) {
  const auto play = [=](char me) {
    for (int i = 0; i + 1 < argc; ++i) {
      const std::string_view line = argv[i + 1];
      if (line[0] != me) continue;
      while (turn.load(std::memory_order_relaxed) != i) std::this_thread::yield();
      act(line.substr(2, line.size() - 4), line.back() - '0');
      turn.store(i + 1, std::memory_order_relaxed);
    }
  };
  const std::jthread a(play, '0'), b(play, '1'), c(play, '2');
}
"""
ACCESSES = "read", "write", "memcpy", "memset", "locked-write"
GIVES = "lock", "release", "add", "add-release", "add-relaxed"
TAKES = "lock", "acquire", "add", "add-acquire", "peek"

# Each use is of living memory, unless a second argument asks to end its life first.
LIFETIMES = r"""
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

int* local(int* outer) { int inner = 0; int* chosen = outer ? outer : &inner; return chosen; }
void on_a_thread(auto use) { std::thread(use).join(); }

int main(int argc, char** argv) {
  const std::string use = argv[1];
  const bool dead = argc > 2;
  if (use == "delete") {
    auto owner = std::make_unique<int>();
    int* value = owner.get();
    if (dead) owner.reset();
    on_a_thread([=] { *value = 1; });
  } else if (use == "pop") {
    std::deque<std::string> queue = {std::string(99, 'x')};
    const char* text = queue.front().c_str();
    if (dead) queue.pop_front();
    on_a_thread([=] { char copy[9]; std::memcpy(copy, text, argc); });
  } else if (use == "grow") {
    std::vector<int> items(1);
    int& first = items[0];
    if (dead) items.resize(99);
    on_a_thread([&] { ++first; });
  } else if (use == "frame") {
    int outer = 0;
    int* value = local(dead ? nullptr : &outer);
    std::thread([=] { *value = 1; }).join();
  } else if (use == "twice") {
    int* value = new int;
    if (dead) delete value;
    on_a_thread([=] { delete value; });
  }
}
"""


def script(rng):
    """An access, then hand-overs that may or may not order it, then another thread's access."""
    first, *others = rng.sample(range(3), rng.choice((2, 3)))
    lines = [f"{first} {rng.choice(ACCESSES)} 0"]
    for giver, taker in zip([first, *others], others):
        kind, which = rng.randrange(len(GIVES)), rng.randrange(2)
        lines.append(f"{giver} {GIVES[kind]} {which}")
        if rng.random() < 0.4:
            lines.append(f"{rng.randrange(3)} {rng.choice(GIVES)} {which}")
        lines.append(f"{taker} {TAKES[kind] if rng.random() < 0.7 else rng.choice(TAKES)} {which}")
    return [*lines, f"{others[-1]} {rng.choice(ACCESSES)} 0"]


class RefereesTest(CompilerTest):
    def verdicts(self, source, sanitizer, runs):
        """For each run's arguments: the checker's finding, and what the sanitizer printed."""
        path = self.write("sample.cpp", source)
        ours, theirs = self.scratch / "ours", self.scratch / "theirs"
        self.assertTrue(program.build(self.checker, path, ours).succeeded)
        subprocess.run(["clang++", "-std=c++20", f"-fsanitize={sanitizer}", path, "-o", theirs],
                       check=True)
        # TSan cannot start where the kernel spreads addresses very widely.
        setarch = ["setarch", "-R"] if subprocess.call(["setarch", "-R", "true"]) == 0 else []
        story = self.scratch / "story.json"
        env = {**environment(self.scratch, "", {"SCHEDULES": "2"}), "TSAN_OPTIONS": "symbolize=0",
               "ASAN_OPTIONS": "symbolize=0:detect_leaks=0:detect_stack_use_after_return=1"}
        for args in runs:
            story.unlink(missing_ok=True)
            checked, refereed = (
                subprocess.run([*command, *args], env=env, capture_output=True, text=True,
                               timeout=60) for command in ([ours], [*setarch, theirs]))
            self.assertEqual(checked.returncode == 0, refereed.returncode == 0,
                             f"{args}\n{checked.stdout}\n{refereed.stderr}")
            yield args, Verdict(False, "", story=read_story(story)).finding, refereed.stderr

    def test_thread_sanitizer_sees_a_race_in_the_same_scripts(self):
        rng = random.Random(1)
        races = 0
        for args, finding, report in self.verdicts(ACTORS, "thread",
                                                   [script(rng) for _ in range(120)]):
            self.assertEqual(finding == "race", "data race" in report, args)
            races += finding == "race"
        self.assertIn(races, range(30, 91), "both verdicts should be common")

    def test_address_sanitizer_sees_dead_memory_in_the_same_uses(self):
        runs = [[use, *dead] for use in ("delete", "pop", "grow", "frame", "twice")
                for dead in ([], ["dead"])]
        for args, finding, report in self.verdicts(LIFETIMES, "address", runs):
            self.assertEqual((finding == "lifetime", "AddressSanitizer" in report),
                             ("dead" in args, "dead" in args), args)
