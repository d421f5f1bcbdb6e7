"""For the tests that start commands, and watch what becomes of their processes."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from .support import WAIT_GROUP

# Runs a command as on a kernel without Landlock, whose first call has the number 444.
WITHOUT_LANDLOCK = [sys.executable, "-c", """
import ctypes, os, struct, sys
code = ctypes.create_string_buffer(struct.pack(
    "HBBI" * 4, 0x20, 0, 0, 0, 0x15, 0, 1, 444, 6, 0, 0, 0x50026, 6, 0, 0, 0x7fff0000))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
assert prctl(38, word(1), word(0), word(0), word(0)) == 0
assert prctl(22, word(2), struct.pack("HP", 4, ctypes.addressof(code))) == 0
os.execvp(sys.argv[1], sys.argv[1:])
"""]


def blocked_answer(mark: str) -> str:
    """An answer to 00b that turns into a sleeping shell, with `mark` in its command line."""
    return WAIT_GROUP.read("solution.hpp") + f"""
        #include <unistd.h>
        inline int stuck = execlp("sh", "sh", "-c", "sleep 600; : {mark}", nullptr);"""


def is_running(mark: str) -> bool:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if mark.encode() in (process / "cmdline").read_bytes():
                return True
    return False


def wait_until(holds) -> None:
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
