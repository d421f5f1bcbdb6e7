"""Asks the compiler what an answer includes, defines and uses, so that a pass has to be earned.

A comment, a string or a name of the answer's own is never held against it.
"""

import codecs
import json
import os
import re
import secrets
from pathlib import Path
from typing import Iterable, Sequence

from .. import ROOT
from ..catalog import Exercise
from ..includes import INCLUDE, code_in, code_of
from .builder import Builder
from .limits import MIB, Run

BEGINS, ENDS = "#pragma the_answer_begins", "#pragma the_answer_ends"
MAX_EXPANDED_BYTES = 16 * MIB

# More than the names of the macros that a text defines or undefines, whatever comments it has.
MAYBE_A_MACRO = re.compile(r"(?:define|undef|\*/)(?=\s*([A-Za-z_$][\w$]*))", re.ASCII)
SPLICE = re.compile(r"\\[ \t\f\v]*(?:\r\n?|\n)")
MACRO = re.compile(r"^#(?:define|undef) ([\w$]+).*", re.MULTILINE)
DENIED = re.compile(r"fatal error: (?:cannot open file ')?(.+?)'?: Permission denied")

# These mean nothing but to the checker: its files, its hooks and the linker's names for its code.
MEANS = re.compile(r"CHECK_RECEIPT|STORY_FILE|story\.json|__tsan_\w+|no_sanitize\w*|preinit_array|"
                   r"disable_sanitizer_instrumentation|_ZN\w?(?:5pools7testing|7doctest)\w*")
# An answer may have its own things of these names. What goes with each cannot compile beside a
# declaration that would add to the checker's, or be called in its place.
NAMES = {"doctest": "struct {0};", "testing": "namespace pools {{ struct {0}; }}",
         "explore": "int {0}; inline int {0}_found = {0};"}
CHECKERS_FUNCTION = re.compile(r"(?!_Z)\w+|_ZN\w?(?:5pools7testing|7doctest)\w*")

NOT_ALLOWED = "includes {}, which is not under 'You may use' in the exercise's README"
REACHES = "uses {}, which belongs to the checker: remove it (for a test of your own, use assert)"
REPLACES = "defines {}, which the checker needs for itself: give yours another name"
HAS_MAIN = "has a main(): remove it, because the check has its own"


class Objection(Exception):
    """The answer is refused. The message is the rest of a sentence that starts "The answer"."""


class Screen:
    """Writes the copy of an answer that its check includes, and objects to what it may not do."""

    def __init__(self, exercise: Exercise, name: str, source: bytes, builder: Builder) -> None:
        self._exercise, self._builder = exercise, builder
        self._copy = builder.folder / "answer.hpp"
        # With a name that it knew, __has_include would tell an answer when it is being screened.
        self._output = builder.folder / secrets.token_hex(8)
        # A copy is compiled, so that the verdict is about these very bytes. #line keeps the name.
        self._text = (os.fsencode(f"#line 1 {json.dumps(name, ensure_ascii=False)}\n")
                      + source.removeprefix(codecs.BOM_UTF8) + b"\n\n")
        # What the starter and the allowed headers use, an answer may use too.
        self._given = "\n".join(map(code_of, [exercise.starter, *exercise.allowed_headers()]))
        self._misused = ""
        self.flags = [f"-I{builder.folder}", f'-DANSWER="{self._copy.name}"']

    def before_compiling(self, command: Sequence[str]) -> Run:
        """`command` lacks only what to make. Returns the preprocessor's run, which may fail."""
        macros = set(MAYBE_A_MACRO.findall(SPLICE.sub("", self._text.decode("latin-1"))))
        own = macros - set(MACRO.findall(self._given))  # The check may read the starter's.
        # An answer can upset these pragmas, so they do only until its macros are known.
        push, pop = ("".join(f'#pragma {verb}_macro("{name}")\n' for name in own)
                     for verb in ("push", "pop"))
        self._write_copy(f"{push}{BEGINS}\n", f"{ENDS}\n{pop}")
        # With the precompiled header it is quicker, but the macros in that are not shown.
        options = ["-P", "-dD", "-dI", "-MD", "-MF", f"{self._output}.d", "-MT", "all",
                   *([] if macros else ["-fpch-preprocess"])]
        ran = self._builder.run([*command, "-E", "-w", *options, "-o", str(self._output)])
        if denied := DENIED.search(ran.output):
            raise Objection(NOT_ALLOWED.format(denied[1].removeprefix(f"{ROOT}/")))
        if not ran.succeeded:
            return ran
        before, answer, _ = self._expanded()
        self._require_allowed_headers(answer)
        if means := set(MEANS.findall(re.sub(r'"\s*"', "", answer))) - _words(self._given):
            raise Objection(REACHES.format(min(means)))
        self._misused = self._name_misused(command, answer)
        self._write_copy("", _undoing(before, answer, own) if macros else "")
        return ran

    def after_linking(self) -> None:
        """A program's own function takes the place of any library's that has its name."""
        if self._misused:
            raise Objection(REACHES.format(self._misused))
        replaced = self._builder.replaced_functions()
        if "main" in replaced:
            raise Objection(HAS_MAIN)
        if replaced := set(filter(CHECKERS_FUNCTION.fullmatch, replaced)):
            in_check = _words("\n".join(map(code_of, self._exercise.sources())))
            if replaced := replaced - in_check - _words(self._given):
                raise Objection(REPLACES.format(min(replaced)))

    def _write_copy(self, before: str, after: str) -> None:
        self._copy.write_bytes(before.encode("latin-1") + self._text + after.encode("latin-1"))

    def _expanded(self) -> tuple[str, str, str]:
        """What comes before the answer, the answer with all that it includes, and the rest."""
        if self._output.stat().st_size > MAX_EXPANDED_BYTES:
            raise Objection(f"is larger than {MAX_EXPANDED_BYTES // MIB} MiB once its macros are "
                            "expanded")
        before, _, rest = self._output.read_bytes().decode("latin-1").partition(BEGINS)
        answer, _, after = rest.rpartition(ENDS)
        return before, answer, after

    def _require_allowed_headers(self, answer: str) -> None:
        """A header that the check has included already is named by the answer, but not opened."""
        rule = os.fsdecode(Path(f"{self._output}.d").read_bytes()).partition(":")[2]
        opened = [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word)
                  for word in re.findall(r"(?:\\.|[^\s\\])+", rule)]
        named = [os.fsdecode(name.encode("latin-1")) for name in INCLUDE.findall(code_in(answer))]
        for name in [*self._outside(named, self._exercise.allowed_headers()),
                     *self._outside(opened, [self._copy, *self._builder.readable])]:
            raise Objection(NOT_ALLOWED.format(name.removeprefix(f"{ROOT}/")))

    def _outside(self, names: Iterable[str], permitted: Sequence[Path]) -> list[str]:
        """Those that are files, but neither the system's nor among the permitted ones."""
        own = {os.path.realpath(path) for path in permitted}
        files = {name: os.path.realpath(ROOT / name) for name in names}
        return [name for name, file in files.items() if os.path.isfile(file) and file not in own
                and not self._builder.is_system_file(file)]

    def _name_misused(self, command: Sequence[str], answer: str) -> str:
        """An answer that means its own thing by a name still compiles when that is renamed."""
        names = [name for name in NAMES if name in answer
                 and name in _words(answer) - _words(self._given)]
        if not names:
            return ""
        self._builder.run([*command, "-E", "-w", "-fpch-preprocess", "-o", str(self._output)])
        before, answer, after = self._expanded()
        for name in names:
            other = f"{name}_{self._output.name}"
            renamed = re.sub(rf"\b{name}\b", other, answer) + NAMES[name].format(other)
            self._output.write_bytes(f"{before}{renamed}{after}".encode("latin-1"))
            if not self._builder.accepts_preprocessed(self._output):
                return "pools::testing" if name == "testing" else name
        return ""


def _undoing(before: str, answer: str, own: set[str]) -> str:
    """Lines that give the check its macros back, and take the answer's own away."""
    earlier = {found[1]: found[0] for found in MACRO.finditer(before)}
    return "".join(f"#undef {name}\n{earlier.get(name, '')}\n"
                   for name in dict.fromkeys(MACRO.findall(answer))
                   if name in earlier or name in own)


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))
