"""`make watch`: checks an answer whenever it is saved, and moves on when it passes."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

from ..catalog import Exercise
from ..judge.checker import Answer, shown
from ..language import say
from .learner import Learner

SECONDS_BETWEEN_LOOKS = 0.1
# A save is over when the file has stayed the same for this many looks. An editor that truncates
# and then writes leaves it empty in between, so an empty file gets longer.
LOOKS_TO_SETTLE = 2
LOOKS_TO_SETTLE_IF_EMPTY = 20
CLEAR_SCREEN = "\x1b[H\x1b[2J"


@dataclass(frozen=True)
class Version:
    answer: Answer
    modified: int


def version_of(path: Path) -> Optional[Version]:
    """By name, and not by inode: many editors save by putting a new file in the old one's place."""
    try:
        modified = path.stat().st_mtime_ns
        return Version(Answer.read(path), modified)
    except FileNotFoundError:
        return None


class Watcher:
    """It polls, because no notification crosses from Windows into WSL or into some containers."""

    def __init__(self, learner: Learner, exercises: list[Exercise],
                 pause: Callable[[], None] = lambda: time.sleep(SECONDS_BETWEEN_LOOKS)) -> None:
        self._learner, self._exercises, self._pause = learner, exercises, pause
        self._seen = {exercise: self._look(exercise) for exercise in exercises}

    def run(self) -> None:
        """Returns when nothing is left to solve."""
        exercise, news = self._move_on(), ""
        while exercise:
            if self._check(exercise):
                # The next starter's failure may push the good news off the screen.
                news = f"You have solved {exercise.id}.\n"
                exercise = self._move_on()
                continue
            say(f"\n{news}Save {shown(self._learner.workbook.path(exercise))} to check it. "
                "Ctrl-C stops.")
            exercise, news = self._wait_for_a_save(), ""
            print(CLEAR_SCREEN if sys.stdout.isatty() else "\n", end="")

    def _move_on(self) -> Optional[Exercise]:
        exercise = self._learner.first_unsolved(self._exercises)
        # A file that was there before may be missing only because it is being saved.
        if exercise and not self._seen[exercise]:
            self._learner.begin(exercise)
        return exercise

    def _check(self, exercise: Exercise) -> bool:
        """A pass counts only if the file still holds what was checked."""
        while version := self._settled(exercise):
            self._seen[exercise] = version
            if not self._learner.check_aloud(exercise, version.answer, {}):
                return False
            now = self._settled(exercise)
            if now and now.answer == version.answer:
                self._seen[exercise] = now
                print()
                return True
        self._seen[exercise] = None
        say(f"The answer to {exercise.id} has gone. For the starter: make exercise-{exercise.id}")
        return False

    def _wait_for_a_save(self) -> Exercise:
        """Any answer counts, so a learner may turn to another exercise."""
        while True:
            for exercise, seen in self._seen.items():
                if self._look(exercise) not in (seen, None):
                    return exercise
            self._pause()

    def _settled(self, exercise: Exercise) -> Optional[Version]:
        version, looks = self._look(exercise), 0
        while looks < (LOOKS_TO_SETTLE if version and version.answer.source
                       else LOOKS_TO_SETTLE_IF_EMPTY):
            self._pause()
            now = self._look(exercise)
            version, looks = now, looks + 1 if now == version else 0
        return version

    def _look(self, exercise: Exercise) -> Optional[Version]:
        return version_of(self._learner.workbook.path(exercise))
