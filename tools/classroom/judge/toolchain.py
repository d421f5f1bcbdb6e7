"""Drives the compiler. What all checks share is built once, and kept in the build folder."""

import fcntl
import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Sequence, Union

from .. import ROOT, Refusal
from ..includes import with_includes
from . import compiler
from .cpus import usable_cpus
from .limits import Limits, Run, run

HERE = Path(__file__).resolve().parent
PRELUDE = HERE / "prelude.hpp"
TESTING = ROOT / "common" / "testing"
CHECKER = ROOT / "common" / "checker"
ENGINE = sorted(path for path in CHECKER.iterdir() if path.is_dir() and path.name != "tests")
DOCTEST_MAIN = [TESTING / "main.cpp", HERE / "receipt.cpp"]
PROMISES = TESTING / "promises.cpp"
FOR_DOCTEST = [CHECKER / "front" / "explore.cpp", CHECKER / "front" / "doctest_listener.cpp"]
FOR_PROGRAMS = [CHECKER / "front" / "program.cpp"]
COMPILER_LIMITS = Limits(cpu_seconds=60, wall_seconds=300, memory_mib=2048)


def fingerprint() -> str:
    """Changes whenever the compiler or the checker does. It builds nothing."""
    sources = [*TESTING.glob("*.?pp"), CHECKER / "flags.txt", *HERE.glob("*.*"),
               *(source for folder in ENGINE for source in folder.iterdir())]
    return _digest(compiler.identity(), ascii(compiler.command()).encode(),
                   *(path.read_bytes() for path in sorted(sources)))


def flags_for(use: str) -> list[str]:
    lines = (CHECKER / "flags.txt").read_text().splitlines()
    return next(line.split()[1:] for line in lines if line.startswith(f"{use}: "))


class Toolchain:
    """Builds code to run under the checker. Threads may share one, and processes its folder."""

    def __init__(self, build_dir: Path, jobs: int = 0) -> None:
        """Without `jobs`, it uses the CPUs that are allowed."""
        compiler.require_suitable()
        self.jobs = jobs or usable_cpus()
        self._build_dir = build_dir
        self._command = [*compiler.bare_command(), "-pthread", f"-I{ROOT}"]
        self._cxx_flags = ["-std=c++20", *compiler.words_of("CXXFLAGS")]
        self.folder = build_dir / "classroom" / _digest(compiler.identity(), bytes(ROOT))[:12]
        self.folder.mkdir(parents=True, exist_ok=True)
        self._ready: dict[str, list[str]] = {}

    def prepare(self) -> None:
        """Builds what every check needs, which the first check would do otherwise."""
        self._once("checks", self._prepare_checks)

    def build_check(self, source: Path, program: Path, flags: Sequence[str]) -> Run:
        """Compiles and links doctest cases."""
        *own_flags, promises, library = self._once("checks", self._prepare_checks)
        return self._build([source], program, [*own_flags, *flags], [promises, library])

    def build_program(self, sources: Union[Path, Sequence[Path]], program: Path,
                      flags: Sequence[str]) -> Run:
        """Compiles and links a program that has a main() of its own.

        A source that ends in .c is C, and gets CFLAGS. Any other is C++, and gets CXXFLAGS.
        """
        library = self._once("programs", lambda: [self._library("programs", FOR_PROGRAMS)])
        sources = [sources] if isinstance(sources, Path) else sources
        return self._build(sources, program, list(flags), library)

    def _build(self, sources: Sequence[Path], program: Path, flags: list[str],
               built: list[str]) -> Run:
        # In two steps, or the compiler would link ThreadSanitizer's own runtime.
        objects = [f"{program}{number or ''}.o" for number in range(len(sources))]
        said = ""
        for source, target in zip(sources, objects):
            compiled = self._compile(source, target, flags)
            said += compiled.output
            if not compiled.succeeded:
                return Run(compiled.status, said, compiled.exceeded)
        c_flags = compiler.words_of("CFLAGS") if any(map(_is_c, sources)) else []
        linked = run([*self._command, *objects, *built, *c_flags, *self._cxx_flags,
                      *flags_for("link"), "-o", str(program)], COMPILER_LIMITS, ROOT)
        return Run(linked.status, said + linked.output, linked.exceeded)

    def _compile(self, source: Path, target: str, flags: list[str]) -> Run:
        language = ([*compiler.words_of("CFLAGS"), "-x", "c"] if _is_c(source) else
                    [*self._cxx_flags, "-x", "c++"])
        command = [*self._command, *language, *self._instrumented(), *flags,
                   "-c", str(source), "-o", target]
        compiled = run(command, COMPILER_LIMITS, ROOT)
        if compiled.status and re.search(r"(?s)const(init|expr|ant).*mutex", compiled.output):
            # The macro costs std::mutex its constexpr constructor, which correct code may need.
            command = [str(PRELUDE) if word == str(self.folder / PRELUDE.name) else word
                       for word in command if word != "-D_GTHREAD_USE_MUTEX_INIT_FUNC"]
            compiled = run(command, COMPILER_LIMITS, ROOT)
        return compiled

    def _instrumented(self) -> list[str]:
        def knows(flag: str) -> bool:
            probe = [*self._command, "-Werror", flag.replace("-Wno-", "-W"), "-E", "-x", "c++", "-"]
            return subprocess.run(probe, input=b"", capture_output=True).returncode == 0
        return self._once("flags", lambda: [*flags_for("compile"),
                                            *filter(knows, flags_for("compile-if-known"))])

    def _doctest(self) -> list[str]:
        return self._once("doctest", lambda: [f"-I{find_doctest(self._build_dir)}"])

    def _once(self, name: str, make: Callable[[], list[str]]) -> list[str]:
        """Two threads may both get here first. They then make the same, and _cached builds once."""
        if name not in self._ready:
            self._ready[name] = make()
        return self._ready[name]

    def _prepare_checks(self) -> list[str]:
        # -Wpedantic changes a predefined macro, so the precompiled header needs it as well.
        flags = [*self._doctest(), "-Wpedantic"]
        library = self._library("checks", FOR_DOCTEST, DOCTEST_MAIN)
        flags += ["-include", self._prelude(flags)]
        promises = self._cached("promises.o", [*self._cxx_flags, *self._instrumented(), *flags,
                                               "-c", str(PROMISES)],
                                with_includes([PROMISES, PRELUDE]))
        return [*flags, promises, library]

    def _library(self, name: str, front: list[Path], unoptimised: Sequence[Path] = ()) -> str:
        if not (self.folder / f"lib{name}.so").exists():
            print("Building the checker, which happens once and takes under a minute ...",
                  file=sys.stderr)
        parts = {folder.name: [source for source in sorted(folder.glob("*.cpp"))
                               if source not in FOR_DOCTEST + FOR_PROGRAMS]
                 for folder in ENGINE}
        parts.update({f"for-{name}": front}, **{source.stem: [source] for source in unoptimised})
        with ThreadPoolExecutor(self.jobs) as pool:
            objects = list(pool.map(self._object, parts, parts.values()))
        return self._cached(f"lib{name}.so", [*objects, *flags_for("link-checker")],
                            [Path(f"{path}.key") for path in objects])

    def _object(self, name: str, sources: list[Path]) -> str:
        """Compiles the sources as one file, which reads the standard headers once."""
        flags = ["-std=c++20", *flags_for("compile-checker")]
        inputs = with_includes(sources)
        if any(source in DOCTEST_MAIN + FOR_DOCTEST for source in sources):
            flags += [*self._doctest(), "-O0"]
            inputs.append(Path(self._doctest()[0][2:], "doctest", "doctest.h"))
        includes = [word for source in sources for word in ("-include", str(source))]
        return self._cached(f"{name}.o", [*flags, *includes, "-c", "-x", "c++", os.devnull], inputs)

    def _prelude(self, flags: list[str]) -> str:
        """Returns the header to pass to -include. Compilers find the .gch file beside it."""
        source, header = PRELUDE, self.folder / PRELUDE.name
        if not header.exists():
            header.write_text(f'#include "{source.relative_to(ROOT)}"\n')
        inputs = [*with_includes([source]), Path(self._doctest()[0][2:], "doctest", "doctest.h")]
        # clang refuses a precompiled header once its inputs are touched, even if unchanged.
        times = str([path.stat().st_mtime for path in (header, *inputs)])
        arguments = [*self._cxx_flags, *self._instrumented(), *flags,
                     "-c", "-x", "c++-header", str(header)]
        self._cached(f"{header.name}.gch", arguments, inputs, times)
        return str(header)

    def _cached(self, name: str, arguments: list[str], inputs: list[Path], salt: str = "") -> str:
        """Builds the file `name`, unless it was last built in the same way from the same inputs."""
        target = self.folder / name
        key = _digest(f"{arguments}{salt}".encode(), *(path.read_bytes() for path in inputs))
        with open(self.folder / f"{name}.key", "a+") as record:
            fcntl.flock(record, fcntl.LOCK_EX)
            record.seek(0)
            if record.read() != key or not target.exists():
                record.truncate(0)
                built = run([*self._command, *arguments, "-o", str(target)], COMPILER_LIMITS, ROOT)
                if not built.succeeded:
                    raise Refusal(f"{built.output}\nCould not build {name}, which every check "
                                  f"needs. {built.exceeded or 'It takes a C++20 compiler.'}")
                record.write(key)
        return str(target)


def find_doctest(build_dir: Path) -> Path:
    script = ROOT / "common" / "cmake" / "find_doctest.sh"
    found = subprocess.run(["sh", str(script), str(build_dir)], stdout=subprocess.PIPE, text=True)
    if found.returncode != 0:
        raise Refusal("The exercises' checks need doctest.")
    return Path(found.stdout.strip()).resolve()


def _is_c(source: Path) -> bool:
    return source.suffix == ".c"


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()
