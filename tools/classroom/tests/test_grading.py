import json
import os
import subprocess
from unittest import mock

from .. import ROOT, Refusal
from ..grade import grading
from ..grade.marking import Marker
from ..grade.scoring import Scheme
from .downloads import ClassTest, run_with_fake_checker, zipped


class ReportsTest(ClassTest):
    def test_results_have_an_entry_for_each_exercise(self) -> None:
        self.write("in/00a.hpp", '"},\n<b>')
        self.write("in/00b.hpp", "right")
        grading.grade_student(self.checker, Scheme.read("00"), self.scratch / "in", self.out)
        results = json.loads(self.text("results.json"))
        wrong, right, missing = results["tests"]
        self.assertEqual(right, {"number": "00b", "name": "Write WaitGroup", "score": 1,
                                 "max_score": 1, "output": "The answer passed.\n"})
        self.assertEqual((wrong["score"], wrong["output"]), (0, 'The answer is wrong.\n"},\n<b>'))
        self.assertEqual((missing["score"], results["score"]), (0, 1))
        self.assertIn("Total  1/3", self.printed())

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
                             ("ENCODING=hex", "ENCODING is 'hex'"), ("PARTIAL=2", "PARTIAL is '2'"),
                             ("WEIGHTS=00a=1 it's", "WEIGHTS has 'it's'")):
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

    def test_a_second_run_is_refused_while_the_first_goes_on(self) -> None:
        self.write("other/di/00a.hpp", "right")
        first = self.checker.check

        def check(exercise, answer):
            self.assertRaisesRegex(Refusal, "Another make grade", self.grade, "other")
            return first(exercise, answer)

        with mock.patch.object(self.checker, "check", check):
            self.assertEqual(self.totals({"ann/00a.hpp": "right"}), {"ann": 1})
        self.assertEqual(self.totals("other"), {"di": 1})

    def test_a_run_that_stops_while_it_writes_leaves_the_last_grades_as_they_were(self) -> None:
        self.grade(self.CLASS)
        before = self.text("grades.csv")
        with mock.patch("tools.classroom.grade.reports.feedback", side_effect=OSError):
            self.assertRaises(OSError, self.grade, {"di/00a.hpp": "right"})
        self.assertEqual(self.text("grades.csv"), before)
        self.grade({"ed/00a.hpp": "right"})
        self.assertEqual(os.listdir(self.out / "results"), ["ed.json"])

    def test_the_scores_so_far_outlive_a_run_that_is_cut_short(self) -> None:
        self.write("in/00a.hpp", "right")
        self.write("in/00b.hpp", "right")
        results, take = self.scratch / "results" / "results.json", Marker.check

        def cut_short(marker, submissions, seen):
            def seen_one(*verdict):
                seen(*verdict)
                raise KeyboardInterrupt
            take(marker, submissions, seen_one)

        with mock.patch.object(Marker, "check", cut_short), self.assertRaises(KeyboardInterrupt):
            grading.grade_student(self.checker, self.scheme, self.scratch / "in", self.out,
                                  results=results)
        tests = json.loads(results.read_text())["tests"]
        self.assertCountEqual([(test["score"], "not checked" in test["output"]) for test in tests],
                              [(1, False), (0, True)])

    def test_a_strict_ascii_locale_changes_nothing(self) -> None:
        (self.scratch / "in.zip").write_bytes(zipped({"张三/00a.hpp": "right"}))
        roster = self.write("名单.csv", "姓名,作业一,作业二\n张三,,\n")
        ran = run_with_fake_checker(
            [f"--submissions={self.scratch / 'in.zip'}", f"--roster={roster}", "--column=作业二",
             f"--build-dir={self.out}"], env={"LC_ALL": "C", "PYTHONUTF8": "0"})
        self.assertEqual((ran.returncode, ran.stderr), (0, ""))
        self.assertIn("张三: 1 of 2", self.text("feedback/张三.txt"))
        self.assertEqual(self.table("gradebook.csv"), [["姓名", "作业二"], ["张三", "1"]])

    def test_make_clean_keeps_all_that_it_cannot_make_again(self) -> None:
        self.grade({"di/00a.hpp": "right"})
        self.grade({"ed/00a.hpp": "right"})
        kept = ["download.zip", "roster.csv", "week 1/notes.txt", ".hidden", "clang/grades.csv"]
        made = ["CMakeCache.txt", "bin/00-unbounded", "00-unbounded/Makefile", "classroom/a.o",
                "clang/CMakeCache.txt", "clang/bin/00-unbounded", "tsan/CMakeCache.txt"]
        for name in kept + made:
            self.write(f"out/{name}", "")
        ran = subprocess.run(["make", "-s", "clean", f"BUILD_DIR={self.out}"], cwd=ROOT, check=True,
                             env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)
        for name in kept + ["grades.csv", "feedback/ed.txt", "earlier-grades/1/feedback/di.txt"]:
            self.assertTrue((self.out / name).exists(), name)
        for name in made + ["verdicts", "tsan"]:
            self.assertFalse((self.out / name).exists(), name)
        self.assertIn("earlier-grades", ran.stdout)
