"""Stages one language's part of the site: the pages in the reading order, and all they link to."""

import json
import posixpath
import re
import shutil
from pathlib import Path
from typing import Any, Optional
from urllib.parse import quote, unquote, urlsplit

from tools.classroom import ROOT

from . import LANGUAGES, render
from .contents import (PICTURES, PLAYER, PUZZLES_ON_PAPER, Entry, address, english, is_public,
                       reading_order, translated)

FOLDERS = {"en": "", "zh": "zh"}
WORDS = {"en": {"puzzles": "Puzzles", "more": "Look it up"},
         "zh": {"puzzles": "谜题", "more": "参考资料"}}


class Edition:
    """Both editions have the same addresses, so that the language switch stays on its page."""

    def __init__(self, language: str, folder: Path) -> None:
        self.language = language
        self.folder = folder
        self.linked: set[Path] = set()  # what the staged pages link to
        self._titles: dict[Path, str] = {}

    def stage(self, path: Path) -> None:
        staged = self.folder / address(path)
        staged.parent.mkdir(parents=True, exist_ok=True)
        if path == PLAYER:
            self._stage_player(staged.parent)
        elif path.suffix in PICTURES:
            shutil.copyfile(path, staged)
        else:
            page, about = self._page(path)
            self._titles[path] = page.title
            about.update(title=page.title, toc=page.toc, diagrams='"mermaid"' in page.html,
                         twin=self._href(path, path, self._other_language()))
            staged.with_suffix(".md").write_text(
                f"---\n{json.dumps(about, ensure_ascii=False)}\n---\n{page.html}", "utf-8")

    def navigation(self) -> list[Any]:
        def item(entry: Entry) -> Any:
            if isinstance(entry, list):
                return {self._titles[entry[0]]: [item(page) for page in entry]}
            return str(address(entry).with_suffix(".md"))

        course, others = reading_order()
        words = WORDS[self.language]
        return [*map(item, course), {words["puzzles"]: f"{address(PLAYER)}#/{self.language}"},
                {words["more"]: [item(page) for page in others]}]

    def _other_language(self) -> str:
        return next(language for language in LANGUAGES if language != self.language)

    def _page(self, path: Path) -> tuple[render.Page, dict[str, Any]]:
        name = path.relative_to(ROOT).as_posix()
        if path.suffix != ".md":
            page = (render.markdown(_listing(path), lambda link: self.resolve(path, link))
                    if path.is_dir() else render.source(name, path.read_text("utf-8")))
            return page, {"search": {"exclude": True}, "hide": ["toc"]}
        shown = translated(path, self.language)
        text = shown.read_text("utf-8")
        if path.name == "README.md" and (hints := path.with_name("hints.md")).exists():
            text += _folded(translated(hints, self.language).read_text("utf-8"))
        return (render.markdown(text, lambda link: self.resolve(shown, link)),
                {"untranslated": self.language != "en" and shown == path})

    def _stage_player(self, folder: Path) -> None:
        """Its links to the lessons' Markdown become links to their pages."""
        def to_page(found: "re.Match[str]") -> str:
            lesson = (PLAYER.parent / found[1]).resolve()
            language = "en" if lesson == english(lesson) else "zh"
            return f'"page":"{self._href(PLAYER, english(lesson), language)}"'

        for file in filter(Path.is_file, PLAYER.parent.iterdir()):
            text = re.sub(r'"page":"([^"]+\.md)"', to_page, file.read_text("utf-8"))
            (folder / file.name).write_text(text, "utf-8")

    def resolve(self, page: Path, link: str) -> Optional[str]:
        url = urlsplit(link)
        if url.scheme or url.netloc or not url.path:
            return link
        written = unquote(url.path)
        start = ROOT if written.startswith("/") else page.parent
        target = (start / written.lstrip("/")).resolve()
        if not target.exists():
            return link  # links.py will report it.
        if (target / "README.md").exists():
            target /= "README.md"
        if not is_public(target):
            return None

        here, there, anchor = english(page), english(target), unquote(url.fragment)
        if there in (PUZZLES_ON_PAPER, PLAYER, PLAYER.parent):
            puzzle = _puzzle_under(target, anchor) if there == PUZZLES_ON_PAPER else anchor
            return f"{self._href(here, PLAYER, self.language)}#{puzzle}/{self.language}"
        if there.name == "hints.md":  # They are at the end of the exercise's page.
            there, anchor = there.with_name("README.md"), ""
        # A link keeps the reader's language, unless it can only mean the other one.
        language = self.language
        if target != english(target):
            language = "zh"
        elif translated(there, "zh") != there and (anchor or page != here):
            language = "en"
        self.linked.add(there)
        return self._href(here, there, language) + (f"#{quote(anchor)}" if anchor else "")

    def _href(self, here: Path, there: Path, language: str) -> str:
        return quote(posixpath.relpath(f"/{FOLDERS[language]}/{address(there)}",
                                       f"/{FOLDERS[self.language]}/{address(here).parent}"))


def _puzzle_under(page: Path, anchor: str) -> str:
    """The address of the puzzle that has this heading. A wrong one stays, for links.py to find."""
    sections = re.findall(r"^## (.*)$(?s:.*?)^```cpp excerpt docs/play/puzzles/\d\d-([^/]+)/",
                          page.read_text("utf-8"), re.MULTILINE)
    return {render.slug(title): puzzle for title, puzzle in sections}.get(anchor, anchor)


def _folded(hints: str) -> str:
    opening, *rest = re.split(r"^## (.*)\n", hints, flags=re.MULTILINE)
    return f"\n\n#{opening}" + "".join(
        f"<details><summary>{heading}</summary>\n\n{hint}\n\n</details>\n"
        for heading, hint in zip(rest[::2], rest[1::2]))


def _listing(folder: Path) -> str:
    """Its files are links, and its folders only names, or the book would hold everything."""
    name = folder.relative_to(ROOT).as_posix()
    return f"# `{name}/`\n\n" + "".join(
        f"- [`{entry.name}`](</{name}/{entry.name}>)\n" if entry.is_file() else
        f"- `{entry.name}/`\n" for entry in sorted(folder.iterdir()) if is_public(entry))
