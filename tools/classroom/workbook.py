"""A learner's answers/ folder. Nothing here overwrites or deletes an answer.

    01a.hpp                the answer
    earlier/01a-1.hpp      an attempt that start-over set aside
    .progress/01a.verdict  the last verdict, and a digest of the answer and check that it is about
    .progress/01a.hints    a line for each hint shown
"""

import hashlib
import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from .catalog import Exercise
from .checker import Answer

EARLIER = "earlier"


@dataclass(frozen=True)
class Workbook:
    folder: Path

    def path(self, exercise: Exercise) -> Path:
        return self.folder / f"{exercise.id}.hpp"

    def begin(self, exercise: Exercise) -> bool:
        """Copies the starter in, unless there is an answer already. Returns whether it did."""
        self.folder.mkdir(parents=True, exist_ok=True)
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

    def remember(self, exercise: Exercise, answer: Answer, passed: bool) -> None:
        self._write_note(f"{exercise.id}.verdict", _verdict_note(exercise, answer, passed))

    def recall(self, exercise: Exercise, answer: Answer) -> Optional[bool]:
        """Whether this very answer passed this very check; None if they have not met."""
        verdicts = {_verdict_note(exercise, answer, passed): passed for passed in (True, False)}
        return verdicts.get(self._read_note(f"{exercise.id}.verdict").strip())

    def reveal_hint(self, exercise: Exercise) -> list[str]:
        """The hints shown so far, and one more if there is one."""
        name = f"{exercise.id}.hints"
        hints = exercise.hints()[:len(self._read_note(name).splitlines()) + 1]
        self._write_note(name, "\n".join("shown" for _ in hints))
        return hints

    def _read_note(self, name: str) -> str:
        note = self.folder / ".progress" / name
        return note.read_text(errors="replace") if note.exists() else ""

    def _write_note(self, name: str, text: str) -> None:
        (self.folder / ".progress").mkdir(parents=True, exist_ok=True)
        (self.folder / ".progress" / name).write_text(text + "\n")


def _verdict_note(exercise: Exercise, answer: Answer, passed: bool) -> str:
    digest = hashlib.sha256(exercise.read("check.cpp").encode() + answer.source).hexdigest()
    return f"{'passed' if passed else 'failed'} {digest}"
