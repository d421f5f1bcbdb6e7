"""Tests the exercises themselves: each solution passes, and all else fails for its reason."""

import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from .. import Refusal
from ..catalog import Exercise
from ..includes import code_of
from ..judge import known_right
from ..judge.checker import WARNINGS, Answer, Checker, shown
from ..judge.verdict import DATA_RACE, Verdict

STRICT = (*WARNINGS, "-Wshadow", "-Wconversion", "-Werror")
FILES = ("starter.hpp", "solution.hpp", "check.cpp", "hints.md", "explanation.md")
SECTIONS = ("Goal", "Where to look", "You may use", "Explain the interleaving")


def verify(checker: Checker, exercises: list[Exercise]) -> bool:
    """Prints a line for each starter, solution and wrong answer. True if all are as they claim."""
    faults = [f"{shown(exercise.folder)}: {fault}"
              for exercise in exercises for fault in format_faults(exercise)]
    if faults:
        raise Refusal("\n".join(faults))
    trials = [(exercise, path) for exercise in exercises
              for path in [exercise.starter, exercise.solution,
                           *sorted(exercise.folder.glob("right/*.hpp")), *_wrong(exercise)]]
    surprises = 0
    with ThreadPoolExecutor(checker.toolchain.jobs) as pool:
        for as_claimed, report in pool.map(lambda trial: try_one(checker, *trial), trials):
            print(report)
            surprises += not as_claimed
    print(f"{len(trials) - surprises} of {len(trials)} answers did what they claim.")
    return surprises == 0


def require_sound_checks(checker: Checker, exercises: list[Exercise]) -> None:
    """What grading finds out before it fails an answer, ahead of time."""
    checker.toolchain.prepare()
    known_right.require_it_to_pass(checker.toolchain)
    trials = [(exercise, own) for exercise in exercises
              for own in (exercise.starter, exercise.solution) if own.is_file()]
    with ThreadPoolExecutor(checker.toolchain.jobs) as pool:
        list(pool.map(lambda trial: checker.require_sound(*trial), trials))


def format_faults(exercise: Exercise) -> list[str]:
    """The ways in which the exercise departs from the format in docs/authoring.md."""
    if missing := [name for name in FILES if not (exercise.folder / name).is_file()]:
        return [f"{name} is missing" for name in missing]
    cases, own = exercise.cases(), exercise.own_cases()
    rules = {
        f"README.md must start with '# {exercise.id} '":
            exercise.read("README.md").startswith(f"# {exercise.id} "),
        **{f"README.md needs the section '## {name}'": exercise.section(name) for name in SECTIONS},
        "hints.md needs three hints": len(exercise.hints()) == 3,
        "starter.hpp must mark where to edit with TODO": "TODO" in exercise.read("starter.hpp"),
        "wrong/ needs at least two patches": len(_wrong(exercise)) >= 2,
        "check.cpp needs a TEST_CASE": cases,
        "each TEST_CASE must have one string as a name of its own":
            len(set(own)) == code_of(exercise.folder / "check.cpp").count("TEST_CASE("),
        "a case's name must hold none of ; , * ? $ \\": not re.search(r"[;,*?$\\]", "".join(own)),
        **{f"{path.name} needs 'Fails: ' and a case's name, or 'Fails: {DATA_RACE}'":
            _stated_reason(path) in [*cases, DATA_RACE]
            for path in [exercise.starter, *_wrong(exercise)]},
    }
    return [rule for rule, kept in rules.items() if not kept]


def try_one(checker: Checker, exercise: Exercise, path: Path) -> tuple[bool, str]:
    """Checks a starter, solution or patch. Returns whether it did as it claims, and a report."""
    started = time.monotonic()
    if path.suffix == ".patch":
        verdict = checker.check(exercise, patched_solution(exercise, path))
    else:
        verdict = replace(checker, warnings=STRICT).check(exercise, Answer.read(path))
    line = f"{exercise.id} {path.name:<36} {time.monotonic() - started:4.1f} s  {verdict.summary}"

    reason = _stated_reason(path)
    if _fails_as_stated(exercise, verdict, reason) if reason else verdict.passed:
        return True, f"ok      {line}"
    claim = f"fail with: {reason}" if reason else "pass"
    return False, f"WRONG   {line}\n        It should {claim}\n{verdict.details}"


def _fails_as_stated(exercise: Exercise, verdict: Verdict, reason: str) -> bool:
    if exercise.is_in_halves:  # Its reasons date from a checker that saw less, and saw it later.
        return bool(verdict.cause)
    if reason == DATA_RACE:
        return verdict.finding in ("race", "lifetime")
    # With no story, the run may only have been too slow.
    return verdict.cause == reason and bool(verdict.story)


def patched_solution(exercise: Exercise, patch: Path) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "wrong.hpp"
        applied = subprocess.run(["patch", "--batch", "--forward", "--fuzz=0", "--output", result,
                                  exercise.solution, patch], capture_output=True)
        if applied.returncode != 0:
            raise Refusal(f"{shown(patch)} does not apply to solution.hpp.")
        return Answer(patch.stem + ".hpp", result.read_bytes())


def _wrong(exercise: Exercise) -> list[Path]:
    return sorted(exercise.folder.glob("wrong/*.patch"))


def _stated_reason(path: Path) -> str:
    stated = re.search(r"^(?:// )?Fails: (.+)$", path.read_text(encoding="utf-8"), re.MULTILINE)
    return stated[1] if stated and path.name != "solution.hpp" else ""
