"""What the classroom's tests share."""

import io
import os
import tempfile
import unittest
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from typing import Mapping, Optional

from .. import ROOT, catalog
from ..catalog import Exercise
from ..judge.checker import Answer, Checker
from ..judge.toolchain import Toolchain
from ..judge.verdict import Verdict

BUILD_DIR = (ROOT / (os.environ.get("BUILD_DIR") or "build")).resolve()
SLOTS, WAIT_GROUP, REFUSED = LESSON_00 = catalog.select("00")


class FakeChecker:
    """Passes an answer that says `right`, and fails any other with its own text as the details."""

    toolchain = SimpleNamespace(jobs=2, prepare=lambda: None)

    def __init__(self) -> None:
        self.checked: list[str] = []

    def check(self, exercise: Exercise, answer: Answer,
              replay: Optional[Mapping[str, str]] = None) -> Verdict:
        self.checked.append(exercise.id)
        if answer.source == b"right":
            return Verdict(True, "passed")
        return Verdict(False, "is wrong", answer.source.decode())


class ScratchTest(unittest.TestCase):
    """Gives each test an empty folder, and keeps what it prints."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self._stdout = io.StringIO()
        redirect = redirect_stdout(self._stdout)
        redirect.__enter__()
        self.addCleanup(redirect.__exit__, None, None, None)

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def printed(self) -> str:
        """What was printed since the last call."""
        text = self._stdout.getvalue()
        self._stdout.seek(0)
        self._stdout.truncate()
        return text


class CompilerTest(ScratchTest):
    """Also has the real checker."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.checker = Checker(Toolchain(BUILD_DIR, jobs=2))
