"""Pairs the students of a download with the people of a roster. Where in doubt, it pairs none."""

from collections import Counter
from dataclasses import dataclass

from .. import Refusal
from .layouts import Student
from .roster import Person, Roster


@dataclass(frozen=True)
class Matching:
    people: dict[Student, list[Person]]  # one person, or the members of a group
    doubts: dict[Student, str]  # why each of the other students has none
    absent: list[Person]  # those who handed in nothing


def match(students: list[Student], roster: Roster) -> Matching:
    found = {student: roster.members(student) or roster.find(student) for student in students}
    claims = Counter(person for people in found.values() for person in people)
    if not claims:
        raise Refusal(f"The roster lists none of those who handed in, such as {students[0].name}. "
                      "Is it from the same course and assignment?")
    doubts = {}
    for student, people in found.items():
        if not people:
            doubts[student] = "is not in the roster"
        elif len(people) > 1 and not roster.members(student):
            doubts[student] = f"could be any of {len(people)} people in the roster"
        elif any(claims[person] > 1 for person in people):
            doubts[student] = f"is one of several submissions that match {people[0].name}"
    return Matching({student: found[student] for student in students if student not in doubts},
                    doubts, [person for person in roster.people if person not in claims])
