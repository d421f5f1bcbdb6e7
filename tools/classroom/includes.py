"""Reads the project's own sources, to know what they depend on. For answers, see screening.py."""

import functools
import os
import re
from pathlib import Path

from . import ROOT

# Each may end with the text, so that one that is never closed is not searched for again and again.
LEXEME = re.compile(r"""(?P<hidden> R"(?P<tag>[^()\s\\"]{0,16})\( .*? (?:\)(?P=tag)"|\Z)
                                  | /\* .*? (?:\*/|\Z) | //(?:\\\r?\n|[^\n])* )
                      | "[^"\\\n]*(?:\\.[^"\\\n]*)*"? | '\\?.' """, re.VERBOSE | re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)


def code_in(text: str) -> str:
    """C++ without its comments and raw strings, in which anything may start a line."""
    return LEXEME.sub(lambda found: " " if found["hidden"] else found[0], text)


def code_of(file: Path) -> str:
    return code_in(file.read_text(encoding="utf-8-sig", errors="replace"))


def with_includes(files: list[Path]) -> list[Path]:
    """These files of the project, and all of its headers that they include, directly or not."""
    found = list(files)
    for file in found:  # The list grows as it is read.
        for name in _included_by(file.read_bytes()):
            for folder in (ROOT, file.parent):
                header = Path(os.path.normpath(folder / name))
                if header not in found and header.is_file():
                    found.append(header)
    return found


@functools.cache
def _included_by(source: bytes) -> list[str]:
    return INCLUDE.findall(code_in(source.decode("utf-8-sig", errors="replace")))
