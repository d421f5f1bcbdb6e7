"""Finds the files of a program from what was typed after FILE=: files, folders or patterns."""

import glob
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence, Union

from .. import Refusal
from ..judge.checker import shown

SOURCE_SUFFIXES = (".c", ".cpp", ".cc", ".cxx", ".c++", ".C")
HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".h++", ".inl", ".tpp")
USUAL_HEADER_FOLDERS = ("include", "inc", "../include", "../inc")
MOST_FILES = 5000  # in one folder, of any kind
EXAMPLE = 'make check FILE=01-channel-limit/one_page.cpp ARGS="3 2"'

COMMENT_OR_TEXT = re.compile(r'//.*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\\n])*"')
MAIN = re.compile(r"^(?:(?:int|void|auto|signed|int32_t)\s+)?main\s*\([^;]*?\{", re.MULTILINE)
INCLUDED = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)

Named = Union[Path, Sequence[Path]]


@dataclass(frozen=True)
class Homework:
    named: tuple[Path, ...]  # the files and folders that the user gave
    sources: tuple[Path, ...]
    headers: tuple[Path, ...]
    header_folders: tuple[Path, ...]

    @staticmethod
    def at(named: Named) -> "Homework":
        paths = (named,) if isinstance(named, Path) else tuple(named)
        sources: list[Path] = []
        headers: list[Path] = []
        folders: list[Path] = []
        for path in paths:
            if path.is_dir():
                files = list(_files_under(path))
                sources += [file for file in files if file.suffix in SOURCE_SUFFIXES]
                headers += [file for file in files if file.suffix in HEADER_SUFFIXES]
                folders += [folder for header in headers for folder in reversed(header.parents)
                            if folder.is_relative_to(path)]
            elif path.suffix in HEADER_SUFFIXES and len(paths) > 1:
                headers.append(path)
                folders.append(path.parent)
            else:
                sources.append(path)
            home = path if path.is_dir() else path.parent
            folders += [home, *((home / name).resolve() for name in USUAL_HEADER_FOLDERS)]
        # A source that another one includes would be defined twice.
        included = {(file.parent / name).resolve() for file in sources + headers
                    for name in INCLUDED.findall(_text_of(file))}
        return Homework(paths,
                        tuple(file for file in dict.fromkeys(sources) if file not in included),
                        (*headers, *(file for file in sources if file in included)),
                        tuple(folder for folder in dict.fromkeys(folders) if folder.is_dir()))

    @property
    def name(self) -> str:
        """As it would be typed after FILE=."""
        return as_typed(self.named)

    @property
    def include_flags(self) -> list[str]:
        """Not -I, with which a student's semaphore.h would take the place of the system's."""
        return [word for folder in self.header_folders for option in ("-iquote", "-idirafter")
                for word in (option, shown(folder))]

    def mains(self) -> list[Path]:
        return [source for source in self.sources if _defines_main(source)]


def as_typed(paths: Sequence[Path]) -> str:
    return shown(paths[0]) if len(paths) == 1 else shlex.join(map(shown, paths))


def paths_in(typed: str) -> list[Path]:
    """Spaces divide the paths, unless they are quoted or belong to a path that exists."""
    if not typed.strip():
        raise Refusal(f"Name a program. For example: {EXAMPLE}")
    if whole := _matches(typed):
        return whole
    try:
        words = shlex.split(typed)
    except ValueError:  # An apostrophe in a name.
        words = typed.split()
    paths: list[Path] = []
    while words:
        count = _words_in_a_path(words)
        if not count:
            end = next((n for n in range(len(words)) if _words_in_a_path(words[n:])), len(words))
            missing = " ".join(words[:end])
            raise Refusal(f"There is no file called {missing}. For example: {EXAMPLE}")
        paths += _matches(" ".join(words[:count]))
        del words[:count]
    return paths


def _words_in_a_path(words: list[str]) -> int:
    """The most of the first words that make a path that exists, or 0."""
    return next((n for n in range(len(words), 0, -1) if _matches(" ".join(words[:n]))), 0)


def _matches(word: str) -> list[Path]:
    word = os.path.expanduser(word)
    return [Path(path).resolve() for path in ([word] if os.path.exists(word) else
                                              sorted(glob.glob(word)))]


def _files_under(top: Path) -> Iterator[Path]:
    """Leaves out what is hidden, and CMake's own test programs, each of which has a main()."""
    count = 0
    for folder, below, names in os.walk(top):
        below[:] = sorted(name for name in below if name[0] != "." and name != "CMakeFiles")
        count += len(names) + 1
        if count > MOST_FILES:
            raise Refusal(f"{shown(top)} holds more than {MOST_FILES} files. Name the folder of "
                          "one program, or its files.")
        files = (Path(folder, name) for name in sorted(names) if name[0] != ".")
        yield from filter(Path.is_file, files)


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise Refusal(f"{shown(path)} cannot be read: {error.strerror}.") from None


def _defines_main(source: Path) -> bool:
    """One that stands under an #if does not count: only the compiler can tell if it is there."""
    code = COMMENT_OR_TEXT.sub("", _text_of(source))
    return any(len(re.findall(r"#\s*if", code[:main.start()])) ==
               len(re.findall(r"#\s*endif", code[:main.start()])) for main in MAIN.finditer(code))
