import json
from dataclasses import replace

from .. import Refusal, catalog
from ..grade import grading
from ..grade.scoring import Scheme
from ..judge.verdict import Verdict
from .downloads import ClassTest
from .support import WAIT_GROUP, FakeChecker


def weights(only: str, typed: str) -> dict[str, float]:
    return {each.id: float(points) for each, points in Scheme.read(only, typed).weights.items()}


class WeightsTest(ClassTest):
    def test_each_exercise_is_worth_one_point_unless_a_word_of_only_names_it(self) -> None:
        self.assertEqual(weights("00", ""), {"00a": 1, "00b": 1, "00c": 1})
        self.assertEqual(weights("00 03z", "03Z = 5, core=2.5"),
                         {"00a": 2.5, "00b": 2.5, "00c": 1, "03z": 5})

    def test_the_narrower_word_counts_in_either_order(self) -> None:
        for typed in ("all=2 0=3 00b=0", "00b=0 00=3 all=2"):
            self.assertEqual(weights("00a 00b 01a", typed), {"00a": 3, "00b": 0, "01a": 2})

    def test_without_only_points_bring_an_optional_exercise_in(self) -> None:
        usual = {exercise.id for exercise in catalog.graded("")}
        self.assertEqual(weights("", "03z=5 core=2").keys(), usual | {"03z"})
        self.assertEqual(weights("", "all=2").keys(), usual)

    def test_what_is_unclear_is_refused(self) -> None:
        for typed, reason in {"00a": "WEIGHTS has '00a'", "00a=-1": "WEIGHTS has", "00a=1,5": "'5'",
                              "00a=nan": "WEIGHTS has", "99x=1": "no exercise '99x'",
                              "03z=5": "03z, which ONLY leaves out", "all=0": "no points",
                              "core=2 00=3": "core and 00 give 00a",
                              "00a=1 0a=2": "give 00a"}.items():
            self.assertRaisesRegex(Refusal, reason, Scheme.read, "00", typed)

    def test_every_report_has_the_points(self) -> None:
        self.scheme = Scheme.read("00a 00b", "00a=4.5")
        rows = self.filled_in(["ann/00a.hpp"], "Name,Maximum grade\nAnn,11\n")
        self.assertEqual(rows[1], ["Ann", "9.00"])
        self.assertEqual(self.table("grades.csv")[1][:5], ["Ann", "4.5", "0", "4.5", "5.5"])
        results = json.loads(self.text("results/Ann.json"))
        self.assertEqual([results["score"], *(test["max_score"] for test in results["tests"])],
                         [4.5, 4.5, 1])
        self.assertIn("1 of 2 exercises solved, 4.5/5.5 points", self.text("feedback/Ann.txt"))


class PromiseChecker(FakeChecker):
    """An answer of + and - says which promises it keeps. The starter keeps only the first."""

    def check_every_promise(self, exercise, answer):
        verdict, cases = self.check(exercise, answer), exercise.cases()
        marks = "+" if answer.source == exercise.starter.read_bytes() else answer.source.decode()
        if verdict.passed or marks.strip("+-"):
            return verdict
        kept = tuple(case for case, mark in zip(cases, marks) if mark == "+")
        return replace(verdict, kept=kept, broken=tuple(
            Verdict(False, f"broke {case}", cause=case) for case in cases if case not in kept))


class PartialTest(ClassTest):
    def setUp(self) -> None:
        super().setUp()
        self.to_earn = len(WAIT_GROUP.cases()) - 1
        self.checker = PromiseChecker()
        self.scheme = Scheme.read("00b", f"00b={2 * self.to_earn}", "1")

    def points(self, answers: dict[str, str]) -> dict[str, float]:
        return {row[0]: float(row[1])
                for row in self.grade({f"{name}/00b.hpp": text for name, text in answers.items()})}

    def test_only_the_promises_that_the_starter_breaks_earn_points(self) -> None:
        self.assertEqual(self.points({"starter": WAIT_GROUP.read("starter.hpp"), "one": "++",
                                      "other": "-+", "right": "right", "typo": "no compile"}),
                         {"starter": 0, "one": 2, "other": 2, "right": 2 * self.to_earn, "typo": 0})
        self.assertIn(f"keeps 1 of the {self.to_earn} promises", self.text("feedback/one.txt"))
        self.assertIn(f"also broke {WAIT_GROUP.cases()[-1]}", self.text("feedback/other.txt"))

    def test_an_answer_that_fails_never_has_full_marks(self) -> None:
        self.assertEqual(self.points({"ann": "-" + "+" * self.to_earn}),
                         {"ann": 2 * self.to_earn - 2})

    def test_without_it_the_same_answer_gets_nothing_and_the_verdicts_do_not_mix(self) -> None:
        partial, self.scheme = self.scheme, replace(self.scheme, partial=False)
        self.assertEqual(self.points({"ann": "++"}), {"ann": 0})
        self.scheme = partial
        self.assertEqual(self.points({"ann": "++"}), {"ann": 2})

    def test_gradescope_gets_it_too(self) -> None:
        self.write("in/00b.hpp", "++")
        live = self.scratch / "live.json"
        grading.grade_student(self.checker, self.scheme, self.scratch / "in", self.out,
                              results=live)
        self.assertEqual(live.read_text(), self.text("results.json"))
        test, = json.loads(live.read_text())["tests"]
        self.assertEqual((test["score"], test["max_score"]), (2, 2 * self.to_earn))
