"""Makes the puzzles' files again, checks that they are fresh, or takes the README's picture."""

import argparse
import sys
from pathlib import Path

from tools.classroom import ROOT, Refusal
from tools.classroom.judge.checker import WARNINGS, Checker, shown
from tools.classroom.judge.cpus import usable_cpus
from tools.classroom.judge.toolchain import Toolchain

from . import PLAY, puzzles
from .chromium import Chromium

PICTURE = ROOT / "docs" / "figures" / "be-the-scheduler.png"


def take_picture() -> None:
    browser = Chromium()
    try:
        browser.resize(1280, 720)
        browser.open(f"{(PLAY / 'index.html').as_uri()}#stolen-item")
        browser.press("1", "1", "0", "0", "0")
        PICTURE.write_bytes(browser.screenshot())
    finally:
        browser.close()
    print(f"Wrote {shown(PICTURE)}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.pages", description=__doc__)
    parser.add_argument("command", choices=("write", "check", "picture"))
    parser.add_argument("--build-dir", type=Path, default=Path("build"))
    args = parser.parse_args()
    if args.command == "picture":
        return take_picture()
    toolchain = Toolchain(args.build_dir.resolve(), usable_cpus())
    for file, text in puzzles.files(Checker(toolchain, warnings=(*WARNINGS, "-Werror"))).items():
        if args.command == "write":
            file.write_bytes(text.encode())
        elif text.encode() != file.read_bytes():
            sys.exit(f"{shown(file)} is stale. Make it again with: make pages")
    print(f"The puzzles are up to date. Open {shown(PLAY / 'index.html')} to play.")


if __name__ == "__main__":
    try:
        main()
    except (Refusal, OSError, ValueError) as reason:
        sys.exit(str(reason))
