"""`make bench`: our pools beside their peers, and against the project's targets."""

from __future__ import annotations

import argparse
from pathlib import Path

from tools.bench.programs import Programs
from tools.bench.sections import SECTIONS
from tools.bench.timing import REPETITIONS, Timer


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)}; default all")
    parser.add_argument("--build-dir", type=Path, default=Path("build"))
    parser.add_argument("--full", action="store_true", help="slow designs get all the items too")
    parser.add_argument(
        "--repetitions", type=int, default=REPETITIONS, help="slow designs get a third"
    )
    options = parser.parse_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"no section {name!r}; there are {', '.join(SECTIONS)}")
    if options.repetitions < 1:
        parser.error("--repetitions must be at least 1")

    programs = Programs(options.build_dir)
    for line in programs.missing_peers():
        print(line)
    timer = Timer(programs, options.full, options.repetitions)
    for name in options.sections or SECTIONS:
        SECTIONS[name](timer)


if __name__ == "__main__":
    main()
