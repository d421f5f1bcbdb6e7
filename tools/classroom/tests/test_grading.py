import csv
import json

from .. import Refusal, grading
from .support import LESSON_00, SLOTS, WAIT_GROUP, FakeChecker, ScratchTest


class SubmissionTest(ScratchTest):
    def summary(self, folder: str = "") -> str:
        return grading.grade(FakeChecker(), [SLOTS], self.scratch / folder)[SLOTS].summary

    def test_files_are_found_as_students_hand_them_in(self) -> None:
        names = ("00a.hpp", "00A.HPP", "answers/00a.hpp", "hw 1/answers/00a.hpp", "0a.hpp",
                 "00a.h", "00a.hpp.txt", "00a (1).hpp")
        for number, name in enumerate(names):
            with self.subTest(name):
                self.write(f"{number}/{name}", "right")
                self.assertEqual(self.summary(str(number)), "passed")

    def test_earlier_attempts_and_litter_are_ignored(self) -> None:
        for name in ("earlier/00a.hpp", "__MACOSX/00a.hpp", ".git/00a.hpp", "00a (1).hpp"):
            self.write(name, "wrong")
        self.write("00a.hpp", "right")
        self.assertEqual(self.summary(), "passed")

    def test_two_copies_are_ambiguous_only_if_they_differ(self) -> None:
        self.write("00a.hpp", "right")
        copy = self.write("old/00a.hpp", "right")
        self.assertEqual(self.summary(), "passed")
        copy.write_text("wrong")
        self.assertIn("is ambiguous: 00a.hpp, old/00a.hpp differ", self.summary())

    def test_a_near_miss_is_named(self) -> None:
        self.write("my_00a_final.hpp", "right")
        self.assertRegex(self.summary(), "is missing.*rename my_00a_final.hpp")

    def test_a_link_is_not_an_answer(self) -> None:
        (self.scratch / "00a.hpp").symlink_to(self.write("elsewhere", "right"))
        self.assertIn("is missing", self.summary())


class ReportsTest(ScratchTest):
    def grade_class(self) -> list[list[str]]:
        grading.grade_class(FakeChecker(), [SLOTS, WAIT_GROUP], self.scratch / "in", self.scratch)
        with open(self.scratch / "grades.csv", encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def test_results_have_an_entry_for_each_exercise(self) -> None:
        self.write("in/00a.hpp", '"},\n<b>')
        self.write("in/00b.hpp", "right")
        grading.grade_student(FakeChecker(), LESSON_00, self.scratch / "in", self.scratch)
        results = json.loads((self.scratch / "results.json").read_text())
        wrong, right, missing = results["tests"]
        self.assertEqual(right, {"number": "00b", "name": "Write WaitGroup", "score": 1,
                                 "max_score": 1, "output": "The answer passed.\n"})
        self.assertEqual((wrong["score"], wrong["output"]), (0, 'The answer is wrong.\n"},\n<b>'))
        self.assertEqual((missing["score"], results["score"]), (0, 1))
        self.assertIn("Total  1/3", self.printed())

    def test_a_class_gets_a_row_for_each_student(self) -> None:
        self.write('in/Li, "Ming" 李/00a.hpp', "right")
        self.write('in/Li, "Ming" 李/00b.hpp', "wrong")
        self.write("in/late.zip", "")
        self.assertEqual(self.grade_class(), [
            ["student", "00a", "00b", "total", "out of", "notes"],
            ['Li, "Ming" 李', "1", "0", "1", "2", "00b is wrong"]])
        self.assertIn("not graded, because it is not a folder: late.zip", self.printed())

    def test_a_name_cannot_become_a_formula(self) -> None:
        names = ["\t=1", "+1", "-1", "=1+1", "@SUM(A1)"]
        for name in names:
            self.write(f"in/{name}/00a.hpp", "right")
        self.assertEqual([row[0] for row in self.grade_class()[1:]], [f"'{n}" for n in names])

    def test_one_student_given_as_a_class_is_refused(self) -> None:
        self.write("in/00a.hpp", "right")
        with self.assertRaisesRegex(Refusal, "use SUBMISSION"):
            self.grade_class()
