"""Asks the checker to run a real program in the orders that we give it."""

import contextlib
import functools
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from tools.classroom.judge.checker import Checker
from tools.classroom.judge.running import environment
from tools.classroom.learn import program

from .graph import Choices, Follow, Story


@contextlib.contextmanager
def following(checker: Checker, source: Path) -> Iterator[Follow]:
    """The other end of this pipe is common/checker/search/given.hpp."""
    with tempfile.TemporaryDirectory(dir=checker.toolchain.folder) as scratch:
        folder = Path(scratch)
        built = program.build(checker, source, folder / "program")
        if not built.succeeded:
            raise ValueError(f"{built.output}\n{source} does not compile.")
        with subprocess.Popen([folder / "program"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              env=environment(folder, "", {"GIVEN_SCHEDULES": "1"}), cwd=folder,
                              text=True, bufsize=1) as process:

            @functools.cache
            def follow(choices: Choices) -> Story:
                assert process.stdin and process.stdout
                print(*choices, file=process.stdin)
                story: Story = json.loads(process.stdout.readline())
                return story

            yield follow
