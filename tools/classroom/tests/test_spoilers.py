from ..author.spoilers import no_starter_solves_another
from ..catalog import Exercise
from ..judge.verdict import Verdict
from .support import FakeChecker, ScratchTest

POOL = "class Pool {\n public:\n  void submit(int job) {}\n private:\n  void %s() {}\n};\n"


class Lenient(FakeChecker):
    def check(self, exercise, answer, replay=None):
        self.checked.append(exercise.id)
        return Verdict(b"waits" in answer.source, "")


class SpoilersTest(ScratchTest):
    def exercise(self, letter: str, starter: str, check: str) -> Exercise:
        self.write(f"07-x/exercises/{letter}-y/check.cpp", check)
        return Exercise(self.write(f"07-x/exercises/{letter}-y/starter.hpp", starter).parent)

    def test_a_starter_is_tried_where_it_fits_and_named_if_it_passes(self) -> None:
        exercises = [self.exercise("a", POOL % "waits", "Pool().submit(1);"),
                     self.exercise("b", POOL % "polls", 'Pool().submit(1); "polls";'),
                     self.exercise("c", "void run(int a) {}\n", "run(1);"),
                     self.exercise("d", "void run(int a, int b) {}\n", "run(1, 2);")]
        checker = Lenient()
        self.assertFalse(no_starter_solves_another(checker, exercises))
        self.assertCountEqual(checker.checked, ["07a", "07b"])
        self.assertIn("The starter of 07a solves 07b.", self.printed())
        self.assertTrue(no_starter_solves_another(checker, exercises[1:]))
