"""Which of the repository's files the book may show, where it puts them, and in what order."""

import re
from pathlib import Path, PurePosixPath
from typing import Union

from tools.classroom import ROOT, catalog
from tools.classroom.author.bundles import FOR_INSTRUCTORS

HOME = ROOT / "README.md"
OPENING = (HOME, ROOT / "docs" / "go-to-cpp.md", ROOT / "docs" / "primer.md")
PLAYER = ROOT / "docs" / "play" / "index.html"
PUZZLES_ON_PAPER = ROOT / "docs" / "puzzles.md"  # The book has the player in its place.
PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp")
OF_AN_EXERCISE = re.compile(r"(README|hints)(\.zh)?\.md|starter\.hpp|check\.cpp")
COURSE = re.compile(r"\d\d-.*|common|docs|tools|\.(ci|devcontainer|github)")

Entry = Union[Path, list[Path]]  # a page, or a lesson and its exercises


def english(page: Path) -> Path:
    return page.with_name(page.name.replace(".zh.md", ".md"))


def translated(page: Path, language: str) -> Path:
    """The page in that language, or in English if it has no such twin."""
    twin = page.with_suffix(f".{language}.md")
    return twin if page.suffix == ".md" and twin.exists() else page


def is_public(path: Path) -> bool:
    """Not so are the model answers, and what is not the course's, such as answers/ and build/."""
    if ROOT not in path.parents:
        return False
    parts = english(path).relative_to(ROOT).parts
    if any(english(path).is_relative_to(ROOT / private) for private in FOR_INSTRUCTORS):
        return False
    if parts[1:2] == ("exercises",) and len(parts) > 3:
        is_shown = OF_AN_EXERCISE.fullmatch(parts[3]) or path.suffix in PICTURES
        return bool(is_shown) and not {"right", "wrong"} & set(parts)
    is_at_the_top = len(parts) == 1 and path.is_file()
    return (is_at_the_top or bool(COURSE.fullmatch(parts[0]))) and "__pycache__" not in parts


def address(path: Path) -> PurePosixPath:
    """Where an English page, a source file or a folder is, in either language's edition."""
    # Servers and uploaders leave out names that start with a dot.
    name = PurePosixPath(re.sub(r"(^|/)\.", r"\1dot-", path.relative_to(ROOT).as_posix()))
    if path.is_dir():
        return name / "index.html"
    if path.suffix in PICTURES or path == PLAYER:
        return name
    if path.suffix == ".md":
        return name.with_name("index.html" if name.stem == "README" else f"{name.stem}.html")
    return name.with_name(f"{name.name}.html")


def reading_order() -> tuple[list[Entry], list[Path]]:
    """The course, and then the other pages, in the order of the README's last link to each."""
    named = [ROOT / link for link in re.findall(r"\]\(([^)#:]+\.md)", HOME.read_text("utf-8"))]
    named = list(dict.fromkeys(named[::-1]))[::-1]
    at_the_top = (page for page in named if page.parent == ROOT and page.exists())
    others = {*at_the_top, *ROOT.glob("docs/*.md")} - {*OPENING, PUZZLES_ON_PAPER}
    pages = [page for page in dict.fromkeys([*named, *sorted(others)])
             if page in others and page == english(page) and is_public(page)]

    exercises = [(exercise.folder / "README.md", exercise.optional == catalog.CAPSTONE)
                 for exercise in catalog.all_exercises()]
    course: list[Entry] = [*OPENING]
    for lesson in sorted(ROOT.glob("[0-9][0-9]-*/README.md")):
        course.append([lesson, *(page for page, is_last in exercises
                                 if lesson.parent in page.parents and not is_last)])
    course += [page for page, is_last in exercises if is_last]
    return course, pages
