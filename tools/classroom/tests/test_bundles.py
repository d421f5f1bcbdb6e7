import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path
from unittest import mock

from ...checks.docs import broken_links
from .. import ROOT, catalog
from ..author import bundles
from ..grade.scoring import Scheme
from ..judge.toolchain import find_doctest
from .processes import WITHOUT_LANDLOCK, blocked_answer, is_running, wait_until
from .support import BUILD_DIR, SLOTS, WAIT_GROUP, ScratchTest

PRIVATE = r"solution\.hpp|explanation\.|\.patch|teaching\.md"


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

    def test_an_exercise_comes_with_its_chinese_and_with_what_its_check_includes(self) -> None:
        public = ["README.zh.md", "hints.zh.md", "promises.zh.txt", "parts/helper.hpp"]
        private = ["explanation.zh.md", "solution.hpp", "wrong/reasons.zh.txt", "notes.hpp"]
        files = {**dict.fromkeys(public + private, ""),
                 "check.cpp": '#include "parts/helper.hpp"\n// #include "notes.hpp"\n'}
        handout = self.hand_out({f"01-x/exercises/a-y/{name}": files[name] for name in files})
        self.assertCountEqual([name for name in files
                               if (handout / "01-x/exercises/a-y" / name).exists()],
                              [*public, "check.cpp"])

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
    """One bundle, as Gradescope lays it out. It is built once, as the image is."""

    @classmethod
    def setUpClass(cls) -> None:
        top = tempfile.TemporaryDirectory()
        cls.addClassCleanup(top.cleanup)
        cls.top, cls.source = Path(top.name), Path(top.name, "source")
        bundles.write_autograder(cls.top / "autograder.zip", Scheme.read("00a 00b", "00b=26", "1"),
                                 bundles.seconds_for_grading(""))
        with zipfile.ZipFile(cls.top / "autograder.zip") as archive:
            archive.extractall(cls.source)
            cls.entries = {entry.filename: entry for entry in archive.infolist()}
        shutil.copy(cls.source / "run_autograder", cls.top)
        shutil.copytree(find_doctest(BUILD_DIR) / "doctest", cls.top / "include" / "doctest")
        cls.env = {"PATH": os.environ["PATH"], "CXX": os.environ.get("CXX", "c++"),
                   "DOCTEST_INCLUDE_DIR": str(cls.top / "include")}
        subprocess.run(["python3", "-m", "tools.classroom", "prepare"], cwd=cls.source,
                       env=cls.env, check=True, capture_output=True)

    def start(self, answers: dict[str, str], *prefix: str) -> "subprocess.Popen[str]":
        shutil.rmtree(self.top / "submission", ignore_errors=True)
        for name, text in answers.items():
            self.write(self.top / "submission" / name, text)
        return subprocess.Popen([*prefix, "bash", "run_autograder"], cwd=self.top, env=self.env,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def scores(self, run: "subprocess.Popen[str]") -> list[tuple[float, float]]:
        said = run.communicate(timeout=600)[0]
        self.assertEqual(run.returncode, 0, said)
        results = json.loads((self.top / "results" / "results.json").read_text())
        return [(test["score"], test["max_score"]) for test in results["tests"]]

    def test_it_has_both_scripts_at_the_top_and_no_solution(self) -> None:
        for name in ("setup.sh", "run_autograder"):
            self.assertEqual(self.entries[name].external_attr >> 16, 0o100755)
        self.assertNotRegex(" ".join(self.entries), PRIVATE)

    def test_it_scores_by_weight_and_in_part_and_builds_nothing_again(self) -> None:
        for path in self.top.rglob("*"):  # An image keeps whole seconds.
            os.utime(path, (int(path.stat().st_mtime),) * 2)
        (header,) = self.source.rglob("*.gch")
        built = header.stat().st_mtime_ns
        wakes_one = WAIT_GROUP.read("solution.hpp").replace("notify_all", "notify_one")
        whole, part = self.scores(self.start({"00a.hpp": SLOTS.read("solution.hpp"),
                                              "answers/00B.hpp": wakes_one}))
        self.assertEqual((whole, part[1]), ((1, 1), 26))
        self.assertTrue(0 < part[0] < 26, part)
        self.assertEqual(header.stat().st_mtime_ns, built)

    @unittest.skipUnless(os.geteuid() == 0, "Gradescope runs it as root")
    def test_without_landlock_an_answer_still_cannot_write_the_results(self) -> None:
        targets = ("results/results.json", "run_autograder", "source/build/scores.json",
                   "source/tools/classroom/__init__.py", "source/build/verdicts/new")
        tries = " || ".join(f'std::fopen("{self.top / name}", "a")' for name in targets)
        answer = SLOTS.read("solution.hpp") + f"inline int n = {tries} ? (std::abort(), 1) : 0;"
        self.assertEqual(self.scores(self.start({"00a.hpp": answer}, *WITHOUT_LANDLOCK))[0], (1, 1))

    def test_when_the_time_is_up_the_scores_so_far_stand(self) -> None:
        mark = f"stuck-{os.getpid()}"
        run = self.start({"00a.hpp": SLOTS.read("solution.hpp"), "00b.hpp": blocked_answer(mark)})
        wait_until(lambda: is_running(mark))
        timeout = int(Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text())
        os.kill(timeout, signal.SIGALRM)  # as its own timer would
        self.assertEqual(self.scores(run), [(1, 1), (0, 26)])

    def test_a_typo_in_a_check_gives_no_results_and_names_the_check(self) -> None:
        check = self.source / SLOTS.folder.relative_to(ROOT) / "check.cpp"
        self.addCleanup(check.write_bytes, check.read_bytes())
        check.write_text(SLOTS.read("check.cpp") + "typo\n")
        run = self.start({"00a.hpp": SLOTS.read("solution.hpp")})
        self.assertRegex(run.communicate(timeout=600)[0], "no verdict.*a-indexed-slots/check.cpp")
        self.assertNotEqual(run.returncode, 0)
        self.assertFalse((self.top / "results" / "results.json").exists())
