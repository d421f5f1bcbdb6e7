"""The learner's loop: exercise, next, hint, progress and start-over."""

import unicodedata
from dataclasses import dataclass
from typing import Callable, Mapping, Optional

from ..catalog import WARM_UP, Exercise
from ..judge.checker import Answer, Checker, make_command, shown
from ..judge.verdict import Verdict
from ..language import page_of, say, sections, translated
from .workbook import Workbook


@dataclass(frozen=True)
class Learner:
    workbook: Workbook
    checker: Callable[[], Checker]  # called only when needed: a hint takes no compiler

    def attempt(self, exercise: Exercise, replay: Mapping[str, str]) -> bool:
        """Checks the answer, beginning one if need be, and says what to do next."""
        self.begin(exercise)
        passed = self.check_aloud(exercise, self.answer(exercise), replay)
        if passed:
            say("  Go on  make next")
        return passed

    def go_to_next(self, exercises: list[Exercise]) -> None:
        """Attempts the first unsolved exercise."""
        while exercise := self.first_unsolved(exercises):
            # An answer edited since its last check gets one check, in view of the learner.
            self.begin(exercise)
            if not self.check_aloud(exercise, self.answer(exercise), {}):
                return

    def first_unsolved(self, exercises: list[Exercise]) -> Optional[Exercise]:
        """The first that is not known to pass. If there is none, this says so.

        The warm-ups are only for a learner who has solved nothing else. The other optional
        exercises come last, so that they hold nobody up.
        """
        unsolved = [exercise for exercise in exercises if not self._known_to_pass(exercise)]
        warm_ups = [exercise for exercise in unsolved if exercise.optional == WARM_UP]
        others = [exercise for exercise in exercises if exercise.optional != WARM_UP]
        if warm_ups and set(others) <= set(unsolved) and not any(map(self.has_solved, others)):
            if others and not self.workbook.path(exercises[0]).exists():
                say(f"The warm-ups are optional. To skip them: make exercise-{others[0].id}\n")
            return warm_ups[0]
        if rest := [exercise for exercise in unsolved if exercise not in warm_ups]:
            return min(rest, key=lambda exercise: bool(exercise.optional))
        if warm_ups:
            say("All is solved but the optional warm-ups. For those: make next ONLY=warm-ups")
        else:
            say(f"All {len(exercises)} exercises are solved." if exercises[1:] else
                f"{exercises[0].id} is solved.")
        return None

    def has_solved(self, exercise: Exercise) -> bool:
        return self._state(exercise) == "solved"

    def begin(self, exercise: Exercise) -> None:
        if self.workbook.begin(exercise):
            say(f"Copied the starter to {shown(self.workbook.path(exercise))}. "
                "It fails until you have edited it.")

    def hint(self, exercise: Exercise) -> None:
        every_hint = sections(page_of(exercise, "hints.md"))
        total = len(every_hint)
        hints = every_hint[:self.workbook.reveal_hint(exercise, total)]
        say(exercise.label)
        for number, hint in enumerate(hints, start=1):
            say(f"\nHint {number} of {total}\n{hint}")
        say(f"\nFor one more: make hint-{exercise.id}" if len(hints) < total else
            f"\nThat was the last hint. For a clean start: make start-over-{exercise.id}")

    def progress(self, exercises: list[Exercise]) -> None:
        states = [self._state(exercise) for exercise in exercises]
        solved = states.count("solved")
        bar = ("#" * solved).ljust(len(states), ".")
        say(f"[{bar}] {solved} of {len(states)} solved\n")
        for exercise, state in zip(exercises, states):
            label = f"{exercise.label} (optional)" if exercise.optional else exercise.label
            print(f"  {_padded(translated(state), 8)} {translated(label)}")
        if solved < len(states):
            say("\nGo on with: make next")

    def start_over(self, exercise: Exercise) -> None:
        path = self.workbook.path(exercise)
        if path.exists() and path.read_bytes() != exercise.starter.read_bytes():
            say(f"Your attempt is kept as {shown(self.workbook.set_aside(exercise))}.")
        self.workbook.begin(exercise)
        say(f"{shown(path)} is now the starter. Check it with: make exercise-{exercise.id}")

    def check_aloud(self, exercise: Exercise, answer: Answer, replay: Mapping[str, str]) -> bool:
        say(f"{exercise.label}\nChecking {answer.name} ...")
        verdict = self.check(exercise, answer, replay)
        say(verdict.details_as_asked())
        if verdict.story:
            command = make_command(f"story-{exercise.id}", replay)
            say(f"Step through it in a browser:\n  {command}\n")
        readme = shown(page_of(exercise, "README.md"))
        if verdict.passed:
            say(f"Solved: {exercise.id} {verdict.summary}.\n"
                f"No interleaving that was tried breaks it.\n{verdict.searched}\n"
                f"  Think  about the question at the end of {readme}")
            if (exercise.folder / "solution.hpp").is_file():
                say(f"  See    the model answer with make solution-{exercise.id}")
        else:
            say(f"Not yet: your answer to {exercise.id} {verdict.summary}.\n"
                f"  Read   {readme}\n"
                f"  Edit   {answer.name}\n"
                f"  Check  make exercise-{exercise.id}\n"
                f"  Stuck? make hint-{exercise.id}")
        return verdict.passed

    def _state(self, exercise: Exercise) -> str:
        path = self.workbook.path(exercise)
        if not path.exists():
            return "-"
        answer = Answer.read(path)
        verdict = self.workbook.record(exercise, answer).read()
        if verdict is None and answer.source != exercise.starter.read_bytes():
            say(f"Checking {answer.name}, because it or its check has changed ...")
            verdict = self.check(exercise, answer, {})
        return "solved" if verdict and verdict.passed else "started"

    def _known_to_pass(self, exercise: Exercise) -> bool:
        path = self.workbook.path(exercise)
        if not path.exists():
            return False
        verdict = self.workbook.record(exercise, Answer.read(path)).read()
        return verdict is not None and verdict.passed

    def answer(self, exercise: Exercise) -> Answer:
        return Answer.read(self.workbook.path(exercise))

    def check(self, exercise: Exercise, answer: Answer, replay: Mapping[str, str]) -> Verdict:
        record = self.workbook.record(exercise, answer)
        verdict = self.checker().check(exercise, answer, replay)
        if verdict.passed or not replay:  # A replay may try a schedule that the check does not.
            record.write(verdict)
            record.drop_others()
        return verdict


def _padded(text: str, columns: int) -> str:
    """A Chinese character takes two columns."""
    return text.ljust(columns - sum(unicodedata.east_asian_width(each) == "W" for each in text))
