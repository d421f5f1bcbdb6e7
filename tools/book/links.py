"""Finds a finished site's dead links, and what would tie it to a host or to a path."""

import re
from html.parser import HTMLParser
from pathlib import Path
from typing import Iterator, Optional
from urllib.parse import unquote, urlsplit


class _Page(HTMLParser):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self.anchors = {""}
        self.links: set[tuple[str, str]] = set()
        self.feed(file.read_text("utf-8"))
        if (puzzles := file.with_name("puzzles.js")).exists():  # The player's script has its own.
            script = puzzles.read_text("utf-8")
            self.anchors.update(re.findall(r'^{"id":"([^"]+)"', script, re.MULTILINE))
            self.links.update(("a", page) for page in re.findall(r'"page":"([^"]+)"', script))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Optional[str]]]) -> None:
        for name, value in attrs:
            if name == "id":
                self.anchors.add(value or "")
            elif name in ("href", "src"):
                self.links.add((tag, value or ""))


def problems(site: Path) -> Iterator[str]:
    site = site.resolve()
    pages = {file: _Page(file) for file in sorted(site.rglob("*.html"))}
    for file, page in pages.items():
        for tag, link in sorted(page.links):
            url = urlsplit(link)
            anchor = unquote(url.fragment).split("/")[0]  # A puzzle's options follow a slash.
            target = (file.parent / unquote(url.path)).resolve() if url.path else file
            if url.scheme or url.netloc:
                fault = "" if tag == "a" or url.scheme == "data" else "loads from another host"
            elif url.path.startswith("/") or site not in target.parents or not target.is_file():
                fault = "no such file in the book"
            elif target in pages and anchor not in pages[target].anchors:
                fault = "no such heading"
            else:
                fault = ""
            if fault:
                yield f"{file.relative_to(site)}: {fault}: {unquote(link)}"
