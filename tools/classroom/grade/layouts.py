"""Divides a class's download among those who handed in. docs/grading.md lists the layouts.

One name alone can mislead: lab_1_1001_alice has the form of Canvas's names. So the kind of the
download is decided once, from all its names and the roster.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Optional

from .. import catalog
from . import canvas, file_names, moodle
from .archives import File
from .directory import Directory
from .roster import CANVAS, MOODLE, Person, Roster

EARLIER = re.compile(r"^(old|旧版?)[-_ ]|[-_ ](old|旧版?)$")  # ann_old, beside ann, is hers too


@dataclass(frozen=True)
class Author:
    """A student or a group, as the download names it."""

    name: str
    system: str = ""  # CANVAS or MOODLE, if the files were named by one
    id: str = ""  # that system's number for the author


@dataclass
class Download:
    files: dict[Author, list[File]] = field(default_factory=dict)
    late: set[Author] = field(default_factory=set)
    rivals: dict[Author, list[Author]] = field(default_factory=dict)  # other readings of its names
    strays: list[str] = field(default_factory=list)  # files that are nobody's


def divide(files: list[File], roster: Optional[Roster]) -> Download:
    names = _Names(roster)
    download = Download()
    while inner := names.unwrapped(files):
        download.strays += [str(file) for file in files if len(file.path) == 1]
        files = inner
    system, readings = names.kind(files)
    owners = {names.owner(file.path) for file in files} - {""}
    for file in files:
        top, inside = file.path[0], file.path[1:]
        if system == MOODLE and (found := moodle.NAME.fullmatch(top)):
            author = Author(found["name"], MOODLE, found["id"] or "")
            file = replace(file, path=(found["file"], *inside) if found["file"] else inside)
        elif system == CANVAS and top in readings:
            first = readings[top][0]
            author, *rivals = (Author(each.name or each.id, CANVAS, each.id)
                               for each in readings[top])
            download.rivals.setdefault(author, []).extend(rivals)
            file = replace(file, path=(first.file, *inside), upload=first.upload)
            download.late.update([author] if first.late else [])
        elif name := names.owner(file.path):  # In a system's download too: work added by hand.
            is_earlier = (later := EARLIER.sub("", name)) != name and later in owners
            author = Author(later if is_earlier else name)
            file = file if is_earlier else replace(file, path=inside or file.path)
        else:
            download.strays += [str(file)] if file.name else []
            continue
        download.files.setdefault(author, []).extend([file] if file.path else [])
    return download


class _Names:
    """What the names at the top of a download say."""

    def __init__(self, roster: Optional[Roster]) -> None:
        self._ids = {exercise.id for exercise in catalog.all_exercises()}
        self._directory = Directory(roster.people if roster else [])
        self._by_id: dict[str, list[Person]] = {}
        for person in roster.people if roster and roster.system == CANVAS else []:
            self._by_id.setdefault(person.id, []).append(person)

    def owner(self, path: tuple[str, ...]) -> str:
        """For alice/00b.hpp, alice.zip, alice_00b.hpp and 00b_alice.hpp alike, this is alice."""
        top = path[0]
        if top.startswith("."):
            return ""
        if len(path) > 1:
            return top
        if top.lower().endswith(".zip"):
            return top[:-len(".zip")]
        name = file_names.parse(top, self._ids)
        return name.owner if name and file_names.is_source(top) else ""

    def kind(self, files: list[File]) -> tuple[str, dict[str, list[canvas.Reading]]]:
        """The system that made most of the names, if one did, and Canvas's readings of them."""
        paths = {file.path[0]: file.path[:2] for file in files}
        readings = canvas.read(paths, self._by_id)
        doubtful = self._unlike_canvas(readings, paths)
        for_canvas = readings.keys() - doubtful
        for_moodle = {top for top in paths if moodle.NAME.fullmatch(top)} - {
            top for top in for_canvas if "_assignsubmission_" in readings[top][0].file}
        others = {self.owner(paths[top]) for top in paths.keys() - for_canvas - for_moodle} - {""}
        if for_moodle and len(for_moodle) >= len(for_canvas - for_moodle):
            return MOODLE, {}
        confirmed = any(readings[top][0].is_confirmed_by(self._by_id) for top in readings)
        return (CANVAS, readings) if confirmed or len(for_canvas) > len(others) else ("", {})

    def _unlike_canvas(self, readings: dict[str, list[canvas.Reading]],
                       paths: dict[str, tuple[str, ...]]) -> set[str]:
        """The names that have Canvas's form, but that it is unlikely to have made."""
        first = {top: found[0] for top, found in readings.items()}
        names, owners, uploads = defaultdict(set), defaultdict(set), defaultdict(set)
        for top, each in first.items():
            names[each.id].add(each.name)
            owners[each.name].add(self.owner((each.file, *paths[top][1:])))
            uploads[each.name, each.id, each.file].add(each.upload)
        return {top for top, each in first.items() if not each.late and (
            len(paths[top]) > 1  # Canvas makes no folders.
            or len(names[each.id]) > 1  # A user has one name,
            or len(owners[each.name] - {""}) > 1  # hands in one student's work,
            or len(uploads[each.name, each.id, each.file]) > 1  # and has one file of each name.
            or self._is_student_number(each))}

    def _is_student_number(self, reading: canvas.Reading) -> bool:
        """Whether what it takes for the upload's number is one, and its id names nobody else."""
        return self._directory.has_number(str(reading.upload)) and all(
            str(reading.upload) in person.numbers for person in self._by_id.get(reading.id, []))

    def unwrapped(self, files: list[File]) -> list[File]:
        """What is in a folder that holds the whole class, as unpacking leaves one, or nothing."""
        folders = {file.path[0] for file in files if len(file.path) > 1}
        loose_work = any(len(file.path) == 1 and self.owner(file.path) for file in files)
        if len(folders) != 1 or loose_work:
            return []
        folder = folders.pop()
        if moodle.NAME.fullmatch(folder) or not self._directory.identify(folder).doubt:
            return []
        inner = [replace(file, path=file.path[1:]) for file in files if file.path[1:] > ("",)]
        owners = {self.owner(file.path) for file in inner
                  if file.is_zip or file_names.parse(file.name, self._ids)}
        a_class = (not owners & {"", "answers"}
                   and sum(not file_names.OLD.fullmatch(owner) for owner in owners) > 1)
        return inner if a_class or self.kind(inner)[0] or self.unwrapped(inner) else []
