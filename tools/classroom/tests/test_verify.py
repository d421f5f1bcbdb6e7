"""test-exercises must itself be able to fail."""

import shutil
from dataclasses import replace
from unittest import mock

from .. import Refusal
from ..author import verify
from ..catalog import Exercise
from ..judge.checker import Checker
from ..judge.verdict import Verdict
from .support import WAIT_GROUP, FakeChecker, ScratchTest

WAKES_ALL = "the last done wakes every waiter"


class VerifyTest(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        self.folder = self.scratch / "00-copy" / "exercises" / "b-copy"
        shutil.copytree(WAIT_GROUP.folder, self.folder)
        self.exercise = Exercise(self.folder)

    def accepts(self, name: str, verdict: Verdict) -> bool:
        with mock.patch.object(Checker, "check", return_value=verdict):
            return verify.try_one(Checker(FakeChecker.toolchain), self.exercise,
                                  self.folder / name)[0]

    def edit(self, name: str, old: str, new: str) -> None:
        (self.folder / name).write_text(self.exercise.read(name).replace(old, new), "utf-8")

    def test_a_wrong_answer_must_fail_for_its_stated_reason(self) -> None:
        patch = "wrong/notify-one.patch"
        deadlock = Verdict(False, "", cause=WAKES_ALL, story='{"kind": "deadlock"}')
        self.assertTrue(self.accepts(patch, deadlock))
        self.assertFalse(self.accepts(patch, replace(deadlock, cause="a group can be used again")))
        self.assertFalse(self.accepts(patch, Verdict(False, "does not compile")))
        self.assertFalse(self.accepts(patch, Verdict(True, "passed")))

    def test_running_out_of_time_does_not_count_as_the_stated_failure(self) -> None:
        too_slow = Verdict(False, "did not finish in 60 s", cause=WAKES_ALL)
        self.assertFalse(self.accepts("wrong/notify-one.patch", too_slow))

    def test_a_solution_must_pass_and_a_starter_must_not(self) -> None:
        self.assertTrue(self.accepts("solution.hpp", Verdict(True, "passed")))
        self.assertFalse(self.accepts("solution.hpp", Verdict(False, "does not compile")))
        self.assertFalse(self.accepts("starter.hpp", Verdict(True, "passed")))

    def test_one_surprise_fails_the_run(self) -> None:
        with mock.patch.object(Checker, "check", return_value=Verdict(True, "passed")):
            self.assertFalse(verify.verify(Checker(FakeChecker.toolchain), [self.exercise]))

    def test_a_patch_that_no_longer_applies_is_refused(self) -> None:
        self.edit("solution.hpp", "all_done_", "idle_")
        with self.assertRaisesRegex(Refusal, "notify-one.patch does not apply"):
            verify.patched_solution(self.exercise, self.folder / "wrong/notify-one.patch")

    def test_departures_from_the_format_are_named(self) -> None:
        self.assertEqual(verify.format_faults(self.exercise), [])
        self.edit("hints.md", "## Hint 3", "")
        self.edit("starter.hpp", "Fails: wait", "Fails: await")
        self.edit("check.cpp", 'TEST_CASE("a group', 'TEST_CASE(PREFIX "a group')
        self.assertRegex("\n".join(verify.format_faults(self.exercise)),
                         "three hints\n.*must have one string.*\nstarter.hpp needs 'Fails: '")

    def test_a_check_needs_no_plain_case_and_may_have_one_in_a_comment(self) -> None:
        check = self.exercise.read("check.cpp")
        plain = check[check.index('TEST_CASE("jobs on many threads'):]
        self.edit("check.cpp", plain, '/*\nTEST_CASE("for later") {}\n*/\n')
        self.assertEqual(verify.format_faults(self.exercise), [])
        self.assertNotIn("for later", self.exercise.cases())
