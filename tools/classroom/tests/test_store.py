import os
from unittest import mock

from .. import Refusal, catalog, includes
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

    def test_none_is_kept_if_the_check_was_edited_and_restored_meanwhile(self) -> None:
        record, check = self.record(), self.scratch / FOLDER / "check.cpp"
        before = check.stat()
        while check.stat().st_ctime_ns == before.st_ctime_ns:  # The file system's clock ticks.
            check.write_text("a typo")
        check.write_text(PROJECT[f"{FOLDER}/check.cpp"])
        os.utime(check, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertRaisesRegex(Refusal, "check.cpp changed", record.write, FAILED)
        self.assertIsNone(self.record().read())

    def test_every_promise_is_kept_apart_from_the_plain_verdict(self) -> None:
        store, answer = VerdictStore(self.scratch / "store"), Answer("a.hpp", b"mine")
        full = Verdict(False, "is wrong", kept=("one", "two"), broken=(FAILED,))
        store.record(self.exercise, answer, every_promise=True).write(full)
        self.assertEqual(store.record(self.exercise, answer, every_promise=True).read(), full)
        self.assertIsNone(store.record(self.exercise, answer).read())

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
