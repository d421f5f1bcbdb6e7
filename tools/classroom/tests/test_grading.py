import json
import os
import subprocess
from unittest import mock

from .. import ROOT
from ..grade import grading
from ..judge.cpus import usable_cpus
from .downloads import ClassTest
from .support import LESSON_00, SLOTS


class ReportsTest(ClassTest):
    def test_results_have_an_entry_for_each_exercise(self) -> None:
        self.write("in/00a.hpp", '"},\n<b>')
        self.write("in/00b.hpp", "right")
        grading.grade_student(self.checker, LESSON_00, self.scratch / "in", self.out)
        results = json.loads(self.text("results.json"))
        wrong, right, missing = results["tests"]
        self.assertEqual(right, {"number": "00b", "name": "Write WaitGroup", "score": 1,
                                 "max_score": 1, "output": "The answer passed.\n"})
        self.assertEqual((wrong["score"], wrong["output"]), (0, 'The answer is wrong.\n"},\n<b>'))
        self.assertEqual((missing["score"], results["score"]), (0, 1))
        self.assertIn("Total  1/3", self.printed())

    def test_the_verdicts_can_be_had_without_reports(self) -> None:
        self.write("00a.hpp", "right")
        self.assertTrue(grading.grade(self.checker, [SLOTS], self.scratch)[SLOTS].passed)

    def test_a_class_gets_a_row_for_each_student(self) -> None:
        self.grade({'Li, "Ming" 李/00a.hpp': "right", 'Li, "Ming" 李/00b.hpp': "wrong"})
        self.assertEqual(self.table("grades.csv"), [
            ["student", "00a", "00b", "total", "out of", "notes"],
            ['Li, "Ming" 李', "1", "0", "1", "2", "00b is wrong"]])

    def test_a_name_cannot_become_a_formula(self) -> None:
        names = ["\t=1", "+1", "-1", "=1+1", "@SUM(A1)"]
        self.assertEqual(list(self.totals({f"{name}/00a.hpp": "right" for name in names})),
                         [f"'{name}" for name in names])

    def test_feedback_has_the_story_and_its_replay_and_nothing_of_another_student(self) -> None:
        replay = "make exercise-00b SEED=7 TEST='it waits'"
        story = f"worker 1 reads count_\nReplay: {replay}\n"
        self.grade({"ann/00b_ann.hpp": story, "bo/00b (1).hpp": story, "bo/notes.pdf": ""})
        feedback = self.text("feedback/bo.txt")
        for part in ("bo: 0 of 2", "We graded 00b (1).hpp", story, "run the command above",
                     "is missing: no file is called 00a.hpp", "notes.pdf is not an answer"):
            self.assertIn(part, feedback)
        self.assertNotIn("ann", feedback)
        self.grade({"bo/00b.hpp": "an error of the compiler's"})
        self.assertIn("and run make exercise-00b\n", self.text("feedback/bo.txt"))

    def test_make_passes_the_options_on_as_text(self) -> None:
        roster = self.write("it's a $roster.csv", "Student,ID,SIS Login ID,Section\nAnn,1,a,A\n")
        for option, said in (("COLUMN=it's `x`", "no columns like 'it's `x`'"),
                             ("ENCODING=utf-16", "ENCODING is 'utf-16'")):
            ran = subprocess.run(["make", "grade", f"SUBMISSIONS={self.scratch}", option], cwd=ROOT,
                                 env={"PATH": os.environ["PATH"], "ROSTER": str(roster)},
                                 capture_output=True, text=True)
            self.assertIn(said, ran.stderr)


class RunsTest(ClassTest):
    CLASS = {"ann/00a.hpp": "right", "bo/00a (1).hpp": "\ufeffright", "cy/00a.hpp": "wrong",
             "cy/00b.hpp": "wrong"}

    def test_equal_answers_are_checked_once_and_a_late_one_costs_one_check(self) -> None:
        self.grade(self.CLASS)
        self.assertCountEqual(self.checker.checked, ["00a", "00a", "00b"])
        self.checker.checked.clear()
        self.assertEqual(self.totals({**self.CLASS, "di/00b.hpp": "right"}),
                         {"ann": 1, "bo": 1, "cy": 0, "di": 1})
        self.assertEqual(self.checker.checked, ["00b"])

    def test_an_interrupted_run_resumes(self) -> None:
        check = self.checker.check

        def interrupted_at_00b(exercise, answer):
            if exercise.id == "00b":
                raise KeyboardInterrupt
            return check(exercise, answer)

        with mock.patch.object(self.checker, "check", interrupted_at_00b):
            self.assertRaises(KeyboardInterrupt, self.grade, self.CLASS)
        self.assertEqual(self.totals(self.CLASS), {"ann": 1, "bo": 1, "cy": 0})
        self.assertEqual(self.checker.checked, ["00a", "00a", "00b"])

    def test_a_new_run_keeps_the_earlier_grades_and_says_so(self) -> None:
        self.grade(self.CLASS)
        self.grade(self.CLASS)
        self.assertNotIn("kept in", self.printed())
        (self.out / "grades.csv").write_text("edited by hand")
        self.grade({"di/00a.hpp": "right"})
        self.grade({"di/00a.hpp": "wrong"})
        self.assertRegex(self.printed(), r"(?s)kept in \S*earlier-grades/1/.*earlier-grades/2/")
        self.assertEqual(self.text("earlier-grades/1/grades.csv"), "edited by hand")
        self.assertIn("ann: 1 of 2", self.text("earlier-grades/1/feedback/ann.txt"))
        self.assertEqual([path.name for path in self.out.glob("feedback/*")], ["di.txt"])

    def test_the_cpus_are_those_that_the_mask_and_the_quotas_allow(self) -> None:
        with mock.patch("os.sched_getaffinity", return_value=set(range(8))):
            self.assertEqual(usable_cpus(self.scratch), 8)
            self.write("proc/self/cgroup", "0::/a/b\n")
            self.write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n")
            self.write("sys/fs/cgroup/a/cpu.max", "250000 100000\n")
            self.assertEqual(usable_cpus(self.scratch), 3)
