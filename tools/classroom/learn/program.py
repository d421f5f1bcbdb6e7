"""`make check`: puts any program with a main() under the checker."""

import re
import shlex
import tempfile
from pathlib import Path
from typing import Mapping, Sequence

from .. import Refusal
from ..judge.checker import Answer, Checker, environment, make_command, shown, validate_replay
from ..judge.limits import Run, run
from ..judge.verdict import Verdict, compile_failure, headline, read_story, story_text
from .story import page_for_program, write_page

CANNOT_FINISH = 2  # the checker's exit code when it has to stop a run
KEEP_IT_SMALL = ("\nThe checker runs a program hundreds of times. If this one is only large, give "
                 "it a few items\nand two or three threads, as in ARGS=\"3 2\".\n")


def build(checker: Checker, source: Path, program: Path) -> Run:
    """When `program` is run, it searches its own schedules."""
    return checker.toolchain.build_program(Path(shown(source)), program, checker.warnings)


def check(checker: Checker, source: Path, args: Sequence[str],
          replay: Mapping[str, str]) -> Verdict:
    validate_replay(replay, cases=[])
    with tempfile.TemporaryDirectory(dir=checker.toolchain.folder) as scratch:
        folder = Path(scratch)
        built = build(checker, source, folder / "program")
        if re.search(r"undefined (reference to|symbol:) [`']?main\b", built.output):
            return Verdict(False, "has no main(). To check an answer, use: make exercise-ID")
        if not built.succeeded:
            return compile_failure(built, shown(source), source.read_bytes(),
                                   _command(source, args))
        env = environment(folder, _command(source, args), replay)
        ran = run([str(folder / "program"), *args], checker.limits, Path.cwd(), env)
        story = read_story(folder / "story.json")

    details = story_text(built.output, False) + story_text(ran.output, "SEED" in replay)
    if ran.succeeded:
        printed, _, searched = details.rpartition("Searched ")
        return Verdict(True, "passed", printed, searched=f"Searched {searched.strip()}")
    if story and ran.status != CANNOT_FINISH:
        return Verdict(False, f"has a fault ({headline(story)})", details, story=story)
    reason = ran.exceeded or (headline(story) if story else f"exit code {ran.status}")
    if ran.exceeded or reason.startswith(("Too m", "Endless")):
        details += KEEP_IT_SMALL
    return Verdict(False, f"was stopped ({reason})", details, story=story)


def check_aloud(checker: Checker, file: str, args: str, replay: Mapping[str, str],
                build_dir: Path) -> bool:
    source = Path(file).expanduser().resolve()
    if not file or not source.is_file():
        fault = f"There is no file called {file}" if file else "Name a program"
        raise Refusal(f'{fault}. For example: make check FILE=01-channel-limit/one_page.cpp '
                      'ARGS="3 2"')
    try:
        words = shlex.split(args)
    except ValueError as error:
        raise Refusal(f"ARGS cannot be split into words: {error}.") from None
    print(f"Checking {shown(source)} ...")
    page, own = page_for_program(source, build_dir), Answer.read(source)
    page.unlink(missing_ok=True)
    verdict = check(checker, source, words, replay)
    print(verdict.details_as_asked())
    if verdict.passed:
        print(f"Nothing found in {shown(source)}.\n{verdict.searched}")
    else:
        print(f"{shown(source)} {verdict.summary}.")
    if verdict.story:
        write_page(page, own.name, verdict, own)
    return verdict.passed


def _command(source: Path, args: Sequence[str]) -> str:
    return make_command("check", {"FILE": shown(source), "ARGS": shlex.join(args)})
