"""Speaks the learner's language. docs/authoring.md gives the files' format.

Verdicts are made and stored in English, whatever the locale, so a sentence is translated only as it
is printed. A line with no translation stays as it is.
"""

import functools
import os
import re
from pathlib import Path

from . import ROOT, catalog
from .catalog import Exercise

SENTENCES = [Path(__file__).with_name(name) for name in ("sentences.zh.txt", "checks.zh.txt")]
PLACEHOLDER = re.compile(r"\{(\w+)\}")
PAGE = re.compile(r"\bdocs/[\w-]+\.md\b")


def is_chinese() -> bool:
    """Reads the variables that gettext reads, in its order. No locale need be installed."""
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    wishes = next(filter(None, settings), "").lower().split(":")
    return next((wish for wish in wishes if wish.startswith(("zh", "en"))), "").startswith("zh")


def say(text: str) -> None:
    print(translated(text))


def translated(text: str) -> str:
    if not is_chinese():
        return text
    return re.sub(r"(?m)\S(.*\S)?", lambda line: _in_chinese(line[0]), text)


def page_of(exercise: Exercise, name: str) -> Path:
    """One of the exercise's Markdown files, in the learner's language if it has that."""
    english = exercise.folder / name
    chinese = english.with_suffix(".zh.md")
    return chinese if is_chinese() and _chinese_title(exercise) and chinese.is_file() else english


def sections(page: Path) -> list[str]:
    """The text under each `## heading`."""
    return [text.strip() for text in re.split(r"(?m)^## .*\n", page.read_text("utf-8"))[1:]]


def pairs_in(path: Path) -> dict[str, str]:
    """An English line, then its Chinese. Blank lines, and lines that start with #, do not count."""
    lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    return dict(zip(lines[::2], lines[1::2]))


def _in_chinese(line: str) -> str:
    if line in _names():
        return _names()[line]
    for english, chinese in _sentences():
        if found := english.fullmatch(line):
            parts = found.groupdict()
            filled = PLACEHOLDER.sub(lambda name: _part_in_chinese(parts[name[1]]), chinese)
            return PAGE.sub(lambda page: _twin(page[0]), filled)
    return line


def _part_in_chinese(part: str) -> str:
    """A sentence that is quoted inside another has lost its full stop."""
    chinese = _in_chinese(part)
    return chinese if chinese != part else _in_chinese(part + ".")[:-1]


def _twin(page: str) -> str:
    chinese = page.replace(".md", ".zh.md")
    return chinese if (ROOT / chinese).is_file() else page


@functools.cache
def _sentences() -> list[tuple[re.Pattern[str], str]]:
    """A {name} stands for any text. The sentence with the most words of its own is tried first."""
    pairs = sorted((pair for path in SENTENCES for pair in pairs_in(path).items()),
                   key=lambda pair: -len(PLACEHOLDER.sub("", pair[0])))
    return [(re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(english))), chinese)
            for english, chinese in pairs]


@functools.cache
def _names() -> dict[str, str]:
    """The exercises' titles, their promises and the mistakes that their model answers avoid."""
    names = {}
    for exercise in catalog.all_exercises():
        if title := _chinese_title(exercise):
            names[exercise.label] = exercise.label.removesuffix(exercise.title) + title
            for path in exercise.folder.rglob("*.zh.txt"):
                names.update(pairs_in(path))
    return names


def _chinese_title(exercise: Exercise) -> str:
    """Nothing if the Chinese is another exercise's, as it is in a folder that was just copied."""
    page = exercise.folder / "README.zh.md"
    heading = page.read_text("utf-8-sig").partition("\n")[0] if page.is_file() else ""
    _, its_own, title = heading.partition(f"# {exercise.id} ")
    return title.strip(f" {catalog.CORE_MARK}") if its_own else ""
