"""Compiles and links the code that is to be tested: a check with its answer, or a program."""

import functools
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Optional, Sequence

from .. import ROOT
from . import compiler
from .confinement import Confinement
from .limits import Limits, Run, run

COMPILER_LIMITS = Limits(cpu_seconds=60, wall_seconds=300, memory_mib=2048)
# These of the checker's flags cost the library something that correct code may need: std::mutex its
# constexpr constructor, and a semaphore its waits for a floating-point time. The errors show which.
DISPENSABLE = {"-D_GTHREAD_USE_MUTEX_INIT_FUNC": r"(?s)const(init|expr|ant).*mutex",
               "-D_GLIBCXX_USE_POSIX_SEMAPHORE": r"_M_try_acquire_until_impl"}
LIST_SYMBOLS = ("readelf", "--dyn-syms", "--wide")
FUNCTION = re.compile(r" (?:I?FUNC|NOTYPE) +(\w+) +\w+ +(\w+) (\w+)")  # binding, section, name


# It gets the compiler's command, less what to make. A run of its own that fails ends the build.
BeforeCompiling = Optional[Callable[[Sequence[str]], Run]]


@dataclass(frozen=True)
class Builder:
    program: Path  # what it makes, in a scratch folder
    compile_flags: Sequence[str]
    link_flags: Sequence[str]
    library: str  # the checker
    prelude: tuple[Path, ...] = ()  # a header for every source: precompiled, and as it was written
    confinement: Optional[Confinement] = None
    readable: Sequence[Path] = ()  # under confinement, all but the system's files

    @property
    def folder(self) -> Path:
        return self.program.parent

    def build(self, sources: Sequence[Path], flags: Sequence[str],
              before: BeforeCompiling = None) -> Run:
        # In two steps, or the compiler would link ThreadSanitizer's own runtime.
        objects = [f"{self.program}{number or ''}.o" for number in range(len(sources))]
        said = ""
        for source, target in zip(sources, objects):
            compiled = self._compile(source, target, flags, before)
            said += compiled.output
            if not compiled.succeeded:
                return replace(compiled, output=said)
        c_flags = compiler.words_of("CFLAGS") if any(map(_is_c, sources)) else []
        linked = self.run([*compiler.bare_command(), *objects, *self.link_flags, self.library,
                           *c_flags, *compiler.cxx_flags(), "-o", str(self.program)])
        if linked.succeeded:
            self.program.chmod(0o755)  # A confined linker cannot.
        return replace(linked, output=said + linked.output)

    def run(self, command: Sequence[str]) -> Run:
        env = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": ""}  # We read what it says.
        if not self.confinement:
            return run(command, COMPILER_LIMITS, ROOT, env)
        env.update(TMPDIR=str(self.folder), CCACHE_DISABLE="1")
        return self.confinement.run(command, COMPILER_LIMITS, self.folder, self.readable, ROOT, env)

    def accepts_preprocessed(self, text: Path) -> bool:
        return self.run([*compiler.bare_command(), *compiler.cxx_flags(), "-w", "-fsyntax-only",
                         *self.compile_flags, "-x", "c++-cpp-output", str(text)]).succeeded

    def replaced_functions(self) -> set[str]:
        """Those that the checker defines or calls, and for which the program has its own."""
        listing = self.run([*LIST_SYMBOLS, str(self.program)]).output
        own = {name for _, section, name in FUNCTION.findall(listing) if section != "UND"}
        return own & _functions_of(self.library)

    def is_system_file(self, path: str) -> bool:
        places = self.confinement.system if self.confinement else ()
        return path.startswith(tuple(f"{place}/" for place in places))

    def _compile(self, source: Path, target: str, flags: Sequence[str],
                 before: BeforeCompiling) -> Run:
        language = ([*compiler.words_of("CFLAGS"), "-x", "c"] if _is_c(source) else
                    [*compiler.cxx_flags(), "-x", "c++"])
        words, prelude = [*language, *self.compile_flags, *flags], self.prelude[:1]
        while True:
            command = [*compiler.bare_command(), *words,
                       *(word for header in prelude for word in ("-include", str(header))),
                       str(source)]
            if before and not (ran := before(command)).succeeded:
                return ran
            compiled = self.run([*command, "-c", "-o", target])
            in_the_way = [flag for flag, sign in DISPENSABLE.items()
                          if compiled.status and flag in words and re.search(sign, compiled.output)]
            if not in_the_way:
                return compiled
            words, prelude = [word for word in words if word not in in_the_way], self.prelude[1:]


@functools.cache
def _functions_of(library: str) -> set[str]:
    """The weak ones are inline, so every file that uses one defines it."""
    listing = run([*LIST_SYMBOLS, library], COMPILER_LIMITS, ROOT).output
    return {name for binding, _, name in FUNCTION.findall(listing) if binding != "WEAK"}


def _is_c(source: Path) -> bool:
    return source.suffix == ".c"
