"""`make check`: puts any program with a main() under the checker."""

import os
import re
import shlex
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Mapping, Sequence

from .. import Refusal
from ..judge.checker import Answer, Checker, make_command, shown, validate_replay
from ..judge.diagnostics import ERROR, UNDEFINED, surely_unset
from ..judge.limits import Run, run
from ..judge.running import environment
from ..judge.verdict import Verdict, compile_failure, headline, read_story, story_text
from ..language import is_chinese, say, translated
from .homework import Homework, Named, as_typed, paths_in
from .story import page_for_program, write_page

CANNOT_FINISH = 2  # the checker's exit code when it has to stop a run
KEEP_IT_SMALL = ("\nThe checker runs a program hundreds of times. If this one is only large, give "
                 "it a few items\nand two or three threads, as in ARGS=\"3 2\".\n")
NAME_EVERY_FILE = ("\nIf that is in another file, name them all, as in "
                   "FILE=\"main.cpp queue.cpp\", or name their folder.\n")
NAME_THE_HEADERS = ("\nIf that header is your own, name the folder that holds the whole program, "
                    "or say where the header is,\n"
                    "as in CXXFLAGS=-Ipath or, for C, CFLAGS=-Ipath.\n")


def build(checker: Checker, named: Named, program: Path) -> Run:
    """When `program` is run, it searches its own schedules."""
    homework = Homework.at(named)
    return checker.toolchain.build_program([Path(shown(source)) for source in homework.sources],
                                           program, [*checker.warnings, *homework.include_flags])


def check(checker: Checker, named: Named, args: Sequence[str],
          replay: Mapping[str, str]) -> Verdict:
    validate_replay(replay, cases=[])
    homework = Homework.at(named)
    if not homework.sources:
        return Verdict(False, "has no C or C++ source file. Name the folder that holds your "
                              "main(), or its files, as in: make check FILE=\"main.cpp queue.cpp\"")
    if len(mains := homework.mains()) > 1:
        return _several_programs(homework, mains, args)
    command = _command(homework.name, args)
    with tempfile.TemporaryDirectory(dir=checker.toolchain.folder) as scratch:
        folder = Path(scratch)
        built = build(checker, named, folder / "program")
        if not built.succeeded:
            return _not_built(homework, built, command)
        ran = run([str(folder / "program"), *args], checker.limits, Path.cwd(),
                  environment(folder, command, replay))
        story = read_story(folder / "story.json")

    warnings = story_text(built.output, False)
    details = warnings + story_text(ran.output, "SEED" in replay)
    if ran.succeeded and (unset := surely_unset(built.output)):
        return Verdict(False, f"has a fault (it reads {unset}, which nobody has set)", warnings)
    if ran.succeeded:
        printed, _, searched = details.rpartition("Searched ")
        return Verdict(True, "passed", printed, searched=f"Searched {searched.strip()}")
    if story and ran.status != CANNOT_FINISH:
        return Verdict(False, f"has a fault ({headline(story)})", details, story=story)
    reason = ran.exceeded or (headline(story) if story else f"exit code {ran.status}")
    if ran.exceeded or reason.startswith(("Too ", "Endless")):
        details += KEEP_IT_SMALL
    return Verdict(False, f"was stopped ({reason})", details, story=story)


def check_aloud(checker: Checker, file: str, args: str, replay: Mapping[str, str],
                build_dir: Path) -> bool:
    homework = Homework.at(paths_in(file))
    try:
        words = shlex.split(args)
    except ValueError as error:
        raise Refusal(f"ARGS cannot be split into words: {error}.") from None
    say(f"Checking {homework.name} ...")
    page = page_for_program(homework.named[0], build_dir)
    page.unlink(missing_ok=True)
    own = [Answer.read(source) for source in (homework.mains() or homework.sources)[:1]]
    verdict = check(checker, homework.named, words, replay)
    say(verdict.details_as_asked())
    if verdict.passed:
        say(f"Nothing found in {homework.name}.\n{verdict.searched}")
    else:
        # A full stop after a command would be copied with it.
        stop = "" if ": make " in verdict.summary else "。" if is_chinese() else "."
        print(f"{homework.name} {translated(verdict.summary)}{stop}")
    if verdict.story:
        write_page(page, homework.name, verdict, own[0])
    return verdict.passed


def _several_programs(homework: Homework, mains: Sequence[Path], args: Sequence[str]) -> Verdict:
    """Suggests the first, with the sources that are in no other program's folder."""
    elsewhere = [main.parent for main in mains if not mains[0].is_relative_to(main.parent)]
    needed = [source for source in homework.sources
              if source not in mains and not any(map(source.is_relative_to, elsewhere))]
    headers = [folder for folder in homework.header_folders
               if not any(source.is_relative_to(folder) for source in homework.sources)]
    tops = [folder for folder in headers if folder.parent not in headers]
    example = _command(as_typed([mains[0], *needed, *tops]), args)
    return Verdict(False, f"has {len(mains)} files with a main(). Name one, and the files that it "
                          f"needs, as in: {example}",
                   "".join(f"  {shown(main)}\n" for main in mains))


def _not_built(homework: Homework, built: Run, command: str) -> Verdict:
    undefined = UNDEFINED.findall(built.output)
    if "main" in undefined:
        return Verdict(False, "has no main(). Name the file that has it as well, as in "
                              "FILE=\"main.cpp queue.cpp\". To check an answer, use: "
                              "make exercise-ID")
    # The error is told at the user's file that it names, or else at the last one on the way to it.
    error = next(filter(None, map(ERROR.match, built.output.splitlines())), None)
    told = built.output.partition(error[0])[0] + error[0] if error else built.output
    file = max(homework.sources + homework.headers, key=lambda it: told.rfind(f"{shown(it)}:"))
    verdict = compile_failure(built, shown(file), file.read_bytes(), command)
    if error and re.search("No such file|file not found", error["text"]):
        return replace(verdict, details=verdict.details + NAME_THE_HEADERS)
    return replace(verdict, details=verdict.details + (NAME_EVERY_FILE if undefined else ""))


def _command(file: str, args: Sequence[str]) -> str:
    flags = {name: os.environ.get(name, "") for name in ("CFLAGS", "CXXFLAGS")}
    return make_command("check", {"FILE": file, "ARGS": shlex.join(args), **flags})
