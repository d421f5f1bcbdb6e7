"""Writes CSV in which every name stays text."""

import csv
import io
import re
from typing import Sequence, Union

Cell = Union[str, int]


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
