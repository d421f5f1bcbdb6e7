import itertools
from typing import Callable, Iterable

from ..learn.learner import Learner
from ..learn.watch import Watcher
from ..learn.workbook import Workbook
from .support import LESSON_00, SLOTS, WAIT_GROUP, FakeChecker, ScratchTest

IDLE = [lambda: None] * 50  # long enough for the watcher to finish with a save


class Recorder(FakeChecker):
    def __init__(self) -> None:
        super().__init__()
        self.sources = []
        self.meanwhile = []

    def check(self, exercise, answer, replay=None):
        self.sources.append("starter" if b"TODO" in answer.source else answer.source.decode())
        if self.meanwhile:
            self.meanwhile.pop()()
        return super().check(exercise, answer, replay)


class WatchTest(ScratchTest):
    """The editor takes one step whenever the watcher pauses, so no time passes."""

    def setUp(self) -> None:
        super().setUp()
        self.checker = Recorder()
        self.answer = self.scratch / "00a.hpp"

    def watch(self, *steps: Callable[[], object], exercises: Iterable = LESSON_00) -> bool:
        """Returns whether the watcher ended by itself."""
        script = itertools.chain(IDLE, steps, IDLE)
        learner = Learner(Workbook(self.scratch), lambda: self.checker)
        try:
            Watcher(learner, list(exercises), lambda: next(script)()).run()
        except StopIteration:
            return False
        return True

    def save(self, text: str, name: str = "00a.hpp") -> Callable[[], object]:
        return lambda: self.write(name, text)

    def test_each_save_is_checked_once_and_a_pass_moves_on(self) -> None:
        self.assertFalse(self.watch(self.save("wrong"), *IDLE, self.save("right")))
        self.assertEqual(self.checker.sources, ["starter", "wrong", "right", "starter"])
        self.assertEqual(self.checker.checked[-1], "00b")
        self.assertRegex(self.printed(), "solved 00a.\nSave .*00b.hpp.*\n$")

    def test_a_new_file_may_be_renamed_over_the_answer(self) -> None:
        draft = self.scratch / "draft"
        self.watch(self.save("wrong", draft.name), lambda: draft.replace(self.answer))
        self.assertEqual(self.checker.sources, ["starter", "wrong"])

    def test_no_starter_is_put_where_an_editor_has_moved_the_answer_away(self) -> None:
        self.watch(lambda: self.answer.rename(self.scratch / "00a.hpp~"), *IDLE,
                   lambda: self.assertFalse(self.answer.exists()), self.save("wrong"))
        self.assertEqual(self.checker.sources, ["starter", "wrong"])

    def test_a_file_is_not_checked_while_it_is_truncated_or_half_written(self) -> None:
        self.watch(self.save(""), *IDLE[:10], self.save("wr"), self.save("wrong"))
        self.assertEqual(self.checker.sources, ["starter", "wrong"])

    def test_a_save_during_a_check_is_checked_too(self) -> None:
        for first in ("wrong", "right"):
            with self.subTest(first):
                self.checker = Recorder()
                self.write("00a.hpp", first)
                self.checker.meanwhile = [self.save("later")]
                self.watch()
                self.assertEqual(self.checker.sources, [first, "later"])
                self.assertFalse((self.scratch / "00b.hpp").exists())

    def test_it_follows_the_learner_to_another_exercise(self) -> None:
        self.watch(self.save("wrong", "00c.hpp"))
        self.assertEqual(self.checker.checked, ["00a", "00c"])

    def test_it_ends_when_all_is_solved(self) -> None:
        self.write("00b.hpp", "right")
        self.assertTrue(self.watch(self.save("right"), exercises=[SLOTS, WAIT_GROUP]))
        self.assertIn("All 2 exercises are solved", self.printed())
