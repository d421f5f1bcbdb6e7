"""A small exercise of an instructor's own, which is quick to check."""

from ..catalog import Exercise
from ..judge.checker import Answer
from ..judge.verdict import Verdict
from .support import CompilerTest

CHECK = """
#include "common/testing/promises.hpp"

#include ANSWER

using namespace pools::testing;

TEST_CASE("nothing stays nothing") { explore({.schedules = 1}, [] { EXPECT(twice(0) == 0, ""); }); }
TEST_CASE("one makes two") { explore({.schedules = 1}, [] { EXPECT(twice(1) == 2, "no"); }); }
TEST_CASE("two makes four") { explore({.schedules = 1}, [] { EXPECT(twice(2) == 4, "no"); }); }
"""
STARTER = "inline int twice(int n) { return n; }\n"
RIGHT = "inline int twice(int n) { return 2 * n; }\n"


class OwnExerciseTest(CompilerTest):
    def setUp(self) -> None:
        super().setUp()
        self.exercise = Exercise(self.scratch / "00-own" / "exercises" / "k-own")
        for name, text in {"README.md": "# 00k Own\n## You may use\n`common/sync/status.hpp`\n",
                           "check.cpp": CHECK, "starter.hpp": STARTER}.items():
            self.write(self.exercise.folder / name, text)

    def check(self, source: str) -> Verdict:
        return self.checker.check(self.exercise, Answer("00k.hpp", source.encode()))

    def assert_passes(self, source: str) -> None:
        verdict = self.check(source)
        self.assertTrue(verdict.passed, f"{verdict.summary}\n{verdict.details}")

    def assert_fails(self, source: str, summary: str) -> None:
        verdict = self.check(source)
        self.assertFalse(verdict.passed, source)
        self.assertRegex(verdict.summary, summary, f"{source}\n{verdict.details}")
