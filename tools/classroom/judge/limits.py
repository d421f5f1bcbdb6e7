"""Runs a program under limits of time, memory, threads and output.

They are enforced by watching the program's process group, because the checker cannot start under a
limit on address space. Confinement keeps an answer from leaving that group.
"""

import os
import re
import resource
import select
import signal
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Optional, Sequence

MIB = 1 << 20
SECONDS_BETWEEN_LOOKS = 0.1
LAST_RESORT = 10  # times wall_seconds, whatever the program does meanwhile

_interrupted = threading.Event()


@dataclass(frozen=True)
class Limits:
    # The checker bounds its own work by counting it, so these two are for what it cannot see.
    cpu_seconds: float = 60
    wall_seconds: float = 60  # of being blocked: a wait for a busy processor does not count
    memory_mib: int = 512
    threads: int = 2100
    output_mib: int = 4
    disk_mib: int = 1024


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


def stop_on_signals() -> None:
    """From now on, Ctrl-C or a request to end unwinds every thread that runs a program."""
    def stop(number: int, frame: object) -> None:
        if not _interrupted.is_set():  # A second one would interrupt the cleaning up.
            _interrupted.set()
            raise KeyboardInterrupt

    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, stop)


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
    blocked = used = 0.0
    while True:
        if _interrupted.is_set():
            raise KeyboardInterrupt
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
        if now - last_look >= SECONDS_BETWEEN_LOOKS:
            use = _use_of_group(process.pid)
            if use.cpu_seconds == used and not any(map(_can_run, use.processes)):
                blocked += now - last_look
            last_look, used = now, use.cpu_seconds
            if exceeded := use.beyond(limits):
                return exceeded
            if blocked > limits.wall_seconds:
                return f"did not finish in {limits.wall_seconds:g} s"
            if now - started > LAST_RESORT * limits.wall_seconds:
                return f"did not finish in {LAST_RESORT * limits.wall_seconds:g} s"


@dataclass
class _Use:
    processes: list[Path]  # in /proc
    cpu_seconds: float = 0
    threads: int = 0
    memory: int = 0
    written: int = 0

    def beyond(self, limits: Limits) -> str:
        if self.threads > limits.threads:
            return f"had more than {limits.threads} threads"
        if self.memory > limits.memory_mib * MIB:
            return f"used more than {limits.memory_mib} MiB of memory"
        if self.written > limits.disk_mib * MIB:
            return f"wrote more than {limits.disk_mib} MiB to the disk"
        if self.cpu_seconds > limits.cpu_seconds:
            return f"did not finish in {limits.cpu_seconds:g} s of processor time"
        return ""


def _use_of_group(group: int) -> _Use:
    use = _Use([])
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # The process has ended meanwhile.
            if os.getpgid(int(pid)) != group:
                continue
            process = Path("/proc", pid)
            field = _status(process)
            use.processes.append(process)
            use.cpu_seconds += sum(int(field[n]) for n in range(14, 18)) / os.sysconf("SC_CLK_TCK")
            use.threads += int(field[20])
            use.memory += int(field[24]) * os.sysconf("SC_PAGE_SIZE")
            use.written += sum(map(int, re.findall(r"\nwrite_bytes: (\d+)",
                                                   (process / "io").read_text())))
    return use


def _can_run(process: Path) -> bool:
    """Whether any of its threads runs, or waits only for a processor or the disk."""
    try:
        return any(_status(thread)[3] in (b"R", b"D") for thread in (process / "task").iterdir())
    except OSError:  # A thread has just ended, so it was running.
        return True


def _status(task: Path) -> dict[int, bytes]:
    """proc(5) numbers the fields; the third is the first after the name in brackets."""
    return dict(enumerate((task / "stat").read_bytes().rpartition(b")")[2].split(), start=3))
