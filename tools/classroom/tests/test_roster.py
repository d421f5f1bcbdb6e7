from .. import Refusal
from ..grade.roster import Roster
from .downloads import ClassTest

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Pools (8),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"Doe, Jane",123,0042,jdoe,A,4.00,,80.00
"Doe, Jane",124,0043,jdoe2,A,3.00,,60.00
"Poe, Ann",125,0044,apoe,A,,,
"Roe, Rick",126,0045,rroe,A,,EX,
=1+1,127,0046,eq,A,,7.50,
"""
FROM_CANVAS = {"doejane_123_1_00a.hpp": "right", "doejane_124_2_00a.hpp": "right",
               "doejane_124_3_00b.hpp": "right", "gone_999_4_00a.hpp": "right"}

WORKSHEET = """\
\ufeffIdentifier,"Full name",Group,Grade,"Maximum grade","Last modified (grade)"
"Participant 12","Li Ming",Red,,100.00,-
"Participant 13","Li Ming",Red,,100.00,-
"Participant 14","Zoë O'Neil",Blue,,100.00,-
"""
GRADEBOOK = """\
"First name","Last name","ID number","Email address","Assignment: Pools (Real)",\
"Course total (Real)","Last downloaded from this course"
Ming,Li,2023010101,a@example.org,-,-,1
Ming,Li,2023010102,b@example.org,-,-,1
Zoë,O'Neil,,zoe@example.org,-,-,1
三,张,2023010104,d@example.org,-,-,1
"""
FROM_MOODLE = {"Ming Li_13_assignsubmission_file/00a.hpp": "right",
               "Zoe\u0308 ONeil_14_assignsubmission_file/00a.hpp": "right",
               "Zoe\u0308 ONeil_14_assignsubmission_file/00b.hpp": "right"}


class RosterTest(ClassTest):
    def roster(self, text: str, column: str = "") -> Roster:
        return Roster(self.write("roster.csv", text), column)

    def filled_in(self, download: dict, text: str, column: str = "") -> list[list[str]]:
        self.grade(download, roster=self.roster(text, column))
        return self.table("gradebook.csv")

    def test_canvas_gets_its_ids_and_the_one_column_back(self) -> None:
        self.assertEqual(self.filled_in(FROM_CANVAS, CANVAS, "pools"), [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Pools (8)"],
            ["Points Possible", "", "", "", "", "10.00"],
            ["Doe, Jane", "123", "0042", "jdoe", "A", "5.00"],
            ["Doe, Jane", "124", "0043", "jdoe2", "A", "10.00"],
            ["Poe, Ann", "125", "0044", "apoe", "A", "0"],
            ["Roe, Rick", "126", "0045", "rroe", "A", "EX"],
            ["'=1+1", "127", "0046", "eq", "A", "7.50"]])

    def test_the_table_has_the_absent_and_the_unmatched(self) -> None:
        rows = self.grade(FROM_CANVAS, roster=self.roster(CANVAS))
        self.assertEqual([row[0] for row in rows[:3]],
                         ["Doe, Jane (123)", "Doe, Jane (124)", "gone"])
        self.assertEqual(rows[3], ["Poe, Ann", "0", "0", "0", "2", "handed in nothing"])
        self.assertEqual(self.text("unmatched.txt"), "gone is not in the roster\n")

    def test_among_several_assignments_none_is_guessed(self) -> None:
        self.assertEqual([row[5:] for row in self.filled_in(FROM_CANVAS, CANVAS)[:4]],
                         [["pool-lessons"], ["2"], ["1"], ["2"]])
        with self.assertRaisesRegex(Refusal, r"no columns like 'Essay'.*\n  Quiz \(7\)\n  Pools"):
            self.roster(CANVAS, "Essay")

    def test_semicolons_and_decimal_commas_come_back_as_they_came(self) -> None:
        self.filled_in(FROM_CANVAS, "LastName;FirstName;ID;SIS Login ID;Section;Pools (8)\n"
                       "    Points Possible;;;;;1.001,00\nDoe;Jane;123;jdoe;A;\n")
        self.assertIn("\nDoe;Jane;123;jdoe;A;500,50\n", self.text("gradebook.csv"))

    def test_a_roster_that_a_spreadsheet_has_saved_gives_the_same(self) -> None:
        expected = self.filled_in(FROM_CANVAS, CANVAS, "pools")
        for text in ("\ufeff" + CANVAS, CANVAS.replace("\n", "\r\n"), "Spring term\n\n" + CANVAS,
                     CANVAS.replace(",123,", ",123.0,"),
                     CANVAS + ",,,,,,,\n\n", CANVAS.replace(",", "\t").replace("\t ", ", ")):
            self.assertEqual(self.filled_in(FROM_CANVAS, text, "pools"), expected)

    def test_points_that_are_no_number_are_refused_and_not_left_unscaled(self) -> None:
        for text, column in ((CANVAS.replace("10.00", "1.0E+01"), "pools"),
                             (WORKSHEET.replace("100.00", "#REF!"), "")):
            with self.assertRaisesRegex(Refusal, "'(1.0E.01|#REF!)' as the points for"):
                self.roster(text, column)

    def test_moodles_worksheet_comes_back_whole_and_is_matched_by_id(self) -> None:
        self.assertEqual(self.filled_in(FROM_MOODLE, WORKSHEET)[1:], [
            ["Participant 12", "Li Ming", "Red", "0", "100.00", "-"],
            ["Participant 13", "Li Ming", "Red", "50.00", "100.00", "-"],
            ["Participant 14", "Zoë O'Neil", "Blue", "100.00", "100.00", "-"]])

    def test_a_groups_id_is_not_taken_for_a_students(self) -> None:
        rows = self.filled_in({"Red_14_assignsubmission_file/00a.hpp": "right"}, WORKSHEET)
        self.assertEqual([row[3] for row in rows[1:]], ["50.00", "50.00", "0"])

    def test_moodles_gradebook_is_matched_by_name_unless_two_share_it(self) -> None:
        rows = self.filled_in(FROM_MOODLE, GRADEBOOK)
        self.assertEqual([row[3:] for row in rows], [
            ["Email address", "Assignment: Pools (Real)"], ["a@example.org", "-"],
            ["b@example.org", "-"], ["zoe@example.org", "2"], ["d@example.org", "0"]])
        self.assertIn("Ming Li could be any of 2 people", self.text("unmatched.txt"))

    def test_a_folder_is_matched_by_number_login_or_name(self) -> None:
        rows = self.filled_in(dict.fromkeys(
            ["2023010102_李明_00a.hpp", "zoe/00a.hpp", "张三/00a.hpp"], "right"), GRADEBOOK)
        self.assertEqual([row[4] for row in rows[1:]], ["0", "1", "1", "1"])

    def test_two_submissions_for_one_person_leave_the_grade_open(self) -> None:
        rows = self.filled_in({"zoe/00a.hpp": "right", "Zoë O'Neil/00b.hpp": "right"}, GRADEBOOK)
        self.assertEqual(rows[3][4], "-")
        self.assertEqual(self.text("unmatched.txt").count("one of several"), 2)

    def test_what_is_not_this_classs_roster_is_refused_before_any_check(self) -> None:
        with self.assertRaisesRegex(Refusal, "lists none of those"):
            self.filled_in(FROM_CANVAS, GRADEBOOK.replace("Ming", "Bo"))
        self.assertEqual(self.checker.checked, [])
        for text in ("", "a,b\n1,2\n", CANVAS + '"open'):
            with self.assertRaisesRegex(Refusal, "not a gradebook's CSV"):
                self.roster(text)
        (self.scratch / "gbk.csv").write_bytes(GRADEBOOK.encode("gb18030"))
        with self.assertRaisesRegex(Refusal, "not UTF-8"):
            Roster(self.scratch / "gbk.csv")
