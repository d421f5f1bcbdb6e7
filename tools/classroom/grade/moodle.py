"""Reads the names in Moodle's download, as its mod/assign/classes/downloader.php makes them.

They are name_id_assignsubmission_plugin, and then the file's name unless it is in a folder. For a
group, the name and the id are the group's, and that id may be some participant's too.
"""

import html
import re
import unicodedata

from .roster import Person

NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+_?(?P<file>.*)")
# The starts of the worksheet's statuses, and what it adds for late work.
SUBMITTED = re.compile("Submitted|已经?提交")
DRAFT = re.compile("Draft|草稿")
LATE = re.compile(r"\blate\b|之后|迟交")


def members(name: str, people: list[Person]) -> list[Person]:
    """Those whose group's files have this name. R&D is Ramp;D, or RD if it is not escaped."""
    groups = {person.group: html.unescape(person.group) for person in people if person.group}
    name = _cleaned(name)
    found = ({group for group, text in groups.items() if _cleaned(_formatted(text)) == name}
             or {group for group, text in groups.items() if _cleaned(text) == name})
    return [person for person in people if person.group in found]


def _formatted(name: str) -> str:
    """As format_string does."""
    return html.escape(re.sub(r"<[^\s>][^>]*>", "", name), quote=False)


def _cleaned(name: str) -> str:
    """As clean_filename does. A Mac stores accents apart."""
    name = re.sub(r"""[\x00-\x1f&<>"`|':\\/]""", "", name.replace("_", " "))
    return unicodedata.normalize("NFC", name).strip()
