"""Pairs the authors in a download with the people of a roster. Where in doubt, it pairs none."""

import re
from collections import Counter
from dataclasses import replace

from .. import Refusal, catalog
from . import canvas, file_names, moodle
from .directory import STRANGER, Directory, Match, any_of
from .layouts import Author, Download
from .names import joined, key, words
from .roster import CANVAS, MOODLE, Person, Roster


def match(download: Download, roster: Roster) -> dict[Author, Match]:
    authors = list(download.files)
    if any(author.id.startswith(canvas.ANONYMOUS) for author in authors):
        raise Refusal("This download is from Canvas's anonymous grading, and a gradebook's export "
                      "holds no anonymous ids. Grade without ROSTER, or download the submissions "
                      "again once the names are shown.")
    matcher = _Matcher(download, roster)
    found = {author: matcher.find(author) for author in authors}
    if not any(each.people for each in found.values()):
        raise Refusal(f"The roster lists none of those who handed in, such as {authors[0].name}. "
                      "Is it from the same course and assignment?")
    claims = Counter(person for each in found.values() if not each.doubt for person in each.people)
    for author, each in found.items():
        if not each.doubt and (twice := [person for person in each.people if claims[person] > 1]):
            found[author] = replace(each, doubt="is one of several submissions that match "
                                    f"{twice[0]}")
    return found


class _Matcher:
    def __init__(self, download: Download, roster: Roster) -> None:
        self._download, self._roster = download, roster
        self._directory = Directory(roster.people, [author.name for author in download.files
                                                    if not author.system])
        self._ids = {exercise.id for exercise in catalog.all_exercises()}

    def find(self, author: Author) -> Match:
        if author.system == MOODLE:
            return self._from_moodle(author)
        if author.system != CANVAS:
            return self._by_label(author)
        found = [self._from_canvas(each) for each in (author, *self._download.rivals[author])]
        if all(each.doubt for each in found):
            return found[0]
        return any_of(list(dict.fromkeys(person for each in found for person in each.people)))

    def _by_label(self, author: Author) -> Match:
        """The files in a folder may have a student's name too."""
        found = self._directory.identify(author.name)
        for file in self._download.files[author] if not found.doubt else []:
            name = file_names.parse(file.name, self._ids)
            if not name or name.owner.isdecimal() and len(name.owner) < 4:  # as in 1_00a.hpp
                continue
            inner = self._directory.identify(name.owner)
            if not inner.doubt and inner.people != found.people:
                return Match(found.people + inner.people, f"names {found.people[0]}, but its file "
                             f"{file.name} names {inner.people[0]}")
        return found

    def _from_canvas(self, author: Author) -> Match:
        if self._roster.system != CANVAS:
            return self._directory.identify(author.name)
        found = self._by_id(author)
        if found.doubt or key(author.name) in found.people[0].names:
            return found
        # A group's files have the group's name and a member's id. They must name nobody else.
        named = [person for person in self._roster.people if key(author.name) in person.names]
        uploads = [str(file.upload) for file in self._download.files.get(author, [])]
        for label in (author.name, *filter(self._directory.has_number, uploads)):
            if not (each := self._directory.identify(label)).doubt:
                named += each.people
        others = [person for person in named if person not in found.people]
        return found if not others else Match(
            found.people + others, f"has the id of {found.people[0]}, but names {others[0]}")

    def _from_moodle(self, author: Author) -> Match:
        if self._roster.system != MOODLE:
            single = self._directory.identify(author.name)
        else:
            single = self._by_id(author)
            if not single.doubt and not self._is_called(single.people[0], author.name):
                single = Match(single.people, f"has the id of {single.people[0]}, but another name")
        members = moodle.members(author.name, self._roster.people)
        if not members:
            return single
        if len(groups := {person.group for person in members}) > 1:
            return Match(members, f"could be any of the groups {', '.join(sorted(groups))}")
        if not single.doubt and single.people[0] not in members:
            return Match(members + single.people, f"could be a group, or {single.people[0]}")
        return Match(members, group=members[0].group)

    def _by_id(self, author: Author) -> Match:
        if people := [person for person in self._roster.people if person.id == author.id != ""]:
            return any_of(people)
        named = self._directory.identify(author.name)
        return STRANGER if named.doubt else Match(
            named.people, f"has the name of {named.people[0]}, but the id {author.id}")

    def _is_called(self, person: Person, name: str) -> bool:
        """Moodle may put a group or a login before the name. Blind marking shows no name."""
        identifier = person.cells[self._roster.columns["participant"][0]]
        parts = words(name)
        return (any(joined(parts[start:]) in person.names for start in range(len(parts)))
                or key(name) == key(re.sub(r"\d", "", identifier))
                or not (person.names or person.group))
