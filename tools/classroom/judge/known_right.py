"""Before any answer is blamed, the toolchain must pass code that is known to be right."""

import os
import shlex
import tempfile
from pathlib import Path

from .. import ELSEWHERE, Refusal
from . import compiler
from .limits import Limits, run
from .toolchain import Toolchain, fingerprint
from .verdict import CLUTTER, shortened

SOURCE = Path(__file__).resolve().with_suffix(".cpp")


def require_it_to_pass(toolchain: Toolchain) -> None:
    """Tries once for each compiler, set of flags and version of the checker."""
    proof = toolchain.folder / f"{fingerprint()}.passed"
    if proof.exists():
        return
    with tempfile.TemporaryDirectory(dir=toolchain.folder) as scratch:
        program = Path(scratch, "known_right")
        tried = toolchain.build_check(SOURCE, program, [])
        if tried.succeeded:
            env = {name: os.environ.get(name, "") for name in ("PATH", "LD_LIBRARY_PATH")}
            tried = run([str(program), "--minimal", "--no-colors"], Limits(), Path(scratch), env)
    if not tried.succeeded:
        said = shortened(CLUTTER.sub("", tried.output) + tried.exceeded, lines_kept=8)
        raise Refusal(f"{said}\nThere is no verdict: with '{shlex.join(compiler.command())}' the "
                      "checker fails even correct code, so change CXX or CXXFLAGS, or "
                      f"{ELSEWHERE}.")
    proof.touch()
