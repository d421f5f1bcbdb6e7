"""Chooses each exercise's answer among one student's files, and accounts for all the others."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Callable, Optional

from .. import catalog
from ..catalog import Exercise
from ..judge.checker import MAX_ANSWER_BYTES, Answer
from ..learn.workbook import EARLIER
from . import file_names, source_code
from .archives import File, Unreadable, with_zips_opened

MAX_CANDIDATES = 50  # for one exercise; each is held in memory

FIRST_LINE = re.compile(rb"// Exercise (\d\d[a-z])\b")  # as the starters begin
OPENS_NAMESPACE = re.compile(rb"(?<!using )namespace pools")  # in bare code
OTHER_ARCHIVE = re.compile(r"\.(rar|7z|tar|tgz|gz|xz|bz2)$", re.IGNORECASE)


@dataclass(frozen=True)
class Choice:
    answer: Optional[Answer]
    note: str = ""  # which file was taken and why; without an answer, the rest of "The answer ..."
    ambiguous: bool = False


@dataclass(frozen=True)
class Submission:
    choices: dict[Exercise, Choice]
    notes: list[str]  # on files that could not be opened
    passed_over: list[str]  # files that are no answer to an assigned exercise

    @property
    def has_answers(self) -> bool:
        return any(choice.answer for choice in self.choices.values())

    @property
    def gap(self) -> str:
        """Why a total would hold a zero that no graded work earned, if it would."""
        unclear = [exercise.id for exercise, choice in self.choices.items() if choice.ambiguous]
        if unclear:
            return f"handed in several answers to {some(unclear)}, and none is clearly the last"
        return "" if self.has_answers else "handed in no file that could be graded"


@dataclass(frozen=True)
class _Candidate:
    file: File
    source: bytes
    number: int
    named: bool  # False if only its first line tells the exercise


def read_submission(files: list[File], exercises: list[Exercise], encoding: str) -> Submission:
    files, notes = with_zips_opened([file for file in files if file.name], encoding)
    ids = {exercise.id for exercise in catalog.all_exercises()}
    candidates: dict[str, list[_Candidate]] = {exercise.id: [] for exercise in exercises}
    passed_over = []
    for file in filter(lambda file: file.name, files):
        name = file_names.parse(file.name, ids)
        meant = (name.id if name else _id_in_first_line(file)) if _may_be_answer(file) else ""
        if len(candidates.get(meant, [])) == MAX_CANDIDATES:
            notes.append(f"{file} was not graded: {MAX_CANDIDATES} other files are for {meant}")
        elif meant in candidates:
            try:
                candidates[meant].append(
                    _Candidate(file, _source(file), name.number if name else 0, bool(name)))
            except Unreadable as reason:
                notes.append(f"{file} was not graded: it {reason}")
        elif OTHER_ARCHIVE.search(file.name):
            notes.append(f"{file} was not opened: it is not a zip")
        else:
            passed_over.append(str(file))
    return Submission({exercise: _choose(exercise, candidates[exercise.id])
                       for exercise in exercises}, notes, passed_over)


def _may_be_answer(file: File) -> bool:
    if EARLIER in file.path or any(part.startswith(".") for part in file.path):
        return False
    # In a whole clone, an exercise's folder may hold a starter edited in place, but also solutions.
    in_lesson = re.search(r"(^|/)\d\d-[^/]+/exercises/[a-z]-[^/]+/", str(file))
    if in_lesson and file.name != "starter.hpp" and not re.match(r"\d\d[a-z]\.", file.name):
        return False
    return file_names.is_source(file.name)


def _id_in_first_line(file: File) -> str:
    with suppress(Unreadable):
        if found := FIRST_LINE.match(file.read(100).removeprefix(codecs.BOM_UTF8)):
            return found[1].decode()
    return ""


def _source(file: File) -> bytes:
    """Without what the compiler ignores, so that equal answers are equal on every system."""
    source = file.read(MAX_ANSWER_BYTES + 1)
    if len(source) > MAX_ANSWER_BYTES:  # It must stay too large, or a part would be graded.
        return source
    return re.sub(rb"\r\n?", b"\n", source.removeprefix(codecs.BOM_UTF8))


def _choose(exercise: Exercise, candidates: list[_Candidate]) -> Choice:
    name = f"{exercise.id}.hpp"
    if not candidates:
        return Choice(None, f"is missing: no file is called {name}")
    starter = source_code.bare(exercise.starter.read_bytes())
    bare = {candidate.source: source_code.bare(candidate.source) for candidate in candidates}
    # Each rule keeps the candidates that it ranks highest, until those that are left are equal.
    rules: dict[str, Callable[[_Candidate], int]] = {
        "is the untouched starter, or empty": lambda c: bare[c.source] not in (starter, b""),
        "does not look like an answer": lambda c: bool(OPENS_NAMESPACE.search(bare[c.source])),
        "is the earlier attempt, by a word in its name":
            lambda c: -len(file_names.OLD.findall(str(c.file))),
        "does not name the exercise": lambda c: c.named,
        "was uploaded earlier": lambda c: c.file.upload,
        "is the earlier attempt, by its name": lambda c: c.number,
        "is the earlier attempt, by its date":
            lambda c: all(other.file.modified < c.file.modified + 60 for other in candidates),
        "differs, and it is ambiguous which is the later": lambda c: c.file.name.lower() == name,
    }
    reasons: list[tuple[_Candidate, str]] = []
    for reason, rank in rules.items():
        if _all_equal(candidates):
            break
        best = max(map(rank, candidates))
        reasons += [(other, reason) for other in candidates if rank(other) < best]
        candidates = [candidate for candidate in candidates if rank(candidate) == best]
    if not _all_equal(candidates):
        names = some([str(candidate.file) for candidate in candidates])
        return Choice(None, f"is ambiguous: {names} differ, so hand in only one", ambiguous=True)

    chosen, *copies = sorted(candidates, key=lambda c: c.file.name.lower() != name)
    others = [f"{other.file} {'is the same' if other.source == chosen.source else reason}"
              for other, reason in reasons + [(copy, "") for copy in copies]]
    remarks = [f"({some(others, '; ')})"] if others else []
    if bare[chosen.source] == starter:
        remarks.insert(0, "(the untouched starter)")
    plain = chosen.file.name.lower() == name and not remarks
    # Under this name, a failure reads as it does in the student's own copy.
    return Choice(Answer(f"answers/{name}", chosen.source),
                  "" if plain else " ".join([f"graded {chosen.file}", *remarks]))


def _all_equal(candidates: list[_Candidate]) -> bool:
    return len({candidate.source for candidate in candidates}) == 1


def some(items: list[str], separator: str = ", ") -> str:
    more = f" and {len(items) - 5} more" if len(items) > 5 else ""
    return separator.join(items[:5]) + more
