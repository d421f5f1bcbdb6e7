"""Who gets the score, case by case. test_made_up_classes.py tries the same rules by chance."""

from .. import Refusal
from .downloads import ClassTest

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Pools (8)
    Points Possible,,,,,2.00
林小舟,123,2023010101,lin,A,
"Roe, Rick",124,2023010102,rroe,A,
"Poe, Ann",7,2023010103,apoe,A,
"""
LIST = """\
学号,姓名,Email
2023010101,张三,
2023010102,李四,
2023010103,张三丰,
0042,Zoë O'Neil,zoe@example.org
1005,Ming Li,
1006,Ming Li,
"""


def worksheet(*groups: str) -> str:
    """Participants 11, 12 and so on, each in one of these groups."""
    return "Identifier,Full name,Group,Grade,Maximum grade\n" + "".join(
        f"Participant {11 + place},Name {'ABCDE'[place]},{group},,2.00\n"
        for place, group in enumerate(groups))


class MatchingTest(ClassTest):
    def scored(self, names: list[str], roster: str, by: int = 0) -> list[str]:
        """Column `by` of the rows that got a score."""
        header, *rows = self.filled_in(names, roster)
        place = header.index("Grade") if "Grade" in header else -1
        return [row[by] for row in rows if row[place] and row[0] != "Points Possible"]

    def assert_reported(self, names: list[str], roster: str, reason: str) -> None:
        self.assertEqual(self.scored(names, roster), [], names)
        self.assertRegex(self.text("unmatched.txt"), reason)


class CanvasTest(MatchingTest):
    def test_the_roster_tells_which_number_is_the_id(self) -> None:
        for name in ("team_1_123_4567_00b.hpp", "林小舟_2023010101_123_4567_00b.hpp",
                     "team_7_LATE_123_4567_00b.hpp", "林小舟_123_124_7_00b.hpp",
                     "2023010101_123_4567_00b.hpp", "renamed_123_1_00b.hpp"):
            self.assertEqual(self.scored([name], CANVAS, by=1), ["123"], name)

    def test_where_it_cannot_the_other_files_may(self) -> None:
        name = "team_7_123_4567_00b.hpp"
        self.assert_reported([name], CANVAS, "could be any of 2 people")
        self.assertEqual(self.scored([name, "team_7_123_4568_00a.hpp"], CANVAS, by=1), ["123"])
        self.assertEqual(self.scored([name, "poeann_7_1_00a.hpp"], CANVAS, by=1), ["123", "7"])

    def test_one_students_id_with_anothers_name_is_reported(self) -> None:
        self.assert_reported(["roerick_123_1_00b.hpp"], CANVAS, "id of 林小舟 .123., but names Roe")
        self.assert_reported(["lab_123_2023010102_00b.hpp"], CANVAS, "but names Roe")
        self.assert_reported(["roerick_999_1_00b.hpp"], CANVAS, "name of Roe, Rick .124., but")

    def test_folders_with_numbers_are_not_taken_for_its_files(self) -> None:
        self.assertEqual(self.scored(["lab_7_2023010101_林小舟/00b.hpp",
                                      "lab_7_2023010102_rick/00b.hpp"], CANVAS, by=1),
                         ["123", "124"])

    def test_its_ids_are_no_student_numbers(self) -> None:
        self.assertEqual(self.scored(["李四_1005_1_00b.hpp"], LIST, by=1), ["李四"])

    def test_anonymous_work_cannot_be_matched(self) -> None:
        with self.assertRaisesRegex(Refusal, "holds no anonymous ids"):
            self.filled_in(["anon_aB3x9_4567_00b.hpp"], CANVAS)

    def test_no_zero_is_written_that_no_graded_work_earned(self) -> None:
        rows = self.filled_in({"林小舟_123_text.html": "", "roerick_124_1_00a.hpp": "wrong",
                               "poeann_7_2_mine.zip": "damaged"}, CANVAS)
        self.assertEqual([row[-1] for row in rows[2:]], ["", "0.00", ""])
        self.assertEqual(self.text("unmatched.txt").count("no file that could be graded"), 2)
        self.filled_in({"lin/00a.hpp": "right", "lin/a/00b.hpp": "1", "lin/b/00b.hpp": "2"}, CANVAS)
        self.assertEqual(self.table("gradebook.csv")[2][-1], "")
        self.assertIn("several answers to 00b", self.text("unmatched.txt"))


class MoodleTest(MatchingTest):
    def test_a_group_is_known_by_the_name_that_moodle_makes_of_it(self) -> None:
        for group, other, name in (("R&D", "RD", "Ramp;D"), ("R&amp;D", "x", "Ramp;D"),
                                   ("R&D", "x", "RD"), ("Team 1-1", "Team 11", "Team 1-1"),
                                   ("Ann's a_b", "x", "Anns a b"), ("1/2 > 0", "x", "12 gt; 0"),
                                   ("C++", "C#", "C++"), ("red", "Red", "red")):
            self.assertEqual(self.scored([f"{name}_12_assignsubmission_file/00b.hpp"],
                                         worksheet(group, other, group)),
                             ["Participant 11", "Participant 13"], group)

    def test_a_groups_id_is_not_taken_for_a_participants(self) -> None:
        self.assert_reported(["Gone_12_assignsubmission_file/00b.hpp"], worksheet("Red", "Blue"),
                             "Gone has the id of Name B .12., but another name")

    def test_groups_that_moodle_spells_alike_are_reported(self) -> None:
        self.assert_reported(["AB_1_assignsubmission_file/00b.hpp"], worksheet("A/B", "A:B"),
                             "any of the groups A/B, A:B")

    def test_the_default_group_has_no_id(self) -> None:
        self.assertEqual(self.scored(["Default group_assignsubmission_file/00b.hpp"],
                                     worksheet("Red", "Default group")), ["Participant 12"])

    def test_blind_marking_goes_by_the_id(self) -> None:
        roster = "Identifier,Identifier,Grade,Maximum grade\nParticipant 12,Participant 12,,2.00\n"
        self.assertEqual(self.scored(["Participant_12_assignsubmission_file/00b.hpp"], roster),
                         ["Participant 12"])


class LabelTest(MatchingTest):
    def test_a_number_a_login_or_a_name_tells_the_student(self) -> None:
        for number, labels in {
            "2023010101": ("2023010101_张三", "张三2023010101", "2023010101", "张三", "张三 作业1",
                           "作业_1_2023010101_张三", "2023010101_zhangsan", "张三_20260301",
                           "软件1班_2023010101_张三"),
            "2023010103": ("张三丰", "2023010103张三丰"),
            "0042": ("zoe", "zoe@example.org", "O'Neil, Zoë", "42", "hw1_0042_Zoë_ONeil"),
            "1006": ("1006_Ming Li", "lab_1_1006_ming", "1006_李明", "１００６"),
        }.items():
            for label in labels:
                self.assertEqual(self.scored([f"{label}/00b.hpp"], LIST), [number], label)

    def test_all_that_is_known_must_point_to_one_student(self) -> None:
        for name, reason in {
            "2023010102_张三_00b.hpp": "2023010102 is 李四 .*, and 张三 is 张三 .2023010101.",
            "2023010101_张三丰_00b.hpp": "different people",
            "2023010101_2023010102/00b.hpp": "different people",
            "42_张三/00b.hpp": "different people",
            "张三/2023010102_李四_00b.hpp": "but its file .* names 李四",
            "Ming Li/00b.hpp": "any of 2 people",
            "2023010102_王五_00b.hpp": "does not have '王五'",
            "1005_alice_00b.hpp": "does not have 'alice'",
            "2023019999_张三_00b.hpp": "does not have '2023019999'",
            "李四光/00b.hpp": "does not have '光'",
            "zoe2/00b.hpp": "does not have '2'",
        }.items():
            self.assert_reported([name], LIST, reason)

    def test_a_word_that_most_of_the_class_uses_names_nobody(self) -> None:
        self.assertEqual(self.scored(["并发_张三_00b.hpp", "并发_李四_00b.hpp"], LIST, by=1),
                         ["张三", "李四"])

    def test_a_conflict_does_not_cost_a_student_their_own_score(self) -> None:
        self.assertEqual(self.scored(["2023010102_张三_00a.hpp", "2023010102_李四_00b.hpp"], LIST,
                                     by=1), ["李四"])
        self.assertIn("see unmatched.txt", self.notes()["张三"])

    def test_two_submissions_for_one_person_leave_the_grade_open(self) -> None:
        self.assert_reported(["zoe/00a.hpp", "Zoë O'Neil/00b.hpp"], LIST,
                             "(?s)(one of several.*){2}")

    def test_namesakes_feedback_is_told_apart_by_number(self) -> None:
        self.filled_in(["1006/00a.hpp", "1005/00a.hpp"], LIST)
        self.assertEqual(sorted(path.name for path in self.out.glob("feedback/*")),
                         ["Ming Li (1005).txt", "Ming Li (1006).txt"])
