"""Reads CSV and workbooks into rows of text, and writes CSV in which every name stays text."""

import codecs
import csv
import io
import re
import sys
import warnings
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence, Union

from .. import Refusal
from .archives import encoding_of

Cell = Union[str, int, float]


@dataclass(frozen=True)
class Sheet:
    rows: list[list[str]]
    title: str = ""  # in a workbook
    separator: str = ","
    marked: bool = True  # whether Excel made or can read it: UTF-8 then needs a byte-order mark


def read_sheets(path: Path, encoding: str) -> list[Sheet]:
    """A workbook's visible sheets, or a text file as each usual separator divides it."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".et"):
        raise Refusal(f"{path} is neither CSV nor .xlsx. Save it as one of those.")
    if path.suffix.lower() == ".xlsx":
        return _workbook(path)
    raw = path.read_bytes()
    try:
        text = raw.decode(encoding_of(raw, encoding)).lstrip("\ufeff")
    except UnicodeError as error:
        raise Refusal(f"{path} is not {encoding.upper()} text. Name its encoding, as in "
                      "ENCODING=gbk or ENCODING=utf-16, or save it as 'CSV UTF-8'.") from error
    marked = raw.startswith(codecs.BOM_UTF8) or encoding_of(raw, encoding) != "utf-8"
    sheets = []
    for separator in ",;\t":
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator,
                              skipinitialspace=True, strict=True)
            sheets.append(Sheet(list(rows), "", separator, marked))
    return sheets


def _workbook(path: Path) -> list[Sheet]:
    try:
        import openpyxl  # type: ignore[import]
    except ImportError as error:
        raise Refusal(f"To read {path.name}, {sys.executable} needs the library openpyxl: "
                      "sudo apt install python3-openpyxl, or pip install openpyxl. Or save the "
                      "file as 'CSV UTF-8'.") from error
    sheets = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about styles, which are not read.
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                    sheet.reset_dimensions()  # Some programs state a size that is too small.
                    sheets.append(Sheet([["" if cell is None else str(cell) for cell in row]
                                         for row in sheet.values], sheet.title))
    except Exception as error:  # The library passes on whatever its zip and XML readers raise.
        raise Refusal(f"{path} cannot be read as a workbook: {error}") from error
    return sheets


def csv_bytes(rows: Sequence[Sequence[Cell]], separator: str = ",", marked: bool = True,
              quoting: int = csv.QUOTE_MINIMAL) -> bytes:
    """If `marked`, a byte-order mark tells Excel that the file is UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(
        [[_as_text(cell) for cell in row] for row in rows])
    return text.getvalue().encode("utf-8-sig" if marked else "utf-8", errors="replace")


def _as_text(cell: Cell) -> Cell:
    """Keeps a spreadsheet from running the cell as a formula. A dash or -1.50 is a grade."""
    if isinstance(cell, str) and re.match(r"\s*[=+@-]", cell):
        return cell if re.fullmatch(r"-(\d+[.,]\d+)?", cell) else f"'{cell}"
    return cell
