"""Runs a command so that it can touch nothing but its scratch folder. confine.cpp does the work."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Mapping, Sequence

from .. import ROOT, Refusal
from . import compiler
from .limits import Limits, Run, run

# Not all of /usr or /etc: a container often has the project in /usr/src, and keys in /etc.
SYSTEM = ("/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/dev/urandom", "/dev/zero",
          "/nix/store")
PREFIXES = ("/", "/usr", "/usr/local")
UNDER_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include")
TOOLS = ("as", "ld", "readelf", "addr2line")


@dataclass(frozen=True)
class Confinement:
    launcher: str
    system: tuple[Path, ...]  # the programs, libraries and headers that any command may read
    mode: str = "whole"  # as confine.cpp explains
    lack: str = ""  # what this kernel cannot do

    def run(self, command: Sequence[str], limits: Limits, scratch: Path, readable: Sequence[Path],
            cwd: Path, env: Mapping[str, str]) -> Run:
        paths = map(str, [scratch, *self.system, *readable])
        return run([self.launcher, self.mode, *paths, "--", *command], limits, cwd, env)

    def require_whole(self) -> None:
        if self.lack:
            raise Refusal(f"This system cannot confine the students' code ({self.lack}), so grade "
                          "on Linux 5.13 or later with Landlock, or add DISPOSABLE=1 if this "
                          "machine holds nothing of value and will be thrown away.")


def best_confinement(launcher: str) -> Confinement:
    """As much as this kernel can do. Where that is not all, root's rights are given up as well."""
    def attempt(confinement: Confinement, script: str) -> Run:
        with tempfile.TemporaryDirectory(dir=Path(launcher).parent) as scratch:
            return confinement.run(["/bin/sh", "-c", script, launcher, __file__], Limits(),
                                   Path(scratch), [], ROOT, {})

    whole = Confinement(launcher, _system_files())
    tried = attempt(whole, "true")
    if tried.succeeded:
        return whole
    lack = tried.output.strip().removeprefix("cannot confine: ") or f"exit code {tried.status}"
    as_nobody = replace(whole, mode="nobody", lack=lack)
    if attempt(as_nobody, 'test -r "$0" && test -r "$1"').succeeded:
        return as_nobody
    return replace(as_nobody, mode="partly")


def _system_files() -> tuple[Path, ...]:
    """The usual places, and those of this compiler, but none that has the user's files in it."""
    command = compiler.command()
    programs = [Path(found) for name in (command[0], *TOOLS) if (found := shutil.which(name))]
    prefixes = [*map(Path, PREFIXES), *(program.resolve().parent.parent for program in programs)]
    paths = [*map(Path, SYSTEM), *programs, *_searched_by(command),
             *(Path(word) for word in command if os.path.isfile(word)),
             *(prefix / name for prefix in prefixes for name in UNDER_A_PREFIX),
             *map(Path, filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")))]
    private = (ROOT, Path(os.path.expanduser("~")).resolve())
    return tuple(path for path in dict.fromkeys(Path(os.path.realpath(path)) for path in paths)
                 if os.path.exists(path) and not any(own.is_relative_to(path) for own in private))


def _searched_by(command: list[str]) -> list[Path]:
    """The folders in which the compiler looks for its programs, libraries and headers."""
    def said(*options: str) -> str:
        return os.fsdecode(subprocess.run(
            [*command, *options], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, env={**os.environ, "LC_ALL": "C"}).stdout)

    lists = re.findall(r"^(?:programs|libraries): =(.*)", said("-print-search-dirs"), re.MULTILINE)
    headers = said("-E", "-v", "-x", "c++", "-").partition("search starts here:")[2]
    return [Path(name) for name in ":".join(lists).split(":")
            + re.findall(r"^ (.+)", headers.partition("End of search")[0], re.MULTILINE) if name]
