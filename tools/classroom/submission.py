"""Finds the answers in a folder that a student handed in, and takes nothing else from it."""

import os
import re
from pathlib import Path

from .catalog import Exercise
from .checker import Answer
from .workbook import EARLIER

IGNORED_FOLDERS = (EARLIER, "__MACOSX")


class NoAnswer(Exception):
    """The message says why no file can be graded."""


class Submission:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: list[Path] = []
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(name for name in folders
                                if name not in IGNORED_FOLDERS and not name.startswith("."))
            paths = (Path(parent, name) for name in sorted(names))
            # A link could point at a solution, or at another student's work.
            self._files += [path for path in paths if not path.is_symlink() and path.is_file()]

    def answer_to(self, exercise: Exercise) -> Answer:
        """The one file that is meant for this exercise. Raises NoAnswer if that is not clear."""
        name = f"{exercise.id}.hpp"
        mangled = rf"0?{exercise.id[1:]}( ?\(\d+\))?\.(hpp|h|cpp)(\.txt)?"
        found = ([path for path in self._files if path.name.lower() == name] or
                 [path for path in self._files if re.fullmatch(mangled, path.name.lower())])
        if not found:
            similar = [path for path in self._files if exercise.id in path.name.lower()]
            rename = f" (rename {self._names(similar)}?)" if similar else ""
            raise NoAnswer(f"is missing: no file is called {name}{rename}")
        try:
            answers = [Answer.read(path) for path in found]
        except OSError as error:
            raise NoAnswer(f"cannot be read: {error.strerror}") from error
        if len({answer.source for answer in answers}) > 1:
            raise NoAnswer(f"is ambiguous: {self._names(found)} differ, so hand in only one")
        return answers[0]

    def _names(self, paths: list[Path]) -> str:
        return ", ".join(str(path.relative_to(self.folder)) for path in paths[:5])
