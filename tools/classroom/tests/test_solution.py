import io
import shutil
from unittest import mock

from .. import Refusal
from ..catalog import Exercise
from ..learn.learner import Learner
from ..learn.solution import show_solution
from ..learn.workbook import Workbook
from .support import SLOTS, FakeChecker, ScratchTest


class SolutionTest(ScratchTest):
    def shown(self, typed: str, exercise: Exercise = SLOTS) -> str:
        with mock.patch("sys.stdin", io.StringIO(typed)):
            show_solution(Learner(Workbook(self.scratch), FakeChecker), exercise)
        return self.printed()

    def test_a_solved_exercise_shows_its_solution_and_the_reasons_unasked(self) -> None:
        answer = self.write("00a.hpp", "right")
        text = self.shown("")
        self.assertIn(SLOTS.read("solution.hpp"), text)
        self.assertIn(SLOTS.read("explanation.md").splitlines()[-1], text)
        self.assertNotIn("[y/N]", text)
        self.assertEqual(answer.read_text(), "right")

    def test_an_unsolved_one_takes_a_yes(self) -> None:
        self.write("00a.hpp", "wrong")
        for typed in ("y\n", " Yes \n", "n\n", "\n", "", "why\n"):
            text = self.shown(typed)
            self.assertIn("[y/N]", text)
            self.assertEqual(SLOTS.read("solution.hpp") in text, typed in ("y\n", " Yes \n"), typed)

    def test_a_handout_has_none(self) -> None:
        folder = shutil.copytree(SLOTS.folder, self.scratch / "00-x" / "exercises" / "a-x",
                                 ignore=shutil.ignore_patterns("solution.hpp"))
        with self.assertRaisesRegex(Refusal, "no solution to 00a in this copy"):
            self.shown("y\n", Exercise(folder))
