"""Reads the names in Canvas's download, as its lib/content_zipper.rb makes them.

They are name_LATE_user_upload_file, where LATE is optional, and with anonymous grading
LATE_anon_user_upload_file. A name may end in a number and a file may begin with one, so a name
alone can have several readings.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Iterable

from .names import key
from .roster import Person

ANONYMOUS = "anon_"
FILE = r"(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
WITHOUT_NAME = re.compile(rf"(?P<late>LATE_|late_)?(?P<id>{ANONYMOUS}[A-Za-z0-9]{{5}})_{FILE}")
AFTER_NAME = re.compile(rf"_(?P<late>LATE_|late_)?(?P<id>\d+)_{FILE}")


@dataclass(frozen=True)
class Reading:
    name: str  # the student's or the group's, without spaces or punctuation
    late: bool
    id: str
    upload: int
    file: str

    def is_confirmed_by(self, people: dict[str, list[Person]]) -> bool:
        return any(key(self.name) in person.names for person in people.get(self.id, []))


def read(names: Iterable[str], people: dict[str, list[Person]]) -> dict[str, list[Reading]]:
    """For each name that fits, the readings that the others and the roster leave, likeliest first.

    `people` are those of Canvas's own gradebook, by id, or none.
    """
    every = {name: readings for name in names if (readings := _readings(name))}
    uses = Counter((each.name, each.id, each.upload) for found in every.values() for each in found)
    owners = defaultdict(set)
    for found in every.values():
        for each in found:
            if len(found) == 1 or each.is_confirmed_by(people):
                owners[each.id].add(each.name)

    def narrowed(found: list[Reading]) -> list[Reading]:
        found = [each for each in found if each.is_confirmed_by(people)] or found
        # An upload is one file, and a user has one name.
        found = [each for each in found if uses[each.name, each.id, each.upload] == 1] or found
        found = [each for each in found if owners[each.id] <= {each.name}] or found
        return [each for each in found if each.id in people] or found

    return {name: narrowed(found) for name, found in every.items()}


def _readings(name: str) -> list[Reading]:
    def reading(who: str, found: re.Match[str]) -> Reading:
        return Reading(who, bool(found["late"]), found["id"], int(found["upload"] or 0),
                       found["file"])

    anonymous = WITHOUT_NAME.fullmatch(name)
    readings = [reading(anonymous["id"], anonymous)] if anonymous else []
    for cut in (place for place, character in enumerate(name) if character == "_"):
        if found := AFTER_NAME.fullmatch(name, cut):
            readings.append(reading(name[:cut], found))
            if found["late"]:  # Whatever follows is the user's number and the file's.
                break
    return readings
