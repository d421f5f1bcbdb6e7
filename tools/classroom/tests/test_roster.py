"""Rosters as instructors save them, and the file to import that each gives."""

import shutil
import subprocess
import sys
from unittest import mock

from .. import Refusal
from ..grade.gradebook import Gradebook
from ..grade.roster import Roster
from .downloads import ClassTest, run_with_fake_checker

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Email,Quiz (7),Pools (8),Current Score
,,,,,,Manual Posting,,
    Points Possible,,,,,,5.00,10.00,(read only)
"Doe, Jane",123,0042,jdoe,A,wrote twice,4.00,,80.00
"Doe, Jane",124,0043,jdoe2,A,,3.00,,60.00
"Poe, Ann",125,0044,apoe,A,,,,
"Roe, Rick",126,0045,rroe,A,,,EX,
=1+1,127,0046,eq,A,,,7.50,
"""
FROM_CANVAS = {"doejane_123_1_00a.hpp": "right", "doejane_124_2_00a.hpp": "right",
               "doejane_124_3_00b.hpp": "right", "gone_999_4_00a.hpp": "right",
               "roerick_126_5_00a.hpp": "right"}

WORKSHEET = """\
\ufeffIdentifier,"Full name",Status,Grade,"Maximum grade","Last modified (submission)",\
"Last modified (grade)","Feedback comments"
"Participant 12","Li Ming","No submission",,100.00,-,-,"- a comment"
"Participant 13","Li Ming","Submitted for grading",,100.00,Monday,-,
"Participant 14","Zoë O'Neil","Submitted for grading",3.00,100.00,Monday,Tuesday,
"""
GRADEBOOK = """\
"First name","Last name","ID number",Institution,"Email address","Assignment: Pools (Real)",\
"Course total (Real)","Last downloaded from this course"
Ming,Li,2023010101,,a@example.org,-,-,1
Ming,Li,2023010102,,b@example.org,-,-,1
Zoë,O'Neil,,,zoe@example.org,-,-,1
三,张,2023010104,,d@example.org,-,-,1
"""
FROM_MOODLE = ["Ming Li_13_assignsubmission_file/00a.hpp",
               "Zoe\u0308 ONeil_14_assignsubmission_file/00a.hpp",
               "Zoe\u0308 ONeil_14_assignsubmission_file/00b.hpp"]
LIST = "序号,学号,姓名,班级\n1,2023010101,张三,一班\n2,2023010102,李四,一班\n"
LIST_FILLED_IN = [["学号", "姓名", "pool-lessons"], ["2023010101", "张三", "1"],
                  ["2023010102", "李四", ""]]


class CanvasTest(ClassTest):
    def test_canvas_gets_its_ids_and_the_one_column_back(self) -> None:
        self.assertEqual(self.filled_in(FROM_CANVAS, CANVAS, "pools"), [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Pools (8)"],
            ["Points Possible", "", "", "", "", "10.00"],
            ["Doe, Jane", "123", "0042", "jdoe", "A", "5.00"],
            ["Doe, Jane", "124", "0043", "jdoe2", "A", "10.00"],
            ["Poe, Ann", "125", "0044", "apoe", "A", ""],
            ["Roe, Rick", "126", "0045", "rroe", "A", "EX"],
            ["'=1+1", "127", "0046", "eq", "A", "7.50"]])

    def test_the_table_has_the_absent_and_the_unmatched(self) -> None:
        rows = self.grade(FROM_CANVAS, gradebook=self.gradebook(CANVAS))
        self.assertEqual([row[0] for row in rows[:3]],
                         ["Doe, Jane (123)", "Doe, Jane (124)", "gone"])
        self.assertEqual(rows[4], ["Poe, Ann", "", "", "", "2", "no work in the download"])
        self.assertFalse((self.out / "feedback/Poe, Ann.txt").exists())
        self.assertEqual(self.text("unmatched.txt"), "gone is not in the roster\n")
        self.assertRegex(self.printed(), r"gone is not in the roster\n\S*unmatched.txt lists .*\n$")

    def test_among_several_assignments_none_is_guessed(self) -> None:
        self.assertEqual([row[5:] for row in self.filled_in(FROM_CANVAS, CANVAS)[:4]],
                         [["pool-lessons"], ["2"], ["1"], ["2"]])
        with self.assertRaisesRegex(Refusal, r"no columns like 'Essay'.*\n  Quiz \(7\)\n  Pools"):
            self.gradebook(CANVAS, "Essay")

    def test_semicolons_and_decimal_commas_come_back_as_they_came(self) -> None:
        self.filled_in(FROM_CANVAS, "LastName;FirstName;ID;SIS Login ID;Section;Pools (8)\n"
                       "    Points Possible;;;;;1.001,00\nDoe;Jane;123;jdoe;A;\n")
        self.assertIn("\nDoe;Jane;123;jdoe;A;500,50\n", self.text("gradebook.csv"))

    def test_a_roster_that_a_spreadsheet_has_saved_gives_the_same(self) -> None:
        expected = self.filled_in(FROM_CANVAS, CANVAS, "pools")
        for text in ("\ufeff" + CANVAS, CANVAS.replace("\n", "\r\n"), "Spring term\n\n" + CANVAS,
                     CANVAS.replace(",123,", ",123.0,"), CANVAS.replace("Student,ID", "STUDENT,id"),
                     CANVAS + "Total,,,,,,7.00\n", CANVAS.replace(",123,", ",１２３,"),
                     CANVAS + ",,,,,,,\n\n", CANVAS.replace(",", "\t").replace("\t ", ", ")):
            self.assertEqual(self.filled_in(FROM_CANVAS, text, "pools"), expected)


class MoodleTest(ClassTest):
    def test_the_worksheet_comes_back_with_only_what_the_import_needs(self) -> None:
        self.assertEqual(self.filled_in(FROM_MOODLE, WORKSHEET), [
            ["Identifier", "Grade", "Last modified (grade)"], ["Participant 12", "", "-"],
            ["Participant 13", "50.00", "-"], ["Participant 14", "100.00", "Tuesday"]])

    def test_a_draft_late_work_and_a_missing_file_each_get_a_note(self) -> None:
        worksheet = WORKSHEET.replace('"No submission"', '"Submitted for grading"').replace(
            '"Submitted for grading",3', '"Draft (not submitted)",3').replace(
            'grading",,100.00,Monday', 'grading - 2 days late",,100.00,Monday')
        rows = self.filled_in(FROM_MOODLE, worksheet)
        self.assertEqual([row[1] for row in rows[1:]], ["", "50.00", "100.00"])
        self.assertRegex(self.notes()["Li Ming (12)"], "'Submitted for grading'.* no file")
        self.assertRegex(self.notes()["Li Ming (13)"], "^LATE")
        self.assertIn("Draft", self.notes()["Zoë O'Neil"])
        self.assertRegex(self.printed(), r"(?s)as a draft: Zoë.*Unmatched:\n  Li Ming \(12\) has")

    def test_a_chinese_worksheet_keeps_its_headings(self) -> None:
        rows = self.filled_in(["张三_12_assignsubmission_file/00a.hpp"], (
            "识别码,全名,Email地址,状态,成绩,最高成绩,允许更改成绩,最后修改（学生）,最后修改（教师）,反馈\n"
            "参与者12,张三,a@example.org,草稿（未提交）,,100.00,是,-,-,好\n"
            "参与者13,李四,b@example.org,已经提交,,100.00,是,-,-,\n"))
        self.assertEqual(rows, [["识别码", "成绩", "最后修改（教师）"], ["参与者12", "50.00", "-"],
                                ["参与者13", "", "-"]])
        self.assertIn("草稿", self.notes()["张三"])
        self.assertIn("李四 has the status", self.text("unmatched.txt"))

    def test_a_chinese_gradebook_keeps_the_address_that_the_import_maps(self) -> None:
        for email in ("Email地址", "电子邮件地址", "电子邮箱"):
            self.assertEqual(self.filled_in(["张三_12_assignsubmission_file/00a.hpp"], (
                f"名,姓,学号,机构,系别,{email},作业： 线程池 (分数),课程总分 (分数)\n"
                "三,张,,,,a@example.org,-,-\n")),
                [["名", "姓", "学号", email, "作业： 线程池 (分数)"],
                 ["三", "张", "", "a@example.org", "1"]])

    def test_the_gradebook_is_matched_by_name_unless_two_share_it(self) -> None:
        self.assertEqual([row[3:] for row in self.filled_in(FROM_MOODLE, GRADEBOOK)], [
            ["Email address", "Assignment: Pools (Real)"], ["a@example.org", "-"],
            ["b@example.org", "-"], ["zoe@example.org", "2"], ["d@example.org", "-"]])
        self.assertIn("Ming Li (13) could be any of 2 people", self.text("unmatched.txt"))
        self.assertIn("the scores are out of 2", self.printed())


class MaximumTest(ClassTest):
    def test_moodle_shows_up_to_five_decimals_and_no_thousands(self) -> None:
        for maximum, half, whole in (("100.000", "50.00", "100.00"), ("1.000", "0.50", "1.00"),
                                     ("100", "50.00", "100.00"), ('"10,00"', "5.00", "10.00"),
                                     ("1000.00000", "500.00", "1000.00"),
                                     ("2.675", "1.33750", "2.67500")):
            rows = self.filled_in(FROM_MOODLE, WORKSHEET.replace("100.00", maximum))
            self.assertEqual([row[1] for row in rows[2:]], [half, whole])

    def test_a_maximum_that_is_not_certain_stops_the_export(self) -> None:
        for maximum, reason in (("1.0E+01", "not a number"), ("#REF!", "not a number"),
                                ("-5", "not a number"), ("1.2.3", "not a number"),
                                ("", "gives nothing"), ("0.00", "no room"),
                                ('"1,000"', "may mean 1 or 1000")):
            for text in (CANVAS.replace("10.00", maximum), WORKSHEET.replace("100.00", maximum, 1)):
                with self.subTest(maximum), self.assertRaisesRegex(Refusal, reason):
                    self.gradebook(text, "pools")

    def test_so_does_a_scale_or_no_maximum_at_all(self) -> None:
        for text, reason in ((WORKSHEET.replace('"Maximum grade"', "Scale"), "on a scale"),
                             (WORKSHEET.replace('"Maximum grade"', "Other"), "gives nothing"),
                             (CANVAS.replace("    Points Possible", ""), "no row Points"),
                             (CANVAS.replace("10.00", "10.000"), "may mean 10 or 10000"),
                             (GRADEBOOK.replace("org,-", "org,Competent"), "not graded in points")):
            with self.subTest(reason), self.assertRaisesRegex(Refusal, reason):
                self.gradebook(text, "pools")


class FilesTest(ClassTest):
    def test_a_list_is_read_in_the_encoding_that_is_named(self) -> None:
        path = self.scratch / "list.csv"
        for saved, named in (("gbk", "gbk"), ("utf-16", "utf-16"), ("utf-8-sig", "gbk")):
            path.write_bytes(LIST.encode(saved))
            self.grade({"张三/00a.hpp": "right"}, named, Gradebook(Roster(path, named)))
            self.assertEqual(self.table("gradebook.csv"), LIST_FILLED_IN)
            self.assertTrue(self.text("gradebook.csv").startswith("\ufeff"))
        path.write_bytes(LIST.encode("gbk"))
        self.assertRaisesRegex(Refusal, "not UTF-8.*ENCODING=gbk", Roster, path)

    def test_a_workbook_is_read(self) -> None:
        """The system's packages are for the system's Python, which may not be the one on PATH."""
        pythons = [python for python in (sys.executable, "/usr/bin/python3") if shutil.which(python)
                   and subprocess.run([python, "-c", "import openpyxl"],
                                      capture_output=True).returncode == 0]
        if not pythons:
            self.skipTest("needs openpyxl")
        subprocess.run([pythons[0], "-c", "import openpyxl\n"
                        "book = openpyxl.Workbook()\n"
                        "book.active.append(['说明'])\n"
                        "sheet = book.create_sheet('一班')\n"
                        "for row in (['点名册'], [], ['学号', '姓名', None], [2023010101, '张三'],\n"
                        "            [2023010102.0, '李四', 1.5]):\n"
                        "    sheet.append(row)\n"
                        "book.save('one.xlsx')\n"
                        "book.copy_worksheet(sheet)\n"
                        "book.save('two.xlsx')\n"], cwd=self.scratch, check=True)
        self.write("in/2023010101_00a.hpp", "right")
        self.write("damaged.xlsx", LIST)
        for name, said in (("two", "several sheets: 一班, "), ("damaged", "cannot be read"),
                           ("one", "^$")):
            ran = run_with_fake_checker(
                [f"--submissions={self.scratch}/in", f"--build-dir={self.out}",
                 f"--roster={self.scratch}/{name}.xlsx"], pythons[0])
            self.assertRegex(ran.stderr, said)
        self.assertEqual(self.table("gradebook.csv"), LIST_FILLED_IN)

    def test_without_the_library_a_workbook_gets_advice(self) -> None:
        with mock.patch.dict(sys.modules, openpyxl=None):
            self.assertRaisesRegex(Refusal, "python3-openpyxl", Roster, self.write("a.xlsx", ""))

    def test_thousands_and_a_total_are_the_spreadsheets_own(self) -> None:
        text = LIST.replace("2023010101", '"2,023,010,101"') + ",合计,\n"
        self.assertEqual([row[2] for row in self.filled_in(["2023010101/00a.hpp"], text)[1:]],
                         ["1", ""])

    def test_a_total_row_is_nobody_though_it_has_summed_the_numbers(self) -> None:
        self.assertEqual(self.filled_in(["2023010101/00a.hpp"], LIST + ",4046020203,合计,\n"),
                         LIST_FILLED_IN)

    def test_a_list_in_two_blocks_is_refused(self) -> None:
        for header in ("学号,姓名,学号,姓名", "Name,,Name,", "学号,姓名,Student ID,Name"):
            with self.assertRaisesRegex(Refusal, "two students on a row"):
                self.gradebook(f"{header}\n1001,张三,1002,李四\n")

    def test_numbers_that_a_spreadsheet_has_rounded_are_refused(self) -> None:
        for text in (LIST.replace("2023010101", "2.023E+09"), CANVAS.replace("123", "1.23E+17")):
            self.assertRaisesRegex(Refusal, "has rounded it", self.gradebook, text)

    def test_what_is_not_this_classs_roster_is_refused_before_any_check(self) -> None:
        with self.assertRaisesRegex(Refusal, "lists none of those"):
            self.filled_in(FROM_CANVAS, GRADEBOOK)
        self.assertEqual(self.checker.checked, [])
        for text in ("", "a,b\n1,2\n", CANVAS + '"open'):
            self.assertRaisesRegex(Refusal, "not a gradebook's export", self.gradebook, text)
