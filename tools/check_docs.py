"""Checks that the docs' links lead somewhere, and that their C++ samples compile.

A ```cpp block is a whole source file, and is compiled. A block that opens with ```cpp excerpt PATH
quotes that file, and each of its lines must be there. Anything else is ```text.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Iterator
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent
FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([^)\s]+)\)")


def pages() -> list[Path]:
    folders = [ROOT / "docs", *ROOT.glob("[0-9][0-9]-*")]
    return sorted([*ROOT.glob("*.md"), *(page for top in folders for page in top.rglob("*.md"))])


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them: lower case, no punctuation, and hyphens for spaces."""
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for link in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page))):
        if link.startswith(("http://", "https://")):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"no such file: {link}"
        elif anchor and (target.suffix != ".md" or anchor not in anchors(target)):
            yield f"no such heading: {link}"


def broken_samples(page: Path, compiler: list[str]) -> Iterator[str]:
    for info, code in FENCE.findall(page.read_text(encoding="utf-8")):
        words = info.split()
        if words[:2] == ["cpp", "excerpt"]:
            source = (ROOT / words[2]).read_text(encoding="utf-8")
            for line in map(str.strip, code.splitlines()):
                if line not in source and line != "// ...":
                    yield f"{words[2]} does not have the line: {line}"
        elif words[:1] == ["cpp"]:
            done = subprocess.run(compiler, input=code, capture_output=True, encoding="utf-8")
            if done.returncode != 0:
                yield f"a sample does not compile:\n{done.stderr}"


def main(doctest_include: str) -> int:
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    compiler += ["-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}"]
    compiler += ["-isystem", doctest_include, "-x", "c++", "-"]
    problems = [
        f"{page.relative_to(ROOT)}: {problem}"
        for page in pages()
        for problem in (*broken_links(page), *broken_samples(page, compiler))
    ]
    print(*problems, f"{len(pages())} pages checked, {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
