"""Drives the compiler. What all checks share is built once, and kept in the build folder."""

import fcntl
import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

from . import ROOT, Refusal
from .includes import with_includes
from .limits import Limits, Run, run

HERE = Path(__file__).resolve().parent
TESTING = ROOT / "common" / "testing"
COMPILER_LIMITS = Limits(cpu_seconds=60, wall_seconds=300, memory_mib=2048)


@dataclass(frozen=True)
class Half:
    """A check is built twice, because the scheduler would hide races from ThreadSanitizer."""

    name: str
    flags: tuple[str, ...]


SCHEDULED = Half("scheduled", ("-DSKIP_NATIVE",))
NATIVE = Half("native", ("-DSKIP_SCHEDULED", "-fsanitize=thread"))


class Toolchain:
    """Builds checks. Threads may share one, and processes may share its folder."""

    def __init__(self, build_dir: Path, jobs: int) -> None:
        if sys.platform != "linux":
            raise Refusal("The exercises' checks run on Linux only: their scheduler replaces "
                          "parts of its C library. Use a Linux container or virtual machine.")
        compiler = shlex.split(os.environ.get("CXX") or "c++")
        if not shutil.which(compiler[0]):
            raise Refusal(f"There is no C++ compiler called '{compiler[0]}'. "
                          "Install g++, or name a compiler with CXX=...")
        self.jobs = jobs
        doctest = find_doctest(build_dir)
        # -Wpedantic changes a predefined macro, so the precompiled header needs it as well.
        self._command = [*compiler, "-std=c++20", "-Wpedantic", "-pthread", "-g1",
                         "-D_GLIBCXX_ASSERTIONS", f"-I{ROOT}", f"-I{doctest}"]
        version = subprocess.run([*compiler, "--version"], capture_output=True).stdout
        self._identity = _digest(version, str(self._command).encode())
        self._doctest_header = doctest / "doctest" / "doctest.h"
        self.folder = build_dir / "classroom" / self._identity[:12]
        self.folder.mkdir(parents=True, exist_ok=True)

        mains = [TESTING / "main.cpp", HERE / "receipt.cpp"]
        scheduler = sorted((TESTING / "scheduler").glob("*.cpp"))
        with ThreadPoolExecutor(jobs) as pool:
            prelude = pool.submit(self._prelude, SCHEDULED)
            self._objects = {SCHEDULED: list(pool.map(self._object, mains + scheduler))}
            prelude.result()
        self._objects[NATIVE] = self._objects[SCHEDULED][:len(mains)]

        self._probe_lock = threading.Lock()
        self._probed = False
        self._launcher: Optional[list[str]] = None

    def build(self, half: Half, source: Path, program: Path, flags: Sequence[str]) -> Run:
        """Compiles and links one half of a check."""
        command = [*self._command, *half.flags, *flags, "-include", self._prelude(half),
                   str(source), *self._objects[half], "-ldl", "-o", str(program)]
        return run(command, COMPILER_LIMITS, ROOT)

    def tsan_launcher(self) -> Optional[list[str]]:
        """What to put before a ThreadSanitizer program to start it; None if it cannot start."""
        with self._probe_lock:
            if not self._probed:
                self._launcher, self._probed = self._probe_tsan(), True
            return self._launcher

    def _probe_tsan(self) -> Optional[list[str]]:
        try:
            empty = self._cached("tsan-probe", [*NATIVE.flags, *self._objects[NATIVE]], [])
        except Refusal:
            return None
        # Where addresses are very random, it starts only now and then, unless setarch is allowed
        # to turn that off. Hence several tries, which must all succeed.
        setarch = ["setarch", platform.machine(), "-R"]
        launchers: list[list[str]] = [setarch, []] if shutil.which("setarch") else [[]]
        for launcher in launchers:
            if all(run([*launcher, empty], Limits(), self.folder).succeeded for _ in range(5)):
                return launcher
        return None

    def _object(self, source: Path) -> str:
        name = f"{source.parent.name}-{source.stem}.o"
        # With line tables here as well, g++'s ThreadSanitizer finds none for inline functions.
        return self._cached(name, ["-g0", "-c", str(source)], with_includes([source]))

    def _prelude(self, half: Half) -> str:
        """Returns the header to pass to -include. Compilers find the .gch file beside it."""
        source, header = HERE / "prelude.hpp", self.folder / f"{half.name}.hpp"
        if not header.exists():
            header.write_text(f'#include "{source.relative_to(ROOT)}"\n')
        # clang refuses a precompiled header once its inputs are touched, even if unchanged.
        times = str([path.stat().st_mtime for path in (source, header, self._doctest_header)])
        self._cached(f"{header.name}.gch", [*half.flags, "-x", "c++-header", str(header)],
                     [source], times)
        return str(header)

    def _cached(self, name: str, arguments: list[str], inputs: list[Path], salt: str = "") -> str:
        """Builds the file `name`, unless it was last built in the same way from the same inputs."""
        target = self.folder / name
        key = _digest(f"{arguments}{salt}".encode(),
                      *(path.read_bytes() for path in [*inputs, self._doctest_header]))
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


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()
