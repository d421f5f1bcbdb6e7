"""Reads the variables of `make grade`, and refuses what makes no sense before anything is built."""

import argparse
import codecs
import os
from pathlib import Path
from typing import Callable

from .. import Refusal
from ..judge.checker import Checker
from . import grading
from .gradebook import Gradebook
from .roster import Roster
from .scoring import Scheme


def grade(args: argparse.Namespace, checker: Callable[[], Checker], out: Path) -> None:
    if bool(args.submission) == bool(args.submissions):
        raise Refusal("Say what to grade, as a folder or a zip: SUBMISSION=... for one student, "
                      "or SUBMISSIONS=... for a class.")
    if args.roster and args.submission or args.column and not args.roster:
        raise Refusal("COLUMN goes with ROSTER, and ROSTER goes with SUBMISSIONS.")
    scheme = Scheme.read(args.only, args.weights, args.partial)
    source, encoding = _path(args.submission or args.submissions), _encoding(args.encoding)
    if not source.exists():
        raise Refusal(f"There is no folder or zip called {source}.")
    if args.submission:
        grading.grade_student(checker(), scheme, source, out, encoding,
                              _path(args.results) if args.results else None)
        return
    if args.roster and not _path(args.roster).is_file():
        raise Refusal(f"There is no roster called {_path(args.roster)}.")
    gradebook = (Gradebook(Roster(_path(args.roster), encoding), grading.as_typed(args.column))
                 if args.roster else None)
    grading.grade_class(checker(), scheme, source, out, encoding, gradebook)


def _path(typed: str) -> Path:
    return Path(os.path.expanduser(typed)).resolve()


def _encoding(typed: str) -> str:
    try:
        b"00b".decode(typed or "utf-8", "replace")  # This refuses codecs that are not for text.
    except (LookupError, UnicodeError):
        raise Refusal(f"ENCODING is '{typed}', but it takes an encoding such as gbk, big5, "
                      "shift_jis, cp1252 or utf-16.") from None
    return codecs.lookup(typed or "utf-8").name
