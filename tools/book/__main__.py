"""Writes the book. `make book` runs this with the Python that has the generator."""

import argparse
import logging
import shutil
import sys
import tempfile
from pathlib import Path

from mkdocs.commands.build import build  # type: ignore[import]
from mkdocs.config import load_config  # type: ignore[import]

from . import LANGUAGES, links
from .contents import PLAYER, reading_order
from .edition import FOLDERS, Edition


def stage(editions: list[Edition]) -> None:
    course, others = reading_order()
    wanted = {PLAYER, *others}
    for entry in course:
        wanted.update(entry if isinstance(entry, list) else [entry])
    staged: set[Path] = set()
    while wanted != staged:
        for path in wanted - staged:
            for edition in editions:
                edition.stage(path)
        staged = set(wanted)
        wanted.update(*(edition.linked for edition in editions))


def write(site: Path, scripts: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        editions = [Edition(language, Path(scratch, language)) for language in LANGUAGES]
        stage(editions)
        for edition in editions:  # English first: it empties the folder that holds the Chinese.
            shutil.copytree(scripts, edition.folder / "assets")
            config = load_config(str(Path(__file__).with_name("mkdocs.yml")), strict=True,
                                 docs_dir=str(edition.folder), nav=edition.navigation(),
                                 site_dir=str(site / FOLDERS[edition.language]))
            config.theme["language"] = edition.language
            config.theme.static_templates.clear()  # A 404 page and a site map need an address.
            build(config)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make book", description=__doc__)
    parser.add_argument("--build-dir", type=Path, default=Path("build"))
    build_dir = parser.parse_args().build_dir
    site = build_dir / "book"
    logging.getLogger("jieba").disabled = True  # It tells of loading its dictionary.
    write(site.resolve(), build_dir / "book-tools" / "scripts")
    if problems := list(links.problems(site)):
        sys.exit("\n".join([*problems, f"The book has {len(problems)} bad links."]))
    print(f"Open {site / 'index.html'} in a browser. 中文：{site / 'zh' / 'index.html'}")


if __name__ == "__main__":
    main()
