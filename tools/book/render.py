"""Turns Markdown and source files into the HTML that the theme expects.

MkDocs has a Markdown of its own, with other rules for lists, fences and <details>. This is
CommonMark with tables, so a page reads here as it does on GitHub.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from html import escape
from typing import Any, Callable, Optional

from markdown_it import MarkdownIt  # type: ignore[import]
from markdown_it.token import Token  # type: ignore[import]
from pygments import highlight  # type: ignore[import]
from pygments.formatters import HtmlFormatter  # type: ignore[import]
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name  # type: ignore[import]
from pygments.util import ClassNotFound  # type: ignore[import]

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PAIRED = {"go": "Go", "cpp": "C++"}
PLAYER = "docs/play/index.html"

# From a link as it is written to its address in the site, or to None if the book leaves it out.
# A link that starts with / is from the top of the repository.
Resolve = Callable[[str], Optional[str]]


@dataclass
class Page:
    title: str
    html: str
    toc: list[dict[str, Any]] = field(default_factory=list)


def slug(heading: str) -> str:
    """As GitHub makes an anchor."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def markdown(text: str, resolve: Resolve) -> Page:
    tokens = MARKDOWN.parse(text)
    toc = _anchor_headings(tokens)
    for token in tokens:
        if token.children:
            token.children = _linked(token.children, resolve)
    html = MARKDOWN.renderer.render(_with_code(tokens, resolve), MARKDOWN.options, {})
    # The search must not give away what is folded.
    html = html.replace("<details>", '<details data-search-exclude="true">')
    return Page(toc[0]["title"] if toc else "", html, toc)


def source(name: str, text: str) -> Page:
    lexer = find_lexer_class_for_filename(name)
    code = highlight(text, lexer(stripnl=False) if lexer else get_lexer_by_name("text"),
                     HtmlFormatter(wrapcode=True, linenos="table", linespans="L"))
    return Page(name, f"<h1>{escape(name)}</h1>" + code.replace('<span id="L-', '<span id="L'))


def _anchor_headings(tokens: list[Any]) -> list[dict[str, Any]]:
    """Returns them as a tree, in the form that MkDocs takes."""
    top: list[dict[str, Any]] = []
    seen: Counter[str] = Counter()
    for opening, inline in zip(tokens, tokens[1:]):
        if opening.type != "heading_open":
            continue
        title = "".join(part.content for part in inline.children if part.type != "html_inline")
        anchor, level = slug(title), int(opening.tag[1])
        opening.attrSet("id", f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
        siblings = top
        while siblings and siblings[-1]["level"] < level:
            siblings = siblings[-1]["children"]
        siblings.append({"title": title, "name": escape(title), "id": opening.attrGet("id"),
                         "level": level, "children": []})
    return top


def _linked(inline: list[Any], resolve: Resolve) -> list[Any]:
    """A link to what the book leaves out stays as its text. The puzzles' path becomes a link."""
    kept = []
    is_in_link = is_left_out = False
    for token in inline:
        if token.type == "link_open":
            href = resolve(token.attrGet("href"))
            is_in_link, is_left_out = True, href is None
            token.attrSet("href", href)
        elif token.type == "link_close":
            is_in_link = False
        elif token.type == "image":
            token.attrSet("src", resolve(token.attrGet("src")) or "")
        elif token.type == "code_inline" and token.content == PLAYER and not is_in_link:
            token = _html(f'<a href="{resolve("/" + PLAYER)}"><code>{PLAYER}</code></a>')
        if not (is_left_out and token.type in ("link_open", "link_close")):
            kept.append(token)
    return kept


def _with_code(tokens: list[Any], resolve: Resolve) -> list[Any]:
    """A Go block and a C++ block that touch become two tabs."""
    done, at = [], 0
    while at < len(tokens):
        two = tokens[at:at + 2]
        if {_language(token) for token in two} == set(PAIRED):
            done.append(_html(_tabs(f"pair-{at}", two, resolve)))
            at += 2
        else:
            done.append(_html(_block(two[0], resolve)) if two[0].type == "fence" else two[0])
            at += 1
    return done


def _language(token: Any) -> str:
    return "".join(token.info.split()[:1]) if token.type == "fence" else ""


def _block(fence: Any, resolve: Resolve) -> str:
    if _language(fence) == "mermaid":
        return ('<figure class="diagram" data-search-exclude="true"><pre class="mermaid">'
                f"<code>{escape(fence.content)}</code></pre></figure>")
    try:
        lexer = get_lexer_by_name(_language(fence))
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    caption = ""
    if excerpt := re.fullmatch(r"\w+ excerpt (\S+)", fence.info.strip()):
        href = resolve(f"/{excerpt[1]}")
        if href is None:  # It quotes a model answer.
            return ""
        caption = f'<a class="filename" href="{href}" data-search-exclude="true">{excerpt[1]}</a>'
    code = highlight(fence.content, lexer, HtmlFormatter(nowrap=True))
    return f'<div class="highlight">{caption}<pre><code>{code}</code></pre></div>\n'


def _tabs(name: str, fences: list[Any], resolve: Resolve) -> str:
    inputs = labels = blocks = ""
    for fence in fences:
        language = _language(fence)
        checked = "" if inputs else " checked"
        inputs += f'<input type="radio" name="{name}" id="{name}-{language}"{checked}>'
        labels += f'<label for="{name}-{language}">{PAIRED[language]}</label>'
        blocks += f'<div class="tabbed-block">{_block(fence, resolve)}</div>'
    return (f'<div class="tabbed-set tabbed-alternate" data-tabs="{name}">{inputs}'
            f'<div class="tabbed-labels">{labels}</div>'
            f'<div class="tabbed-content">{blocks}</div></div>\n')


def _html(html: str) -> Any:
    return Token("html_inline", "", 0, content=html)
