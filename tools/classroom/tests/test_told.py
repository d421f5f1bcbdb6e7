"""What a learner is told about a beginner's usual slips, by the real compiler and checker."""

import os
import re
import shutil
import subprocess
import unittest
from unittest import mock

from .. import ROOT, catalog
from ..judge.checker import Answer, Checker
from ..judge.diagnostics import first_error
from ..judge.toolchain import Toolchain
from ..judge.verdict import Verdict
from ..learn.workbook import Workbook
from .support import BUILD_DIR, ScratchTest

START, CAPTURES, NOTICE = map(catalog.find, ("00p", "00q", "00s"))


def line_of(source: str, text: str) -> int:
    return source[:source.index(text)].count("\n") + 1


class ToldTest(ScratchTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.checker = Checker(Toolchain(BUILD_DIR, 2))

    def check(self, exercise, source: str, replay=None) -> Verdict:
        return self.checker.check(exercise, Answer("answers/mine.hpp", source.encode()), replay)

    def test_a_captured_loop_variable_is_shown_with_both_lines(self) -> None:
        source = CAPTURES.read("starter.hpp")
        verdict = self.check(CAPTURES, source)
        self.assertIn(verdict.finding, ("race", "lifetime"))
        self.assertEqual(verdict.details.count("Replay it"), 1)  # The case has three scenarios.
        for text in ("for (int i", "job(i)"):
            self.assertIn(f"answers/mine.hpp:{line_of(source, text)}", verdict.details)

    def test_a_main_gets_one_line_unless_it_is_not_compiled(self) -> None:
        source = START.read("solution.hpp")
        verdict = self.check(START, source + "auto main(int, char**) -> int {}\n")
        self.assertEqual((verdict.passed, verdict.details), (False, ""))
        self.assertIn("main(): remove it", verdict.summary)
        self.assertTrue(self.check(START, source + "#ifdef MINE\nint main() {}\n#endif\n").passed)

    def test_a_wrong_argument_to_a_thread_is_one_error_at_the_learners_line(self) -> None:
        source = START.read("solution.hpp").replace("helper(first)", "helper(first, 1)")
        verdict = self.check(START, source)
        self.assertRegex(verdict.details,
                         rf"^answers/mine.hpp:{line_of(source, 'helper(')}: error: .*\n.*first, 1")
        self.assertLess(verdict.details.count("\n"), 8)
        self.assertIn("make exercise-00p VERBOSE=1", verdict.details)
        with mock.patch.dict(os.environ, VERBOSE="1"):
            self.assertGreater(verdict.details_as_asked().count("\n"), 10)

    def test_a_replay_has_each_print_among_the_steps_and_says_a_year(self) -> None:
        source = "#include <cstdio>\n" + NOTICE.read("solution.hpp").replace(
            "changed_.wait(lock, [this] { return posted_; });",
            'std::printf("before\\n");\n'
            "changed_.wait_for(lock, std::chrono::hours(1), [this] { return posted_; });\n"
            "if (!posted_) changed_.wait_for(lock, std::chrono::years(1), [] { return false; });")
        failure = self.check(NOTICE, source)
        seed = re.search(r"SEED=(\d+)", failure.details)[1]
        details = self.check(NOTICE, source, {"SEED": seed, "TEST": failure.cause}).details
        self.assertRegex(details, r"locks .*\n(.*\n){0,2}.*prints.*before.*\n(.*\n){0,3}.*waits")
        self.assertIn("1 year", details)
        self.assertNotIn("e+07", details)

    def test_makes_own_line_is_explained(self) -> None:
        ran = subprocess.run(["make", "-s", "hint-99a"], cwd=ROOT, capture_output=True, text=True)
        self.assertRegex(ran.stderr, r"make's own.*\nmake.*\*\*\*")

    @unittest.skipUnless(shutil.which("clangd"), "needs clangd")
    def test_clangd_finds_no_error_in_an_answer_inside_or_outside_the_project(self) -> None:
        capstone, outside = catalog.find("03z"), Workbook(self.scratch / "my answers")
        outside.begin(capstone)
        for path in (capstone.folder / "solution.hpp", outside.path(capstone)):
            ran = subprocess.run(["clangd", f"--check={path}", "--check-lines=1", "--log=error"],
                                 capture_output=True, text=True)
            self.assertEqual((ran.returncode, ran.stderr), (0, ""))


class FirstErrorTest(unittest.TestCase):
    def told(self, *output: str) -> str:
        return first_error("\n".join(output), "my (1).hpp", b"one\r\ntwo\r\nthree\r\n")

    def test_clang_names_the_learners_line_after_the_error(self) -> None:
        self.assertEqual(self.told("/usr/include/thread:9:1: error: no good",
                                   "/usr/include/vector:5:1: note: in instantiation of f",
                                   "my (1).hpp:2:7: note: in instantiation of g",
                                   "my (1).hpp:3:1: error: another"),
                         "my (1).hpp:2: error: no good\n    2 | two")

    def test_a_warning_is_not_taken_for_the_cause(self) -> None:
        told = self.told("my (1).hpp:1:1:   required from here", "x.h:1:1: warning: unused",
                         "my (1).hpp:3:1:   required from here", "x.h:9:1: error: no good")
        self.assertEqual(told, "my (1).hpp:3: error: no good\n    3 | three")

    def test_the_librarys_own_terms_come_with_advice(self) -> None:
        for error, advice in {
            "no matching function for call to ‘construct_at(std::thread*&, const std::thread&)’":
                "std::move",
            "no matching member function for call to 'wait'": "std::unique_lock",
            "‘__p’ cannot be used as a function": "predicate",
            "binding reference of type ‘mutex&’ to ‘const std::mutex’ discards qualifiers":
                "mutable",
            "character <U+FF1B> not allowed in an identifier": "full-width",
            "extended character ； is not valid in an identifier": "full-width",
        }.items():
            told = self.told(f"my (1).hpp:2:1: error: {error}", "my (1).hpp:2:1: note: candidate")
            self.assertIn(advice, told)
            self.assertNotIn("candidate", told)

    def test_an_error_in_the_check_points_at_the_signatures(self) -> None:
        self.assertIn("signatures", self.told("a/check.cpp:9:1: error: no member named 'wait'"))

    def test_a_function_that_is_never_defined_is_named(self) -> None:
        self.assertIn("f(int) is used, but never", self.told("x: undefined reference to `f(int)'"))

    def test_other_output_has_no_first_error(self) -> None:
        self.assertEqual(self.told("cc1plus: out of memory"), "")
