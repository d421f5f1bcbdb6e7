"""Counts the CPUs that this process may use. In a container, that is fewer than the machine has."""

import math
import os
from contextlib import suppress
from pathlib import Path


def usable_cpus(root: Path = Path("/")) -> int:
    """The affinity mask, or the least quota of this cgroup (version 2) and those above it."""
    limits = [len(os.sched_getaffinity(0))]
    with suppress(OSError):
        group = Path((root / "proc/self/cgroup").read_text().rpartition("0::/")[2].strip())
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # A quota of "max" is none.
                quota, period = (root / "sys/fs/cgroup" / folder / "cpu.max").read_text().split()
                limits.append(math.ceil(int(quota) / int(period)))
    return min(limits)
