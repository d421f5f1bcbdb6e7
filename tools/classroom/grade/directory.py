"""Finds whom a label such as lab1_2023010101_张三 names, where no course system's id tells.

Every name, number and login in the label is a clue, and all of them must point to one person.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Iterable

from .names import is_wide, joined, words
from .roster import Person

# Words that students add to a name. With a number after them, as in hw2, they name nobody.
FILLER = frozenset("""
    answer answers assignment class code copy ex exercise exercises final group homework hw lab late
    lesson new pools project section submission team v week 作业 实验 练习 答案 代码 提交 副本 最终版
    第 次 周 班 组""".split())
LONG_NUMBER = re.compile(r"\D*\d{4}.*")  # A shorter one may count attempts or labs.
MAX_WORDS = 20  # in one name or address


@dataclass(frozen=True)
class Match:
    people: list[Person] = field(default_factory=list)  # one person, or a group's members
    doubt: str = ""  # if set, nobody gets the score, and `people` are those whom it may concern
    group: str = ""


STRANGER = Match(doubt="is not in the roster")


def any_of(people: list[Person]) -> Match:
    """A sure match if there is only one."""
    return Match(people, "" if len(people) == 1 else f"could be any of {len(people)} people in "
                 f"the roster: {', '.join(map(str, people))}")


@dataclass(frozen=True)
class _Clue:
    text: str
    places: range  # among the label's words
    people: list[Person]  # none for filler


class Directory:
    def __init__(self, people: list[Person], labels: Iterable[str] = ()) -> None:
        """A word in most of the `labels`, and in nobody's name, is about the assignment."""
        self._people: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            for known in person.names | person.numbers:
                self._people[known].append(person)
        each = [set(words(label)) for label in labels]
        uses = Counter(word for label in each for word in label)
        self._common = ({word for word, count in uses.items() if count > max(1, len(each) / 2)}
                        - {word for person in people for word in words(person.name)})

    def identify(self, label: str) -> Match:
        parts = words(label)
        clues = self._clues(parts)
        covered = {place for clue in clues for place in clue.places}
        rest = [word for place, word in enumerate(parts)
                if place not in covered and not self._is_filler(parts, place)]
        clues = [clue for clue in clues if clue.people]
        if not clues:
            return STRANGER
        people = [person for person in clues[0].people
                  if all(person in clue.people for clue in clues)]
        if not people:
            said = {clue.text: " or ".join(map(str, clue.people)) for clue in clues}
            return Match([person for clue in clues for person in clue.people], "names different "
                         f"people: {', and '.join(f'{text} is {said[text]}' for text in said)}")
        if len(people) > 1:
            return any_of(people)
        if odd := _not_theirs(people[0], [clue.text for clue in clues], rest):
            return Match(people, f"is like {people[0]}, but the roster does not have "
                         f"'{joined(odd)}' for that student")
        return Match(people)

    def has_number(self, number: str) -> bool:
        return bool(LONG_NUMBER.fullmatch(number)) and joined(words(number)) in self._people

    def _clues(self, parts: list[str]) -> list[_Clue]:
        """The longest runs of words that are known: 张三丰 is no clue to 张三 if both are listed."""
        clues: list[_Clue] = []
        for start in range(len(parts)):
            reached = clues[-1].places.stop if clues else 0
            for stop in range(min(len(parts), start + MAX_WORDS), max(start, reached), -1):
                text = joined(parts[start:stop])
                counts = (text.isdecimal() and len(text) < 4 and self._is_filler(parts, start))
                if text in FILLER or text in self._people and not counts:
                    clues.append(_Clue(text, range(start, stop), self._people.get(text, [])))
                    break
        return clues

    def _is_filler(self, parts: list[str], place: int) -> bool:
        word, before = parts[place], parts[max(0, place - 2):place]
        counts = word.isdecimal() and len(word) < 4 and bool(
            {"".join(before), *before[-1:]} & FILLER or {*parts[place + 1:place + 2]} & {"班", "组"})
        return counts or word in self._common


def _not_theirs(person: Person, clues: list[str], rest: list[str]) -> list[str]:
    """Of the words that are no clue, those that may belong to a stranger whom the roster lacks."""
    own_numbers = [number for number in person.numbers if number.isdecimal()]
    numbers = [word for word in rest if word.isdecimal() and len(word) >= 4]
    rest = [word for word in rest if word not in numbers]
    if not any(clue in person.numbers and LONG_NUMBER.fullmatch(clue) for clue in clues):
        # 张三丰 is not 张三, and neither is a 张三 with another student number.
        return rest + [word for word in numbers
                       if any(abs(len(word) - len(own)) <= 1 for own in own_numbers)]
    if not person.names or person.names & set(clues):
        return []
    # Beside a number, a part of the name will do, and so will the name in another script.
    known = _unaccented(" ".join(person.names | person.numbers))
    return [word for word in rest if not word.isdecimal() and _unaccented(word) not in known
            and is_wide(word) in map(is_wide, words(person.name))]


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
