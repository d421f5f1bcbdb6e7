import os
from unittest import mock

from .. import catalog, includes
from ..judge.checker import Answer
from ..judge.store import Record, VerdictStore
from ..judge.verdict import Verdict
from ..learn.learner import Learner
from ..learn.workbook import Workbook
from .support import FakeChecker, ScratchTest

FOLDER = "07-x/exercises/a-y"
PROJECT = {
    f"{FOLDER}/README.md": "# 07a Y\n## You may use\n`common/allowed.hpp`\n",
    f"{FOLDER}/check.cpp": '#include "common/promises.hpp"\n#include "beside.hpp"\n',
    f"{FOLDER}/beside.hpp": "",
    f"{FOLDER}/starter.hpp": "",
    "common/promises.hpp": "",
    "common/allowed.hpp": '#include "common/deeper.hpp"\n',
    "common/deeper.hpp": "",
    "common/other.hpp": "",
}
FAILED = Verdict(False, "is wrong", "線程 1 waits\n", "a case")


class StoreTest(ScratchTest):
    """Uses a small project of the test's own."""

    def setUp(self) -> None:
        super().setUp()
        for name, text in PROJECT.items():
            self.write(name, text)
        for module in (catalog, includes):
            patch = mock.patch.object(module, "ROOT", self.scratch)
            patch.start()
            self.addCleanup(patch.stop)
        self.exercise = catalog.Exercise(self.scratch / FOLDER)

    def record(self, source: bytes = b"mine") -> Record:
        return VerdictStore(self.scratch / "store").record(self.exercise, Answer("a.hpp", source))

    def test_a_verdict_comes_back_whole_and_for_that_answer_alone(self) -> None:
        self.record().write(FAILED)
        self.assertEqual(self.record().read(), FAILED)
        self.assertIsNone(self.record(b"mine ").read())

    def test_it_is_forgotten_when_a_file_that_it_depends_on_changes(self) -> None:
        for name in (f"{FOLDER}/check.cpp", f"{FOLDER}/beside.hpp", "common/promises.hpp",
                     "common/allowed.hpp", "common/deeper.hpp", f"{FOLDER}/README.md"):
            self.record().write(FAILED)
            self.write(name, PROJECT[name] + "// `common/other.hpp`\n")
            self.assertIsNone(self.record().read(), name)

    def test_it_outlives_a_change_to_any_other_file(self) -> None:
        self.record().write(FAILED)
        self.write("common/other.hpp", "// changed")
        self.write(f"{FOLDER}/README.md", PROJECT[f"{FOLDER}/README.md"] + "## Goal\n")
        self.assertEqual(self.record().read(), FAILED)

    def test_it_is_forgotten_when_the_toolchain_changes(self) -> None:
        self.record().write(FAILED)
        with mock.patch.dict(os.environ, CXXFLAGS="-DANOTHER"):
            self.assertIsNone(self.record().read())

    def test_a_failure_that_a_busy_machine_can_cause_is_not_kept(self) -> None:
        self.record().write(Verdict(False, 'did not finish in 60 s in "a case"'))
        self.assertIsNone(self.record().read())
        self.record().write(Verdict(False, "did not finish in 20 s of processor time"))
        self.assertIsNotNone(self.record().read())

    def test_progress_checks_again_after_a_header_has_changed(self) -> None:
        checker = FakeChecker()
        learner = Learner(Workbook(self.scratch / "answers"), lambda: checker)
        self.write("answers/07a.hpp", "right")
        for text, checks in (("", 1), ("", 1), ("// changed", 2)):
            self.write("common/deeper.hpp", text)
            learner.progress([self.exercise])
            self.assertEqual(len(checker.checked), checks)
