"""Settles a class's grades: who gets each score, and what the instructor must look at."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Optional

from . import moodle
from .directory import Match
from .layouts import Author, Download
from .reports import Grade
from .roster import Person, Roster


@dataclass
class Register:
    grades: list[Grade] = field(default_factory=list)
    scores: dict[Person, Fraction] = field(default_factory=dict)  # for the gradebook
    without_work: list[tuple[str, str]] = field(default_factory=list)  # a name, and a note
    unmatched: list[str] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)  # names


def settle(download: Download, grades: dict[Author, Grade], matches: dict[Author, Match],
           roster: Optional[Roster]) -> Register:
    """Also gives each grade its student's name and its remarks. Without a roster, no matches."""
    register = Register(list(grades.values()))
    register.unmatched += [f"{name} names no student, and was not graded"
                           for name in download.strays]
    sure = {author: found for author, found in matches.items() if not found.doubt}
    matched = {person for found in sure.values() for person in found.people}
    others = [person for person in roster.people if person not in matched] if roster else []
    for author, grade in grades.items():
        found = sure.get(author)
        grade.name = found.group or found.people[0].name if found else author.name
    uses = Counter([*(grade.name for grade in grades.values()), *(each.name for each in others)])

    for author, grade in grades.items():
        people = sure[author].people if author in sure else []
        number = people[0].number if people and not sure[author].group else author.id
        if uses[grade.name] > 1 and number:
            grade.name += f" ({number})"
        grade.aliases = [author.name, *(alias for person in people for alias in
                                        (person.name, *person.names, *person.numbers))]
        statuses = sorted({person.status for person in people if person.status})
        if author in download.late or any(map(moodle.LATE.search, statuses)):
            grade.remarks.append("LATE")
        grade.remarks += [f"Moodle's status is '{status}'" for status in statuses
                          if not moodle.SUBMITTED.match(status)]
        register.drafts += [grade.name] if any(map(moodle.DRAFT.match, statuses)) else []
        if doubt := (matches[author].doubt or grade.submission.gap) if roster else "":
            grade.remarks.append(doubt)
            register.unmatched.append(f"{grade.name} {doubt}")
        else:
            register.scores.update(dict.fromkeys(people, grade.total.points))

    concerned = {person for found in matches.values() for person in found.people}
    for person in others:
        name = str(person) if uses[person.name] > 1 else person.name
        note = "no work in the download"
        if person in concerned:
            note = "may have handed in: see unmatched.txt"
        elif moodle.SUBMITTED.match(person.status) or moodle.DRAFT.match(person.status):
            note = f"has the status '{person.status}' in Moodle, but no file in the download"
            register.unmatched.append(f"{name} {note}")
        register.without_work.append((name, note))
    return register
