"""The learner's commands in Chinese, and that their translations are complete."""

import ast
import os
import re
import shutil
import subprocess
import sys
from unittest import mock

from .. import ROOT, catalog, language
from ..catalog import Exercise
from ..includes import with_includes
from ..learn.learner import Learner
from ..learn.solution import show_solution
from ..learn.workbook import Workbook
from .support import WAIT_GROUP, CompilerTest, FakeChecker, ScratchTest

CHINESE = re.compile("[\u4e00-\u9fff]")
STRING = r'"(?:\\.|[^"\\])*"'
TOOLS = ROOT / "tools" / "classroom"


def in_locale(**variables: str):
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    return mock.patch.dict(os.environ, {name: variables.get(name, "") for name in names})


def lines_said(source: str):
    """What the code passes to say(), print() or Refusal(), with 7 in place of each value."""
    def texts(node):
        if isinstance(node, ast.IfExp):
            return texts(node.body) + texts(node.orelse)
        if isinstance(node, ast.JoinedStr):
            return ["".join(part.value if isinstance(part, ast.Constant) else "7"
                            for part in node.values)]
        return [node.value] if isinstance(node, ast.Constant) else []

    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("say", "print",
                                                                           "Refusal"):
            for text in (text for argument in call.args for text in texts(argument)):
                lines = re.sub("(?m)^7(?=[A-Z])", "", text).splitlines()  # a line of its own
                yield from (line for line in lines if re.search("[a-z]{3}", line))


def messages_of(check: str):
    """What each EXPECT says, with 7 in place of each value, and the first of a choice of texts."""
    for call in re.findall(rf'\bEXPECT\(((?:{STRING}|[^";])*)\);', check):
        parts, depth = [""], 0
        for token in re.findall(rf'{STRING}|[^"]', call):
            depth += (token in "([{") - (token in ")]}")
            if token == "," and depth == 0:
                parts.append("")
            else:
                parts[-1] += token
        texts = [re.search(rf"({STRING}\s*)+", part) for part in parts[1:]]
        if any(texts):
            yield "".join(ast.literal_eval(f"({text[0]})") if text else "7" for text in texts)


class LanguageTest(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        self.learner = Learner(Workbook(self.scratch), FakeChecker)

    def test_the_locale_is_read_in_gettexts_order(self) -> None:
        for variables, expected in [({}, False), ({"LANG": "zh_CN.UTF-8"}, True),
                                    ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, False),
                                    ({"LANG": "en_US", "LC_MESSAGES": "zh_TW"}, True),
                                    ({"LANGUAGE": "fr:zh_CN:en", "LC_ALL": "en_US"}, True),
                                    ({"LANGUAGE": "en:zh_CN", "LANG": "zh_CN"}, False)]:
            with self.subTest(variables), in_locale(**variables):
                self.assertEqual(language.is_chinese(), expected)

    def test_hints_and_the_explanation_are_the_chinese_ones(self) -> None:
        self.write("00b.hpp", "right")
        with in_locale(LANG="zh_CN.UTF-8"):
            self.learner.hint(WAIT_GROUP)
            show_solution(self.learner, WAIT_GROUP)
        printed = self.printed()
        self.assertIn(language.sections(WAIT_GROUP.folder / "hints.zh.md")[0], printed)
        self.assertIn(WAIT_GROUP.read("explanation.zh.md").strip().splitlines()[-1], printed)

    def test_a_copied_exercise_does_not_show_the_originals_chinese(self) -> None:
        folder = self.scratch / "00-own" / "exercises" / "k-own"
        shutil.copytree(WAIT_GROUP.folder, folder)
        with in_locale(LANG="zh_CN.UTF-8"):
            self.assertEqual(language.page_of(Exercise(folder), "hints.md").name, "hints.md")

    def test_a_refusal_is_in_chinese(self) -> None:
        with in_locale(LANG="zh_CN.UTF-8"):
            ran = subprocess.run([sys.executable, "-m", "tools.classroom", "hint", "--id=99x"],
                                 cwd=ROOT, capture_output=True, encoding="utf-8", timeout=60)
        self.assertIn("没有“99x”这道练习", ran.stderr)

    def test_every_sentence_of_the_learners_commands_has_its_chinese(self) -> None:
        for path in sorted((TOOLS / "learn").glob("*.py")):
            for line in lines_said(path.read_text("utf-8")):
                with self.subTest(line), in_locale(LANG="zh"):
                    self.assertRegex(language.translated(line), CHINESE)

    def test_a_translation_uses_only_the_values_of_its_english(self) -> None:
        for path in language.SENTENCES:
            for english, chinese in language.pairs_in(path).items():
                self.assertEqual(set(language.PLACEHOLDER.findall(english)),
                                 set(language.PLACEHOLDER.findall(chinese)), english)

    def test_every_message_of_our_checks_has_its_chinese(self) -> None:
        checks = [page.with_name("check.cpp") for page in ROOT.glob("*/exercises/*/README.zh.md")]
        for path in [*checks, ROOT / "common" / "testing" / "promises.cpp"]:
            for message in filter(None, messages_of(path.read_text("utf-8"))):
                with self.subTest(message), in_locale(LANG="zh"):
                    self.assertRegex(language.translated(message), CHINESE)

    def test_every_promise_and_every_mistake_has_its_chinese(self) -> None:
        for exercise in catalog.all_exercises():
            if not (exercise.folder / "README.zh.md").is_file():  # an instructor's own
                continue
            with self.subTest(exercise.id):
                check = with_includes([exercise.folder / "check.cpp"])
                cases = re.findall(r'(?m)^TEST_CASE\(\s*((?:"[^"]*"\s*)+)',
                                   "".join(path.read_text("utf-8") for path in check))
                self.assertEqual({"".join(re.findall('"([^"]*)"', case)) for case in cases},
                                 set(language.pairs_in(exercise.folder / "promises.zh.txt")))
                mistakes = {" ".join(patch.read_text("utf-8").partition("Fails:")[0].split())
                            for patch in exercise.folder.glob("wrong/*.patch")}
                self.assertEqual(mistakes, set(language.pairs_in(
                    exercise.folder / "wrong" / "mistakes.zh.txt")))


class ChineseVerdictTest(CompilerTest):
    def test_a_failure_is_told_in_chinese_and_stored_in_english(self) -> None:
        learner = Learner(Workbook(self.scratch), lambda: self.checker)
        with in_locale(LANG="zh_CN.UTF-8"):
            self.assertFalse(learner.attempt(WAIT_GROUP, {}))
        stored = learner.workbook.record(WAIT_GROUP, learner.answer(WAIT_GROUP)).read()
        promise = language.pairs_in(WAIT_GROUP.folder / "promises.zh.txt")[stored.cause]
        printed = self.printed()
        self.assertIn(f"违反了承诺“{promise}”", printed)
        self.assertIn("README.zh.md", printed)
        self.assertNotRegex(stored.summary, CHINESE)
