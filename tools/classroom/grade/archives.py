"""Lists the files in a folder or a zip. Nothing is unpacked, so no name can write anywhere."""

import io
import os
import re
import stat
import time
import zipfile
import zlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Callable, Iterator, Union

from ..judge.limits import MIB

# What one student's zips may come to, all together.
MAX_UNPACKED_MIB = 128
MAX_FILES = 10_000
MAX_DEPTH = 3

# What systems and tools leave behind. It is nobody's work.
LITTER = re.compile(r"__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.git|\.progress")
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)
ENCRYPTED, NAME_IS_UTF8 = 1 << 0, 1 << 11  # flags of a zip's entry


class Unreadable(Exception):
    """The message is the rest of a sentence that starts with the file's name."""


@dataclass(frozen=True)
class File:
    path: tuple[str, ...]  # for a folder, which may be empty, the last part is ""
    read: Callable[[int], bytes]  # at most so many bytes; raises Unreadable
    modified: float = 0
    upload: int = 0  # the course system's number for the upload, which rises with time

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def __str__(self) -> str:
        return "/".join(self.path)


def list_files(source: Path, encoding: str, top_links: bool = False) -> list[File]:
    """All that a folder or a zip holds. `encoding` is for names that are not UTF-8.

    With `top_links`, links to folders are followed at the top, where an instructor put them.
    """
    if source.is_dir():
        return list(_in_folder(source, (), encoding, top_links))
    return _in_zip(_opened(source), encoding)


def with_zips_opened(files: list[File], encoding: str) -> tuple[list[File], list[str]]:
    """One student's files, with each zip's files in its place, and a note on each zip refused."""
    allowance, found, notes = _Allowance(), [], []
    waiting = [(file, 1) for file in files]
    for file, depth in waiting:  # The list grows as it is read.
        if not file.is_zip:
            found.append(file)
            continue
        try:
            waiting += [(replace(inner, path=file.path + inner.path, upload=file.upload), depth + 1)
                        for inner in _in_zip(allowance.open(file, depth), encoding)]
        except Unreadable as reason:
            notes.append(f"{file} was not opened: it {reason}")
    return found, notes


def encoding_of(text: bytes, stated: str) -> str:
    """What ENCODING means: that of text which is not UTF-8. A GBK list comes with UTF-8 names."""
    try:
        text.decode("utf-8")
    except UnicodeDecodeError:
        return stated
    return "utf-8"


def printable(name: str) -> str:
    """Writes control characters, and bytes that were not text, as %D5, so names stay distinct."""
    return re.sub("[\x00-\x08\n-\x1f\x7f-\x9f\udc80-\udcff]",
                  lambda odd: f"%{ord(odd[0]) & 0xff:02X}", name)


@dataclass
class _Allowance:
    """What is left of one student's limits."""

    size: int = MAX_UNPACKED_MIB * MIB
    files: int = MAX_FILES

    def open(self, file: File, depth: int) -> zipfile.ZipFile:
        too_large = Unreadable(f"passes the limit of {MAX_UNPACKED_MIB} MiB for a student's zips")
        if depth > MAX_DEPTH:
            raise Unreadable(f"passes the limit of {MAX_DEPTH} zips inside one another")
        packed = file.read(self.size + 1)
        if len(packed) > self.size:
            raise too_large
        # Each file has this mark in the zip's index. To count them is far quicker than to read it.
        files = packed.count(b"PK\x01\x02")
        if files > self.files:
            raise Unreadable(f"passes the limit of {MAX_FILES:,} files in a student's zips")
        archive = _opened(io.BytesIO(packed))
        size = max(len(packed), sum(entry.file_size for entry in archive.infolist()))
        if size > self.size:
            raise too_large
        self.size, self.files = self.size - size, self.files - files
        return archive


def _opened(source: Union[Path, io.BytesIO]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except DAMAGE as error:
        raise Unreadable("is damaged, or is not a zip") from error


def _in_zip(archive: zipfile.ZipFile, encoding: str) -> list[File]:
    files = []
    # Without this flag, zipfile has read the name as code page 437.
    unstated = [entry for entry in archive.infolist() if not entry.flag_bits & NAME_IS_UTF8]
    names = dict(zip(unstated, _decoded([entry.orig_filename.encode("cp437") for entry in unstated],
                                        encoding)))
    for entry in archive.infolist():
        name = names.get(entry, entry.orig_filename)
        *folders, last = printable(name).split("/" if "/" in name else "\\")
        path = (*(part for part in folders if part not in ("", ".", "..")), last)
        if not any(map(LITTER.fullmatch, path)):
            modified = time.mktime((*entry.date_time, 0, 0, -1))
            files.append(File(path, partial(_read_entry, archive, entry), modified))
    return sorted(files, key=lambda file: file.path)


def _decoded(names: list[bytes], stated: str) -> list[str]:
    """All in one encoding, because a short name in GBK may be valid UTF-8 by chance."""
    keeps_ascii = b"/00b.hpp".decode(stated, "replace") == "/00b.hpp"  # UTF-16 is for a roster.
    encoding = encoding_of(b"/".join(names), stated) if keeps_ascii else "utf-8"
    return [name.decode(encoding, "surrogateescape") for name in names]


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int) -> bytes:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise Unreadable("is a link")
    if entry.flag_bits & ENCRYPTED:
        raise Unreadable("needs a password")
    # With the other methods, zipfile unpacks without limit, however little is asked for.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("is not packed with Deflate, the usual method")
    try:
        with archive.open(entry) as file:
            return file.read(limit)
    except DAMAGE as error:
        raise Unreadable("is damaged") from error


def _in_folder(folder: Path, above: tuple[str, ...], encoding: str,
               top_links: bool = False) -> Iterator[File]:
    entries = [entry for entry in sorted(folder.iterdir()) if not LITTER.fullmatch(entry.name)]
    for entry, name in zip(entries, _decoded([os.fsencode(e.name) for e in entries], encoding)):
        path = (*above, printable(name))
        followed = not entry.is_symlink() or top_links
        if followed and entry.is_dir() and os.access(entry, os.R_OK | os.X_OK):
            yield File((*path, ""), lambda limit: b"")
            yield from _in_folder(entry, path, encoding)
        else:
            yield File(path, partial(_read_file, entry), entry.lstat().st_mtime)


def _read_file(path: Path, limit: int) -> bytes:
    if path.is_symlink():  # It could point at a solution, or at another student's work.
        raise Unreadable("is a link")
    if not path.is_file():
        raise Unreadable("is not an ordinary file")
    try:
        with path.open("rb") as file:
            return file.read(limit)
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from error
