"""Makes downloads, and grades them with the fake checker."""

import csv
import io
import os
import subprocess
import sys
import zipfile
from types import SimpleNamespace
from typing import Optional, Union

from .. import ROOT
from ..grade import grading
from ..grade.gradebook import Gradebook
from ..grade.roster import Roster
from ..grade.scoring import Scheme
from .support import FakeChecker, ScratchTest


class RawName(zipfile.ZipInfo):
    """An entry whose name is bytes in no stated encoding, as Windows, Macs and Canvas write."""

    def __init__(self, name: bytes) -> None:
        super().__init__(name.decode("cp437"))
        self.raw = name

    def _encodeFilenameFlags(self):
        return self.raw, self.flag_bits


def zipped(files: dict, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    """A name is text, bytes or a ZipInfo."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(RawName(name) if isinstance(name, bytes) else name, content)
    return packed.getvalue()


def run_with_fake_checker(options: list[str], python: str = sys.executable,
                          env: Optional[dict] = None) -> "subprocess.CompletedProcess[str]":
    """Grades 00a and 00b through the command line, in a process of its own."""
    return subprocess.run([python, "-m", __spec__.name, "grade", "--only=00a 00b", *options],
                          cwd=ROOT, env={**os.environ, **(env or {})}, capture_output=True,
                          text=True)


class ClassTest(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        self.checker, self.out = FakeChecker(), self.scratch / "out"
        self.scheme = Scheme.read("00a 00b")

    def grade(self, download: Union[dict, str], encoding: str = "utf-8",
              gradebook: Optional[Gradebook] = None) -> list[list[str]]:
        """Grades 00a and 00b in a zip of these files, or in that folder. Returns the rows."""
        source = self.scratch / (download if isinstance(download, str) else "download.zip")
        if isinstance(download, dict):
            source.write_bytes(zipped(download))
        grading.grade_class(self.checker, self.scheme, source, self.out, encoding, gradebook)
        return self.table("grades.csv")[1:]

    def gradebook(self, roster: str, column: str = "") -> Gradebook:
        return Gradebook(Roster(self.write("roster.csv", roster)), column)

    def filled_in(self, download: Union[dict, list], roster: str,
                  column: str = "") -> list[list[str]]:
        """The rows to import. A list names files that each hold a right answer."""
        files = download if isinstance(download, dict) else dict.fromkeys(download, "right")
        self.grade(files, gradebook=self.gradebook(roster, column))
        return self.table("gradebook.csv")

    def notes(self) -> dict[str, str]:
        return {row[0]: row[-1] for row in self.table("grades.csv")[1:]}

    def totals(self, *arguments, **options) -> dict[str, int]:
        return {row[0]: int(row[3]) for row in self.grade(*arguments, **options)}

    def table(self, name: str) -> list[list[str]]:
        with open(self.out / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def text(self, name: str) -> str:
        return (self.out / name).read_text(encoding="utf-8")


if __name__ == "__main__":
    from .. import __main__ as command_line
    command_line.checker_for = lambda *_: SimpleNamespace(for_grading=lambda *_: FakeChecker())
    sys.stdout.reconfigure(errors="replace")
    sys.exit(command_line.main(sys.argv[1:]))
