"""Shows that the checks of quoted code and of translations can fail."""

import tempfile
import unittest
from pathlib import Path

from tools.checks.docs import broken_translation, quotes

SOURCE = "void f() {\n  lock();\n  ++count;  // why\n  unlock();\n}\n"
BODY = "`make run-00`, `make run-01`, `job`\n\n```diff\n-a();\n+b();\n```\n"


class Excerpts(unittest.TestCase):
    def test_whole_lines_in_order_are_a_quotation(self):
        self.assertTrue(quotes("lock();\n++count;  // why\n", SOURCE))
        self.assertTrue(quotes("lock();\n// ...\nunlock();\n", SOURCE))

    def test_lines_that_are_changed_cut_skipped_or_swapped_are_not(self):
        for excerpt in ("--count;  // why", "++count;", "ock();", "lock();\nunlock();",
                        "unlock();\n// ...\nlock();"):
            self.assertFalse(quotes(excerpt, SOURCE), excerpt)


class Translations(unittest.TestCase):
    def problems(self, chinese):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "README.md").write_text("[中文](README.zh.md) " + BODY, encoding="utf-8")
            Path(folder, "README.zh.md").write_text(chinese, encoding="utf-8")
            return list(broken_translation(Path(folder, "README.zh.md")))

    def test_only_the_prose_may_differ(self):
        page = "[English](README.md) 运行 " + BODY
        self.assertEqual(self.problems(page), [])
        for old, new in (("+b", "+c"), ("run-01", "run-00"), ("`job`", "`task`"), ("`job`", ""),
                         ("00`, `make run-01", "01`, `make run-00"), ("(README.md)", "")):
            self.assertEqual(len(self.problems(page.replace(old, new))), 1, (old, new))
