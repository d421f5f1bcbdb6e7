"""Reads a gradebook's export, finds each student in it, and gives it back with the scores."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from .. import Refusal
from .layouts import Student
from .spreadsheet import csv_bytes

NEW_COLUMN = "pool-lessons"

# What a column holds, by its heading without spaces or punctuation, in lower case.
HEADINGS = {
    "name": ("student", "fullname", "name", "studentname", "姓名"),
    "first": ("firstname", "名"),
    "last": ("lastname", "surname", "姓"),
    "id": ("id", "identifier"),
    "other id": ("sisuserid", "sisloginid", "idnumber", "username", "studentid", "emailaddress",
                 "email", "学号"),
    "group": ("group",),
    "section": ("section",),
    "maximum": ("maximumgrade",),
    "other": ("integrationid", "rootaccount", "institution", "department"),
}
# Canvas ends an assignment's heading with its id, and Moodle with how the grade is shown.
ASSIGNMENT = re.compile(r"(?!Course total).*[(（](\d+|Real)[)）]", re.IGNORECASE)
NUMBER = re.compile(r"(\d[\d.,]*?)(?:([.,])(\d{1,2}|\d{4,}))?")  # 10, 10,00 or 1,000.00


@dataclass(frozen=True, eq=False)
class Person:
    cells: list[str]
    name: str
    id: str  # the number that the course system puts in its downloads, if the roster has it
    names: set[str]  # this and what follows are in the form that _key gives
    numbers: set[str]  # logins and addresses too
    group: str

    def is_in(self, group: Student) -> bool:
        """Moodle names a group's files after the group."""
        return group.system == "Moodle" and bool(self.group) and self.group == _key(group.name)


class Roster:
    """Canvas's gradebook, Moodle's gradebook or grading worksheet, or a plain list of names."""

    def __init__(self, path: Path, column: str = "") -> None:
        try:
            text = path.read_bytes().decode("utf-8")
        except UnicodeDecodeError as error:
            raise Refusal(f"{path} is not UTF-8 text. Export it again as CSV, or save it as "
                          "'CSV UTF-8'.") from error
        self._marked = text.startswith("\ufeff")
        self._separator, self._header, rows = _table(text.lstrip("\ufeff"), path)
        self._columns = _columns(self._header)
        self._identity = {index for indices in self._columns.values() for index in indices}
        self.system = ("Canvas" if {"id", "section"} <= self._columns.keys() else
                       "Moodle" if "identifier" in map(_key, self._header) else "")
        self._points = next((row for row in rows if "pointspossible" in map(_key, row)), None)
        people = [self._person(row) for row in rows if row is not self._points]
        self.people = [person for person in people if person.names or person.id or person.numbers]
        if not self.people:
            raise Refusal(f"{path} lists no students.")
        self._column = self._choose_column(column)
        for maximum in map(self._maximum, self.people):
            if maximum and not NUMBER.fullmatch(maximum):
                raise Refusal(f"{path} gives '{maximum}' as the points for '{self.column}', which "
                              "is not a number such as 10.00. Export it again.")

    @property
    def column(self) -> str:
        return NEW_COLUMN if self._column is None else self._header[self._column]

    def find(self, student: Student) -> list[Person]:
        """Whom the student may be. An id decides; a name is used only where there is none."""
        if student.id and student.system == self.system and not student.id.startswith("anon"):
            return [person for person in self.people if person.id == student.id]
        name = _key(student.name)
        words = {name, *map(_key, re.split(r"[\s_+-]+", student.name)),
                 *re.findall(r"\d{4,}", student.name)}
        return ([person for person in self.people if name in person.names | person.numbers] or
                [person for person in self.people
                 if any(re.search(r"\d{4}", number) for number in words & person.numbers)])

    def members(self, student: Student) -> list[Person]:
        """The members, if it was a group that handed in."""
        return [person for person in self.people if person.is_in(student)]

    def filled_in(self, scores: dict[Person, int], absent: set[Person], out_of: int) -> bytes:
        """The file to import. Those who are `absent` get 0, unless they have a grade already."""
        def row(cells: list[str], grade: str) -> list[str]:
            return [grade if index == self._column else cells[index] for index in kept] + (
                [grade] if self._column is None else [])

        kept = self._kept_columns()
        rows = [row(self._header, self.column)]
        if self._points:
            rows.append(row(self._points, self._grade_in(self._points) or str(out_of)))
        for person in self.people:
            grade = self._grade_in(person.cells)
            if person in scores and grade.upper() != "EX":  # Canvas's mark for "excused"
                grade = self._scaled(person, scores[person], out_of)
            elif person in absent and grade in ("", "-"):
                grade = "0"
            rows.append(row(person.cells, grade))
        separator = "," if self.system and self._separator == "\t" else self._separator
        return csv_bytes(rows, separator, self._marked)

    def _person(self, cells: list[str]) -> Person:
        # A spreadsheet may have made 123.0 of an id.
        cells = [re.sub(r"^(\d+)\.0$", r"\1", text) if index in self._identity else text
                 for index, text in enumerate(cells)]

        def cell(role: str) -> str:
            return cells[self._columns[role][0]].strip() if role in self._columns else ""

        name = cell("name") or f"{cell('first')} {cell('last')}".strip()
        parts = [cell("first"), cell("last")] if not cell("name") else name.split(",", 1)
        numbers = [cells[index].strip() for index in self._columns.get("other id", [])]
        numbers += [number.partition("@")[0] for number in numbers]
        numbers += [] if self.system else [cell("id")]
        return Person(cells, name or cell("id"), re.sub(r"\D", "", cell("id")),
                      {_key("".join(parts)), _key("".join(reversed(parts)))} - {""},
                      set(map(_key, numbers)) - {""}, _key(cell("group")))

    def _choose_column(self, wanted: str) -> Optional[int]:
        """The column for the scores, or None for a new one."""
        free = {index: heading.strip() for index, heading in enumerate(self._header)
                if index not in self._identity}
        assignments = [index for index in free if ASSIGNMENT.fullmatch(free[index])]
        if not wanted and self.system != "Moodle":
            return assignments[0] if len(assignments) == 1 else None
        wanted = wanted or "Grade"
        partly = [index for index in assignments or free if _key(wanted) in _key(free[index])]
        found = [index for index in free if _key(wanted) in (
            _key(free[index]), _key(free[index].rpartition("(")[0]))] or partly
        if len(found) != 1:
            listing = "".join(f"\n  {free[index]}" for index in found or assignments or free)
            raise Refusal(f"The roster has {len(found) or 'no'} columns like '{wanted}'. "
                          f"Name one of these with COLUMN=...:{listing}")
        return found[0]

    def _kept_columns(self) -> list[int]:
        """Other assignments stay out, so that an import cannot bring back their old grades."""
        if self.system == "Moodle":  # The worksheet is about one assignment, and is needed whole.
            return list(range(len(self._header)))
        return sorted(self._identity) + ([] if self._column is None else [self._column])

    def _grade_in(self, cells: list[str]) -> str:
        return "" if self._column is None else cells[self._column].strip()

    def _maximum(self, person: Person) -> str:
        points = (person.cells[self._columns["maximum"][0]] if "maximum" in self._columns else
                  self._grade_in(self._points) if self._points else "")
        return re.sub(r"\s", "", unicodedata.normalize("NFKC", points))

    def _scaled(self, person: Person, score: int, out_of: int) -> str:
        """The score as its share of the assignment's points, if the roster gives them."""
        number = NUMBER.fullmatch(self._maximum(person))
        if not number:
            return str(score)
        points = float(re.sub(r"\D", "", number[1]) + "." + (number[3] or "0")) or out_of
        return f"{points * score / out_of:.2f}".replace(".", number[2] or ".")


def _table(text: str, path: Path) -> tuple[str, list[str], list[list[str]]]:
    """The separator, the header, and the rows below it, each as wide as the header."""
    for separator in ",;\t":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator,
                                   skipinitialspace=True, strict=True))
        except csv.Error:
            continue
        for number, header in enumerate(rows[:20]):
            roles = _columns(header).keys()
            named = roles & {"name", "id", "other id"} or roles >= {"first", "last"}
            if named and (len(roles) > 1 or all(len(row) <= 1 for row in rows) and number == 0):
                return separator, header, [(row + [""] * len(header))[:len(header)]
                                           for row in rows[number + 1:] if row != header]
    raise Refusal(f"{path} is not a gradebook's CSV export: it is damaged, or no row has headings "
                  "such as Student and ID, First name and Last name, or Identifier and Full name. "
                  "If Moodle is in another language, export it in English.")


def _columns(header: list[str]) -> dict[str, list[int]]:
    found = {role: [index for index, heading in enumerate(header) if _key(heading) in headings]
             for role, headings in HEADINGS.items()}
    return {role: indices for role, indices in found.items() if indices}


def _key(text: str) -> str:
    """Course systems drop spaces and punctuation from names, and Macs store accents apart."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())
