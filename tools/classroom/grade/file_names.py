"""Reads a file's name as students and their computers make it: 张三_00b（1）.hpp.txt."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Optional

SOURCE = re.compile(r"^[^.]+$|\.(hpp|hh|hxx|h|cpp|cc|cxx|c|txt)( ?\(\d+\))?$", re.IGNORECASE)
OLD = re.compile(r"(?<![a-z])(old(er)?|bak|backups?|prev(ious)?|orig(inal)?|drafts?|archived?)"
                 r"(?!(?-i:[a-z]))|旧版?本?|备份|草稿", re.IGNORECASE)
# From the eighth upload of one name on, Canvas adds this in place of -8. It may spell another id.
UUID = re.compile(r"-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# What may follow the id without being anybody's name.
MARKS = re.compile(r"\..*|\(\d+\)|副本|(?<![^\W_])(copy|final|new|v?\d\d?)(?![^\W_])", re.IGNORECASE)

# The first form that occurs in a name counts.
ID_FORMS = [re.compile(form, re.IGNORECASE) for form in (
    r"(?<!\d)(\d\d)([a-z])(?![a-z])",  # 00b, ex00b_final
    r"(?<!\d)(\d\d?)[-_ ]?([a-z])(?![a-z])",  # 0b, 00-b
    r"(\d\d)([a-z])(?:final|new|copy|v\d|(?-i:[A-Z][a-z])|(?![a-z]))",  # 202301010100b, 00bJane
)]


@dataclass(frozen=True)
class FileName:
    id: str  # the exercise that it names
    owner: str  # what is before the id, or else after it: often the student's name and number
    number: int  # 2 in "00b (2)", "00b-2" and "00b_v2"; 0 if it has none


def is_source(name: str) -> bool:
    """Whether the name ends as a source file's or a text file's does."""
    return bool(SOURCE.search(unicodedata.normalize("NFKC", name).strip()))


def parse(name: str, ids: set[str]) -> Optional[FileName]:
    """Returns None unless the name holds exactly one of these ids."""
    name = unicodedata.normalize("NFKC", name)  # Full-width digits and brackets become plain ones.
    name = UUID.sub("-8", name)
    for form in ID_FORMS:
        named = {f"{found[1]:0>2}{found[2].lower()}": found for found in form.finditer(name)}
        known = sorted(ids & named.keys())
        if len(known) > 1:
            return None
        if known:
            found = named[known[0]]
            after = name[found.end(2):]
            numbers = re.findall(r"(?<!\d)\d\d?(?!\d)", after)
            owner = name[:found.start()] or OLD.sub("", MARKS.sub("", after))
            return FileName(known[0], owner.strip(" _-+."), int(numbers[-1]) if numbers else 0)
    return None
