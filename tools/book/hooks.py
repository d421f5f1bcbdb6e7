"""MkDocs calls these."""

from pathlib import Path
from typing import Any

from mkdocs.structure.toc import get_toc  # type: ignore[import]


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """A staged page is HTML already, so MkDocs's own Markdown reader gets nothing."""
    page.meta["html"] = markdown
    return ""


def on_page_content(_html: str, page: Any, **_: Any) -> str:
    page.toc = get_toc(page.meta["toc"])
    return str(page.meta["html"])


def on_post_build(config: Any) -> None:
    """The theme's search stops a character short in a Chinese query: 数据竞争 finds only 数据."""
    [worker] = Path(config.site_dir).glob("assets/javascripts/workers/search.*.min.js")
    script = worker.read_text("utf-8")
    for short, whole in (("o=s+1;o<t.length;", "o=s+1;o<=t.length;"),
                         ("&&a<t.length-1&&", "&&a<t.length&&")):
        if script.count(short) != 1:
            raise ValueError(f"This version of the theme has another search: see {__file__}.")
        script = script.replace(short, whole)
    worker.write_text(script, "utf-8")
