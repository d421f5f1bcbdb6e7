"""Writes the file that a course system imports: the columns it needs, and the scaled scores."""

import re
import unicodedata
from fractions import Fraction
from typing import Optional

from .. import Refusal
from .names import key
from .roster import CANVAS, CANVAS_HEADINGS, IDENTITY, MOODLE, Person, Roster
from .scoring import number
from .spreadsheet import csv_bytes

NEW_COLUMN = "pool-lessons"

# Canvas ends an assignment's heading with its id, and Moodle with how the grade is shown.
ASSIGNMENT = re.compile(r"(?!Course total|课程总).*[(（](\d+|Real|分数|实得)[)）]", re.IGNORECASE)
POINTS = re.compile(r"(?P<whole>\d+|\d{1,3}(?P<comma>[.,])\d{3}((?P=comma)\d{3})*)"
                    r"((?!(?P=comma))(?P<mark>[.,])(?P<decimals>\d+))?")  # 10, 10,00 or 1,000.00
EXCUSED = "EX"  # Canvas's mark


class Gradebook:
    """Refuses at once, before any answer is checked, if a score could not be written for sure."""

    def __init__(self, roster: Roster, column: str = "") -> None:
        self.roster = roster
        if roster.system == MOODLE and "scale" in roster.columns:
            raise Refusal(f"{roster.path} is for an assignment that is graded on a scale, and a "
                          "score is no grade of a scale. In Moodle, set the assignment's grade "
                          "type to Point, and download the worksheet again.")
        self._column = self._choose_column(column)
        self.column = NEW_COLUMN if self._column is None else roster.header[self._column].strip()
        self.is_scaled = "maximum" in roster.columns or bool(
            roster.system and self._column is not None)
        self._maxima = {person: self._maximum(person) for person in roster.people if self.is_scaled}
        if not self.is_scaled and ASSIGNMENT.fullmatch(self.column):
            self._require_points()

    def filled_in(self, scores: dict[Person, Fraction], out_of: Fraction) -> bytes:
        """Whoever has no score keeps what the roster has, which is usually a blank."""
        roster, kept = self.roster, self._needed_columns()
        place = len(kept) - (roster.system == MOODLE and "modified" in roster.columns)

        def row(cells: list[str], grade: str) -> list[str]:
            needed = [cells[index] for index in kept]
            return [*needed[:place], grade, *needed[place:]]

        headings = {index: heading.strip() for index, heading in enumerate(roster.header)}
        rows = [row(list({**headings, **kept}.values()), self.column)]
        if roster.system == CANVAS:
            points = self._grade_in(roster.points) if roster.points else ""
            rows.append(["Points Possible", *[""] * (len(kept) - 1), points or str(number(out_of))])
        for person in roster.people:
            grade = self._grade_in(person.cells)
            if person in scores and grade.upper() != EXCUSED:
                grade = self._written(person, scores[person], out_of)
            rows.append(row(person.cells, grade))
        accepted = {CANVAS: ",;", MOODLE: ","}.get(roster.system, roster.sheet.separator)
        separator = roster.sheet.separator if roster.sheet.separator in accepted else ","
        return csv_bytes(rows, separator, roster.sheet.marked and roster.system != CANVAS)

    def _choose_column(self, wanted: str) -> Optional[int]:
        """The column for the scores, or None for a new one."""
        known = self.roster.indices(*self.roster.columns)
        free = {index: heading.strip() for index, heading in enumerate(self.roster.header)
                if index not in known and heading.strip()}
        if self.roster.system == MOODLE:  # Its import reads no other column.
            free = {index: free[index] for index in free if key(free[index]) in ("grade", "成绩")}
            if not free:
                raise Refusal(f"{self.roster.path} has no column Grade or 成绩. Give the "
                              "assignment a maximum grade, and download the worksheet again.")
            return min(free)
        assignments = [index for index in free if ASSIGNMENT.fullmatch(free[index])]
        if not wanted:
            return assignments[0] if len(assignments) == 1 else None
        partly = [index for index in assignments or free if key(wanted) in key(free[index])]
        found = [index for index in free if key(wanted) in (
            key(free[index]), key(re.sub("[(（][^(（]*$", "", free[index])))] or partly
        if len(found) != 1:
            listing = "".join(f"\n  {free[index]}" for index in found or assignments or free)
            raise Refusal(f"The roster has {len(found) or 'no'} columns like '{wanted}'. "
                          f"Name one of these with COLUMN=...:{listing}")
        return found[0]

    def _needed_columns(self) -> dict[int, str]:
        """With their headings. An import would overwrite a comment, or another grade, with ours."""
        roster = self.roster
        if roster.system == CANVAS:
            headings = list(map(key, roster.header))
            return {headings.index(key(heading)): heading for heading in CANVAS_HEADINGS
                    if key(heading) in headings}
        # Of the two dates in a worksheet, the grade's is the last.
        needed = (roster.indices("participant")[:1] + roster.indices("modified")[-1:]
                  if roster.system == MOODLE else roster.indices(*IDENTITY))
        return {index: roster.header[index].strip() for index in needed}

    def _grade_in(self, cells: list[str]) -> str:
        return "" if self._column is None else cells[self._column].strip()

    def _maximum(self, person: Person) -> tuple[Fraction, str]:
        """The points, and the decimal mark that they are written with."""
        roster = self.roster
        if roster.system == CANVAS and not roster.points:
            raise Refusal(f"{roster.path} has no row Points Possible, so the maximum for "
                          f"'{self.column}' is not known. Export it again.")
        typed = (person.cells[roster.columns["maximum"][0]] if "maximum" in roster.columns else
                 self._grade_in(roster.points) if roster.points else "")
        found = POINTS.fullmatch(re.sub(r"\s", "", unicodedata.normalize("NFKC", typed)))
        fault = "is not a number such as 10.00"
        if found:
            whole, mark, decimals = found["whole"], found["mark"] or ".", found["decimals"] or ""
            points = Fraction(re.sub(r"\D", "", whole) + f".{decimals}0")
            # Moodle groups no thousands, and shows up to five decimals. Canvas always shows two.
            if (re.fullmatch(r"[1-9]\d{0,2}", whole) and len(decimals) == 3
                    and (roster.system, mark) != (MOODLE, ".")):
                fault = f"may mean {float(points):g} or {whole}{decimals}"
            elif points:
                return points, "." if roster.system == MOODLE else mark
            else:
                fault = "leaves no room for a score"
        given = f"'{typed.strip()}', which {fault}," if typed.strip() else "nothing"
        raise Refusal(f"{roster.path} gives {given} as the maximum for '{self.column}'. Give the "
                      "assignment its points, and export the roster again.")

    def _require_points(self) -> None:
        for grade in (self._grade_in(person.cells) for person in self.roster.people):
            if grade not in ("", "-") and not POINTS.fullmatch(grade.lstrip("-")):
                raise Refusal(f"{self.roster.path} has '{grade}' under '{self.column}', so that "
                              "column is not graded in points. Name another with COLUMN=...")

    def _written(self, person: Person, score: Fraction, out_of: Fraction) -> str:
        if not self.is_scaled:
            return str(number(score))
        points, mark = self._maxima[person]
        places = 2 if round(points, 2) == points else 5  # Rounding must not pass the maximum.
        return f"{float(points * score / out_of):.{places}f}".replace(".", mark)
