"""Scores submissions: a table and Gradescope's results.json for one, and a CSV for a class."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import Refusal
from .catalog import Exercise
from .checker import Checker, shown
from .submission import NoAnswer, Submission
from .verdict import Verdict

Verdicts = dict[Exercise, Verdict]


def grade(checker: Checker, exercises: list[Exercise], folder: Path) -> Verdicts:
    submission = Submission(folder)

    def grade_one(exercise: Exercise) -> Verdict:
        try:
            return checker.check(exercise, submission.answer_to(exercise))
        except NoAnswer as reason:
            return Verdict(False, str(reason))

    with ThreadPoolExecutor(checker.toolchain.jobs) as pool:
        return dict(zip(exercises, pool.map(grade_one, exercises)))


def grade_student(checker: Checker, exercises: list[Exercise], folder: Path, out: Path) -> None:
    verdicts = grade(checker, exercises, folder)
    for exercise, verdict in verdicts.items():
        print(f"{exercise.id}    {verdict.passed:d}/1  {verdict.summary}")
    print(f"Total  {_total(verdicts)}/{len(verdicts)}")
    write_results(verdicts, out / "results.json")
    print(f"Wrote {shown(out / 'results.json')}.")


def grade_class(checker: Checker, exercises: list[Exercise], folder: Path, out: Path) -> None:
    """Grades each folder inside `folder` as one student's submission."""
    students: dict[str, Verdicts] = {}
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        if not entry.is_dir():
            print(f"  not graded, because it is not a folder: {entry.name}")
            continue
        verdicts = students[entry.name] = grade(checker, exercises, entry)
        write_results(verdicts, out / "results" / f"{entry.name}.json")
        print(f"{_total(verdicts):3}/{len(verdicts)}  {entry.name}")
    if not students:
        raise Refusal(f"{folder} holds no folders. SUBMISSIONS takes a folder for each student; "
                      "to grade one student, use SUBMISSION.")
    write_csv(exercises, students, out / "grades.csv")
    print(f"Wrote {shown(out / 'grades.csv')}, and each student's details in "
          f"{shown(out / 'results')}/.")


def write_results(verdicts: Verdicts, path: Path) -> None:
    tests = [{"number": exercise.id, "name": exercise.title,
              "score": int(verdict.passed), "max_score": 1,
              "output": f"The answer {verdict.summary}.\n{verdict.details}"}
             for exercise, verdict in verdicts.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"score": _total(verdicts), "tests": tests}, indent=2) + "\n")


def write_csv(exercises: list[Exercise], students: dict[str, Verdicts], path: Path) -> None:
    # The byte-order mark tells Excel that the names are UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["student", *(exercise.id for exercise in exercises),
                         "total", "out of", "notes"])
        for student, verdicts in students.items():
            notes = " | ".join(f"{exercise.id} {verdict.summary}"
                               for exercise, verdict in verdicts.items()
                               if not verdict.passed or verdict.tsan_skipped)
            writer.writerow([_as_text(student), *(int(v.passed) for v in verdicts.values()),
                             _total(verdicts), len(verdicts), notes])


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _total(verdicts: Verdicts) -> int:
    return sum(verdict.passed for verdict in verdicts.values())
