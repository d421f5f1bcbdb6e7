"""Finds the one-page programs, and applies the change with which each README breaks its page."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BREAK_IT = re.compile(
    r'^```diff\n(?P<diff>.*?)^```$.*?'
    r'^```console\n\$ make one-page-\d+ ARGS="[^"]*"\n(?P<output>.*?)^```$',
    re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class BrokenPage:
    source: str  # one_page.cpp, after the change
    output: str  # what the README says that it then prints


def one_pages() -> list[Path]:
    return sorted(ROOT.glob("[0-9][0-9]-*/one_page.cpp"))


def break_it(page: Path) -> BrokenPage:
    """Follows the README beside `page`: its ```diff block, and the ```console block after that."""
    readme = page.with_name("README.md")
    found = BREAK_IT.search(readme.read_text(encoding="utf-8"))
    if not found:
        raise ValueError(f"{readme} has no diff block with a run of the page after it")
    source = apply_diff(page.read_text(encoding="utf-8"), found["diff"])
    return BrokenPage(source, found["output"])


def apply_diff(source: str, diff: str) -> str:
    """`diff` is one hunk with no header. Its old lines must be in `source` once, at any indent."""
    old = [line[1:].strip() for line in diff.splitlines() if not line.startswith("+")]
    new = [line[1:] for line in diff.splitlines() if not line.startswith("-")]
    lines = source.splitlines()
    stripped = [line.strip() for line in lines]
    places = [n for n in range(len(lines)) if stripped[n:n + len(old)] == old]
    if len(places) != 1:
        raise ValueError(f"this change fits in {len(places)} places, not in one:\n{diff}")
    lines[places[0]:places[0] + len(old)] = new
    return "\n".join(lines) + "\n"
