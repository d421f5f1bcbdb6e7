"""What all checks share is built once, and kept in the build folder."""

import fcntl
import functools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Mapping, Sequence

from .. import ROOT, Refusal
from ..includes import with_includes
from ..language import translated
from . import compiler
from .builder import COMPILER_LIMITS, Builder
from .compiler import CHECKER, flags_for
from .confinement import Confinement, best_confinement
from .cpus import usable_cpus
from .limits import Limits, Run, run
from .snapshot import Snapshot, digest

HERE = Path(__file__).resolve().parent
PRELUDE = HERE / "prelude.hpp"
TESTING = ROOT / "common" / "testing"
ENGINE = sorted(path for path in CHECKER.iterdir() if path.is_dir() and path.name != "tests")
LAUNCHER = HERE / "confine.cpp"
CHECK_MAIN = HERE / "check_main.cpp"
PROMISES = TESTING / "promises.cpp"
FOR_DOCTEST = [CHECKER / "front" / "explore.cpp", CHECKER / "front" / "doctest_listener.cpp"]
FOR_PROGRAMS = [CHECKER / "front" / "program.cpp"]


@functools.cache
def own_sources() -> Snapshot:
    """As they were when this process first needed them, for it goes on using what it built then."""
    sources = [*TESTING.glob("*.?pp"), CHECKER / "flags.txt", *HERE.glob("*.py"),
               *HERE.glob("*.?pp"), *(file for folder in ENGINE for file in folder.glob("*.?pp"))]
    return Snapshot(with_includes(sorted(sources)))


def fingerprint() -> str:
    """Changes whenever the compiler or the checker does. It builds nothing."""
    return digest(compiler.identity(), compiler.command(), own_sources().digest)


class Toolchain:
    """Builds code to run under the checker. Threads may share one, and processes its folder."""

    def __init__(self, build_dir: Path, jobs: int = 0) -> None:
        """Without `jobs`, it uses the CPUs that are allowed."""
        compiler.require_suitable()
        own_sources()
        self.jobs = jobs or usable_cpus()
        self._build_dir = build_dir
        self._command = compiler.bare_command()
        self.folder = build_dir / "classroom" / digest(compiler.identity(), bytes(ROOT))[:12]
        self.folder.mkdir(parents=True, exist_ok=True)

    def prepare(self) -> None:
        """Builds what every check needs, which the first check would do otherwise."""
        self.builder(self.folder, [])

    def builder(self, scratch: Path, readable: Sequence[Path]) -> Builder:
        """For doctest cases. It is confined to `scratch`, and to reading what it needs and this."""
        library, (prelude, promises) = self._checks_library, self._shared_by_checks
        shared = [Path(library), prelude, Path(f"{prelude}.gch"), Path(promises), self._doctest,
                  *with_includes([PRELUDE])]
        link = ["-pthread", *flags_for("link")]
        return Builder(scratch / "check", self._check_flags, [promises, *link], library,
                       (prelude, PRELUDE), self.confinement, [*shared, *readable])

    def run_check(self, program: Path, limits: Limits, scratch: Path,
                  env: Mapping[str, str]) -> Run:
        """The checker watches its own processes through /proc."""
        readable = [program, Path(self._checks_library), Path("/proc")]
        return self.confinement.run([str(program)], limits, scratch, readable, scratch, env)

    def build_program(self, sources: Sequence[Path], program: Path, flags: Sequence[str]) -> Run:
        """Compiles and links a program that has a main() of its own. It is the user's, and free.

        A source that ends in .c is C, and gets CFLAGS. Any other is C++, and gets CXXFLAGS.
        """
        builder = Builder(program, self._instrumented, ["-pthread", *flags_for("link")],
                          self._programs_library)
        return builder.build(sources, flags)

    # Two threads may both get to one of these first. They then make the same: _cached builds once.

    @cached_property
    def confinement(self) -> Confinement:
        arguments = ["-std=c++20", f"-I{ROOT}", "-O1", "-Wl,--as-needed", str(LAUNCHER)]
        return best_confinement(self._cached("confine", arguments, with_includes([LAUNCHER])))

    @cached_property
    def _instrumented(self) -> list[str]:
        return ["-pthread", f"-I{ROOT}", *flags_for("compile"),
                *filter(self._knows, flags_for("compile-if-known"))]

    @cached_property
    def _doctest(self) -> Path:
        return find_doctest(self._build_dir) / "doctest" / "doctest.h"

    @cached_property
    def _check_flags(self) -> list[str]:
        # -Wpedantic changes a predefined macro, so the precompiled header needs it as well.
        return [*self._instrumented, f"-I{self._doctest.parents[1]}", "-Wpedantic"]

    @cached_property
    def _checks_library(self) -> str:
        return self._library("checks", {"for-checks": FOR_DOCTEST, "check-main": [CHECK_MAIN]})

    @cached_property
    def _programs_library(self) -> str:
        return self._library("programs", {"for-programs": FOR_PROGRAMS})

    @cached_property
    def _shared_by_checks(self) -> tuple[Path, str]:
        """The header to pass to -include, whose .gch compilers find beside it, and promises.o."""
        flags = [*compiler.cxx_flags(), *self._check_flags]
        name = digest(compiler.command())[:8]  # These are tested code, so CXXFLAGS are for them.
        header = self.folder / f"prelude-{name}.hpp"
        if not header.exists():
            header.write_text(f'#include "{PRELUDE.relative_to(ROOT)}"\n')
        # clang would refuse it once an input has another time, as it may in a container's image.
        timeless = ["-Xclang", "-fno-pch-timestamp"]
        self._cached(f"{header.name}.gch", [*flags, *(timeless if self._knows(*timeless) else []),
                                            "-c", "-x", "c++-header", str(header)],
                     [*with_includes([PRELUDE]), self._doctest])
        return header, self._cached(f"promises-{name}.o",
                                    [*flags, "-include", str(header), "-c", str(PROMISES)],
                                    [*with_includes([PROMISES, PRELUDE]), self._doctest])

    def _knows(self, *flags: str) -> bool:
        """g++ takes any -Wno- without a word, so it is asked about the warning itself."""
        probe = [*self._command, "-Werror", *(flag.replace("-Wno-", "-W") for flag in flags),
                 "-E", "-x", "c++", os.devnull]
        return run(probe, COMPILER_LIMITS, ROOT).succeeded

    def _library(self, name: str, front: dict[str, list[Path]]) -> str:
        if not (self.folder / f"lib{name}.so").exists():
            building = "Building the checker, which happens once and takes under a minute ..."
            print(translated(building), file=sys.stderr)
        parts = {folder.name: [source for source in sorted(folder.glob("*.cpp"))
                               if source not in FOR_DOCTEST + FOR_PROGRAMS]
                 for folder in ENGINE}
        parts.update(front)
        with ThreadPoolExecutor(self.jobs) as pool:
            objects = list(pool.map(self._object, parts, parts.values()))
        return self._cached(f"lib{name}.so", [*objects, "-pthread", *flags_for("link-checker")],
                            [Path(f"{path}.key") for path in objects])

    def _object(self, name: str, sources: list[Path]) -> str:
        """Compiles the sources as one file, which reads the standard headers once."""
        flags = ["-std=c++20", "-pthread", f"-I{ROOT}", *flags_for("compile-checker")]
        inputs = with_includes(sources)
        if any(source in [CHECK_MAIN, *FOR_DOCTEST] for source in sources):
            flags += [f"-I{self._doctest.parents[1]}", "-O0"]
            inputs.append(self._doctest)
        includes = [word for source in sources for word in ("-include", str(source))]
        return self._cached(f"{name}.o", [*flags, *includes, "-c", "-x", "c++", os.devnull], inputs)

    def _cached(self, name: str, arguments: list[str], inputs: list[Path]) -> str:
        """Builds the file `name`, unless it was last built in the same way from the same inputs."""
        target, sources = self.folder / name, Snapshot(inputs, arguments)
        with open(self.folder / f"{name}.key", "a+") as record:
            fcntl.flock(record, fcntl.LOCK_EX)
            record.seek(0)
            if record.read() != sources.digest or not target.exists():
                record.truncate(0)
                built = run([*self._command, *arguments, "-o", str(target)], COMPILER_LIMITS, ROOT)
                if not built.succeeded:
                    raise Refusal(f"{built.output}\nCould not build {name}, which every check "
                                  f"needs. {built.exceeded or 'It takes a C++20 compiler.'}")
                sources.require_unchanged()
                record.write(sources.digest)
        return str(target)


def find_doctest(build_dir: Path) -> Path:
    script = ROOT / "common" / "cmake" / "find_doctest.sh"
    found = subprocess.run(["sh", str(script), str(build_dir)], stdout=subprocess.PIPE, text=True)
    if found.returncode != 0:
        raise Refusal("The exercises' checks need doctest.")
    return Path(found.stdout.strip()).resolve()
