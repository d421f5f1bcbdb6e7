"""What the finished site holds, and the rules that made it."""

import re
import tempfile
import unittest
from html import unescape
from pathlib import Path

from tools.book import links, render
from tools.book.contents import is_public
from tools.book.edition import Edition
from tools.classroom import ROOT, catalog
from tools.pages.tests.support import BUILD_DIR

SITE = BUILD_DIR / "book"


def letters(text):
    return re.sub(r"\W", "", text)


def shown(file):
    article = re.search("<article.*</article>", file.read_text("utf-8"), re.DOTALL)
    return unescape(re.sub("<[^>]*>", "", article[0])) if article else ""


class SiteTest(unittest.TestCase):
    def test_no_model_answer_is_in_it(self):
        names = [file.relative_to(SITE).as_posix() for file in SITE.rglob("*")]
        self.assertEqual([name for name in names if re.search(
            "solution|explanation|teaching|/right/|/wrong/|classroom/tests", name)], [])
        everything = letters("".join(map(shown, SITE.rglob("*.html"))))
        self.assertIn(letters(catalog.find("01b").hints()[-1]), everything)
        for pattern in ("*/exercises/*/solution.hpp", "*/exercises/*/explanation*.md",
                        "docs/teaching.md"):
            for private in ROOT.glob(pattern):
                longest = max(private.read_text("utf-8").split("\n\n"), key=len)
                self.assertFalse(letters(longest) in everything, private)

    def test_a_page_that_links_to_or_quotes_a_model_answer_shows_none(self):
        folder = catalog.find("00b").folder
        name = folder.relative_to(ROOT).as_posix()
        private = [f"{name}/solution.hpp", f"{name}/explanation.md", f"{name}/right",
                   f"{name}/wrong/notify-one.patch", "docs/teaching.md", "tools/classroom/tests"]
        edition = Edition("en", Path("unused"))
        page = render.markdown(
            "".join(f"[this]({path}) " for path in private) +
            f"[that]({name}/starter.hpp)\n```cpp excerpt {private[0]}\nsecret\n```\n",
            lambda link: edition.resolve(ROOT / "README.md", link))
        self.assertEqual(page.html,
                         f'<p>{"this " * 6}<a href="{name}/starter.hpp.html">that</a></p>\n')
        self.assertEqual(edition.linked, {folder / "starter.hpp"})
        for path in (ROOT / "answers/00b.hpp", folder / "solution.hpp~", ROOT.parent / "other.md"):
            self.assertFalse(is_public(path), path)

    def test_both_languages_have_the_same_pages(self):
        chinese = {file.relative_to(SITE / "zh") for file in (SITE / "zh").rglob("*.html")}
        everything = {file.relative_to(SITE) for file in SITE.rglob("*.html")}
        self.assertEqual(everything, chinese | {"zh" / page for page in chinese})

    def test_next_leads_through_every_lesson_and_exercise_in_the_order_of_the_course(self):
        for top in (SITE, SITE / "zh"):
            pages = [top / "index.html"]
            while onward := re.search('rel="next" href="([^"]+)"', pages[-1].read_text("utf-8")):
                pages.append((pages[-1].parent / onward[1]).resolve())
            folders = [ROOT / page.parent.relative_to(top) for page in pages]
            self.assertEqual([folder for folder in folders if folder.parent.name == "exercises"],
                             [exercise.folder for exercise in catalog.all_exercises()])
            self.assertEqual([folder for folder in folders if folder.name[:2].isdigit()],
                             sorted(ROOT.glob("[0-9][0-9]-*")))
            self.assertEqual(pages[2:4],
                             [top / "docs/primer.html", top / "00-unbounded/index.html"])

    def test_each_kind_of_bad_link_is_found(self):
        bad = ["gone.html", "b.html#gone", "#gone", "/b.html", "../outside.html", "folder/"]
        good = ["b.html#%E9%94%81", "b.html", "https://example.org/post", "folder/../b.html"]
        with tempfile.TemporaryDirectory() as scratch:
            site = Path(scratch, "site")
            (site / "folder").mkdir(parents=True)
            Path(scratch, "outside.html").touch()
            (site / "b.html").write_text('<h2 id="锁"></h2>', "utf-8")
            (site / "a.html").write_text("".join(f'<a href="{link}"></a>' for link in bad + good) +
                                         '<img src="//example.org/a.png">')
            found = [problem.split(": ")[-1] for problem in links.problems(site)]
        self.assertCountEqual(found, [*bad, "//example.org/a.png"])

    def test_markdown_reads_as_on_github(self):
        page = render.markdown("# `a<b>` & c\nList:\n- one\n  - two\n## Same\n## Same\n", str)
        self.assertEqual(page.html.count("<ul>"), 2)
        self.assertEqual(re.findall('id="([^"]*)"', page.html), ["ab--c", "same", "same-1"])
        self.assertNotIn("<script", render.source("a.cpp", "// </code><script>").html)
