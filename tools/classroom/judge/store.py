"""Keeps each verdict under a digest of all that it depends on, so that none can be out of date.

A verdict depends on the answer, on the check, on the headers that they may include, and on the
toolchain with the checker's own sources.
"""

import json
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Optional

from ..catalog import Exercise
from .checker import Answer
from .snapshot import Snapshot, digest, snapshot_of_check
from .toolchain import fingerprint, own_sources
from .verdict import Verdict


@dataclass(frozen=True)
class Record:
    """The place of one verdict. Get it before the check, since files may change during one."""

    path: Path
    check: Snapshot

    def read(self) -> Optional[Verdict]:
        try:
            verdict = json.loads(self.path.read_bytes(), object_hook=_verdict)
            return verdict if isinstance(verdict, Verdict) else None
        except (OSError, ValueError, TypeError):  # It is missing or damaged.
            return None

    def write(self, verdict: Verdict) -> None:
        """Refuses a verdict that may have come from other bytes than those in its key."""
        self.check.require_unchanged()
        own_sources().require_unchanged()
        if verdict.may_be_bad_luck:  # The answer gets another check next time.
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
    """Reads the toolchain and each check once. To take in later changes, make a new store."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._toolchain = fingerprint()
        self._checks: dict[Exercise, Snapshot] = {}

    def record(self, exercise: Exercise, answer: Answer, every_promise: bool = False) -> Record:
        """With `every_promise`, the place for a verdict of Checker.check_every_promise."""
        if exercise not in self._checks:
            self._checks[exercise] = snapshot_of_check(exercise)
        check = self._checks[exercise]
        key = digest(self._toolchain, check.digest, every_promise, answer.name, answer.source)
        return Record(self._folder / exercise.id / f"{key}.json", check)


def _verdict(fields: dict[str, Any]) -> Verdict:
    tuples = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    return Verdict(**{**fields, **tuples})
