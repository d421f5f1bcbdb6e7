"""`make grade`, for one student or a class: from the files handed in to the reports."""

import re
from pathlib import Path
from typing import Iterable, Iterator, Optional

from .. import Refusal
from ..judge.checker import Checker, shown
from . import outputs, reports
from .archives import File, Unreadable, list_files
from .class_page import ClassPage
from .gradebook import NEW_COLUMN, Gradebook
from .layouts import divide
from .marking import Marker
from .matching import match
from .register import Register, settle
from .scoring import Scheme, number
from .submission import read_submission, some

CLASS_FILES = ("grades.csv", "gradebook.csv", "unmatched.txt", "class.html", "feedback", "results")
UNMATCHED_SHOWN = 10


def grade_student(checker: Checker, scheme: Scheme, source: Path, out: Path,
                  encoding: str = "utf-8", results: Optional[Path] = None) -> None:
    """`results` is kept up to date with the scores so far, for a run that may be cut short."""
    def save(*_: object) -> None:
        if results:
            outputs.write_whole(results, reports.results(marker.grade(name, submission)))

    name = as_typed(source.name)
    submission = read_submission(_files(source, encoding), scheme.exercises, encoding)
    with outputs.alone_in(out):
        marker = Marker(checker, scheme, out)
        save()
        marker.check([submission], save)
        grade = marker.grade(name, submission)
        files = {"results.json": reports.results(grade), "feedback.txt": reports.feedback(grade)}
        _publish(files.items(), tuple(files), out)
    for exercise, verdict in grade.verdicts.items():
        print(f"{exercise.id}    {grade.scores[exercise]}  {verdict.summary}")
        for note in filter(None, (grade.scores[exercise].reason, grade.file_note(exercise))):
            print(f"            {note}")
    print(*grade.other_files(), f"Total  {grade.total}", sep="\n")
    print(f"Wrote {shown(out / 'results.json')} and {shown(out / 'feedback.txt')}.")


def grade_class(checker: Checker, scheme: Scheme, source: Path, out: Path,
                encoding: str = "utf-8", gradebook: Optional[Gradebook] = None) -> None:
    roster = gradebook.roster if gradebook else None
    download = divide(_files(source, encoding, top_links=True), roster)
    if not download.files:
        raise Refusal(f"{source} holds no student's folder, zip or named file. SUBMISSIONS takes "
                      "a whole class; to grade one student, use SUBMISSION.")
    matches = match(download, roster) if roster else {}
    submissions = {author: read_submission(files, scheme.exercises, encoding)
                   for author, files in download.files.items()}
    with outputs.alone_in(out):
        marker, page = Marker(checker, scheme, out), ClassPage(scheme)
        marker.check(list(submissions.values()), page.consider)
        grades = {author: marker.grade(author.name, submission)
                  for author, submission in submissions.items()}
        register = settle(download, grades, matches, roster)
        _publish(_class_files(register, scheme, gradebook, page.html(register.grades)),
                 CLASS_FILES, out)
    width = max(len(str(grade.total)) for grade in register.grades) + 2
    for grade in register.grades:
        print(f"{grade.total!s:>{width}}  {'  '.join([grade.name, *grade.remarks])}")
    _say_what_was_written(scheme, gradebook, out)
    _say_what_is_open(register, bool(gradebook), out)


def as_typed(argument: str) -> str:
    """In an ASCII locale, Python leaves the bytes of a Chinese argument undecoded."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def _files(source: Path, encoding: str, top_links: bool = False) -> list[File]:
    try:
        return list_files(source, encoding, top_links)
    except Unreadable as reason:
        raise Refusal(f"{source} {reason}. Grading takes a folder or a zip.") from reason


def _class_files(register: Register, scheme: Scheme, gradebook: Optional[Gradebook],
                 page: bytes) -> Iterator[tuple[str, bytes]]:
    yield "grades.csv", reports.table(scheme, register.grades, register.without_work)
    yield "class.html", page
    for grade, stem in zip(register.grades, reports.file_stems(register.grades)):
        yield f"results/{stem}.json", reports.results(grade)
        yield f"feedback/{stem}.txt", reports.feedback(grade)
    if register.unmatched:
        yield "unmatched.txt", "".join(f"{line}\n" for line in register.unmatched).encode()
    if gradebook:
        yield "gradebook.csv", gradebook.filled_in(register.scores, scheme.total)


def _publish(files: Iterable[tuple[str, bytes]], replaced: tuple[str, ...], out: Path) -> None:
    if kept := outputs.publish(files, replaced, out):
        print(f"The last run's results differ from these, and are kept in {shown(kept)}/.")


def _say_what_was_written(scheme: Scheme, gradebook: Optional[Gradebook], out: Path) -> None:
    print(f"Wrote {shown(out / 'grades.csv')}, {shown(out / 'class.html')}, and a file for each "
          f"student in {shown(out / 'feedback')}/ and {shown(out / 'results')}/.")
    if not gradebook:
        return
    print(f"Wrote {shown(out / 'gradebook.csv')} to import, with the scores in the column "
          f"'{gradebook.column}'.")
    if gradebook.column == NEW_COLUMN:
        print("That column is new. To fill one that the roster has, name it with COLUMN=...")
    if not gradebook.is_scaled:
        print(f"The roster has no maximum, so the scores are out of {number(scheme.total)}.")


def _say_what_is_open(register: Register, has_gradebook: bool, out: Path) -> None:
    if any(re.search("%[89A-F][0-9A-F]", grade.name) for grade in register.grades):
        print("Some names are not UTF-8, so their bytes are shown as %D5%C5. If you know their "
              "encoding, name it, as in ENCODING=gbk.")
    if register.drafts:
        print(f"Graded, though Moodle has the work as a draft: {some(register.drafts)}.")
    if register.without_work:
        print("No work was matched, so the gradebook gets no score, for: "
              f"{some([name for name, _ in register.without_work])}.")
    if register.unmatched:
        print("Unmatched:", *register.unmatched[:UNMATCHED_SHOWN], sep="\n  ")
        print(f"{shown(out / 'unmatched.txt')} lists all that is unmatched "
              f"({len(register.unmatched)})."
              + (" The gradebook has no score from any of it." if has_gradebook else ""))
