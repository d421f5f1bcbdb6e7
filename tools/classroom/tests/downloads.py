"""Makes downloads, and grades them with the fake checker."""

import csv
import io
import zipfile
from typing import Optional, Union

from ..grade import grading
from ..grade.roster import Roster
from .support import SLOTS, WAIT_GROUP, FakeChecker, ScratchTest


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


class ClassTest(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        self.checker, self.out = FakeChecker(), self.scratch / "out"

    def grade(self, download: Union[dict, str], encoding: str = "utf-8",
              roster: Optional[Roster] = None) -> list[list[str]]:
        """Grades 00a and 00b in a zip of these files, or in that folder. Returns the rows."""
        source = self.scratch / (download if isinstance(download, str) else "download.zip")
        if isinstance(download, dict):
            source.write_bytes(zipped(download))
        grading.grade_class(self.checker, [SLOTS, WAIT_GROUP], source, self.out, encoding, roster)
        return self.table("grades.csv")[1:]

    def totals(self, *arguments, **options) -> dict[str, int]:
        return {row[0]: int(row[3]) for row in self.grade(*arguments, **options)}

    def table(self, name: str) -> list[list[str]]:
        with open(self.out / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def text(self, name: str) -> str:
        return (self.out / name).read_text(encoding="utf-8")
