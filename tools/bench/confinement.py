"""What confining and screening an answer add to its check: python3 -m tools.bench.confinement"""

import resource
import statistics
from contextlib import ExitStack
from pathlib import Path
from typing import Mapping, Sequence
from unittest import mock

from ..classroom import ROOT, catalog
from ..classroom.judge.checker import Answer, Checker
from ..classroom.judge.confinement import Confinement
from ..classroom.judge.limits import Limits, Run, run
from ..classroom.judge.screening import Screen
from ..classroom.judge.toolchain import Toolchain

ROUNDS = 7


def run_freely(_: Confinement, command: Sequence[str], limits: Limits, scratch: Path,
               readable: Sequence[Path], cwd: Path, env: Mapping[str, str]) -> Run:
    return run(command, limits, cwd, env)


def only_copy(screen: Screen, command: Sequence[str]) -> Run:
    screen._write_copy("", "")
    return Run(0, "", "")


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2])
               for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def cost(checker: Checker, confined: bool, screened: bool) -> float:
    exercise = catalog.find("00b")
    with ExitStack() as patches:
        if not confined:
            patches.enter_context(mock.patch.object(Confinement, "run", run_freely))
        if not screened:
            patches.enter_context(mock.patch.object(Screen, "before_compiling", only_copy))
            patches.enter_context(mock.patch.object(Screen, "after_linking"))
        before = cpu_seconds()
        assert checker.check(exercise, Answer.read(exercise.solution)).passed
    return cpu_seconds() - before


def main() -> None:
    checker = Checker(Toolchain(ROOT / "build"))
    checker.toolchain.prepare()
    ways = {"neither": (False, False), "confined": (True, False), "and screened": (True, True)}
    rounds = [[cost(checker, *way) for way in ways.values()] for _ in range(ROUNDS)]
    print(f"Processor time to pass 00b's solution: medians of {ROUNDS} rounds, taken in turn.")
    for index, name in enumerate(ways):
        print(f"{name:<13} {statistics.median(each[index] for each in rounds):5.2f} s  "
              f"x {statistics.median(each[index] / each[0] for each in rounds):.3f}")


if __name__ == "__main__":
    main()
