"""Takes the comments and the spacing out of C++, so that two answers can be compared."""

import codecs
import re

TOKEN = re.compile(rb"""
    (?P<comment> //(?:\\\r?\n|[^\r\n])* | /\*.*?(?:\*/|\Z) )
  | (?P<text> R"(?P<mark>[^(\s]{0,16})\(.*?(?:\)(?P=mark)"|\Z) | "(?:\\.|[^"\\\n])*"? )
  | '(?:\\.|[^'\\\n])*'? | \d[\w']* | \w+ | [^\s\0]
""", re.VERBOSE | re.DOTALL)


def bare(source: bytes) -> bytes:
    """The tokens, with a space between them. A starter with a name on top is still the starter."""
    tokens = TOKEN.finditer(source.removeprefix(codecs.BOM_UTF8))
    return b" ".join(token[0] for token in tokens if not token["comment"])


def without_prose(source: bytes) -> bytes:
    """Without the comments and the strings' text, where a name may be. Lines keep their numbers."""
    def replacement(token: re.Match[bytes]) -> bytes:
        line_ends = b"\n" * token[0].count(b"\n")
        if token["comment"]:
            return line_ends
        return b'"..."' + line_ends if token["text"] else token[0]

    return TOKEN.sub(replacement, source)
