"""Puts a run's files into the build folder. No earlier result is lost, and no two runs mix."""

import fcntl
import filecmp
import itertools
import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from typing import Iterable, Iterator, Optional

from .. import Refusal
from ..judge.checker import shown

EARLIER_GRADES = "earlier-grades"
WORK = "grading"  # the lock, and the files of a run that has not ended


@contextmanager
def alone_in(out: Path) -> Iterator[None]:
    (out / WORK).mkdir(parents=True, exist_ok=True)
    with (out / WORK / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(f"Another make grade is writing to {shown(out)}. Wait for it to end, or "
                          "give this one a folder of its own, as in BUILD_DIR=build-b.") from None
        yield


def publish(files: Iterable[tuple[str, bytes]], replaced: tuple[str, ...],
            out: Path) -> Optional[Path]:
    """Writes the files. Earlier ones that differ move to a new folder first, which is returned.

    `replaced` names the files and folders in `out` that a run like this one may have written.
    """
    draft = out / WORK / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files:
        path = draft / os.fsdecode(name.encode())  # The name is UTF-8, whatever the locale.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    earlier, kept = _listing(out, replaced), None
    filecmp.clear_cache()
    if earlier and (earlier != _listing(draft, replaced) or not all(
            filecmp.cmp(out / path, draft / path, shallow=False) for path in earlier)):
        folders = (out / EARLIER_GRADES / str(number) for number in itertools.count(1))
        kept = next(folder for folder in folders if not folder.exists())
        kept.mkdir(parents=True)
        _move(replaced, out, kept)
    if kept or not earlier:
        _move(replaced, draft, out)
    shutil.rmtree(draft)
    return kept


def write_whole(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, even if this process is ended."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.draft")
    draft.write_bytes(content)
    draft.replace(path)


def _listing(folder: Path, names: tuple[str, ...]) -> set[Path]:
    return {path.relative_to(folder) for name in names
            for path in [folder / name, *(folder / name).rglob("*")] if path.is_file()}


def _move(names: tuple[str, ...], source: Path, target: Path) -> None:
    for name in names:
        if (source / name).exists():
            (source / name).rename(target / name)
