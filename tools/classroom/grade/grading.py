"""Grades one student or a class: finds the answers, has them checked, and writes the reports."""

import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Optional

from .. import Refusal
from ..catalog import Exercise
from ..judge.checker import Checker, shown
from ..judge.store import VerdictStore
from ..judge.verdict import Verdict
from . import reports
from .archives import File, Unreadable, list_files
from .batch import check_all
from .layouts import Student, by_student
from .matching import Matching, match
from .reports import Grade
from .roster import NEW_COLUMN, Roster
from .submission import Submission, read_submission

CLASS_FILES = ("grades.csv", "gradebook.csv", "unmatched.txt", "feedback", "results")
NOTHING = Verdict(False, "was not handed in")

Verdicts = dict[Exercise, Verdict]


def grade(checker: Checker, exercises: list[Exercise], source: Path) -> Verdicts:
    """One student's verdicts, with no file left behind."""
    submission = read_submission(_files(source, "utf-8"), exercises, "utf-8")
    with tempfile.TemporaryDirectory() as out:
        return _verdicts(checker, [submission], Path(out))[0]


def grade_student(checker: Checker, exercises: list[Exercise], source: Path, out: Path,
                  encoding: str = "utf-8") -> None:
    submission = read_submission(_files(source, encoding), exercises, encoding)
    result = Grade(source.name, _verdicts(checker, [submission], out)[0], submission)
    for exercise, verdict in result.verdicts.items():
        print(f"{exercise.id}    {verdict.passed:d}/1  {verdict.summary}")
        if note := result.file_note(exercise):
            print(f"            {note}")
    print(*result.other_files(), f"Total  {result.total}/{len(exercises)}", sep="\n")
    files = {"results.json": reports.results(result), "feedback.txt": reports.feedback(result)}
    _publish(files, tuple(files), out)
    print(f"Wrote {shown(out / 'results.json')} and {shown(out / 'feedback.txt')}.")


def grade_class(checker: Checker, exercises: list[Exercise], source: Path, out: Path,
                encoding: str = "utf-8", roster: Optional[Roster] = None) -> None:
    download = by_student(_files(source, encoding, top_links=True), zipped=source.is_file())
    students = list(download.files)
    if not students:
        raise Refusal(f"{source} holds no student's folder, zip or named file. SUBMISSIONS takes "
                      "a whole class; to grade one student, use SUBMISSION.")
    matching = match(students, roster) if roster else Matching({}, {}, [])
    names = _names(students, matching)
    submissions = [read_submission(files, exercises, encoding) for files in download.files.values()]
    graded = {}
    for student, submission, verdicts in zip(students, submissions,
                                             _verdicts(checker, submissions, out)):
        remarks = ["LATE"] if student in download.late else []
        remarks += [matching.doubts[student]] if student in matching.doubts else []
        graded[student] = Grade(names[student], verdicts, submission, remarks)
    grades = [*graded.values(), *(Grade(person.name, dict.fromkeys(exercises, NOTHING), None,
                                        ["handed in nothing"]) for person in matching.absent)]
    unmatched = [f"{name} names no student, and was not graded" for name in download.strays]
    unmatched += [f"{names[student]} {doubt}" for student, doubt in matching.doubts.items()]

    files = {"grades.csv": reports.table(exercises, grades)}
    for each, stem in zip(grades, reports.file_stems(grades)):
        files[f"results/{stem}.json"] = reports.results(each)
        files[f"feedback/{stem}.txt"] = reports.feedback(each)
        print(f"{each.total:3}/{len(exercises)}  {'  '.join([each.name, *each.remarks])}")
    if unmatched:
        files["unmatched.txt"] = "".join(f"{line}\n" for line in unmatched).encode()
        print(f"Unmatched, and listed in {shown(out / 'unmatched.txt')}:", *unmatched, sep="\n  ")
    if roster:
        scores = {person: graded[student].total
                  for student, people in matching.people.items() for person in people}
        files["gradebook.csv"] = roster.filled_in(scores, set(matching.absent), len(exercises))
    _publish(files, CLASS_FILES, out)
    _say_what_was_written(students, roster, out)


def _files(source: Path, encoding: str, top_links: bool = False) -> list[File]:
    try:
        return list_files(source, encoding, top_links)
    except Unreadable as reason:
        raise Refusal(f"{source} {reason}. Grading takes a folder or a zip.") from reason


def _verdicts(checker: Checker, submissions: list[Submission], out: Path) -> list[Verdicts]:
    pairs = [(exercise, choice.answer) for submission in submissions
             for exercise, choice in submission.choices.items() if choice.answer]
    known = check_all(checker, VerdictStore(out / "verdicts"), pairs)
    return [{exercise: known[exercise, choice.answer] if choice.answer
             else Verdict(False, choice.note) for exercise, choice in submission.choices.items()}
            for submission in submissions]


def _names(students: list[Student], matching: Matching) -> dict[Student, str]:
    """The roster's name where there is one, and the system's id after a name that two share."""
    names = {student: student.name for student in students}
    names.update({student: people[0].name for student, people in matching.people.items()
                  if not people[0].is_in(student)})
    uses = Counter([*names.values(), *(person.name for person in matching.absent)])
    return {student: f"{name} ({student.id})" if uses[name] > 1 and student.id else name
            for student, name in names.items()}


def _publish(files: dict[str, bytes], replaced: tuple[str, ...], out: Path) -> None:
    if kept := reports.publish(files, replaced, out):
        print(f"The last run's results differ from these, and are kept in {shown(kept)}/.")


def _say_what_was_written(students: list[Student], roster: Optional[Roster], out: Path) -> None:
    if any(re.search("%[89A-F][0-9A-F]", student.name) for student in students):
        print("Some names are not UTF-8, so their bytes are shown as %D5%C5. If you know their "
              "encoding, name it, as in ENCODING=gbk.")
    print(f"Wrote {shown(out / 'grades.csv')}, and a file for each student in "
          f"{shown(out / 'feedback')}/ and {shown(out / 'results')}/.")
    if roster:
        print(f"Wrote {shown(out / 'gradebook.csv')} to import, with the scores in the column "
              f"'{roster.column}'.")
    if roster and roster.column == NEW_COLUMN:
        print("That column is new. To fill one that the roster has, name it with COLUMN=...")
