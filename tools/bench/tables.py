"""Text for the terminal: aligned tables, bars and a progress line."""

from __future__ import annotations

import math
import sys
from typing import Sequence


def time_text(ns: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if ns >= size * 0.9995:
            return f"{ns / size:#.3g}".rstrip(".") + f" {unit}"
    return f"{ns:.0f} ns"


def log_bar(value: float, least: float, most: float, width: int) -> str:
    """One block for `least`, `width` blocks for `most`, and equal steps for equal ratios."""
    share = math.log(value / least) / math.log(most / least) if most > least else 0
    return "█" * (1 + round(share * (width - 1)))


def table(rows: Sequence[Sequence[str]], alignments: str) -> str:
    """`alignments` has a < or a > for each column."""
    widths = [max(len(row[column]) for row in rows) for column in range(len(alignments))]
    return "\n".join(
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, alignments, widths))
        .rstrip()
        for row in rows
    )


def show_progress(text: str) -> None:
    """Replaces the last progress line, on a terminal. An empty text clears it."""
    if sys.stderr.isatty():
        print(f"\r\033[K{text[:79]}", end="", file=sys.stderr, flush=True)
