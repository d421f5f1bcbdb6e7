"""Puts grades into words: the table, each student's feedback, and Gradescope's JSON."""

import csv
import itertools
import json
import re
from dataclasses import dataclass, field
from fractions import Fraction

from ..catalog import Exercise
from ..judge.verdict import Verdict
from .scoring import Scheme, Score, number
from .spreadsheet import Cell, csv_bytes
from .submission import Submission, some


@dataclass
class Grade:
    name: str
    submission: Submission
    verdicts: dict[Exercise, Verdict]
    scores: dict[Exercise, Score]
    remarks: list[str] = field(default_factory=list)  # for the instructor, such as "LATE"
    aliases: list[str] = field(default_factory=list)  # every name and number of the students

    @property
    def total(self) -> Score:
        return Score(sum((score.points for score in self.scores.values()), Fraction()),
                     sum((score.out_of for score in self.scores.values()), Fraction()))

    def file_note(self, exercise: Exercise) -> str:
        """Which file was graded, if that was not plain."""
        choice = self.submission.choices[exercise]
        return choice.note if choice.answer else ""

    def other_files(self) -> list[str]:
        notes, passed_over = self.submission.notes, self.submission.passed_over
        lines = [some(notes, "; ")] if notes else []
        return lines + [f"not graded: {some(passed_over)}"] if passed_over else lines


def table(scheme: Scheme, grades: list[Grade], without_work: list[tuple[str, str]]) -> bytes:
    """`without_work` has a name and a note for each of the roster's other students."""
    rows: list[list[Cell]] = [["student", *(exercise.id for exercise in scheme.exercises),
                               "total", "out of", "notes"]]
    for grade in grades:
        notes = list(grade.remarks)
        for exercise, verdict in grade.verdicts.items():
            if verdict.summary != "passed":
                notes.append(f"{exercise.id} {verdict.summary}")
            notes += [f"{exercise.id}: {note}" for note in
                      (grade.scores[exercise].reason, grade.file_note(exercise)) if note]
        rows.append([grade.name, *(number(score.points) for score in grade.scores.values()),
                     number(grade.total.points), number(scheme.total),
                     " | ".join(notes + grade.other_files())])
    rows += [[name, *[""] * (len(scheme.exercises) + 1), number(scheme.total), note]
             for name, note in without_work]
    return csv_bytes(rows, quoting=csv.QUOTE_NONNUMERIC)


def results(grade: Grade) -> bytes:
    """In Gradescope's format."""
    tests = [{"number": exercise.id, "name": exercise.title,
              "score": number(grade.scores[exercise].points),
              "max_score": number(grade.scores[exercise].out_of),
              "output": f"The answer {verdict.summary}.\n{_which(grade, exercise)}"
                        f"{verdict.details}{_credit(grade, exercise)}"}
             for exercise, verdict in grade.verdicts.items()]
    output = {"output": "\n".join(grade.other_files())} if grade.other_files() else {}
    whole: dict[str, object] = {"score": number(grade.total.points), **output, "tests": tests}
    return (json.dumps(whole, indent=2) + "\n").encode()


def feedback(grade: Grade) -> bytes:
    """What one student reads. It says nothing of any other."""
    solved = sum(verdict.passed for verdict in grade.verdicts.values())
    in_points = any(score.out_of != 1 or score.reason for score in grade.scores.values())
    lines = [f"{grade.name}: {solved} of {len(grade.verdicts)} exercises solved"
             + (f", {grade.total} points" if in_points else ""), ""]
    lines += [f"  {'solved' if verdict.passed else 'not yet':<8} {exercise.id} {exercise.title}"
              + (f" ({grade.scores[exercise]})" if in_points else "")
              for exercise, verdict in grade.verdicts.items()]
    for exercise, verdict in grade.verdicts.items():
        if verdict.passed and not grade.file_note(exercise):
            continue
        heading = f"{exercise.id} {exercise.title}"
        lines += ["", heading, "-" * len(heading),
                  f"{_which(grade, exercise)}Your answer {verdict.summary}."]
        if not verdict.passed and grade.submission.choices[exercise].answer:
            lines += ["", verdict.details.strip("\n"), "", _how_to_replay(exercise, verdict),
                      f"{_credit(grade, exercise)}For a hint: make hint-{exercise.id}"]
    if grade.other_files():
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


def _which(grade: Grade, exercise: Exercise) -> str:
    return f"We {note}.\n" if (note := grade.file_note(exercise)) else ""


def _credit(grade: Grade, exercise: Exercise) -> str:
    score = grade.scores[exercise]
    lines = [f"The answer also {each.summary}.\n" for each in grade.verdicts[exercise].broken[1:]]
    lines += [f"The answer {score.reason}: {score} points.\n"] if score.reason else []
    return "".join(lines)


def _how_to_replay(exercise: Exercise, verdict: Verdict) -> str:
    command = f"make exercise-{exercise.id}"
    return (f"To see this in your own copy, save your file as answers/{exercise.id}.hpp and run "
            + ("the command above." if f"{command} " in verdict.details else command))
