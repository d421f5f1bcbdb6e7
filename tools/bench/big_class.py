"""Measures the grading of a made-up class, and again after one resubmission: docs/grading.md.

Usage: python3 -m tools.bench.big_class
"""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from ..classroom import ROOT, catalog
from ..classroom.author.verify import patched_solution

STUDENTS = 1000
ASSIGNED = "00 01 02a"
# Runs the command, and then prints its own peak memory, which leaves out the compiler and checks.
MEASURED = """
import atexit, resource, runpy
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024))
runpy.run_module("tools.classroom", run_name="__main__")
"""


def answers_to(exercise: catalog.Exercise) -> list[bytes]:
    """Four right answers, two wrong ones, and the untouched starter."""
    solution = (exercise.folder / "solution.hpp").read_bytes()
    patches = sorted(exercise.folder.glob("wrong/*.patch"))[:2]
    return [*(solution + b"// version %d\n" % number for number in range(4)),
            *(patched_solution(exercise, patch).source for patch in patches),
            exercise.starter.read_bytes()]


def write_download(path: Path) -> None:
    """In Canvas's layout."""
    chance, uploads = random.Random(1), itertools.count(1)
    with zipfile.ZipFile(path, "w") as download:
        for exercise in catalog.select(ASSIGNED):
            for student, answer in enumerate(chance.choices(answers_to(exercise), k=STUDENTS)):
                download.writestr(f"student_{student}_{next(uploads)}_{exercise.id}.hpp", answer)


def write_roster(path: Path) -> None:
    rows = "".join(f"Student,{student},s{student},A,\n" for student in range(STUDENTS))
    path.write_text("Student,ID,SIS Login ID,Section,Pools (8)\nPoints Possible,,,,100.00\n" + rows)


def resubmit(path: Path) -> None:
    with zipfile.ZipFile(path, "a") as download:
        download.writestr("student_LATE_0_99999_00b-1.hpp",
                          catalog.find("00b").read("solution.hpp") + "// late\n")


def timed(label: str, *arguments: str) -> None:
    before, started = os.times(), time.monotonic()
    printed = subprocess.check_output([sys.executable, "-c", MEASURED, *arguments],
                                      cwd=ROOT, text=True).splitlines()
    after = os.times()
    cpu = (after.children_user + after.children_system
           - before.children_user - before.children_system)
    print(f"{label:<24}{cpu:6.1f} s of CPU {time.monotonic() - started:6.1f} s on the clock "
          f"{printed[-1]:>4} MiB   {printed[0]}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        download, build = Path(scratch, "submissions.zip"), f"--build-dir={scratch}/build"
        roster = Path(scratch, "roster.csv")
        grade = ["grade", build, f"--only={ASSIGNED}", f"--submissions={download}",
                 f"--roster={roster}"]
        write_download(download)
        write_roster(roster)
        timed("building the checker", "prepare", build)
        timed("the class", *grade)
        resubmit(download)
        timed("after one resubmission", *grade)
        timed("with nothing new", *grade)


if __name__ == "__main__":
    main()
