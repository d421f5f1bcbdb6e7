"""Builds each lesson's one_page.go with measure.go, so that it runs like a lesson's program."""

from __future__ import annotations

import re
import shutil
import subprocess
from pathlib import Path

from tools.bench.programs import Design

ROOT = Path(__file__).resolve().parents[2]


def has_go() -> bool:
    """Whether there is a Go with WaitGroup.Go, which came in 1.25."""
    if not shutil.which("go"):
        return False
    said = subprocess.run(["go", "version"], capture_output=True, text=True).stdout
    version = re.search(r"go(\d+)\.(\d+)", said)
    return version is not None and (int(version[1]), int(version[2])) >= (1, 25)


def build_go_design(page: Path, build_dir: Path) -> Design:
    """Go builds only files that share a folder, so the two are copied into one."""
    lesson = page.parent.name
    folder = build_dir / "go-pages" / lesson
    folder.mkdir(parents=True, exist_ok=True)
    sources = page, Path(__file__).with_name("measure.go")
    for source in sources:
        shutil.copyfile(source, folder / source.name)
    subprocess.run(["go", "build", "-o", lesson, *(source.name for source in sources)],
                   cwd=folder, check=True)
    return Design(f"{lesson[:2]} in Go", lesson, "go", folder=folder)


def go_pages() -> list[Path]:
    return sorted(ROOT.glob("[0-9][0-9]-*/one_page.go"))
