"""The warm-ups, the exercise on memory order and the capstone."""

import shutil
import zipfile
from unittest import mock

from .. import catalog
from ..__main__ import main
from ..judge.checker import Checker
from ..learn.learner import Learner
from ..learn.workbook import Workbook
from .support import LESSON_00, SLOTS, FakeChecker, ScratchTest

WARM_UPS = ["00p", "00q", "00r", "00s"]


def ids(exercises) -> list[str]:
    return [exercise.id for exercise in exercises]


class SelectionTest(ScratchTest):
    def test_the_warm_ups_come_first_and_the_capstone_last(self) -> None:
        course = ids(catalog.all_exercises())
        self.assertEqual((course[:5], course[-1]), ([*WARM_UPS, "00a"], "03z"))

    def test_they_are_graded_only_on_request(self) -> None:
        optional = {*WARM_UPS, "04m", "03z"}
        for typed in ("", " , ", "core", "00 3 04"):
            self.assertFalse(optional & set(ids(catalog.graded(typed))), typed)
        self.assertEqual(set(ids(catalog.graded("optional"))), optional)
        self.assertEqual(ids(catalog.graded("warm-ups 00a capstone")), [*WARM_UPS, "00a", "03z"])
        self.assertEqual(catalog.graded("all"), catalog.all_exercises())

    def test_the_autograder_keeps_its_total(self) -> None:
        for only, expected in (("", 21), ("04", 3), ("04 04m", 4)):
            main(["autograder", f"--build-dir={self.scratch}", f"--only={only}"])
            with zipfile.ZipFile(self.scratch / "autograder.zip") as bundle:
                self.assertEqual(len(bundle.read("assigned.txt").split()), expected)

    def test_an_instructors_own_exercise_keeps_its_id_and_is_graded(self) -> None:
        lesson = self.scratch / "00-unbounded" / "exercises"
        warm_up = shutil.copytree(catalog.find("00p").folder, lesson / "p-start-and-join")
        own = [self.write(f"{lesson}/{name}/README.md", "# Warm-up: my own\n").parent
               for name in ("d-mine", "p-mine", "q-mine")]
        with mock.patch.object(catalog, "ROOT", self.scratch):
            self.assertEqual([exercise.folder for exercise in catalog.graded("")], own)
            self.assertEqual(catalog.find("00p").folder, own[1])
            self.assertEqual([exercise.folder for exercise in catalog.displaced()], [warm_up])

    def test_the_capstone_must_pass_the_shared_contract(self) -> None:
        capstone = catalog.find("03z")
        self.assertIn("the destructor closes", set(capstone.cases()) - set(capstone.own_cases()))

    def test_the_capstone_has_more_time(self) -> None:
        usual, capstone = map(Checker(toolchain=None).limits_for, (SLOTS, catalog.find("03z")))
        self.assertEqual((usual.cpu_seconds, capstone.cpu_seconds, capstone.wall_seconds),
                         (60, 180, 180))


class NextTest(ScratchTest):
    def next_is(self, only: str = "") -> str:
        checker = FakeChecker()
        Learner(Workbook(self.scratch), lambda: checker).go_to_next(catalog.select(only))
        return checker.checked[-1]

    def test_a_new_learner_goes_through_the_warm_ups_to_the_first_lesson(self) -> None:
        for expected in [*WARM_UPS, "00a", "00b"]:
            self.assertEqual(self.next_is(), expected)
            self.write(f"{expected}.hpp", "right")

    def test_a_learner_under_way_is_not_sent_back_even_with_no_verdict_stored(self) -> None:
        self.write("03b.hpp", "right")
        self.assertEqual(self.next_is(), "00a")
        self.assertEqual(self.next_is("warm-ups"), "00p")

    def test_a_starter_that_was_only_copied_is_not_under_way(self) -> None:
        Workbook(self.scratch).begin(SLOTS)
        self.assertEqual(self.next_is(), "00p")

    def test_an_optional_exercise_holds_nobody_up(self) -> None:
        for expected in ("05a", "04m", "03z"):
            self.assertEqual(self.next_is("03z 04m 05a"), expected)
            self.write(f"{expected}.hpp", "right")

    def test_the_end_names_the_warm_ups_that_were_skipped(self) -> None:
        for exercise in LESSON_00:
            self.write(f"{exercise.id}.hpp", "right")
        self.next_is("00 warm-ups")
        self.assertIn("make next ONLY=warm-ups", self.printed())
