"""An answer pays for its own faults, each once, and for nobody else's."""

from dataclasses import replace
from unittest import mock

from .. import Refusal
from ..judge import checker, known_right
from ..judge.checker import Answer
from ..judge.limits import Run
from ..judge.running import BuiltCheck
from ..judge.verdict import Verdict
from .own_exercise import CHECK, RIGHT, STARTER, OwnExerciseTest


class FaultyCheckTest(OwnExerciseTest):
    def edit_check(self, text: str) -> None:
        self.write(self.exercise.folder / "check.cpp", text)

    def test_a_typo_names_the_check_though_there_is_no_solution(self) -> None:
        self.edit_check(CHECK.replace("twice(2)", "twcie(2)"))
        self.assertRaisesRegex(Refusal, "(?s)twcie.*k-own/check.cpp", self.check, RIGHT)

    def test_so_does_a_check_without_a_case(self) -> None:
        self.edit_check(CHECK.partition("TEST_CASE")[0])
        self.assertRaisesRegex(Refusal, "k-own/check.cpp", self.check, RIGHT)

    def test_grading_stops_at_a_check_that_fails_its_own_solution(self) -> None:
        self.write(self.exercise.solution, RIGHT)
        self.edit_check(CHECK.replace("== 4", "== 5"))
        self.checker = self.checker.for_grading(disposable=True)
        self.assertRaisesRegex(Refusal, 'check.cpp.*solution.hpp broke .*"two makes four"',
                               self.check, RIGHT)

    def test_the_cases_are_those_that_are_compiled(self) -> None:
        self.edit_check(CHECK + '/*\nTEST_CASE("a") {}\n*/\n#if 0\nTEST_CASE("b") {}\n#endif\n'
                        'TEST_CASE("c" * doctest::skip()) { FAIL(""); }\n')
        self.assert_passes(RIGHT)


class FaultyToolchainTest(OwnExerciseTest):
    def test_no_answer_is_blamed_where_correct_code_fails_too(self) -> None:
        with mock.patch.object(self.checker.toolchain, "run_check", return_value=Run(-6, "", "")), \
                mock.patch.object(known_right, "fingerprint", return_value="untried"):
            self.assertRaisesRegex(Refusal, "fails even correct code.*dev container",
                                   self.check, RIGHT)

    def test_correct_code_is_tried_only_once(self) -> None:
        known_right.require_it_to_pass(self.checker.toolchain)
        with mock.patch.object(BuiltCheck, "run") as run:
            known_right.require_it_to_pass(self.checker.toolchain)
        run.assert_not_called()

    def test_a_full_disk_stops_the_run_and_a_passing_fault_gets_another_try(self) -> None:
        full = Verdict(False, "does not compile", "No space left on device")
        with mock.patch.object(checker._Attempt, "make", side_effect=[full, Verdict(True, "")]):
            self.assert_passes(RIGHT)
        with mock.patch.object(self.checker.toolchain, "run_check",
                               return_value=Run(1, full.details, "")):
            self.assertRaisesRegex(Refusal, "No space left", self.check, RIGHT)


class EveryPromiseTest(OwnExerciseTest):
    def promises(self, source: str) -> Verdict:
        return self.checker.check_every_promise(self.exercise, Answer("00k.hpp", source.encode()))

    def test_each_broken_one_has_its_story_and_the_verdict_is_the_usual_one(self) -> None:
        verdict = self.promises(STARTER)
        self.assertEqual(verdict.kept, ("nothing stays nothing",))
        self.assertEqual([(each.cause, each.finding) for each in verdict.broken],
                         [("one makes two", "check"), ("two makes four", "check")])
        self.assertEqual(replace(verdict, kept=(), broken=()), self.check(STARTER))

    def test_a_case_that_takes_the_whole_process_with_it_costs_no_other(self) -> None:
        verdict = self.promises("#include <csignal>\n#include <unistd.h>\n"
                                "inline int twice(int n) {\n"
                                "  if (n == 1) kill(getppid(), SIGTERM);\n  return 2 * n;\n}")
        self.assertEqual(verdict.kept, ("nothing stays nothing", "two makes four"))
        self.assertRegex(verdict.broken[0].summary, 'crashed .* in "one makes two"')

    def test_a_right_answer_keeps_all_and_one_that_does_not_compile_none(self) -> None:
        self.assertEqual(len(self.promises(RIGHT).kept), 3)
        verdict = self.promises("int twice(")
        self.assertEqual((verdict.summary, verdict.kept), ("does not compile", ()))
