"""Compares names and numbers, which course systems and students each spell in their own way."""

import itertools
import unicodedata
from typing import Iterable


def words(text: str) -> list[str]:
    """Each run of letters or of digits, and each Chinese character: lab1_张三 has four words.

    Case, full-width forms and the zeros that a spreadsheet drops from 0042 make no difference.
    """
    found: list[str] = []
    for kind, run in itertools.groupby(unicodedata.normalize("NFKC", text).casefold(), _kind):
        if kind == "wide":
            found += run
        elif kind:
            word = "".join(run)
            found.append(word.lstrip("0") or "0" if kind == "digit" else word)
    return found


def joined(parts: Iterable[str]) -> str:
    """Two numbers stay apart, so that Team 1-1 is not Team 11."""
    text = ""
    for word in parts:
        text += f" {word}" if word.isdecimal() and text[-1:].isdecimal() else word
    return text


def key(text: str) -> str:
    """The same for "O'Neil, Zoë" and for "oneilzoë"."""
    return joined(words(text))


def is_wide(word: str) -> bool:
    """Whether it is Chinese, Japanese or Korean."""
    return unicodedata.east_asian_width(word[0]) == "W"


def _kind(character: str) -> str:
    if character.isdecimal():
        return "digit"
    if unicodedata.category(character)[0] not in "LM":  # In Hindi or Thai, a vowel is a mark.
        return ""
    return "wide" if is_wide(character) else "letter"
