"""Repeats runs in turn, so that a slow spell of the machine hits every design alike."""

from __future__ import annotations

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Iterator, Sequence

from tools.bench.designs import UNMETERED
from tools.bench.programs import Design, Programs, Report, Sample
from tools.bench.tables import show_progress

REPETITIONS = 5


@dataclass(frozen=True)
class Setting:
    items: int = 1_000_000
    workers: int = 2
    work: str = "0"
    spin: str = "0"
    busy_loops: int = 0
    one_cpu: bool = False


@contextmanager
def busy_loops(count: int) -> Iterator[None]:
    # Each loop ends by itself if this process dies.
    loop = "import os\nparent = os.getppid()\nprint(flush=True)\n"
    loop += "while os.getppid() == parent: sum(range(100000))"
    with ExitStack() as stack:
        for _ in range(count):
            child = subprocess.Popen([sys.executable, "-c", loop], stdout=subprocess.PIPE)
            stack.enter_context(child)
            stack.callback(child.kill)
            assert child.stdout is not None
            child.stdout.readline()
        yield


@dataclass(frozen=True)
class Timer:
    programs: Programs
    full: bool = False  # slow designs get all the items too, not a tenth
    repetitions: int = REPETITIONS

    def once(self, design: Design, setting: Setting) -> Report:
        items = setting.items // 10 if design.slow and not self.full else setting.items
        flags = [f"--items={items}", f"--workers={setting.workers}"]
        flags += [f"--work={setting.work}", f"--spin={setting.spin}"]
        with busy_loops(setting.busy_loops):
            return self.programs.run(design, flags, design != UNMETERED, setting.one_cpu)

    def measure(
        self, designs: Sequence[Design], settings: Sequence[Setting], most: int | None = None
    ) -> dict[Design, list[Sample]]:
        """For each design that is installed, a sample for each setting, of at `most` runs."""
        rounds = min(self.repetitions, most or self.repetitions)
        reports: dict[Design, list[list[Report]]] = {
            design: [[] for _ in settings] for design in designs if self.programs.has(design)
        }
        for round_number in range(rounds):
            for design, by_setting in reports.items():
                if design.slow and round_number % 3 != 0:
                    continue
                show_progress(f"round {round_number + 1} of {rounds}: {design.label}")
                for setting, runs in zip(settings, by_setting):
                    runs.append(self.once(design, setting))
        show_progress("")
        return {design: [Sample(runs) for runs in each] for design, each in reports.items()}
