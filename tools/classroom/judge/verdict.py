"""Puts what the compiler or a check printed into words that a learner can act on."""

import json
import os
import re
import signal
from dataclasses import dataclass
from pathlib import Path

from .diagnostics import first_error
from .limits import MIB, Run

DATA_RACE = "data race"
LINES_KEPT_OF_REPLAY = 5000  # room for every step that the scheduler keeps

# The test runner's rules and totals.
CLUTTER = re.compile(r"^(={10,}|\[doctest\]|\[scheduler\]|Aborting -).*\n", re.MULTILINE)
# What it puts above a story. The summary names the case already.
HEADING = re.compile(r"^.*:\d+:\nTEST CASE: .*\n((?:.+\n)*?)\n.*:\d+: ERROR: ?\n", re.MULTILINE)

# A busy or full machine can cause these failures.
MACHINE_FAULT = re.compile(r"No space left on device|Disk quota exceeded|\bKilled\b|"
                           r"cannot confine: |the scheduler cannot (get|open|start)|"
                           r"cannot execute .*fork|unable to execute command")
OUT_OF_TIME = re.compile(r"did not finish in [\d.]+ s(?! of processor)")
MAX_STORY_BYTES = 8 * MIB


@dataclass(frozen=True)
class Verdict:
    passed: bool
    summary: str  # the rest of a sentence that starts "The answer"
    details: str = ""  # what the compiler or the check printed
    cause: str = ""  # the name of the case that failed
    story: str = ""  # the failure as JSON, which docs/testing.md describes
    searched: str = ""  # for a pass, a sentence on the schedules that were tried
    compiler_output: str = ""  # all of it, where `details` has only the first error
    # Only Checker.check_every_promise fills these in. A broken promise's `cause` is its name.
    kept: tuple[str, ...] = ()
    broken: tuple["Verdict", ...] = ()

    def details_as_asked(self) -> str:
        return self.compiler_output if self.compiler_output and _verbose() else self.details

    @property
    def blames_the_machine(self) -> bool:
        return self._fails_with(MACHINE_FAULT)

    @property
    def may_be_bad_luck(self) -> bool:
        return self.blames_the_machine or self._fails_with(OUT_OF_TIME)

    def _fails_with(self, sign: re.Pattern[str]) -> bool:
        return any(not each.passed and sign.search(f"{each.summary}\n{each.details}")
                   for each in (self, *self.broken))

    @property
    def finding(self) -> str:
        """The kind of failure, such as "race" or "deadlock", if the checker told its story."""
        return str(json.loads(self.story)["kind"]) if self.story else ""


def _verbose() -> bool:
    return os.environ.get("VERBOSE", "") not in ("", "0")


def compile_failure(built: Run, name: str, source: bytes, command: str) -> Verdict:
    """`name` and `source` are of the learner's file, and `command` checks it again."""
    summary = "does not compile" + (f": the compiler {built.exceeded}" if built.exceeded else "")
    if not (first := first_error(built.output, name, source)):
        return Verdict(False, summary, shortened(built.output))
    return Verdict(False, summary,
                   f"{shortened(first)}\nFor all that the compiler said: {command} VERBOSE=1\n",
                   compiler_output=shortened(built.output, LINES_KEPT_OF_REPLAY, width=2000))


def run_failure(ran: Run, case: str, story: str, replayed: bool) -> Verdict:
    """`case` is the one that started and did not pass, if there is one."""
    text = re.sub(r"  [\w-]+/exercises/[\w-]+/check\.cpp:", "  check.cpp:",
                  HEADING.sub(r"\1", CLUTTER.sub("", ran.output), count=1))
    during = f' in "{case}"' if case else ""
    if ran.exceeded:
        summary = f"{ran.exceeded}{during}"
    elif ran.status < 0:
        summary = f"crashed ({signal.strsignal(-ran.status)}){during}"
    elif ran.status == 1 and case:
        summary = f'broke the promise "{case}"' + (f" ({headline(story)})" if story else "")
    else:
        summary = f"exited early, with code {ran.status}{during}"
    return Verdict(False, summary, story_text(text, replayed), case, story)


def read_story(path: Path) -> str:
    """The JSON that the checker wrote, or nothing if the file holds anything else."""
    try:
        with path.open("rb") as file:
            story = json.loads(file.read(MAX_STORY_BYTES).decode(errors="replace"))
        texts = [story["kind"], story["message"],
                 *(step["file"] for step in story["steps"] + story["ends"])]
        is_whole = all(isinstance(text, str) for text in texts) and story["message"].strip()
        return json.dumps(story) if is_whole else ""
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return ""


def headline(story: str) -> str:
    """One line on how it went wrong: a deadlock, a data race, or a check's own message."""
    lines = str(json.loads(story)["message"]).splitlines()
    line = lines[1] if lines[1:] and lines[0].startswith("A check failed") else lines[0]
    return shortened(line).strip().rstrip(".")


def story_text(output: str, replayed: bool) -> str:
    return shortened(output, LINES_KEPT_OF_REPLAY) if replayed else shortened(output)


def shortened(output: str, lines_kept: int = 60, width: int = 300) -> str:
    """The start and the end of long output, without what could drive a terminal."""
    lines = output.strip("\n").splitlines()
    if len(lines) > 2 * lines_kept:
        lines[lines_kept:-lines_kept] = [f"[{len(lines) - 2 * lines_kept} lines left out]"]
    return "".join(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", line[:width])
                   + "\n" for line in lines)
