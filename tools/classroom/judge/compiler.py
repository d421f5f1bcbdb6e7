"""Finds the compiler, and refuses a system on which the checker would blame correct code."""

import os
import re
import shlex
import shutil
import subprocess
import sys

from .. import ELSEWHERE, NEEDS_LINUX, ROOT, Refusal

CHECKER = ROOT / "common" / "checker"
OLDEST_LIBSTDCXX = 11


def command() -> list[str]:
    """The command that CXX and CXXFLAGS make."""
    return bare_command() + words_of("CXXFLAGS")


def cxx_flags() -> list[str]:
    """For the tested code."""
    return ["-std=c++20", *words_of("CXXFLAGS"), *flags_for("compile-cxx")]


def flags_for(use: str) -> list[str]:
    lines = (CHECKER / "flags.txt").read_text().splitlines()
    return next(line.split()[1:] for line in lines if line.startswith(f"{use}: "))


def bare_command() -> list[str]:
    """For the checker's own build, which flags that are meant for the tested code could break."""
    return words_of("CXX") or ["c++"]


def identity() -> bytes:
    """Differs between compilers and between their versions."""
    words = bare_command()
    if not shutil.which(words[0]):
        return b""
    return str(words).encode() + subprocess.run([*words, "--version"], capture_output=True).stdout


def require_suitable() -> None:
    """The checker replaces parts of glibc and libstdc++, so it is blind to any other library."""
    if sys.platform != "linux":
        raise Refusal(NEEDS_LINUX)
    words = command()
    if not shutil.which(words[0]):
        raise Refusal(f"There is no C++ compiler called '{words[0]}', so install g++, name "
                      f"another with CXX=..., or {ELSEWHERE}.")
    probe = subprocess.run([*words, "-std=c++20", "-E", "-dM", "-x", "c++", "-"],
                           input="#include <version>\n", capture_output=True, errors="replace",
                           encoding="utf-8")
    if probe.returncode != 0:
        raise Refusal(f"{probe.stderr}'{shlex.join(words)}' cannot compile C++20, so check CXX "
                      f"and CXXFLAGS, or {ELSEWHERE}.")
    if need := _unmet_need(dict(re.findall(r"^#define (\w+) ?(.*)", probe.stdout, re.MULTILINE))):
        raise Refusal(f"The exercises need {need}, which '{shlex.join(words)}' does not use, so "
                      f"name a recent g++ with CXX=..., or {ELSEWHERE}.")


def _unmet_need(macros: dict[str, str]) -> str:
    if "__GLIBC__" not in macros or "__LP64__" not in macros:
        return "the 64-bit glibc"
    if int(macros.get("_GLIBCXX_RELEASE", 0)) < OLDEST_LIBSTDCXX:
        return f"libstdc++ {OLDEST_LIBSTDCXX} or later"
    return ""


def words_of(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise Refusal(f"{variable} cannot be split into words: {error}.") from None
