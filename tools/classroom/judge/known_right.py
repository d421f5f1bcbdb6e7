"""Before any answer is blamed, the toolchain must pass code that is known to be right."""

import shlex
import tempfile
from pathlib import Path

from .. import ELSEWHERE, Refusal
from . import compiler
from .limits import Limits
from .running import BuiltCheck
from .toolchain import Toolchain, fingerprint
from .verdict import shortened

SOURCE = Path(__file__).resolve().with_suffix(".cpp")


def require_it_to_pass(toolchain: Toolchain, again: bool = False) -> None:
    """Tries once for each compiler, set of flags and version of the checker, unless `again`."""
    proof = toolchain.folder / f"{fingerprint()}.passed"
    if proof.exists() and not again:
        return
    with tempfile.TemporaryDirectory(dir=toolchain.folder) as scratch:
        builder = toolchain.builder(Path(scratch), [SOURCE])
        built = builder.build([SOURCE], [])
        said = built.output + built.exceeded
        if built.succeeded:
            verdict, _ = BuiltCheck(toolchain, builder.program, Limits()).run({})
            if verdict.passed:
                proof.touch()
                return
            said = f"{verdict.details}It {verdict.summary}."
    raise Refusal(f"{shortened(said, lines_kept=8)}\nThere is no verdict: with "
                  f"'{shlex.join(compiler.command())}' the checker fails even correct code, so "
                  f"change CXX or CXXFLAGS, or {ELSEWHERE}.")
