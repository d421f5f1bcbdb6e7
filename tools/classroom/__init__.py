"""The classroom: checks exercises for a learner, and grades them for an instructor."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Refusal(Exception):
    """The command cannot go on. The message says why, and what to do about it."""
