"""Reads the class from Canvas's gradebook, Moodle's gradebook or worksheet, or a list."""

import re
from dataclasses import dataclass
from pathlib import Path

from .. import Refusal
from .names import key
from .spreadsheet import Sheet, read_sheets

CANVAS, MOODLE = "Canvas", "Moodle"

# What a column holds, by the key of its heading. The Chinese is from Moodle's zh_cn pack and from
# the lists that universities hand out.
HEADINGS = {
    "name": "student|fullname|name|studentname|姓名|全名|用户全名|学生|学生姓名",
    "first": "firstname|givenname|名|名字",
    "last": "lastname|surname|familyname|姓|姓氏",
    "id": "id",
    "participant": "identifier|识别码",
    "number": "sisuserid|idnumber|student(id|no|number)|学号|学生学号|学工号|id号",
    "login": "sisloginid|username|login|用户名|email(address|地址)?|(电子)?(邮件|邮箱)(地址)?",
    "group": "group|群组|小组",
    "section": "section",
    "status": "status|状态",
    "maximum": "maximumgrade|最高成绩|最高分值?|满分",
    "scale": "scale|量表",
    "modified": "(lastmodified|最后修改).*",
}
CANVAS_HEADINGS = ("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID",
                   "Integration ID", "Root Account", "Section")  # in the order that it imports
IDENTITY = ("name", "first", "last", "id", "participant", "number", "login")
TOTAL = re.compile(r"(total|average|mean|合计|总计|平均分?)\W*", re.IGNORECASE)  # a list's last row
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)  # as Excel saves a long number


@dataclass(frozen=True, eq=False)
class Person:
    cells: list[str]
    name: str
    id: str  # what the course system calls the person in its downloads, if the roster has that
    number: str  # what tells namesakes apart, for a human
    names: set[str]  # keys of the name, in each order
    numbers: set[str]  # keys of student numbers, logins and addresses
    group: str
    status: str  # in Moodle's worksheet

    def __str__(self) -> str:
        return f"{self.name} ({self.number})" if self.number not in ("", self.name) else self.name


class Roster:
    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self.path = path
        self.sheet, top = _find_header(path, encoding)
        self.header = self.sheet.rows[top]
        self.columns = _columns(self.header)
        self.system = (MOODLE if "participant" in self.columns else
                       CANVAS if _is_from_canvas(self.header) else "")
        if self.system == CANVAS:  # Any other column is the teacher's own, whatever its heading.
            self.columns = _columns([heading if key(heading) in map(key, CANVAS_HEADINGS) else ""
                                     for heading in self.header])
        elif not self.system:
            self._require_one_block()
        width = len(self.header)
        rows = [(row + [""] * width)[:width] for row in self.sheet.rows[top + 1:]
                if row != self.header]
        self.points = next((row for row in rows if "pointspossible" in map(key, row)), None)
        people = [self._person(row) for row in rows if row is not self.points]
        self.people = [person for person in people if person.id or not TOTAL.fullmatch(person.name)
                       and (person.numbers or person.names and not self.system)]
        if not self.people:
            raise Refusal(f"{path} lists no students.")

    def indices(self, *roles: str) -> list[int]:
        return sorted(index for role in roles for index in self.columns.get(role, []))

    def _require_one_block(self) -> None:
        headings = [key(self.header[index]) for index in self.indices(*IDENTITY)]
        if (len(set(headings)) < len(headings)
                or min(len(self.indices("name")), len(self.indices("number", "id"))) > 1):
            raise Refusal(f"{self.path} has two students on a row, under the headings "
                          f"{', '.join(self.header[i] for i in self.indices(*IDENTITY))}. A row "
                          "takes one score, so move the blocks below one another.")

    def _person(self, cells: list[str]) -> Person:
        def cell(role: str) -> str:
            return cells[self.columns[role][0]] if role in self.columns else ""

        for index in self.indices(*IDENTITY):  # A spreadsheet may have made 123.0 of an id.
            cells[index] = re.sub(r"^'?(\d+)(\.0+)?$", r"\1", cells[index].strip())
        given = [cells[index] for index in self.indices("number") + self.indices("login")]
        own_id = cell("participant") or cell("id")
        if not self.system or self.system == CANVAS and not self.indices("number", "login"):
            given.append(own_id)
        for number in [own_id] if self.system else given:
            if ROUNDED.fullmatch(number):
                raise Refusal(f"{self.path} has {number} for a student's number: a spreadsheet "
                              "has rounded it. Export it again, or format that column as text.")
        given = [number for number in given if key(number) and not TOTAL.fullmatch(number)]
        numbers = [form for number in given for form in (number, number.partition("@")[0])]
        name = " ".join((cell("name") or f"{cell('first')} {cell('last')}").split())
        system_id = key(re.sub(r"\D", "", own_id)) if self.system else ""
        if self.system == CANVAS:  # Its import would read 1,234 as user 1.
            cells[self.columns["id"][0]] = system_id
        return Person(cells, name or own_id or "".join(given[:1]), system_id,
                      system_id or "".join(given[:1]), _keys(_orders(name)), _keys(numbers),
                      cell("group").strip(), cell("status").strip() if self.system else "")


def _keys(texts: list[str]) -> set[str]:
    """A file's name may have 20230101 for 2023-0101."""
    return {key(form) for text in texts
            for form in (text, re.sub(r"(?<=\d)[\W_]+(?=\d)", "", text))} - {""}


def _orders(name: str) -> list[str]:
    """The family name may come first or last."""
    parts = re.split(r"[\s,，]+", name)
    return [" ".join(parts[cut:] + parts[:cut]) for cut in range(len(parts))]


def _find_header(path: Path, encoding: str) -> tuple[Sheet, int]:
    """Of the first rows, however they are divided, the one with the most known headings."""
    found: dict[str, tuple[int, Sheet, int]] = {}
    for sheet in read_sheets(path, encoding):
        for number, row in enumerate(sheet.rows[:20]):
            roles = _columns(row).keys()
            named = roles & {*IDENTITY} - {"first", "last"} or roles >= {"first", "last"}
            if named and len(roles) > found.get(sheet.title, (0,))[0]:
                found[sheet.title] = len(roles), sheet, number
    if len(found) > 1:
        raise Refusal(f"{path} has students on several sheets: {', '.join(found)}. Put the class "
                      "on one, and delete or hide the others.")
    if not found:
        raise Refusal(f"{path} is not a gradebook's export: it is damaged, or no row has headings "
                      "such as Student and ID, First name and Last name, Identifier and Full "
                      "name, or 学号 and 姓名. The headings must be in English or Chinese.")
    return next(iter(found.values()))[1:]


def _is_from_canvas(header: list[str]) -> bool:
    headings = set(map(key, header))
    return {"id", "section"} <= headings and bool({"student", "sisloginid"} & headings)


def _columns(header: list[str]) -> dict[str, list[int]]:
    keys = list(map(key, header))
    found = {role: [index for index, heading in enumerate(keys) if re.fullmatch(pattern, heading)]
             for role, pattern in HEADINGS.items()}
    return {role: indices for role, indices in found.items() if indices}
