"""Gives the verdict on one answer. The learner's loop, grading and test-exercises all use it."""

import codecs
import json
import os
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Mapping, Optional

from . import ROOT, Refusal
from .catalog import Exercise
from .includes import included_by
from .limits import Limits, Run, run
from .toolchain import NATIVE, SCHEDULED, Half, Toolchain
from .verdict import TSAN_FRAMES, Verdict, compile_failure, run_failure, shortened

MAX_ANSWER_BYTES = 1 << 20
WARNINGS = ("-Wall", "-Wextra")
REPLAY_VARIABLES = ("TEST", "SEED", "FIRST_SEED", "SCHEDULES")
TSAN_OPTIONS = ("halt_on_error=1 detect_deadlocks=0 report_thread_leaks=0 atexit_sleep_ms=0 "
                f"report_signal_unsafe=0 print_summary=0 {TSAN_FRAMES}")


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
        """Runs the scheduled cases, then the native ones, up to the first failure.

        `replay` may hold the REPLAY_VARIABLES of an earlier failure, which is then tried first.
        """
        _validate_replay(exercise, replay or {})
        if objection := _objection(exercise, answer):
            return Verdict(False, objection)
        with tempfile.TemporaryDirectory(dir=self.toolchain.folder) as folder:
            attempt = _Attempt(self, exercise, answer, Path(folder))
            built = attempt.build(SCHEDULED)
            if not built.succeeded:
                return compile_failure(built)
            verdict = attempt.judge(replay or {})
            return replace(verdict, details=shortened(built.output) + verdict.details)


class _Attempt:
    """One answer on its way through a check, in a scratch folder of its own."""

    def __init__(self, checker: Checker, exercise: Exercise, answer: Answer, folder: Path) -> None:
        self._checker, self._exercise, self._folder = checker, exercise, folder
        # A copy is compiled, so the verdict is about these very bytes. #line keeps the real name.
        line = os.fsencode(f"#line 1 {json.dumps(answer.name, ensure_ascii=False)}\n")
        (folder / "answer.hpp").write_bytes(line + answer.source.removeprefix(codecs.BOM_UTF8))

    def build(self, half: Half) -> Run:
        flags = [*self._checker.warnings, f"-I{self._folder}", '-DANSWER="answer.hpp"']
        source = Path(shown(self._exercise.folder / "check.cpp"))
        return self._checker.toolchain.build(half, source, self._folder / half.name, flags)

    def judge(self, replay: Mapping[str, str]) -> Verdict:
        """The verdict, once the scheduled half is built."""
        scheduled, native = self._exercise.scheduled_cases(), self._exercise.native_cases()
        if replay:
            cases = [replay["TEST"]] if "TEST" in replay else scheduled
            if failure := self._run([], SCHEDULED, cases, replay):
                return failure
        if failure := self._run([], SCHEDULED, scheduled, {}):
            return failure

        launcher = self._checker.toolchain.tsan_launcher()
        if launcher is None:
            return Verdict(True, "passed; the data race check was skipped, because "
                           "ThreadSanitizer cannot start here", tsan_skipped=True)
        built = self.build(NATIVE)
        if not built.succeeded:
            return compile_failure(built)
        return self._run(launcher, NATIVE, native, {}) or Verdict(True, "passed")

    def _run(self, launcher: list[str], half: Half, cases: list[str],
             replay: Mapping[str, str]) -> Optional[Verdict]:
        """Returns the failure, or None once there is proof that every one of `cases` passed."""
        receipt = self._folder / "receipt"
        receipt.write_text("")
        env = {"PATH": os.environ.get("PATH", os.defpath),
               "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
               "REPLAY_COMMAND": f"make exercise-{self._exercise.id}",
               "CHECK_RECEIPT": str(receipt), "TSAN_OPTIONS": TSAN_OPTIONS, **replay}
        command = [*launcher, str(self._folder / half.name), "--minimal", "--no-colors"]
        if half is SCHEDULED:  # On real threads, it would make a failed CHECK throw.
            command.append("--abort-after=1")
        ran = run(command, self._checker.limits, self._folder, env)
        events = receipt.read_text(errors="replace").splitlines() if receipt.is_file() else []
        unproven = [case for case in cases if f"passed {case}" not in events]
        if ran.succeeded and cases and not unproven:
            return None
        case = next((case for case in unproven if f"started {case}" in events), "")
        return run_failure(ran, case, replayed="SEED" in replay)


def _validate_replay(exercise: Exercise, replay: Mapping[str, str]) -> None:
    for name, value in replay.items():
        if name != "TEST" and not re.fullmatch("[0-9]{1,19}", value):
            raise Refusal(f"{name} is '{value}', but it takes a whole number.")
        if name == "TEST" and value not in exercise.scheduled_cases():
            listing = "".join(f"\n  {case}" for case in exercise.scheduled_cases())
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
