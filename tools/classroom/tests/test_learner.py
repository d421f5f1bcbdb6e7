import os
import subprocess
import sys

from .. import ROOT
from ..learn.learner import Learner
from ..learn.workbook import Workbook
from .support import LESSON_00, SLOTS, WAIT_GROUP, FakeChecker, ScratchTest


class LearnerTest(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        self.checker = FakeChecker()
        self.learner = Learner(Workbook(self.scratch), lambda: self.checker)

    def progress(self) -> str:
        self.printed()
        self.learner.progress(LESSON_00)
        return self.printed()

    def test_the_first_attempt_copies_the_starter_and_fails(self) -> None:
        self.assertFalse(self.learner.attempt(SLOTS, {}))
        self.assertEqual((self.scratch / "00a.hpp").read_bytes(), SLOTS.starter.read_bytes())

    def test_an_attempt_never_overwrites_an_answer(self) -> None:
        for text in ("right", "wrong", ""):
            answer = self.write("00a.hpp", text)
            self.assertEqual(self.learner.attempt(SLOTS, {}), text == "right")
            self.assertEqual(answer.read_text(), text)

    def test_progress_follows_the_file_as_it_is_now(self) -> None:
        answer = self.write("00b.hpp", "right")
        self.assertIn("[#..] 1 of 3 solved", self.progress())
        answer.write_text("wrong")
        self.assertIn("started  00b", self.progress())
        answer.write_text("right")
        self.assertIn("solved   00b", self.progress())
        answer.unlink()
        self.assertIn("[...] 0 of 3 solved", self.progress())

    def test_progress_does_not_check_an_unchanged_answer_again(self) -> None:
        self.write("00a.hpp", "right")
        self.write("00b.hpp", "wrong")
        self.progress()
        self.progress()
        self.assertEqual(self.checker.checked, ["00a", "00b"])

    def test_progress_ends_quietly_when_its_reader_has_gone(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        ended = subprocess.run(
            [sys.executable, "-m", "tools.classroom", "progress", f"--answers={self.scratch}"],
            cwd=ROOT, stdout=writer, stderr=subprocess.PIPE, timeout=60)
        self.assertEqual((ended.returncode, ended.stderr), (141, b""))

    def test_a_damaged_record_costs_only_another_check(self) -> None:
        self.write("00a.hpp", "wrong")
        self.progress()
        next(self.scratch.glob(".progress/00a/*")).write_text("<<<<<<< passed")
        self.assertIn("started  00a", self.progress())
        self.assertEqual(self.checker.checked, ["00a", "00a"])

    def test_the_first_releases_notes_keep_the_hints_and_give_no_verdict(self) -> None:
        self.write("00a.hpp", "wrong")
        self.write(".progress/00a.verdict", f"passed {'0' * 64}\n")
        self.write(".progress/00a.hints", "shown\n")
        self.assertIn("started  00a", self.progress())
        self.learner.hint(SLOTS)
        self.assertIn("Hint 2 of 3", self.printed())

    def test_only_the_last_verdict_is_kept(self) -> None:
        for text in ("first", "second"):
            self.write("00a.hpp", text)
            self.progress()
        self.assertEqual(len(list(self.scratch.glob(".progress/00a/*"))), 1)

    def test_next_stops_at_the_first_unsolved_exercise(self) -> None:
        self.write("00a.hpp", "right")
        self.learner.go_to_next(LESSON_00)
        self.learner.go_to_next(LESSON_00)
        self.assertEqual(self.checker.checked, ["00a", "00b", "00b"])

    def test_next_says_when_nothing_is_left(self) -> None:
        for exercise in LESSON_00:
            self.write(f"{exercise.id}.hpp", "right")
        self.learner.go_to_next(LESSON_00)
        self.assertIn("All 3 exercises are solved", self.printed())

    def test_each_call_reveals_one_more_hint(self) -> None:
        for expected in (1, 2, 3, 3):
            self.learner.hint(WAIT_GROUP)
            text = self.printed()
            self.assertEqual([hint in text for hint in WAIT_GROUP.hints()],
                             [number < expected for number in range(3)])

    def test_starting_over_keeps_every_attempt(self) -> None:
        for text in ("first", "second"):
            self.write("00a.hpp", text)
            self.learner.start_over(SLOTS)
        self.learner.start_over(SLOTS)
        kept = {path.name: path.read_text() for path in (self.scratch / "earlier").iterdir()}
        self.assertEqual(kept, {"00a-1.hpp": "first", "00a-2.hpp": "second"})
        self.assertEqual((self.scratch / "00a.hpp").read_bytes(), SLOTS.starter.read_bytes())
