"""Runs a program under limits of time, memory, threads and output.

The limits stop accidents; they are not a security boundary. They are enforced by watching the
program, because the checker cannot start under a limit on address space.
"""

import os
import resource
import select
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Optional, Sequence

MIB = 1 << 20
SECONDS_BETWEEN_LOOKS = 0.1


@dataclass(frozen=True)
class Limits:
    # Processor time is the tight limit, so that a busy machine does not change a verdict.
    cpu_seconds: float = 20
    wall_seconds: float = 60
    memory_mib: int = 512
    threads: int = 2100
    output_mib: int = 4


@dataclass(frozen=True)
class Run:
    status: int  # the exit code, or minus the signal that ended the program
    output: str  # standard output and standard error together
    exceeded: str  # the limit that stopped the program, in words; empty if none did

    @property
    def succeeded(self) -> bool:
        return self.status == 0 and not self.exceeded


def limit_files() -> None:
    """From now on, this process and its children dump no core and write no file over 512 MiB."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The limit is lower already.
        resource.setrlimit(resource.RLIMIT_FSIZE, (512 * MIB, 512 * MIB))


def run(command: Sequence[str], limits: Limits, cwd: Path,
        env: Optional[Mapping[str, str]] = None) -> Run:
    """Runs the command to its end or to a limit, then ends whatever it left running."""
    output = bytearray()
    with subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          start_new_session=True) as process:
        try:
            exceeded = _watch(process, limits, output)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return Run(process.returncode, output.decode(errors="replace"), exceeded)


def _watch(process: "subprocess.Popen[bytes]", limits: Limits, output: bytearray) -> str:
    """Collects output until the process ends or exceeds a limit, which is then returned."""
    assert process.stdout is not None
    pipe = process.stdout.fileno()
    started = last_look = time.monotonic()
    while True:
        ended = process.poll() is not None
        readable = select.select([pipe], [], [], 0 if ended else SECONDS_BETWEEN_LOOKS)[0]
        chunk = os.read(pipe, MIB) if readable else b""
        output += chunk
        if len(output) > limits.output_mib * MIB:
            return f"printed more than {limits.output_mib} MiB"
        if ended and not chunk:
            return ""
        if readable and not chunk:  # The pipe has closed, but the process has yet to end.
            with suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_BETWEEN_LOOKS)
        now = time.monotonic()
        if now - started > limits.wall_seconds:
            return f"did not finish in {limits.wall_seconds:g} s"
        if now - last_look >= SECONDS_BETWEEN_LOOKS:
            last_look = now
            if exceeded := _exceeded_by_group(process.pid, limits):
                return exceeded


def _exceeded_by_group(group: int, limits: Limits) -> str:
    ticks = threads = pages = 0
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # The process has ended meanwhile.
            if os.getpgid(int(pid)) != group:
                continue
            # proc(5) numbers the fields; the third is the first after the name in brackets.
            after_name = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2]
            field = dict(enumerate(after_name.split(), start=3))
            ticks += sum(int(field[number]) for number in (14, 15, 16, 17))
            threads += int(field[20])
            pages += int(field[24])
    if threads > limits.threads:
        return f"had more than {limits.threads} threads"
    if pages * os.sysconf("SC_PAGE_SIZE") > limits.memory_mib * MIB:
        return f"used more than {limits.memory_mib} MiB of memory"
    if ticks / os.sysconf("SC_CLK_TCK") > limits.cpu_seconds:
        return f"did not finish in {limits.cpu_seconds:g} s of processor time"
    return ""
