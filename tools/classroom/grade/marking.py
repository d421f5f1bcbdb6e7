"""Has the submissions' answers checked, and makes a grade of each submission."""

from pathlib import Path
from typing import Callable

from ..judge.checker import Answer, Checker
from ..judge.store import VerdictStore
from ..judge.verdict import Verdict
from .batch import Pair, check_all, slim
from .reports import Grade
from .scoring import Scheme
from .submission import Submission

NOT_CHECKED = Verdict(False, "was not checked, because the time ran out: tell your instructor")


class Marker:
    def __init__(self, checker: Checker, scheme: Scheme, out: Path) -> None:
        self._checker, self._scheme = checker, scheme
        self._store = VerdictStore(out / "verdicts")
        self._verdicts: dict[Pair, Verdict] = {}
        self._starters = {exercise: (exercise, Answer.read(exercise.starter))
                          for exercise in scheme.exercises}

    def check(self, submissions: list[Submission], seen: Callable[[Pair, Verdict], None]) -> None:
        """`seen` gets each verdict whole, once it counts towards the grades."""
        def take(pair: Pair, verdict: Verdict) -> None:
            self._verdicts[pair] = slim(verdict)
            seen(pair, verdict)

        pairs = [(exercise, choice.answer) for submission in submissions
                 for exercise, choice in submission.choices.items() if choice.answer]
        check_all(self._checker, self._store, pairs, self._scheme.partial, take)
        partly = {exercise for (exercise, _), verdict in self._verdicts.items()
                  if verdict.kept and not verdict.passed}
        if partly:
            print("For partial credit, the starters are checked too.")
            starters = [pair for exercise, pair in self._starters.items() if exercise in partly]
            check_all(self._checker, self._store, starters, True, take)

    def grade(self, name: str, submission: Submission) -> Grade:
        """By the verdicts so far."""
        verdicts = {exercise: self._verdicts.get((exercise, choice.answer), NOT_CHECKED)
                    if choice.answer else Verdict(False, choice.note)
                    for exercise, choice in submission.choices.items()}
        return Grade(name, submission, verdicts, {
            exercise: self._scheme.score(exercise, verdict,
                                         self._verdicts.get(self._starters[exercise]))
            for exercise, verdict in verdicts.items()})
