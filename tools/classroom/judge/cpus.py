"""Counts the CPUs that this process may use. In a container, that is fewer than the machine has.

The lessons count them in the same way, in common/sync/pool/cpu_quota.hpp.
"""

import math
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Iterator


def usable_cpus(root: Path = Path("/")) -> int:
    """The affinity mask, or the least quota of this process's cgroups and those above them."""
    limits = [len(os.sched_getaffinity(0))]
    for folder in _cgroup_folders(root):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # version 2, and 1
            with suppress(OSError, ValueError):  # A quota of "max" is none, and so is -1.
                quota, period = map(int, " ".join((folder / f).read_text() for f in files).split())
                limits += [math.ceil(quota / period)] if quota > 0 else []
    return min(limits)


def _cgroup_folders(root: Path) -> Iterator[Path]:
    for line in _lines(root / "proc/self/cgroup"):
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):  # Version 2 lists none.
            continue
        for mount in _lines(root / "proc/self/mountinfo"):
            place, _, kind = (part.split(" ") for part in mount.partition(" - "))
            if kind[0] == ("cgroup" if controllers else "cgroup2"):
                # A container's mount often shows only the groups from `top` down.
                top, point = map(_unescaped, place[3:5])
                if Path(group).is_relative_to(top) and ".." not in Path(group).parts:
                    below = Path(group).relative_to(top)
                    yield from (root / point.lstrip("/") / each for each in (below, *below.parents))


def _lines(file: Path) -> list[str]:
    return os.fsdecode(file.read_bytes()).split("\n")[:-1] if os.access(file, os.R_OK) else []


def _unescaped(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path)
