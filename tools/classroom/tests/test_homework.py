"""`make check` on homework as it is: C, several files, folders, and threads that nobody joins."""

import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from .. import Refusal
from ..learn import program
from ..learn.homework import Homework, paths_in
from .support import CompilerTest, ScratchTest

# Its argument chooses how it ends, so that it is compiled once.
ENDINGS = r"""
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

std::mutex left, right;
std::condition_variable changed;
std::string greeting(100, 'a');
std::atomic<long> ticks;

template <typename Work> void in_background(Work work) { std::thread(work).detach(); }

int main(int, char** argv) {
  const std::string how = argv[1];
  if (how == "joined") {
    std::thread([] {}).join();
  } else if (how == "ticker") {
    in_background([] { for (;;) { usleep(1000); std::lock_guard lock(left); ++ticks; } });
  } else if (how == "spinner") {
    in_background([] { while (ticks == 0) {} });
  } else if (how == "blocked") {
    static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&held);
    in_background([] { pthread_mutex_lock(&held); });
  } else if (how == "watchdog") {
    in_background([] { sleep(30); std::abort(); });
  } else if (how == "exits twice") {
    in_background([] { std::exit(0); });
  } else if (how == "main leaves first") {
    in_background([] { sleep(30); ++ticks; });
    pthread_exit(nullptr);
  } else if (how == "late assert") {
    in_background([] { usleep(1000); assert(ticks == 1); });
  } else if (how == "late failure") {
    in_background([] { usleep(1000); std::exit(4); });
  } else if (how == "dead global") {
    in_background([] { usleep(1000); ticks = greeting[0]; });
  } else if (how == "waits on a global") {
    in_background([] { std::unique_lock lock(left); changed.wait(lock, [] { return false; }); });
    sleep(30);
  } else if (how == "circle") {
    in_background([] { std::lock_guard a(left), b(right); });
    in_background([] { std::lock_guard a(right), b(left); });
  } else if (how == "old id") {
    std::thread first([] {});
    const auto id = first.get_id();
    first.join();
    std::thread([&] { assert(std::this_thread::get_id() != id); }).join();
  }
}
"""

COUNTER_H = "#pragma once\nvoid* count(void* step);\nextern int class;\n"
COUNTER_C = """
#include <semaphore.h>
#include "counter.h"
int class;
void* count(void* step) { int* by = step; class += *by; return 0; }
"""
MAIN_C = """
#include <pthread.h>
#include <lab/counter.h>
int main(void) {
  int step = 1;
  pthread_t first, second;
  pthread_create(&first, 0, count, &step);
#ifdef IN_TURN
  pthread_join(first, 0);
#endif
  pthread_create(&second, 0, count, &step);
  pthread_join(second, 0);
#ifndef IN_TURN
  pthread_join(first, 0);
#endif
}
"""
FEW = {"SCHEDULES": "60"}


class EndingsTest(CompilerTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.source, cls.program = Path(folder.name, "endings.cpp"), Path(folder.name, "endings")
        cls.source.write_text(ENDINGS)
        cls.built = program.build(cls.checker, cls.source, cls.program)

    def check(self, how):
        def copy_the_program(_checker, _source, target):
            shutil.copy(self.program, target)
            return self.built

        with mock.patch.object(program, "build", copy_the_program):
            return program.check(self.checker, self.source, [how], FEW)

    def test_a_harmless_thread_that_is_left_passes_with_a_note(self):
        for how in ("ticker", "spinner", "blocked", "watchdog", "exits twice"):
            with self.subTest(how):
                verdict = self.check(how)
                self.assertTrue(verdict.passed, verdict.details)
                self.assertIn("Note: the program can end while a thread", verdict.details)

    def test_there_is_no_note_where_every_thread_gets_to_finish(self):
        for how in ("joined", "main leaves first"):
            with self.subTest(how):
                verdict = self.check(how)
                self.assertEqual((verdict.passed, verdict.details), (True, ""))

    def test_what_goes_wrong_as_the_program_ends_is_found(self):
        for how, finding in {"late assert": "An assert failed on thread 1",
                             "late failure": "exit status 4", "dead global": "greeting",
                             "waits on a global": "destroys a condition variable|destruction",
                             "circle": "Deadlock"}.items():
            with self.subTest(how):
                self.assertRegex(self.check(how).summary, f"^has a fault .*({finding})")

    def test_a_new_thread_may_get_the_id_of_one_that_has_ended(self):
        self.assertIn("An assert failed on thread 2", self.check("old id").summary)


class FilesTest(ScratchTest):
    def test_paths_are_found_however_their_spaces_are_typed(self):
        first, second = self.write("my lab/a.c", ""), self.write("my lab/it's b.c", "")
        for typed in (f"{first} {second}", shlex.join([str(first), str(second)]),
                      f"{self.scratch}/my lab/*.c"):
            with self.subTest(typed):
                self.assertEqual(paths_in(typed), [first, second])
        self.assertEqual(paths_in(str(first.parent)), [first.parent])
        with self.assertRaisesRegex(Refusal, r"no file called absent\.c\."):
            paths_in(f"absent.c {first}")
        with self.assertRaisesRegex(Refusal, "Name a program"):
            paths_in(" ")

    def test_a_folder_gives_only_the_sources_that_are_meant_to_be_compiled(self):
        wanted = [self.write("main.c", '#include "src/list.c"\n'), self.write("src/pool.cc", "")]
        for name in ("src/list.c", "notes.txt", "src/pool.h", ".git/old.c", "__MACOSX/._main.c",
                     "build/CMakeFiles/id.c"):
            self.write(name, "")
        self.assertEqual(list(Homework.at(self.scratch).sources), wanted)

    def test_a_main_in_a_comment_or_under_an_if_does_not_count(self):
        real = [self.write("a.c", "#if A\n#endif\nint\nmain(int count,\n  char** words)\n{}"),
                self.write("b.cpp", "auto main() -> int {}")]
        self.write("c.c", "/*\nint main() {}\n*/\nint main();\nint domain() {}")
        self.write("d.c", "#ifdef TEST\nint main() {}\n#endif")
        self.assertEqual(Homework.at(self.scratch).mains(), real)


class FolderTest(CompilerTest):
    def setUp(self):
        super().setUp()
        self.main = self.write("lab 1/main.c", MAIN_C)
        self.counter = self.write("lab 1/src/counter.c", COUNTER_C)
        self.header = self.write("lab 1/headers/lab/counter.h", COUNTER_H)
        self.write("lab 1/headers/semaphore.h", "#error This is not the system's header.\n")
        self.lab = self.main.parent

    def check(self, named):
        return program.check(self.checker, named, [], FEW)

    def test_a_folder_of_c_is_checked_as_c_with_its_own_headers(self):
        self.assertFalse(program.check_aloud(self.checker, str(self.lab), "", FEW, self.scratch))
        self.assertRegex(self.printed(), r"(?s)Data race on class.*src/counter\.c:5.*this page")

    def test_cflags_go_to_the_program_and_into_the_replay(self):
        with mock.patch.dict(os.environ, CFLAGS="-DIN_TURN"):
            self.assertTrue(self.check(self.lab).passed)
        with mock.patch.dict(os.environ, CFLAGS="-DOTHER"):
            self.assertRegex(self.check(self.lab).details, "make check .* CFLAGS=-DOTHER SEED")

    def test_of_two_mains_the_command_that_is_suggested_checks_one(self):
        self.write("lab 1/tests/main.c", MAIN_C)
        self.write("lab 1/tests/fake.c", COUNTER_C)
        summary = self.check(self.lab).summary
        self.assertIn("has 2 files with a main()", summary)
        typed = shlex.split(re.search("make check (.*)", summary)[1])[0].removeprefix("FILE=")
        self.assertIn("Data race on class", self.check(paths_in(typed)).summary)

    def test_what_is_missing_is_named_with_what_to_type(self):
        self.assertIn("CFLAGS=-I", self.check(self.main).details)
        self.assertIn("has no main()", self.check([self.counter, self.header]).summary)
        self.assertRegex(self.check([self.main, self.lab / "headers"]).details,
                         "(?s)count is used, but never defined.*name their folder")
        self.assertIn("has no C or C++ source file", self.check(self.lab / "headers").summary)

    def test_an_error_is_quoted_from_the_file_that_has_it(self):
        self.header.write_text(COUNTER_H + "int broken = ;\n")
        self.assertIn("    4 | int broken = ;", self.check(self.lab).details)

    def test_an_unset_variable_that_only_the_compiler_sees_is_a_fault(self):
        source = self.write("unset.c", "int total;\nint main(void) { int n; total = n + 1; }\n")
        self.assertIn("reads n, which nobody has set", self.check(source).summary)

    def test_c_and_cpp_are_linked_together(self):
        main = self.write("main.cpp", 'extern "C" void* count(void*);\n'
                                      "int main() { int step = 1; count(&step); }\n")
        verdict = self.check([main, self.counter, self.header])
        self.assertTrue(verdict.passed, verdict.details)
