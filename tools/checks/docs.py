"""Checks the docs' links and C++ samples, and that a lesson has the same code in both languages.

A ```cpp block is a whole source file, and is compiled. A block that opens with ```cpp excerpt PATH
quotes whole lines of that file, in their order, with "// ..." where it leaves some out. Anything
else is ```text.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Iterator
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([^)\s]+)\)")
INLINE_CODE = re.compile(r"`([^`\n]*)`")


def pages() -> list[Path]:
    folders = [ROOT / "docs", *ROOT.glob("[0-9][0-9]-*")]
    return sorted([*ROOT.glob("*.md"), *(page for top in folders for page in top.rglob("*.md"))])


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them: lower case, no punctuation, and hyphens for spaces."""
    if page.suffix != ".md":  # The only other page with anchors is that of the puzzles.
        return {folder.name[3:] + language for folder in page.parent.glob("puzzles/*")
                for language in ("", "/zh")}
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> Iterator[str]:
    for link in LINK.findall(INLINE_CODE.sub("", prose(page))):
        if link.startswith(("http://", "https://")):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"no such file: {link}"
        elif anchor and anchor not in anchors(target):
            yield f"no such heading: {link}"


def quotes(excerpt: str, source: str) -> bool:
    pattern = "".join(r"(?:.*\n)*?" if line == "// ..." else rf" *{re.escape(line)}\n"
                      for line in map(str.strip, excerpt.splitlines()))
    return re.search(f"^{pattern}", source, re.MULTILINE) is not None


def broken_samples(page: Path, compiler: list[str]) -> Iterator[str]:
    for info, code in FENCE.findall(page.read_text(encoding="utf-8")):
        words = info.split()
        if words[:2] == ["cpp", "excerpt"]:
            if not quotes(code, (ROOT / words[2]).read_text(encoding="utf-8")):
                yield f"{words[2]} does not have these lines:\n{code}"
        elif words[:1] == ["cpp"]:
            done = subprocess.run(compiler, input=code, capture_output=True, encoding="utf-8")
            if done.returncode != 0:
                yield f"a sample does not compile:\n{done.stderr}"


def code_in(page: Path) -> list[str]:
    """The blocks and the commands in their order, then the other code. Diagrams are translated."""
    blocks = FENCE.findall(page.read_text(encoding="utf-8"))
    inline = INLINE_CODE.findall(prose(page))
    return [*(f"{info}\n{code}" for info, code in blocks if info != "mermaid"),
            *(code for code in inline if code.startswith("make ")), *sorted(set(inline))]


def broken_translation(page: Path) -> Iterator[str]:
    if page.name != "README.zh.md":
        return
    english = page.with_name("README.md")
    for one, other in (page, english), (english, page):
        if other.name not in LINK.findall(prose(one)):
            yield f"{one.name} does not link to {other.name}"
    for ours, theirs in zip_longest(code_in(page), code_in(english), fillvalue="nothing"):
        if ours != theirs:
            yield f"its code differs from that of README.md. It has\n{ours}\nin place of\n{theirs}"
            break


def main(doctest_include: str) -> int:
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    compiler += ["-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}"]
    compiler += ["-idirafter", doctest_include, "-x", "c++", "-"]
    problems = [
        f"{page.relative_to(ROOT)}: {problem}"
        for page in pages()
        for problem in (*broken_links(page), *broken_samples(page, compiler),
                        *broken_translation(page))
    ]
    print(*problems, f"{len(pages())} pages checked, {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
