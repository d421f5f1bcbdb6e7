"""Keeps each verdict under a digest of all that it depends on, so that none can be out of date.

A verdict depends on the answer, on the check, on the headers that they may include, and on the
toolchain with the checker's own sources.
"""

import hashlib
import json
import re
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Optional

from ..catalog import Exercise
from ..includes import included_by, with_includes
from .checker import Answer
from .toolchain import fingerprint
from .verdict import Verdict

# A busy or full machine can cause these failures, so the answer gets another check next time.
BAD_LUCK = re.compile(r"did not finish in [\d.]+ s(?! of processor)|No space left on device|"
                      r"\bKilled\b")


@dataclass(frozen=True)
class Record:
    """The place of one verdict. Get it before the check, since files may change during one."""

    path: Path

    def read(self) -> Optional[Verdict]:
        try:
            verdict = json.loads(self.path.read_bytes(), object_hook=_verdict)
            return verdict if isinstance(verdict, Verdict) else None
        except (OSError, ValueError, TypeError):  # It is missing or damaged.
            return None

    def write(self, verdict: Verdict) -> None:
        if any(not each.passed and BAD_LUCK.search(each.summary + "\n" + each.details)
               for each in (verdict, *verdict.broken)):
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f"{uuid.uuid4().hex}.draft")
        draft.write_text(json.dumps(asdict(verdict)))
        draft.replace(self.path)

    def drop_others(self) -> None:
        """Forgets every other verdict on this exercise."""
        for other in set(self.path.parent.glob("*.json")) - {self.path}:
            other.unlink(missing_ok=True)


class VerdictStore:
    """Reads the toolchain and each check once. To notice later changes, make a new store."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._toolchain = fingerprint()
        self._checks: dict[Exercise, str] = {}

    def record(self, exercise: Exercise, answer: Answer, every_promise: bool = False) -> Record:
        """With `every_promise`, the place for a verdict of Checker.check_every_promise."""
        if exercise not in self._checks:
            self._checks[exercise] = _digest_of_check(exercise)
        key = _digest([self._toolchain, self._checks[exercise], every_promise,
                       answer.name, answer.source, included_by(answer.source)])
        return Record(self._folder / exercise.id / f"{key}.json")


def _verdict(fields: dict[str, Any]) -> Verdict:
    tuples = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    return Verdict(**{**fields, **tuples})


def _digest_of_check(exercise: Exercise) -> str:
    """An answer that includes any other header of the project is refused unread."""
    allowed = exercise.allowed_headers()
    files = with_includes([exercise.folder / "check.cpp", *allowed])
    return _digest([[path.name for path in allowed], [path.read_bytes() for path in files]])


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
