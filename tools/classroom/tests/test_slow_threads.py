"""`make check` and time: what a slow thread may outlast, and what is only too long to check."""

import os
import subprocess
import tempfile
from pathlib import Path

from .support import CompilerTest

# One program, so that it is compiled once. Its arguments choose a case and a number for it.
CASES = r"""
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <semaphore>
#include <string>
#include <thread>

std::mutex mutex;
std::condition_variable changed;
std::atomic<bool> done;

void work(int count) {
  for (int i = 0; i < count; ++i) const std::lock_guard lock(mutex);
  const std::lock_guard lock(mutex);
  done = true;
  changed.notify_all();
}

bool is_done_within(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex);
  return changed.wait_for(lock, time, [] { return done.load(); });
}

int main(int, char** argv) {
  const std::string name = argv[1];
  const int number = std::stoi(argv[2]);
  const std::chrono::milliseconds time(number);
  if (name == "sleep") {
    std::jthread worker(work, 0);
    std::this_thread::sleep_for(time);
    assert(done);
  } else if (name == "timeout") {
    std::jthread worker(work, 0);
    assert(is_done_within(time));
  } else if (name == "poll") {
    std::jthread worker(work, 0);
    for (int i = 0; i < number && !done; ++i) std::this_thread::sleep_for(time);
    assert(done);
  } else if (name == "busy") {
    std::jthread worker(work, number);
    assert(is_done_within(std::chrono::seconds(5)));
  } else if (name == "rally") {
    std::binary_semaphore ping(1), pong(0);
    const auto play = [](auto* mine, auto* other) {
      for (bool last = false; !last; other->release()) mine->acquire(), last = done;
    };
    std::jthread first(play, &ping, &pong), second(play, &pong, &ping);
    std::this_thread::sleep_for(time);
    done = true;
  } else if (name == "loop") {
    work(number);
  } else if (name == "notify") {
    auto ready = std::make_unique<std::atomic<int>>(0);
    std::jthread worker([flag = ready.get()] {
      *flag = 1;
      flag->notify_one();
    });
    ready->wait(0);
    if (number == 1) worker.join();
    ready.reset();
  }
}
"""


class SlowThreadsTest(CompilerTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        source, cls.program = Path(folder.name, "cases.cpp"), Path(folder.name, "cases")
        source.write_text(CASES)
        built = cls.checker.toolchain.build_program([source], cls.program, [])
        assert built.succeeded, built.output

    def said(self, name, number):
        return subprocess.run([self.program, name, str(number)], env={"PATH": os.environ["PATH"]},
                              capture_output=True, text=True, timeout=600).stdout

    def test_a_sleep_of_up_to_a_second_is_no_join(self):
        for milliseconds in (1, 1000):
            self.assertRegex(self.said("sleep", milliseconds),
                             "(?s)^An assert failed.*thread 1 is slow")
        self.assertRegex(self.said("sleep", 1001), "^Searched")

    def test_a_timeout_of_up_to_half_a_second_may_fire(self):
        self.assertRegex(self.said("timeout", 500), "^An assert failed")
        self.assertRegex(self.said("timeout", 501), "^Searched")

    def test_a_watchdog_is_no_finding(self):
        self.assertRegex(self.said("poll", 50), "^Searched")
        self.assertRegex(self.said("busy", 20_000), "^Searched")

    def test_a_sleep_ends_while_other_threads_take_turns_for_ever(self):
        said = self.said("rally", 100)
        self.assertRegex(said, "^Searched")
        symbols = subprocess.run(["nm", self.program], capture_output=True, text=True).stdout
        self.assertEqual("can lose a wake-up" in said, "__platform_semaphore" in symbols)

    def test_a_long_loop_is_too_long_and_not_endless(self):
        self.assertRegex(self.said("loop", 200_000), "^Too long to check")

    def test_an_atomic_must_outlive_its_notify(self):
        self.assertRegex(self.said("notify", 0), "^(Use after free|Race with destruction)")
        self.assertRegex(self.said("notify", 1), "^Searched")
