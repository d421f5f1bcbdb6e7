"""Usage: docs.py DOCTEST_FOLDER [PAGE...]

Checks the links, code samples and translations of these Markdown pages, or of all of them.
docs/maintaining.md lists the rules.
"""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Iterator
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\(([^)\s]+)\)")
INLINE_CODE = re.compile(r"`([^`\n]*)`")
PRINTED_BY_COMMANDS = ("hints.md", "explanation.md")  # so a link to the other language is no use
MADE_FROM_PUZZLES = "<!-- `make pages` writes"  # An instructor's puzzle may differ by language.


def pages(root: Path = ROOT) -> list[Path]:
    """Not those in a build folder or among a learner's answers."""
    folders = "[0-9][0-9]-*", "common", "docs", "tools", ".ci", ".devcontainer", ".github"
    patterns = "*.md", *(f"{folder}/**/*.md" for folder in folders)
    return sorted(page for pattern in patterns for page in root.glob(pattern))


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them: lower case, no punctuation, and hyphens for spaces."""
    if page.suffix != ".md":  # The only other page with anchors is that of the puzzles.
        return {folder.name[3:] + language for folder in page.parent.glob("puzzles/*")
                for language in ("", "/zh")}
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def local_links(page: Path) -> Iterator[tuple[str, Path, str]]:
    """Each link as it is written, the file that it leads to, and its anchor."""
    for link in LINK.findall(INLINE_CODE.sub("", prose(page))):
        if not link.startswith(("http://", "https://")):
            path, _, anchor = unquote(link).partition("#")
            yield link, (page.parent / path if path else page).resolve(), anchor


def broken_links(page: Path) -> Iterator[str]:
    for link, target, anchor in local_links(page):
        if not target.exists():
            yield f"no such file: {link}"
        elif anchor and anchor not in anchors(target):
            yield f"no such heading: {link}"


def quotes(excerpt: str, source: str) -> bool:
    pattern = "".join(r"(?:.*\n)*?" if line == "// ..." else rf"[ \t]*{re.escape(line)}\n"
                      for line in map(str.strip, excerpt.splitlines()))
    return re.search(f"^{pattern}", source, re.MULTILINE) is not None


@cache  # Most samples stand on two pages.
def compiler_errors(code: str, compiler: tuple[str, ...]) -> str:
    done = subprocess.run(compiler, input=code, capture_output=True, encoding="utf-8")
    return f"exit code {done.returncode}\n{done.stderr}" if done.returncode else ""


def broken_samples(page: Path, compiler: tuple[str, ...]) -> Iterator[str]:
    for info, code in FENCE.findall(page.read_text(encoding="utf-8")):
        words = info.split()
        if words[1:2] == ["excerpt"]:
            source = ROOT.joinpath(*words[2:3])
            if not source.is_file():
                yield f"no such file: {info}"
            elif not quotes(code, source.read_text(encoding="utf-8")):
                yield f"{words[2]} does not have these lines:\n{code}"
        elif words[:1] == ["cpp"] and (errors := compiler_errors(code, compiler)):
            yield f"a sample does not compile: {errors}"


def blocks_and_commands(page: Path) -> list[str]:
    """In their order. A diagram is left out, because its words are translated."""
    blocks = FENCE.findall(page.read_text(encoding="utf-8"))
    return [*(f"{info}\n{code}" for info, code in blocks if info != "mermaid"),
            *(code for code in INLINE_CODE.findall(prose(page)) if code.startswith("make "))]


def different_code(chinese: Path, english: Path) -> Iterator[str]:
    for ours, theirs in zip_longest(*map(blocks_and_commands, (chinese, english))):
        if ours != theirs:
            yield f"it has\n{ours or 'nothing'}\nwhere {english.name} has\n{theirs or 'nothing'}"
            return
    names = {page: set(INLINE_CODE.findall(prose(page))) for page in (chinese, english)}
    for one, other in (chinese, english), (english, chinese):
        if extra := names[one] - names[other]:
            yield f"only {one.name} has " + ", ".join(f"`{name}`" for name in sorted(extra))


def broken_translation(page: Path) -> Iterator[str]:
    if not page.name.endswith(".zh.md"):
        return
    english = page.with_name(page.name.removesuffix(".zh.md") + ".md")
    if not english.exists():
        yield f"there is no {english.name} beside it"
        return
    if not page.read_text(encoding="utf-8").startswith(MADE_FROM_PUZZLES):
        yield from different_code(page, english)
    if english.name not in PRINTED_BY_COMMANDS:
        for one, other in (page, english), (english, page):
            if other.name not in LINK.findall(prose(one)):
                yield f"{one.name} does not link to {other.name}"
    for link, target, _ in local_links(page):
        shown = target / "README.md" if target.is_dir() else target
        twin = shown.with_suffix(".zh.md")
        if shown.suffix == ".md" and shown != english.resolve() and twin.exists():
            yield f"{link} leads to English, but there is {twin.name}"


def main(doctest_include: str, *names: str) -> int:
    compiler = (*shlex.split(os.environ.get("CXX", "c++")), "-std=c++20", "-fsyntax-only",
                "-Wall", "-Wextra", "-Werror", f"-I{ROOT}", "-idirafter", doctest_include,
                "-x", "c++", "-")
    chosen = [Path(name).resolve() for name in names] or pages()
    problems = [
        f"{os.path.relpath(page, ROOT)}: {problem}"
        for page in chosen
        for problem in (*broken_links(page), *broken_samples(page, compiler),
                        *broken_translation(page))
    ]
    print(*problems, f"{len(chosen)} pages checked, {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
