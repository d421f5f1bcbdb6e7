"""Turns the programs in docs/play/puzzles, and their graphs, into puzzles.js and puzzles.md."""

import configparser
import difflib
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Optional

from tools.classroom import ROOT
from tools.classroom.judge.checker import Checker, shown

from . import PLAY, sheet
from .follower import following
from .graph import State, Step, explore, places_of, steps_of

SCRIPT = PLAY / "puzzles.js"
TEXTS = ("title", "setting", "promise", "hint", "why", "mend")
ROW = ("thread", "action", "object", "other", "value", "line", "found")
GLOBAL = re.compile(r"^(?:std::)?([\w<>]+) (\w+)(?: = (\w+))?;", re.MULTILINE)


def folders() -> list[Path]:
    return sorted(PLAY.glob("puzzles/[0-9][0-9]-*"))


def files(checker: Checker) -> dict[Path, str]:
    """What `make pages` writes."""
    with ThreadPoolExecutor(checker.toolchain.jobs) as pool:
        puzzles = list(pool.map(lambda folder: puzzle(checker, folder), folders()))
    lines = [json.dumps(made, ensure_ascii=False, separators=(",", ":")) for made in puzzles]
    script = ("// `make pages` writes this file from the folder puzzles. Do not edit it.\n"
              "/** @type {Puzzle[]} */\nconst PUZZLES = [\n" + ",\n".join(lines) + "\n];\n")
    return {SCRIPT: script,
            **{page: sheet.markdown(puzzles, language) for language, page in sheet.PAGES.items()}}


def puzzle(checker: Checker, folder: Path) -> dict[str, Any]:
    texts = configparser.ConfigParser(interpolation=None)
    texts.read_string((folder / "text.ini").read_text("utf-8"))
    about = texts.defaults()
    broken, mended = (_graph(checker, folder / name) for name in ("broken.cpp", "mended.cpp"))
    if not any("failure" in state for state in broken["states"]):
        raise ValueError(f"No order breaks {broken['file']}.")
    if any("failure" in state for state in mended["states"]):
        raise ValueError(f"An order breaks {mended['file']}.")
    changes = difflib.SequenceMatcher(None, broken["source"].split("\n"),
                                      mended["source"].split("\n")).get_opcodes()
    mended["added"] = [line + 1 for change, _, _, first, end in changes if change != "equal"
                       for line in range(first, end)]
    return {"id": folder.name[3:], "lesson": about["lesson"], "command": about["command"],
            "reading": _reading(about["lesson"]), "threads": about["threads"].split(", "),
            "text": {language: {key: texts[language][key].replace("\n", " ") for key in TEXTS}
                     for language in ("en", "zh")},
            "broken": broken, "mended": mended}


def _reading(lesson: str) -> Optional[dict[str, dict[str, str]]]:
    """The lesson's title and page in each language. A puzzle may name one that is not here."""
    for english in sorted(ROOT.glob("[0-9][0-9]-*/README.md")):
        if lesson in (english.parent.name, english.parent.name[:2], english.parent.name[1]):
            chinese = english.with_name("README.zh.md")
            return {"en": _page(english), "zh": _page(chinese if chinese.exists() else english)}
    return None


def _page(readme: Path) -> dict[str, str]:
    heading = readme.read_text("utf-8").partition("\n")[0]
    return {"title": re.sub(r"^# (\d+ · )?", "", heading),
            "page": f"../../{readme.parent.name}/{readme.name}"}


def _graph(checker: Checker, program: Path) -> dict[str, Any]:
    """graph.js describes the result."""
    with following(checker, program) as follow:
        states = explore(follow)
    source = program.read_text("utf-8")
    shared = GLOBAL.findall(source)
    variables = {name for _, name, value in shared if value}
    table: dict[tuple[Any, ...], int] = {}

    def indexes(steps: list[Step]) -> list[int]:
        return [table.setdefault(tuple(step[key] for key in ROW), len(table))
                for step in steps
                if step["action"] not in ("read", "write") or step["object"] in variables]

    opening = indexes(steps_of(states[0].story))
    packed = [{"places": indexes(places_of(state.story)),
               "moves": [[to, *indexes(steps)] for to, steps in state.moves],
               **_failure(program, state)} for state in states]
    return {"file": shown(program), "source": source, "added": [], "shared": shared,
            "steps": list(table), "opening": opening, "states": packed}


def _failure(program: Path, state: State) -> dict[str, str]:
    kind, message = state.story["kind"], state.story["message"]
    if kind == "none":
        return {}
    if kind == "deadlock" or "assert" in message.lower():
        return {"failure": "deadlock" if kind == "deadlock" else "assert"}
    raise ValueError(f"A puzzle breaks by a deadlock or an assert, but in {program}: {message}")
