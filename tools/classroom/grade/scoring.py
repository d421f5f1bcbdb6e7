"""Turns verdicts into points, as ONLY, WEIGHTS and PARTIAL ask."""

import math
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from typing import Optional, Union

from .. import Refusal, catalog
from ..catalog import Exercise
from ..judge.verdict import Verdict

WEIGHT = re.compile(r"([^=]+)=(\d{1,6}(?:\.\d{0,2})?|\.\d\d?)")
SWITCH = {"": False, "0": False, "no": False, "false": False, "1": True, "yes": True, "true": True}


@dataclass(frozen=True)
class Score:
    points: Fraction
    out_of: Fraction
    reason: str = ""  # for partial credit, as in "2 of the 3 promises that count"

    def __str__(self) -> str:
        return f"{number(self.points)}/{number(self.out_of)}"


@dataclass(frozen=True)
class Scheme:
    weights: dict[Exercise, Fraction]  # of each assigned exercise
    partial: bool = False

    @staticmethod
    def read(only: str, weights: str = "", partial: str = "") -> "Scheme":
        """The three variables as they were typed."""
        if partial.strip().lower() not in SWITCH:
            raise Refusal(f"PARTIAL is '{partial}', but it takes 1 or 0.")
        given = _read_weights(weights)
        assigned = set(catalog.graded(only))
        if not only.replace(",", " ").strip():  # To give an optional exercise points is to name it.
            assigned.update(*(named for word, named, _ in given if word != "all"))
        for word, named, _ in given:
            if not named & assigned:
                raise Refusal(f"WEIGHTS gives points to {word}, which ONLY leaves out.")
        scheme = Scheme({exercise: _weight(exercise, given) for exercise in catalog.all_exercises()
                         if exercise in assigned}, SWITCH[partial.strip().lower()])
        if not scheme.total:
            raise Refusal("WEIGHTS leaves no points to earn.")
        return scheme

    @property
    def exercises(self) -> list[Exercise]:
        return list(self.weights)

    @property
    def total(self) -> Fraction:
        return sum(self.weights.values(), Fraction())

    def score(self, exercise: Exercise, verdict: Verdict, starter: Optional[Verdict]) -> Score:
        """`starter` is the verdict on the exercise's starter, once that has been checked."""
        weight = self.weights[exercise]
        if verdict.passed or not verdict.kept:
            return Score(weight * verdict.passed, weight)
        if not starter:
            return Score(Fraction(), weight, "has no partial credit, because the time ran out")
        to_earn = {*verdict.kept, *(each.cause for each in verdict.broken)} - set(starter.kept)
        kept = len(to_earn & set(verdict.kept))
        reason = f"keeps {kept} of the {len(to_earn)} promises that the starter breaks"
        if kept == len(to_earn):  # Only a pass earns full marks.
            kept, reason = kept - 1, f"{reason}, less one for breaking another"
        return Score(weight * kept / len(to_earn) if kept > 0 else Fraction(), weight, reason)


def number(points: Fraction) -> Union[int, float]:
    """To show: whole if it can be, and otherwise with up to two decimals."""
    hundredths = math.floor(points * 100 + Fraction(1, 2))
    return hundredths / 100 if hundredths % 100 else hundredths // 100


Weight = tuple[str, set[Exercise], Fraction]  # a word, what it names, and the points for each


def _read_weights(typed: str) -> list[Weight]:
    weights = []
    text = re.sub(r"\s*=\s*", "=", unicodedata.normalize("NFKC", typed).lower())
    for item in re.findall(r"[^\s,;]+", text):
        if not (found := WEIGHT.fullmatch(item)):
            raise Refusal(f"WEIGHTS has '{item}', but it takes exercises and their points, with up "
                          'to two decimals, as in WEIGHTS="03z=5 core=2 00c=0.5".')
        weights.append((found[1], set(catalog.select(found[1])), Fraction(found[2])))
    return weights


def _weight(exercise: Exercise, given: list[Weight]) -> Fraction:
    """The narrower word counts, wherever it stands: 00b before 00, and 00 before all."""
    naming = [weight for weight in given if exercise in weight[1]]
    narrowest = {points: word for word, named, points in naming
                 if not any(other < named for _, other, _ in naming)}
    if len(narrowest) > 1:
        raise Refusal(f"In WEIGHTS, {' and '.join(narrowest.values())} give {exercise.id} "
                      f"different points. Say once which it gets, as in {exercise.id}=2.")
    return next(iter(narrowest), Fraction(1))
