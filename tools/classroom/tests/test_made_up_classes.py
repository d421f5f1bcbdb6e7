"""Makes up classes with awkward names and colliding ids. Every score is on its row, or reported.

The files are named by the rules of Canvas's content_zipper.rb and Moodle's downloader.php, which
are written out here a second time, apart from the code that reads the names.
"""

import csv
import functools
import io
import random
import re
from dataclasses import dataclass
from fractions import Fraction
from unittest import mock

from .. import Refusal, catalog
from ..grade.archives import File
from ..grade.layouts import divide
from ..grade.matching import match
from ..grade.register import settle
from ..grade.reports import Grade
from ..grade.scoring import Score
from ..grade.submission import Choice, Submission
from ..judge.checker import Answer
from .downloads import ClassTest
from .support import SLOTS

CLASSES = 300  # of each kind
NAMES = ("Doe, Jane", "Doe, Jane", "Jane, Doe", "Li, Na", "Lin, A", "O'Neil, Zoë", "ONeil, Zoë",
         "张三", "张三", "张三丰", "李四", "林小舟_2023010101", "林小舟", "Late, Ann", "Anon", "Red",
         "van der Berg, Jo-Ann", "Smith_2, Bo", "Smith, Bo", "7", "=1+1", "Nguyễn, Văn", "किरण",
         "करण", "Lab, Team")
GROUPS = ("R&D", "RD", "Team 1-1", "Team 11", "team_1", "team_2", "team_1_2", "A/B", "A:B", "C++",
          "C#", "Red", "red", "3", "第1组", "Ann's <b>best</b>", "x > y", "Jane Doe")
FILES = ("{}.hpp", "{}-1.hpp", "3_{}.hpp", "1_2_{}.hpp", "2023010101_张三_{}.hpp", "LATE_4_5_{}.hpp")
LABELS = ("{number}_{name}", "{name}-{number}", "lab_1_{number}_{name}", "作业_{id}_{number}_{name}",
          "{name}", "{number}")


@dataclass(eq=False)
class Student:
    name: str  # as Canvas sorts it
    id: int
    number: str
    group: str

    @property
    def full_name(self) -> str:
        return " ".join(reversed(self.name.split(", ")))


def canvas_prefix(name: str, late: bool, user: int) -> str:
    name = re.sub(r"_(\d+)_", r"\1", name).lower()
    whole = "_".join([name, *(["LATE"] if late else []), str(user)])
    return re.sub(r"[^\w\u0900-\u097f]", "", whole)  # Ruby's [[:word:]] takes in vowel marks.


def moodle_prefix(name: str, number: int, is_group: bool) -> str:
    if is_group:
        name = re.sub("</?b>", "", name).replace("&", "&amp;").replace(">", "&gt;")
    return re.sub("""[&<>"`|':\\\\/]""", "", f"{name.replace('_', ' ')}_{number}")


@mock.patch.object(catalog, "all_exercises", functools.cache(catalog.all_exercises))
class MadeUpClassesTest(ClassTest):
    def make_class(self, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        size = chance.randint(2, 12)
        self.groups = chance.sample(GROUPS, chance.randint(1, 5))
        self.students = [Student(name, id, str(number), chance.choice(self.groups))
                         for name, id, number in zip(
                             chance.sample(NAMES, size), chance.sample(range(1, 16), size),
                             chance.sample(range(2023010100, 2023010115), size))]
        self.uploads = iter(chance.sample(range(1, 60), 40))
        self.work: list[tuple[list[str], list[Student]]] = []  # files, and whose they are

    def authors(self, in_groups: bool) -> list[tuple[str, list[Student]]]:
        every = ([(group, [each for each in self.students if each.group == group])
                  for group in self.groups] if in_groups else
                 [(each.name, [each]) for each in self.students])
        every = [author for author in every if author[1]]
        return self.chance.sample(every, self.chance.randint(1, len(every)))

    def file_names(self) -> list[str]:
        form = self.chance.choice(FILES)
        return [form.format(id) for id in self.chance.choice([["00a"], ["00a", "00b"]])]

    def hand_in_to_canvas(self, in_groups: bool) -> None:
        for name, students in self.authors(in_groups):
            prefix = canvas_prefix(name, self.chance.random() < 0.2, students[0].id)
            self.work.append(([f"{prefix}_{next(self.uploads)}_{file}"
                               for file in self.file_names()], students[:1]))

    def hand_in_to_moodle(self, in_groups: bool) -> None:
        joint = self.chance.choice("/_")
        for place, (name, students) in enumerate(self.authors(in_groups), 1):
            prefix = (moodle_prefix(name, place, True) if in_groups else
                      moodle_prefix(students[0].full_name, students[0].id, False))
            self.work.append(([f"{prefix}_assignsubmission_file{joint}{file}"
                               for file in self.file_names()], students))

    def hand_in_by_hand(self, _: bool) -> None:
        """Some students copy a classmate's number. Nobody may get such a file's score."""
        form, joint = self.chance.choice(LABELS), self.chance.choice("/_")
        labels = set()
        for _, (student,) in self.authors(False):
            other = self.chance.choice(self.students)
            slips = ("{name}" in form and "{number}" in form and self.chance.random() < 0.2
                     and not set(other.name.lower()) & set(student.name.lower()))
            label = form.format(name=student.full_name, id=self.chance.randint(1, 2),
                                number=(other if slips else student).number)
            if label not in labels:
                labels.add(label)
                self.work.append(([f"{label}{joint}00b.hpp"], [] if slips else [student]))

    def canvas_export(self, _: bool) -> list[list]:
        return [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Pools (8)"],
                ["    Points Possible", "", "", "", "", "100.00"],
                *([each.name, each.id, each.number, "", "A", ""] for each in self.students)]

    def worksheet(self, in_groups: bool) -> list[list]:
        return [["Identifier", "Full name", *["Group"] * in_groups, "Grade", "Maximum grade"],
                *([f"Participant {each.id}", each.full_name, *[each.group] * in_groups, "",
                   "100.000"] for each in self.students)]

    def plain_list(self, _: bool) -> list[list]:
        return [["学号", "姓名"], *([each.number, each.full_name] for each in self.students)]

    def scores_on_their_rows(self, roster_rows: list[list]) -> int:
        """Each piece of work has a score of its own, from 1. Returns how many were written."""
        text = io.StringIO()
        csv.writer(text).writerows(roster_rows)
        gradebook = self.gradebook(text.getvalue())
        download = divide([File(tuple(name.split("/")), lambda limit: b"", modified=score)
                           for score, (names, _) in enumerate(self.work, 1) for name in names],
                          gradebook.roster)
        grades = {}
        for author, files in download.files.items():
            scores = {int(file.modified) for file in files}
            self.assertEqual(len(scores), 1, f"{author} has the work of several")
            submission = Submission({SLOTS: Choice(Answer("", b""))}, [], [])
            grades[author] = Grade("", submission, {},
                                   {SLOTS: Score(Fraction(scores.pop()), Fraction(100))})
        try:
            matches = match(download, gradebook.roster)
        except Refusal:
            return 0
        register = settle(download, grades, matches, gradebook.roster)
        rows = list(csv.reader(io.StringIO(
            gradebook.filled_in(register.scores, Fraction(100)).decode("utf-8-sig"))))
        written = {student: float(row[-1]) for student, row
                   in zip(self.students, rows[-len(self.students):]) if row[-1]}
        earned = {student: score for score, (_, students) in enumerate(self.work, 1)
                  for student in students}
        self.assertLessEqual(written.items(), earned.items())
        for score, (names, students) in enumerate(self.work, 1):
            if not students or any(student not in written for student in students):
                labels = [grade.name for grade in grades.values() if grade.total.points == score]
                self.assertTrue(any(line.startswith(tuple(labels or names))
                                    for line in register.unmatched), f"{names} is not reported")
        return len(set(written.values()))

    def try_classes(self, hand_in, roster, groups: tuple[bool, ...], least_share: float) -> None:
        """To report everything would be no answer, so most of the work must be matched too."""
        matched = handed_in = 0
        for seed in range(CLASSES):
            self.make_class(seed)
            in_groups = self.chance.choice(groups)
            hand_in(in_groups)
            with self.subTest(seed=seed, files=[names for names, _ in self.work]):
                matched += self.scores_on_their_rows(roster(in_groups))
            handed_in += len(self.work)
        self.assertGreaterEqual(matched / handed_in, least_share)

    def test_canvas(self) -> None:
        self.try_classes(self.hand_in_to_canvas, self.canvas_export, (False,), 1)

    def test_canvas_in_groups(self) -> None:
        """No roster confirms a group's name, and here most numbers in a name are somebody's id."""
        self.try_classes(self.hand_in_to_canvas, self.canvas_export, (True,), 0.7)

    def test_moodle(self) -> None:
        self.try_classes(self.hand_in_to_moodle, self.worksheet, (False,), 1)

    def test_moodle_in_groups(self) -> None:
        self.try_classes(self.hand_in_to_moodle, self.worksheet, (True,), 0.95)

    def test_a_systems_download_with_a_plain_list(self) -> None:
        for hand_in in (self.hand_in_to_canvas, self.hand_in_to_moodle):
            self.try_classes(hand_in, self.plain_list, (False,), 0.75)

    def test_files_that_students_named(self) -> None:
        for roster in (self.plain_list, self.canvas_export):
            self.try_classes(self.hand_in_by_hand, roster, (False,), 0.75)
