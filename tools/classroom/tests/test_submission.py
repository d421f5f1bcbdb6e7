import os
import stat
import zipfile
from unittest import mock

from ..grade import archives
from ..grade.submission import read_submission
from .downloads import zipped
from .support import WAIT_GROUP, ScratchTest

STARTER = WAIT_GROUP.read("starter.hpp")


class SubmissionTest(ScratchTest):
    def read(self, files: dict) -> None:
        """Reads one student's zip of these files, for 00b."""
        (self.scratch / "in.zip").write_bytes(zipped(files))
        self.read_from("in.zip")

    def read_from(self, name: str) -> None:
        files = archives.list_files(self.scratch / name, "utf-8")
        self.submission = read_submission(files, [WAIT_GROUP], "utf-8")
        choice = self.submission.choices[WAIT_GROUP]
        self.source, self.note = choice.answer and choice.answer.source, choice.note


class NamesTest(SubmissionTest):
    def test_files_are_found_as_students_and_their_computers_name_them(self) -> None:
        for name in ("00b.hpp", "00B.HPP", "hw 1/answers/00b.hpp", "answers\\00b.hpp", "0b.hpp",
                     "00b.h", "00b.cpp", "00b", "00b.txt", "00b.hpp.txt", "00b.hpp.hpp",
                     "00b (1).hpp", "00b（1）.hpp", "00b - 副本.hpp", "00b 2.hpp", "00b-1.hpp",
                     "00b copy.hpp", "Copy of 00b.hpp", "00b.hpp (1)", "００ｂ．hpp", "00-b.hpp",
                     "2023010101_张三_00b.hpp", "张三00b作业.hpp", "202301010100b.hpp",
                     "ex00b_final.hpp", "00bfinal.hpp", "class3a_00b.hpp", "00b.hpp ",
                     "00bJaneDoe.hpp", "00b-0f3c2a1b-3b7d-4e1a-9c2b-01a5e6f7a8b9.hpp"):
            with self.subTest(name):
                self.read({name: "work"})
                self.assertEqual(self.source, b"work")

    def test_every_other_file_is_named(self) -> None:
        names = [".old/00b.hpp", "00a.hpp", "00a_00b.hpp", "00b.hpp~", "00b.pdf", "10b.hpp",
                 "earlier/00b-1.hpp", "x/00-unbounded/exercises/b-wait-group/solution.hpp"]
        self.read({**dict.fromkeys(names, "work"), names[-1]: STARTER + "work"})
        self.assertEqual((self.source, self.submission.passed_over), (None, names))
        self.assertIn("is missing", self.note)

    def test_litter_is_not(self) -> None:
        self.read({"00b.hpp": "work", "__MACOSX/._00b.hpp": "x", "._00b.hpp": "x",
                   ".git/00b.hpp": "x", "a/.DS_Store": "x", ".progress/00b.hints": "x"})
        self.assertEqual((self.source, self.note, self.submission.passed_over), (b"work", "", []))

    def test_the_starters_first_line_tells_what_a_name_does_not(self) -> None:
        for name in ("wait_group.hpp", "00-unbounded/exercises/b-wait-group/starter.hpp"):
            self.read({name: STARTER + "work"})
            self.assertEqual(self.note, f"graded {name}")

    def test_a_file_over_the_limit_stays_over_it_whatever_its_line_ends(self) -> None:
        self.read({"00b.hpp": "\r\n" * 2**20})
        self.assertGreater(len(self.source), 2**20)


class TwoFilesTest(SubmissionTest):
    def test_the_work_is_preferred_to_the_starter(self) -> None:
        for starter in (STARTER, "\ufeff" + STARTER.replace("\n", "\r\n"), "",
                        "/* Li */ // Ming\n" + STARTER):
            for idle, work in (("00b.hpp", "00b (1).hpp"), ("00b (1).hpp", "00b.hpp")):
                self.read({idle: starter, work: "work"})
                self.assertEqual(self.source, b"work")
                self.assertIn(f"graded {work} ({idle} is the untouched starter", self.note)

    def test_the_code_is_preferred_to_prose_and_to_a_test_of_it(self) -> None:
        for name, text in (("00b (2).txt", "It reads 1."), ("00b_2.cpp", "using namespace pools;")):
            self.read({"00b.h": "namespace pools::exercise {}", name: text})
            self.assertEqual(self.note, f"graded 00b.h ({name} does not look like an answer)")

    def test_no_more_than_fifty_are_compared(self) -> None:
        self.read({f"{number:02}/00b.hpp": "work" for number in range(51)})
        self.assertEqual(self.submission.notes,
                         ["50/00b.hpp was not graded: 50 other files are for 00b"])

    def test_the_higher_number_is_the_later_attempt(self) -> None:
        for first, later in (("00b.hpp", "00b-1.hpp"), ("00b (9).hpp", "00b（10）.hpp"),
                             ("00b_2023010101.hpp", "00b_v2.hpp"), ("00b_old2.hpp", "00b.h")):
            self.read({first: "first", later: "later"})
            self.assertEqual(self.source, b"later")
            self.assertIn(f"{first} is the earlier attempt", self.note)

    def test_a_word_such_as_old_marks_the_earlier_attempt_wherever_it_is(self) -> None:
        for first in ("old_00b.hpp", "old/00b.hpp", "OldVersion/00b (2).hpp", "backup/v3/00b.hpp",
                      "旧版/00b.hpp", "00b_previous.hpp", "answers/draft-00b.hpp"):
            for later in ("00b.hpp", "Goldberg/mine_00b.hpp"):
                self.read({first: "first", later: "later"})
                self.assertEqual(self.source, b"later", first)

    def test_without_numbers_the_date_tells(self) -> None:
        self.read({zipfile.ZipInfo("00b.hpp", (2026, 3, 1, 9, 0, 0)): "first",
                   zipfile.ZipInfo("00b - 副本.hpp", (2026, 3, 1, 9, 5, 0)): "later",
                   zipfile.ZipInfo("00b.h", (2026, 3, 1, 9, 9, 0)): STARTER})
        self.assertEqual(self.source, b"later")

    def test_what_stays_ambiguous_is_said_to_be(self) -> None:
        self.read({"00b.hpp": "one", "00b - 副本.hpp": "other"})
        self.assertEqual(self.source, b"one")
        self.assertIn("ambiguous", self.note)
        self.read({"a/00b.hpp": "one", "b/00b.hpp": "other"})
        self.assertIsNone(self.source)
        self.assertIn("is ambiguous: a/00b.hpp, b/00b.hpp differ", self.note)

    def test_copies_that_differ_in_line_ends_alone_are_the_same(self) -> None:
        for line_end in ("\r\n", "\r"):
            self.read({"a/00b.hpp": "one\n", "b/00b.hpp": f"one{line_end}"})
            self.assertEqual(self.note, "graded a/00b.hpp (b/00b.hpp is the same)")


class ArchivesTest(SubmissionTest):
    def assert_refused(self, content: bytes, reason: str) -> None:
        self.read({"mine.zip": content, "00b.hpp": "loose"})
        self.assertRegex("\n".join(self.submission.notes), f"^mine.zip.* {reason}")
        self.assertEqual(self.source, b"loose")

    def test_zips_are_opened_three_deep(self) -> None:
        three = zipped({"b.zip": zipped({"c.ZIP": zipped({"00b.hpp": "work"})})})
        self.read({"a.zip": three})
        self.assertEqual(self.source, b"work")
        self.assert_refused(zipped({"a.zip": three}), "limit of 3 zips")

    def test_the_limit_on_size_is_for_all_of_a_students_zips(self) -> None:
        part = zipped({"zeros": bytes(65 << 20)})
        self.assert_refused(zipped({"a.zip": part, "b.zip": part}), "limit of 128 MiB")

    def test_too_many_files_are_refused_unread(self) -> None:
        many = zipped(dict.fromkeys(map(str, range(10_001)), ""), zipfile.ZIP_STORED)
        with mock.patch.object(archives, "_opened", wraps=archives._opened) as opened:
            self.assert_refused(many, "limit of 10,000 files")
        self.assertEqual(opened.call_count, 1)

    def test_what_cannot_be_read_is_named_with_the_reason(self) -> None:
        whole = zipped({"00b.hpp": "work"}, zipfile.ZIP_STORED)
        flags = whole.index(b"PK\x01\x02") + 8
        link = zipfile.ZipInfo("00b.hpp")
        link.external_attr = stat.S_IFLNK << 16
        self.assert_refused(whole[:-10], "is damaged, or is not a zip")
        self.assert_refused(whole.replace(b"work", b"wore"), "is damaged")
        self.assert_refused(whole[:flags] + b"\1" + whole[flags + 1:], "needs a password")
        self.assert_refused(zipped({"00b.hpp": "work"}, zipfile.ZIP_BZIP2), "Deflate")
        self.assert_refused(zipped({link: "/etc/passwd"}), "is a link")
        self.read({"mine.rar": "x"})
        self.assertEqual(self.submission.notes, ["mine.rar was not opened: it is not a zip"])

    def test_links_and_pipes_in_a_folder_are_not_read(self) -> None:
        answer = self.write("elsewhere/00b.hpp", "work")
        (self.scratch / "in").mkdir()
        (self.scratch / "in/00b.hpp").symlink_to(answer)
        (self.scratch / "in/answers").symlink_to(answer.parent)
        os.mkfifo(self.scratch / "in/00b.txt")
        self.read_from("in")
        self.assertEqual((self.source, len(self.submission.notes)), (None, 2))
