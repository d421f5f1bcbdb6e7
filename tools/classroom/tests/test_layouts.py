import os

from .. import Refusal
from .downloads import ClassTest, zipped

CANVAS = {
    "doejane_123_4567_00a.hpp": "right",
    "doejane_123_4568_00b.hpp": "right",
    "roerichard_LATE_124_4570_00b-1.hpp": "right",
    "张三_125_4571_作业.zip": zipped({"answers/00a.hpp": "right", "answers/00b.hpp": "wrong"}),
    "poeann_126_text.html": "<p>Sorry</p>",
}
MOODLE = {
    "Jane Doe_12_assignsubmission_file/00a.hpp": "right",
    "Jane Doe_12_assignsubmission_onlinetext/onlinetext.html": "<p>Hello</p>",
    "Ann Poe_13_assignsubmission_file_/mine.zip": zipped({"00b.hpp": "right"}),
    "Li Ming_14_assignsubmission_file_00a.hpp": "right",
    "Li Ming_14_assignsubmission_file_00b.hpp": "right",
}


class LayoutsTest(ClassTest):
    def assert_totals_however_it_comes(self, files: dict, expected: dict[str, int]) -> None:
        for name, content in files.items():
            path = self.write(f"unpacked/class/{name}", "")
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.assertEqual(self.totals("unpacked/class"), expected)
        self.assertEqual(self.totals("unpacked"), expected)
        self.assertEqual(self.totals({f"class/{name}": c for name, c in files.items()}), expected)
        self.assertEqual(self.totals({name.encode(): c for name, c in files.items()}), expected)
        self.assertEqual(self.totals(files), expected)

    def test_canvas(self) -> None:
        self.assert_totals_however_it_comes(
            CANVAS, {"doejane": 2, "roerichard": 1, "张三": 1, "poeann": 0})
        self.assertEqual([name for name, note in self.notes().items() if "LATE" in note],
                         ["roerichard"])
        self.assertIn("not graded: text.html", self.notes()["poeann"])

    def test_canvas_with_anonymous_grading(self) -> None:
        rows = self.grade({"LATE_anon_aB3x9_7_00a.hpp": "right", "anon_12345_8_00a.hpp": "right"})
        self.assertEqual([(row[0], row[3], row[-1][:4]) for row in rows],
                         [("anon_aB3x9", "1", "LATE"), ("anon_12345", "1", "00b ")])

    def test_canvas_tells_which_upload_is_the_later(self) -> None:
        files = {"a_1_99_00a-2.hpp": "wrong", "a_LATE_1_100_00a.hpp": "right"}
        self.assertEqual(self.totals(files), {"a": 1})
        self.assertIn("00a-2.hpp was uploaded earlier", self.notes()["a"])

    def test_moodle(self) -> None:
        self.assert_totals_however_it_comes(MOODLE, {"Jane Doe": 1, "Ann Poe": 1, "Li Ming": 2})
        self.assertIn("not graded: onlinetext.html", self.notes()["Jane Doe"])

    def test_namesakes_get_a_row_each(self) -> None:
        self.assertEqual(self.totals({"Li_1_assignsubmission_file/00a.hpp": "right",
                                      "Li_2_assignsubmission_file/00a.hpp": "wrong"}),
                         {"Li (1)": 1, "Li (2)": 0})

    def test_a_folder_a_zip_or_a_named_file_for_each_student(self) -> None:
        files = {"ann/answers/00a.hpp": "right", "bo.zip": zipped({"00a.hpp": "right"}), "cy/": "",
                 "2023010101_张三_00a.hpp": "right", "2023010101_张三_00b.hpp": "right"}
        expected = {"ann": 1, "bo": 1, "cy": 0, "2023010101_张三": 2}
        self.assertEqual(self.totals(files), expected)
        self.assertEqual(self.totals({f"class/{name}": c for name, c in files.items()}), expected)

    def test_the_name_may_follow_the_id(self) -> None:
        self.assertEqual(self.totals(dict.fromkeys(
            ["00a-2023010101-张三.hpp", "00b-2023010101-张三 (1).hpp", "00a_Newton_final.hpp",
             "00b - 副本 (2).hpp", "00b_v2_old.hpp"], "right")), {"2023010101-张三": 2, "Newton": 1})
        self.assertEqual(self.text("unmatched.txt").count("names no student"), 2)

    def test_names_that_only_look_like_canvass_are_students_of_their_own(self) -> None:
        for form in ("lab_1_{number}_{name}/00b.hpp", "作业_1_{number}_{name}_00b.hpp",
                     "lab_1_{number}_{name}.zip", "hw_2_{number}_00b.hpp",
                     "{name}_1_{number}_00b.hpp", "lab_{number}_1_{name}_00b.hpp"):
            with self.subTest(form):
                names = [form.format(name=name, number=number)
                         for name, number in (("alice", 1001), ("张三", 1002))]
                totals = self.totals({name: zipped({"00b.hpp": text}) if ".zip" in name else text
                                      for name, text in zip(names, ("right", "wrong"))})
                self.assertEqual({"1001" in name: total for name, total in totals.items()},
                                 {True: 1, False: 0})

    def test_a_name_may_end_in_a_number_and_a_file_may_begin_with_one(self) -> None:
        self.assertEqual(self.totals(dict.fromkeys(
            ["team_1_123_4567_00a.hpp", "team_1_123_4568_00b.hpp", "doe_124_4569_2023_1_00a.hpp",
             "doe_124_4570_2023_1_00b.hpp"], "right")), {"team_1": 2, "doe": 2})

    def test_work_that_is_added_to_a_download_by_hand_is_graded(self) -> None:
        for files in (CANVAS, MOODLE):
            self.assertEqual(self.totals({**files, "Bo Late/00a.hpp": "right"})["Bo Late"], 1)

    def test_a_file_of_moodles_that_is_uploaded_to_canvas_stays_canvass(self) -> None:
        files = {**CANVAS, "bo_9_10_Bo_3_assignsubmission_file_00a.hpp": "right"}
        self.assertEqual(self.totals(files)["bo"], 1)

    def test_a_class_is_found_in_the_folder_that_unpacking_made(self) -> None:
        self.write("in/class/ann/00a.hpp", "right")
        self.write("in/class/bo/00a.hpp", "wrong")
        self.write("in/roster.csv", "")
        self.assertEqual(self.totals("in"), {"ann": 1, "bo": 0})
        self.assertEqual(self.totals({"a/b/ann/00a.hpp": "right", "a/b/bo/00a.hpp": "wrong"}),
                         {"ann": 1, "bo": 0})

    def test_an_old_attempt_is_not_another_student(self) -> None:
        for old, new in (("ann_old_00a.hpp", "ann_00a.hpp"), ("old-ann/00a.hpp", "ann/00a.hpp"),
                         ("ann/old/00a.hpp", "ann/new/00a.hpp"),
                         ("ann_1_9_old_00a.hpp", "ann_1_8_00a.hpp")):
            self.assertEqual(self.totals({old: "wrong", new: "right"}), {"ann": 1}, old)

    def test_a_wrapper_is_not_taken_for_a_student_of_canvas(self) -> None:
        files = {f"week_1_2026_all/{name}_00a.hpp": "right" for name in ("ann_1_2", "bo_3_4")}
        self.assertEqual(self.totals(files), {"ann": 1, "bo": 1})

    def test_a_class_of_one_is_not_taken_for_a_wrapper(self) -> None:
        self.assertEqual(self.totals({"ann/src/00a.hpp": "right", "ann/docs/a.md": ""}),
                         {"ann": 1})

    def test_a_file_that_is_nobodys_is_listed(self) -> None:
        self.grade({"ann/00a.hpp": "right", "00b.hpp": "right"})
        self.assertIn("00b.hpp names no student", self.text("unmatched.txt"))
        self.assertIn("00b.hpp names no student", self.printed())

    def test_one_student_given_as_a_class_is_refused(self) -> None:
        with self.assertRaisesRegex(Refusal, "use SUBMISSION"):
            self.grade({"00a.hpp": "right"})

    def test_names_in_gbk_are_told_apart_and_read_on_request(self) -> None:
        files = {"张三/00a.hpp".encode("gbk"): "right", "李四/00a.hpp".encode("gbk"): "wrong"}
        for name, text in files.items():
            self.write(f"in/{os.fsdecode(name)}", text)
        for download in (files, "in"):
            self.assertEqual(self.totals(download), {"%D5%C5%C8%FD": 1, "%C0%EE%CB%C4": 0})
            self.assertIn("ENCODING=gbk", self.printed())
            self.assertEqual(self.totals(download, "gbk"), {"张三": 1, "李四": 0})

    def test_names_in_utf8_stay_as_they_are_when_the_encoding_is_the_rosters(self) -> None:
        self.write("in/张三/00a.hpp", "right")
        for download in ({"张三/00a.hpp".encode(): "right"}, "in"):
            for encoding in ("gbk", "utf-16"):
                self.assertEqual(self.totals(download, encoding), {"张三": 1})

    def test_no_name_writes_outside_the_build_folder(self) -> None:
        names = ["../up/00a.hpp", f"{self.scratch}/abs/00a.hpp", "..\\..\\win\\00a.hpp",
                 "x" * 999 + "/00a.hpp", "new\nline/00a.hpp", "Ann/00a.hpp", "ann/00a.hpp"]
        self.assertEqual(list(self.totals(dict.fromkeys(names, "right")).values()), [1] * 7)
        self.assertCountEqual(os.listdir(self.scratch), ["download.zip", "out"])
        self.assertEqual(len({name.lower() for name in os.listdir(self.out / "feedback")}), 7)

    def test_a_bad_zip_costs_only_its_owner(self) -> None:
        self.assertEqual(self.totals({"a_1_2_mine.zip": "junk", "b_3_4_00a.hpp": "right"}),
                         {"a": 0, "b": 1})
        self.assertIn("mine.zip was not opened", self.notes()["a"])
