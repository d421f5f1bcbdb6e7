"""Tells whose each file in a class's download is. docs/grading.md lists the layouts."""

import re
from dataclasses import dataclass, field, replace
from typing import Optional

from .. import catalog
from . import file_names
from .archives import File

# As in Canvas's lib/content_zipper.rb: name, LATE, the user's id, the file's id, the file's name.
# With anonymous grading there is no name.
CANVAS = re.compile(r"(?:(?=(?:LATE_)?anon_)|(?P<name>.*?)_)(?P<late>LATE_|late_)?"
                    r"(?P<id>\d+|anon_[A-Za-z0-9]+)_"
                    r"(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)")
# As in Moodle's mod/assign/classes/downloader.php: name, the participant's id, the plugin, and
# the file's name unless it is in a folder.
MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+_?(?P<file>.*)")


@dataclass(frozen=True)
class Student:
    name: str
    system: str = ""  # "Canvas" or "Moodle", if the files were named by one
    id: str = ""  # that system's number for the student


@dataclass
class Download:
    files: dict[Student, list[File]] = field(default_factory=dict)
    late: set[Student] = field(default_factory=set)
    strays: list[str] = field(default_factory=list)  # files that are nobody's


def by_student(files: list[File], zipped: bool) -> Download:
    download, ids = Download(), {exercise.id for exercise in catalog.all_exercises()}
    for file in _unwrapped(files, zipped, ids):
        top, inside = file.path[0], file.path[1:]
        if moodle := MOODLE.fullmatch(top):
            student = Student(moodle["name"], "Moodle", moodle["id"] or "")
            file = replace(file, path=(moodle["file"], *inside) if moodle["file"] else inside)
        elif canvas := CANVAS.fullmatch(top):
            student = Student(canvas["name"] or canvas["id"], "Canvas", canvas["id"])
            file = replace(file, path=(canvas["file"], *inside), upload=int(canvas["upload"] or 0))
            if canvas["late"]:
                download.late.add(student)
        elif name := _owner(file, ids):
            student = Student(name)
            file = replace(file, path=inside or file.path)
        else:
            download.strays += [str(file)] if file.name else []
            continue
        download.files.setdefault(student, []).extend([file] if file.path else [])
    return download


def _owner(file: File, ids: set[str]) -> Optional[str]:
    """For alice/00b.hpp, alice.zip, alice_00b.hpp and 00b_alice.hpp alike, this is alice."""
    if file.path[0].startswith("."):
        return None
    if len(file.path) > 1:
        return file.path[0]
    if file.is_zip:
        return file.name[:-len(".zip")]
    name = file_names.parse(file.name, ids)
    return name.owner if name and file_names.is_source(file.name) else None


def _unwrapped(files: list[File], zipped: bool, ids: set[str]) -> list[File]:
    """Takes off a folder that holds the whole class, as unpacking or zipping again leaves one."""
    if len({file.path[0] for file in files}) != 1 or MOODLE.fullmatch(files[0].path[0]):
        return files
    inner = [replace(file, path=file.path[1:]) for file in files if file.path[1:] > ("",)]
    owners = {_owner(file, ids) for file in inner if _owner(file, ids)}
    answers_on_top = any(len(file.path) == 1 and not _owner(file, ids)
                         and file_names.parse(file.name, ids) for file in inner)
    a_class = zipped and len(owners) > 1 and "answers" not in owners and not answers_on_top
    return inner if a_class or any(_from_a_system(file.path[0]) for file in inner) else files


def _from_a_system(name: str) -> bool:
    return bool(MOODLE.fullmatch(name) or CANVAS.fullmatch(name))
