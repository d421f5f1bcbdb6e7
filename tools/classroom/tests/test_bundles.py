import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path
from unittest import mock

from ...checks.docs import broken_links
from .. import ROOT, catalog
from ..author import bundles
from ..judge.toolchain import find_doctest
from .support import BUILD_DIR, SLOTS, WAIT_GROUP, ScratchTest

PRIVATE = r"solution\.hpp|explanation\.md|\.patch|teaching\.md"


def run_alone(command: list[str], cwd: Path) -> str:
    """Runs a command without the variables of the make that runs these tests."""
    env = {"PATH": os.environ["PATH"], "CXX": os.environ.get("CXX", "c++"),
           "DOCTEST_INCLUDE_DIR": str(find_doctest(BUILD_DIR))}
    ran = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


class HandoutTest(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        bundles.write_handout(self.scratch)

    def test_it_has_every_exercise_and_no_solution(self) -> None:
        self.assertEqual(len(list(self.scratch.glob("*/exercises/*/starter.hpp"))),
                         len(catalog.all_exercises()))
        for path in self.scratch.rglob("*"):
            self.assertNotRegex(path.name, PRIVATE)

    def test_answers_made_in_it_outlive_make_clean_and_can_be_committed(self) -> None:
        self.assertIn("Hint 1 of 3", run_alone(["make", "hint-00a"], self.scratch))
        run_alone(["make", "start-over-00a"], self.scratch)
        run_alone(["make", "clean"], self.scratch)
        self.assertIn("started  00a", run_alone(["make", "progress"], self.scratch))
        self.assertNotIn("answers", (self.scratch / ".gitignore").read_text())

    def test_writing_it_again_keeps_answers_and_drops_stale_files(self) -> None:
        answer, stale = self.write("answers/00a.hpp", "mine"), self.write("docs/gone.md", "")
        bundles.write_handout(self.scratch)
        self.assertEqual(answer.read_text(), "mine")
        self.assertFalse(stale.exists())


class AssignedHandoutTest(ScratchTest):
    def test_it_has_those_exercises_alone_and_no_link_to_the_others(self) -> None:
        run_alone(["make", "handout", "ONLY=00b", f"BUILD_DIR={self.scratch}"], ROOT)
        handout = self.scratch / "handout"
        self.assertEqual([path.name for path in handout.glob("*/exercises/*")], ["b-wait-group"])
        self.assertIn("0 of 1 solved", run_alone(["make", "progress"], handout))
        pages = list(handout.rglob("*.md"))
        self.assertEqual([fault for page in pages for fault in broken_links(page)], [])


class HandoutPagesTest(ScratchTest):
    """The handout of a small project of the test's own."""

    def hand_out(self, files: dict[str, str]) -> Path:
        for name, text in files.items():
            self.write(f"project/{name}", text)
        with mock.patch.object(bundles, "ROOT", self.scratch / "project"):
            bundles.write_handout(self.scratch / "handout")
        return self.scratch / "handout"

    def test_it_has_the_readme_and_all_docs_but_the_teaching_guide(self) -> None:
        public = ["README.md", "docs/exercises.md", "docs/figures/a.svg", "01-x/README.md",
                  ".devcontainer/devcontainer.json", ".gitattributes"]
        handout = self.hand_out(dict.fromkeys([*public, "docs/teaching.md",
                                               "01-x/exercises/a-y/right/b.hpp"], ""))
        self.assertCountEqual([path for path in handout.rglob("*") if path.is_file()],
                              [handout / name for name in [*public, ".gitignore"]])

    def test_links_to_what_stays_out_become_text(self) -> None:
        kept = "[b](docs/b.md#top) [web](https://example.org/docs/teaching.md) [up](#top) "
        handout = self.hand_out({"README.md": kept + "[Teaching](docs/teaching.md)",
                                 "docs/b.md": "[the\nplan](teaching.md#plan)",
                                 "docs/teaching.md": ""})
        self.assertEqual((handout / "README.md").read_text(), kept + "Teaching (not in this copy)")
        self.assertEqual((handout / "docs/b.md").read_text(), "the\nplan (not in this copy)")


class CleanTest(ScratchTest):
    def clean(self) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(["make", "clean", f"BUILD_DIR={self.scratch / 'my build'}"], cwd=ROOT,
                              env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)

    def test_it_removes_a_handout_that_nobody_has_worked_in(self) -> None:
        bundles.write_handout(self.scratch / "my build" / "handout")
        self.assertEqual(self.clean().returncode, 0)
        self.assertFalse((self.scratch / "my build").exists())

    def test_it_refuses_while_the_build_folder_holds_an_answer(self) -> None:
        for name in ("handout/answers/00a.hpp", "handout/answers/notes.txt", "mine/01B.hpp",
                     "mine/earlier/00a-1.hpp"):
            answer = self.write(f"my build/{name}", "mine")
            ran = self.clean()
            self.assertTrue(answer.exists(), name)
            self.assertNotEqual(ran.returncode, 0)
            self.assertIn(name, ran.stderr)
            answer.unlink()


class AutograderTest(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        bundles.write_autograder([SLOTS, WAIT_GROUP], self.scratch / "autograder.zip")
        self.archive = zipfile.ZipFile(self.scratch / "autograder.zip")
        self.addCleanup(self.archive.close)

    def test_it_has_both_scripts_at_the_top_and_no_solution(self) -> None:
        for name in ("setup.sh", "run_autograder"):
            self.assertEqual(self.archive.getinfo(name).external_attr >> 16, 0o100755)
        self.assertNotRegex(" ".join(self.archive.namelist()), PRIVATE)

    def test_it_grades_the_assigned_exercises_in_gradescopes_layout(self) -> None:
        self.archive.extractall(self.scratch / "source")
        shutil.copy(self.scratch / "source" / "run_autograder", self.scratch)
        self.write("submission/00a.hpp", SLOTS.read("starter.hpp"))
        self.write("submission/answers/00B.hpp", WAIT_GROUP.read("solution.hpp"))
        run_alone(["bash", "run_autograder"], self.scratch)
        results = json.loads((self.scratch / "results" / "results.json").read_text())
        self.assertEqual([(test["number"], test["score"]) for test in results["tests"]],
                         [("00a", 0), ("00b", 1)])
