"""Shows that the checks of links, of quoted code and of translations can fail."""

import tempfile
import unittest
from pathlib import Path

from tools.checks.docs import broken_links, broken_samples, broken_translation, pages, quotes

SOURCE = "void f() {\n  lock();\n  ++count;  // why\n  unlock();\n}\n"
BODY = "`make run-00`, `make run-01`, `job`\n\n```diff\n-a();\n+b();\n```\n"


class InAFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def write(self, name, text=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path


class Pages(InAFolder):
    def test_every_page_is_found_but_none_that_was_built_or_is_a_learners(self):
        ours = ["00-a/exercises/b/hints.zh.md", "README.md", "common/sync/README.md",
                "docs/a.md", "tools/book/a.md"]
        for name in *ours, "build/book/a.md", "answers/notes.md":
            self.write(name)
        self.assertEqual(pages(self.root), [self.root / name for name in ours])

    def test_a_link_needs_its_file_and_its_heading(self):
        self.write("b.zh.md", "## 第一层：一页版\n")
        page = self.write("a.md", "[](b.zh.md#第一层一页版) [](b.zh.md#depth-1) [](c.md) `[](d)`")
        self.assertEqual(list(broken_links(page)),
                         ["no such heading: b.zh.md#depth-1", "no such file: c.md"])


class Excerpts(InAFolder):
    def test_whole_lines_in_order_are_a_quotation(self):
        self.assertTrue(quotes("lock();\n++count;  // why\n", SOURCE))
        self.assertTrue(quotes("lock();\n// ...\nunlock();\n", SOURCE))

    def test_lines_that_are_changed_cut_skipped_or_swapped_are_not(self):
        for excerpt in ("--count;  // why", "++count;", "ock();", "lock();\nunlock();",
                        "unlock();\n// ...\nlock();"):
            self.assertFalse(quotes(excerpt, SOURCE), excerpt)

    def test_go_is_quoted_in_the_same_way(self):
        source = self.write("a.go", "func f() {\n\twg.Wait()\n}\n")
        for path, line, problems in ((source, "wg.Wait()", 0), (source, "wg.Done()", 1),
                                     ("absent.go", "wg.Wait()", 1), ("", "wg.Wait()", 1)):
            page = self.write("a.md", f"```go excerpt {path}\n{line}\n```\n")
            self.assertEqual(len(list(broken_samples(page, ()))), problems, (path, line))


class Translations(InAFolder):
    def problems(self, chinese, name="primer", english="[中文](primer.zh.md) " + BODY):
        self.write(f"{name}.md", english)
        return list(broken_translation(self.write(f"{name}.zh.md", chinese)))

    def test_only_the_prose_may_differ(self):
        page = "[English](primer.md) 运行 " + BODY
        self.assertEqual(self.problems(page), [])
        for old, new in (("+b", "+c"), ("run-01", "run-00"), ("`job`", "`task`"), ("`job`", ""),
                         ("`job`", "`job` `task`"), ("00`, `make run-01", "01`, `make run-00"),
                         ("(primer.md)", "")):
            self.assertTrue(self.problems(page.replace(old, new)), (old, new))

    def test_hints_and_explanations_need_no_link_but_need_the_same_code(self):
        for name in "hints", "explanation":
            self.assertEqual(self.problems(BODY, name, BODY), [])
            self.assertEqual(self.problems(BODY + "`wait`", name, BODY),
                             [f"only {name}.zh.md has `wait`"])
        self.assertEqual(len(self.problems(BODY, "README", BODY)), 2)

    def test_a_chinese_page_links_to_chinese_wherever_there_is_some(self):
        for name in "both.md", "both.zh.md", "only.md", "a/README.md", "a/README.zh.md":
            self.write(name)
        for link, problems in (("both.zh.md", 0), ("only.md", 0), ("./primer.md#top", 0),
                               ("both.md", 1), ("a/../both.md#top", 1), ("a", 1)):
            page = f"[English](primer.md) [页]({link}) {BODY}"
            self.assertEqual(len(self.problems(page)), problems, link)

    def test_the_page_that_is_made_from_the_puzzles_may_differ_in_its_code(self):
        page = "[English](primer.md) `other`"
        self.assertTrue(self.problems(page))
        self.assertEqual(self.problems("<!-- `make pages` writes this. -->\n" + page), [])

    def test_a_chinese_page_needs_its_english(self):
        self.assertEqual(list(broken_translation(self.write("guide.zh.md"))),
                         ["there is no guide.md beside it"])
