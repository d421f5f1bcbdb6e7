"""Gives the verdict on one answer. The learner's loop, grading and test-exercises all use it."""

import codecs
import json
import os
import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Mapping, Optional, Sequence

from .. import ROOT, Refusal
from ..catalog import CAPSTONE, Exercise, Part
from ..includes import included_by
from . import known_right
from .limits import Limits, run
from .toolchain import Toolchain
from .verdict import Verdict, compile_failure, read_story, run_failure, shortened

MAX_ANSWER_BYTES = 1 << 20
WARNINGS = ("-Wall", "-Wextra")
REPLAY_VARIABLES = ("TEST", "SEED", "FIRST_SEED", "SCHEDULES")


@dataclass(frozen=True)
class Answer:
    name: str  # how messages refer to the file
    source: bytes

    @staticmethod
    def read(path: Path) -> "Answer":
        with path.open("rb") as file:
            return Answer(shown(path), file.read(MAX_ANSWER_BYTES + 1))


def shown(path: Path) -> str:
    """The path as the user would type it in the project's root."""
    return str(path.relative_to(ROOT) if path.is_relative_to(ROOT) else path)


@dataclass(frozen=True)
class Checker:
    toolchain: Toolchain
    limits: Limits = Limits()
    warnings: tuple[str, ...] = WARNINGS

    def check(self, exercise: Exercise, answer: Answer,
              replay: Optional[Mapping[str, str]] = None) -> Verdict:
        """Runs the cases under the checker, up to the first failure.

        `replay` may hold the REPLAY_VARIABLES of an earlier failure, which is then tried first.
        """
        validate_replay(replay or {}, exercise.cases())
        return self._judge(exercise, answer, replay or {}, every_promise=False)

    def check_every_promise(self, exercise: Exercise, answer: Answer) -> Verdict:
        """The verdict of `check`, with all the promises that the answer keeps and breaks.

        An answer that is refused, or does not compile, has none of either.
        """
        return self._judge(exercise, answer, {}, every_promise=True)

    def _judge(self, exercise: Exercise, answer: Answer, replay: Mapping[str, str],
               every_promise: bool) -> Verdict:
        if objection := _objection(exercise, answer):
            return Verdict(False, objection)
        with tempfile.TemporaryDirectory(dir=self.toolchain.folder) as folder:
            attempt = _Attempt(self, exercise, answer, Path(folder),
                               answer_flags(answer, Path(folder)))
            verdict = attempt.judge(replay)
            if every_promise:
                verdict = attempt.with_every_promise(verdict)
        if not verdict.passed:
            known_right.require_it_to_pass(self.toolchain)
        return verdict

    def limits_for(self, exercise: Exercise) -> Limits:
        """A capstone has the cases of several exercises, and gets the time of three."""
        times = 3 if exercise.optional == CAPSTONE else 1
        return replace(self.limits, cpu_seconds=times * self.limits.cpu_seconds,
                       wall_seconds=times * self.limits.wall_seconds)


def answer_flags(answer: Answer, folder: Path) -> list[str]:
    """A copy is compiled, so that the verdict is about these very bytes. #line keeps the name."""
    line = os.fsencode(f"#line 1 {json.dumps(answer.name, ensure_ascii=False)}\n")
    (folder / "answer.hpp").write_bytes(line + answer.source.removeprefix(codecs.BOM_UTF8))
    return [f"-I{folder}", '-DANSWER="answer.hpp"']


def environment(folder: Path, replay_command: str, replay: Mapping[str, str]) -> dict[str, str]:
    """All that code under the checker sees, so that no setting of the user's changes a verdict."""
    return {"PATH": os.environ.get("PATH", os.defpath),
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "REPLAY_COMMAND": replay_command, "STORY_FILE": str(folder / "story.json"), **replay}


@dataclass(frozen=True)
class _Attempt:
    """One answer on its way through a check, in a scratch folder of its own."""

    checker: Checker
    exercise: Exercise
    answer: Answer
    folder: Path
    flags: list[str]

    def judge(self, replay: Mapping[str, str]) -> Verdict:
        source = Path(shown(self.exercise.folder / "check.cpp"))
        searched = []
        for part in self.exercise.parts():
            built = self.checker.toolchain.build_check(
                source, self.folder / "check", [*self.checker.warnings, *self.flags, *part.flags])
            if b"main" in self.answer.source and _defines_main(self.folder / "check.o"):
                return Verdict(False, "has a main(): remove it, because the check has its own")
            if not built.succeeded:
                return compile_failure(built, self.answer.name, self.answer.source,
                                       f"make exercise-{self.exercise.id}")
            printed = shortened(built.output)
            cases = [case for case in part.cases if replay.get("TEST", case) == case]
            verdict = self._run(part, cases, replay) if replay and cases else Verdict(True, "")
            if verdict.passed:
                printed += verdict.details
                verdict = self._run(part, part.cases, {})
            if not verdict.passed:
                return replace(verdict, details=printed + verdict.details)
            searched.append(verdict.searched)
        return Verdict(True, "passed", printed, searched=" ".join(searched))

    def with_every_promise(self, first: Verdict) -> Verdict:
        """Each case after the first failure gets a process, so that it cannot cost the others."""
        cases = self.exercise.cases()
        if first.passed or first.cause not in cases:
            return replace(first, kept=tuple(cases) if first.passed else ())
        broken = [first]
        for case in cases[cases.index(first.cause) + 1:]:
            verdict = self._run(Part([], [case]), [case], {"TEST": case})
            broken += [] if verdict.passed else [replace(verdict, cause=case)]
        kept = [case for case in cases if all(case != each.cause for each in broken)]
        return replace(first, kept=tuple(kept), broken=tuple(broken))

    def _run(self, part: Part, cases: Sequence[str], replay: Mapping[str, str]) -> Verdict:
        """A pass needs proof that every one of `cases` ran to its end."""
        receipt = self.folder / "receipt"
        receipt.write_text("")
        env = {**environment(self.folder, f"make exercise-{self.exercise.id}", replay),
               "CHECK_RECEIPT": str(receipt), "SCHEDULE_EVERY_CASE": "1",
               "CHECK_IN_HALVES": "1" if part.flags else ""}
        ran = run([str(self.folder / "check"), "--minimal", "--no-colors", "--abort-after=1"],
                  self.checker.limits_for(self.exercise), self.folder, env)
        events = receipt.read_text(errors="replace").splitlines() if receipt.is_file() else []
        unproven = [case for case in cases if f"passed {case}" not in events]
        if ran.succeeded and cases and not unproven:
            printed = ran.output.partition("[scheduler] ")[0] if replay else ""
            return Verdict(True, "passed", shortened(printed),
                           searched=ran.output.rpartition("[scheduler] ")[2].partition("\n")[0])
        case = next((case for case in unproven if f"started {case}" in events), "")
        return run_failure(ran, case, read_story(self.folder / "story.json"), "SEED" in replay)


def _defines_main(compiled: Path) -> bool:
    """Asks the object file, since a main() in a comment or behind an #ifdef does no harm."""
    return b" T main\n" in subprocess.run(["nm", "-g", compiled], capture_output=True).stdout


def make_command(target: str, variables: Mapping[str, str]) -> str:
    """Quoted for the shell, and for make, which expands a $ once more."""
    return f"make {target}" + "".join(f" {name}={shlex.quote(value.replace('$', '$$'))}"
                                      for name, value in variables.items() if value)


def replay_from_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in REPLAY_VARIABLES if os.environ.get(name)}


def validate_replay(replay: Mapping[str, str], cases: Sequence[str]) -> None:
    for name, value in replay.items():
        if name != "TEST" and not re.fullmatch("[0-9]{1,19}", value):
            raise Refusal(f"{name} is '{value}', but it takes a whole number.")
        if name == "SCHEDULES" and int(value) == 0:
            raise Refusal("SCHEDULES is 0, but it takes a number from 1.")
        if name == "TEST" and cases and value not in cases:
            listing = "".join(f"\n  {case}" for case in cases)
            raise Refusal(f"TEST is '{value}', but the cases that can be replayed are:{listing}")


def _objection(exercise: Exercise, answer: Answer) -> str:
    """Why the answer is not worth compiling, if so."""
    if len(answer.source) > MAX_ANSWER_BYTES:
        return "is larger than 1 MiB"
    if b"\0" in answer.source:
        return "is not plain text: save it as UTF-8"
    for header in included_by(answer.source):
        if ROOT / header not in exercise.allowed_headers():
            return f"includes {header}, which is not under 'You may use' in the exercise's README"
    return ""
