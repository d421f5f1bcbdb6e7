"""Writes the two copies of the project that hold no solutions: the handout and the autograder."""

import os
import re
import shutil
import zipfile
from pathlib import Path
from typing import Iterator, Optional

from .. import ROOT, Refusal
from ..catalog import Exercise
from ..grade.scoring import Scheme, number
from ..includes import with_includes

GRADESCOPE = Path(__file__).resolve().parent / "gradescope"

# What goes in is listed, so that an instructor's own files in the root stay out.
HANDOUT = ("[0-9][0-9]-*", "common", "docs", "tools", "CMakeLists.txt", "CMakePresets.json",
           "Makefile", "README*.md", "LICENSE*", ".clang*", "compile_flags.txt", ".flake8",
           ".devcontainer", ".gitattributes", ".editorconfig")
AUTOGRADER = ("[0-9][0-9]-*/exercises", "common", "tools/classroom")
FOR_INSTRUCTORS = ("docs/teaching.md", "tools/classroom/tests", "tools/pages/tests")
# Of an exercise, these go in, and what its check includes. An editor's backup of a solution cannot.
FOR_STUDENTS = ("README.md", "README.zh.md", "hints.md", "hints.zh.md", "*.zh.txt",
                "starter.hpp", "check.cpp")
LINK = re.compile(r"\[([^\[\]]*)\]\(([^)\s#]+)[^)\s]*\)")  # its text, and its file


def write_handout(folder: Path, exercises: Optional[list[Exercise]] = None) -> None:
    """Writes the students' copy, with these exercises or with all.

    Of what is already there, answers/ and .git are left alone.
    """
    files = list(_public_files(HANDOUT, exercises))
    for stale in [path for pattern in HANDOUT for path in folder.glob(pattern)]:
        if stale.is_dir():
            shutil.rmtree(stale)
        else:
            stale.unlink()
    for path in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, folder / path)
    for page in files:
        if page.suffix == ".md":
            _unlink_what_stays_out(page, folder)
    (folder / ".gitignore").write_text("/build/\n/build-*/\n/out/\n__pycache__/\n.mypy_cache/\n")


def seconds_for_grading(minutes: str) -> int:
    """A minute less than the assignment's timeout on Gradescope, which is 10 unless it is set."""
    if minutes and not (minutes.isdecimal() and 2 <= int(minutes) <= 1440):
        raise Refusal(f"MINUTES is '{minutes}', but it takes the autograder's timeout on "
                      "Gradescope, as a number from 2 to 1440.")
    return 60 * (int(minutes or 10) - 1)


def write_autograder(archive: Path, scheme: Scheme, seconds: int) -> None:
    """Gradescope wants setup.sh and run_autograder at the top of the zip."""
    exercises = scheme.exercises
    settings = {"assigned": " ".join(exercise.id for exercise in exercises),
                "weights": " ".join(f"{exercise.id}={number(weight)}"
                                    for exercise, weight in scheme.weights.items()),
                "partial": int(scheme.partial), "seconds": seconds}
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle:
        for name in ("setup.sh", "run_autograder"):
            script = zipfile.ZipInfo(name)
            script.external_attr = 0o100755 << 16  # a file that may be executed
            bundle.writestr(script, (GRADESCOPE / name).read_bytes())
        for name, value in settings.items():
            bundle.writestr(f"{name}.txt", f"{value}\n")
        for path in _public_files(AUTOGRADER, exercises):
            bundle.write(ROOT / path, path)


def _unlink_what_stays_out(page: Path, folder: Path) -> None:
    """Turns the page's links to files that the handout lacks into plain text."""
    def mended(link: re.Match[str]) -> str:
        target = os.path.normpath(page.parent / link[2])
        stays_out = os.path.exists(ROOT / target) and not os.path.exists(folder / target)
        return f"{link[1]} (not in this copy)" if stays_out else link[0]

    text = (folder / page).read_text(encoding="utf-8")
    (folder / page).write_text(LINK.sub(mended, text), encoding="utf-8")


def _public_files(patterns: tuple[str, ...], exercises: Optional[list[Exercise]]) -> Iterator[Path]:
    """The files that students may see, as paths from the root."""
    for pattern in patterns:
        for top in sorted(ROOT.glob(pattern)):
            files = [top] if top.is_file() else sorted(filter(Path.is_file, top.rglob("*")))
            yield from (file.relative_to(ROOT) for file in files if _is_public(file, exercises))


def _is_public(file: Path, exercises: Optional[list[Exercise]]) -> bool:
    path = file.relative_to(ROOT)
    if any(path.is_relative_to(private) for private in FOR_INSTRUCTORS):
        return False
    if any(part.startswith((".", "__pycache__")) for part in path.parent.parts[1:]):
        return False
    if "exercises" not in path.parts:
        return True
    exercise = Exercise(ROOT.joinpath(*path.parts[:3]))
    if exercises is not None and exercise not in exercises or file == exercise.solution:
        return False
    check = exercise.folder / "check.cpp"
    return (file.parent == exercise.folder and any(map(file.match, FOR_STUDENTS))
            or check.is_file() and file in with_includes([check]))
