"""Puts grades into files: the table, each student's feedback, and Gradescope's JSON."""

import csv
import itertools
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional

from ..catalog import Exercise
from ..judge.verdict import Verdict
from .spreadsheet import Cell, csv_bytes
from .submission import Submission, some

EARLIER_GRADES = "earlier-grades"


@dataclass
class Grade:
    name: str
    verdicts: dict[Exercise, Verdict]
    submission: Optional[Submission] = None  # None for a student who handed in nothing
    remarks: list[str] = field(default_factory=list)  # for the instructor, such as "LATE"

    @property
    def total(self) -> int:
        return sum(verdict.passed for verdict in self.verdicts.values())

    def file_note(self, exercise: Exercise) -> str:
        """Which file was graded, if that was not plain."""
        choice = self.submission.choices[exercise] if self.submission else None
        return choice.note if choice and choice.answer else ""

    def other_files(self) -> list[str]:
        if not self.submission:
            return []
        notes, passed_over = self.submission.notes, self.submission.passed_over
        lines = [some(notes, "; ")] if notes else []
        return lines + [f"not graded: {some(passed_over)}"] if passed_over else lines


def table(exercises: list[Exercise], grades: list[Grade]) -> bytes:
    rows: list[list[Cell]] = [["student", *(exercise.id for exercise in exercises),
                               "total", "out of", "notes"]]
    for grade in grades:
        notes = list(grade.remarks)
        for exercise, verdict in grade.verdicts.items() if grade.submission else ():
            if verdict.summary != "passed":
                notes.append(f"{exercise.id} {verdict.summary}")
            if note := grade.file_note(exercise):
                notes.append(f"{exercise.id}: {note}")
        rows.append([grade.name, *(int(verdict.passed) for verdict in grade.verdicts.values()),
                     grade.total, len(exercises), " | ".join(notes + grade.other_files())])
    return csv_bytes(rows, quoting=csv.QUOTE_NONNUMERIC)


def results(grade: Grade) -> bytes:
    """In Gradescope's format."""
    tests = [{"number": exercise.id, "name": exercise.title,
              "score": int(verdict.passed), "max_score": 1,
              "output": f"The answer {verdict.summary}.\n{_which(grade, exercise)}"
                        f"{verdict.details}"}
             for exercise, verdict in grade.verdicts.items()]
    output = {"output": "\n".join(grade.other_files())} if grade.other_files() else {}
    return (json.dumps({"score": grade.total, **output, "tests": tests}, indent=2) + "\n").encode()


def feedback(grade: Grade) -> bytes:
    """What one student reads. It says nothing of any other."""
    lines = [f"{grade.name}: {grade.total} of {len(grade.verdicts)} exercises solved", ""]
    lines += [f"  {'solved' if verdict.passed else 'not yet':<8} {exercise.id} {exercise.title}"
              for exercise, verdict in grade.verdicts.items()]
    for exercise, verdict in grade.verdicts.items():
        if verdict.passed and not grade.file_note(exercise):
            continue
        heading = f"{exercise.id} {exercise.title}"
        lines += ["", heading, "-" * len(heading),
                  f"{_which(grade, exercise)}Your answer {verdict.summary}."]
        if not verdict.passed and grade.submission and grade.submission.choices[exercise].answer:
            lines += ["", verdict.details.strip("\n"), "", _how_to_replay(exercise, verdict),
                      f"For a hint: make hint-{exercise.id}"]
    if grade.submission and grade.other_files():
        lines += ["", "Other files", "-----------", *grade.submission.notes]
        lines += [f"{name} is not an answer to these exercises, and was not graded"
                  for name in grade.submission.passed_over]
    return ("\n".join(lines) + "\n").encode(errors="replace")


def file_stems(grades: list[Grade]) -> list[str]:
    """A name for each student's files, which is safe and distinct on any system."""
    stems: dict[str, str] = {}
    for grade in grades:
        safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.', "_", grade.name)
        safe = safe.encode(errors="replace")[:200].decode(errors="ignore")
        names = itertools.chain([safe], (f"{safe} ({n})" for n in itertools.count(2)))
        stem = next(name for name in names if name.casefold() not in stems)
        stems[stem.casefold()] = stem
    return list(stems.values())


def publish(files: dict[str, bytes], replaced: tuple[str, ...], out: Path) -> Optional[Path]:
    """Writes the files. Earlier ones that differ move to a new folder first, which is returned.

    `replaced` names the files and folders in `out` that a run like this one may have written.
    """
    tops = [out / name for name in replaced if (out / name).exists()]
    earlier = {str(path.relative_to(out)): path.read_bytes()
               for top in tops for path in [top, *top.rglob("*")] if path.is_file()}
    if earlier == files:
        return None
    kept = None
    if earlier:
        folders = (out / EARLIER_GRADES / str(number) for number in itertools.count(1))
        kept = next(folder for folder in folders if not folder.exists())
        kept.mkdir(parents=True)
        for top in tops:
            top.rename(kept / top.name)
    for name, content in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(content)
    return kept


def _which(grade: Grade, exercise: Exercise) -> str:
    return f"We {note}.\n" if (note := grade.file_note(exercise)) else ""


def _how_to_replay(exercise: Exercise, verdict: Verdict) -> str:
    command = f"make exercise-{exercise.id}"
    return (f"To see this in your own copy, save your file as answers/{exercise.id}.hpp and run "
            + ("the command above." if f"{command} " in verdict.details else command))
