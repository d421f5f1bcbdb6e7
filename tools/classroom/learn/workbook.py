"""A learner's answers/ folder. Nothing here overwrites or deletes an answer.

    01a.hpp                the answer
    compile_flags.txt      for an editor, if the folder is outside the project
    earlier/01a-1.hpp      an attempt that start-over set aside
    .progress/01a/         the last verdict, which store.py keeps
    .progress/01a.hints    a line for each hint shown
"""

import itertools
from dataclasses import dataclass
from pathlib import Path

from .. import ROOT
from ..catalog import Exercise
from ..judge.checker import Answer
from ..judge.store import Record, VerdictStore

EARLIER = "earlier"


@dataclass(frozen=True)
class Workbook:
    folder: Path

    def path(self, exercise: Exercise) -> Path:
        return self.folder / f"{exercise.id}.hpp"

    def begin(self, exercise: Exercise) -> bool:
        """Copies the starter in, unless there is an answer already. Returns whether it did."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._tell_editors()
        try:
            with self.path(exercise).open("xb") as file:
                file.write(exercise.starter.read_bytes())
        except FileExistsError:
            return False
        return True

    def set_aside(self, exercise: Exercise) -> Path:
        """Moves the answer to a name that no earlier attempt has, and returns it."""
        (self.folder / EARLIER).mkdir(exist_ok=True)
        names = (self.folder / EARLIER / f"{exercise.id}-{n}.hpp" for n in itertools.count(1))
        return self.path(exercise).rename(next(name for name in names if not name.exists()))

    def record(self, exercise: Exercise, answer: Answer) -> Record:
        """Where the verdict on this very answer is kept, as the check and the toolchain are now."""
        return VerdictStore(self.folder / ".progress").record(exercise, answer)

    def reveal_hint(self, exercise: Exercise, total: int) -> int:
        """How many hints to show: those shown so far, and one more if there is one."""
        name = f"{exercise.id}.hints"
        count = min(len(self._read_note(name).splitlines()) + 1, total)
        self._write_note(name, "\n".join(["shown"] * count))
        return count

    def _tell_editors(self) -> None:
        """clangd looks for the project's flags only in the folders above the file that is open."""
        flags, copy = ROOT / "compile_flags.txt", self.folder / "compile_flags.txt"
        if flags.exists() and not copy.exists() and not self.folder.is_relative_to(ROOT):
            copy.write_bytes(flags.read_bytes().replace(b"-I.", b"-I" + bytes(ROOT)))

    def _read_note(self, name: str) -> str:
        note = self.folder / ".progress" / name
        return note.read_text(errors="replace") if note.exists() else ""

    def _write_note(self, name: str, text: str) -> None:
        (self.folder / ".progress").mkdir(parents=True, exist_ok=True)
        (self.folder / ".progress" / name).write_text(text + "\n")
