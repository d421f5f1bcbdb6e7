"""Builds each one_page.cpp alone in an empty folder, as its reader would, and runs it."""

import os
import re
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.checks.one_pages import ROOT, one_pages

PAGES = {page.parent.name[:2]: page for page in one_pages()}
SOURCES = {lesson: page.read_text(encoding="utf-8") for lesson, page in PAGES.items()}
JOB = '{ return "hello: " + std::to_string(i + 1); }'

# Changes that pass the limit under every schedule, and the arguments with which they do.
ONE_MORE_WORKER = ({"n < workers": "n <= workers"}, (0, 2))
PAST_THE_LIMIT = {
    "00": ({"done = true": "done = false", "== ceiling": "> ceiling"}, (1001,)),
    "01": ONE_MORE_WORKER,
    "02": ({"done = true": "done = false"}, (3, 2)),
    "03": ({"if (idle_.empty()) ": ""}, (3, 2)),
    "04": ({" > workers_.size() && workers_.size() < capacity_": " > 0"}, (3, 2)),
    "05": ONE_MORE_WORKER,
    "06": ONE_MORE_WORKER,
}


def changed(source, changes):
    for old, new in changes.items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120)


class OnePages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = folder.name
        cls.programs = cls.build(SOURCES, "g++", "-O2")

    @classmethod
    def build(cls, sources, *compiler):
        def build_one(source):
            folder = Path(tempfile.mkdtemp(dir=cls.folder))
            (folder / "one_page.cpp").write_text(source, encoding="utf-8")
            subprocess.run([*compiler, "-std=c++20", "-pthread", "-Wall", "-Wextra", "-Werror",
                            "one_page.cpp"], cwd=folder, check=True)
            return folder / "a.out"

        with ThreadPoolExecutor(int(os.environ.get("JOBS") or os.cpu_count())) as builders:
            return dict(zip(sources, builders.map(build_one, sources.values())))

    def assert_passes(self, done, items):
        self.assertEqual((done.returncode, done.stderr), (0, ""), done)
        self.assertRegex(done.stdout, f"^ok +right results: {items} of {items}\nok +peak threads")

    def test_a_page_has_at_most_110_lines(self):
        self.assertEqual(len(SOURCES), 7)
        for lesson, source in SOURCES.items():
            self.assertLessEqual(len(source.splitlines()), 110, lesson)

    def test_the_pages_differ_only_in_their_idea_and_their_limit(self):
        def skeleton(source):
            before = source[source.index("// The job:"):source.index("\n};\n")]
            return before + re.sub(r" limit = .*", "", source[source.index("bool parse("):])

        for lesson, source in SOURCES.items():
            self.assertEqual(skeleton(source), skeleton(SOURCES["00"]), lesson)

    def test_results_are_right_for_few_items_and_for_many_workers(self):
        for program in self.programs.values():
            for items, workers in (0, 1), (0, 4), (1, 1), (1, 4), (7, 1000), (3000, 1), (3000, 9):
                self.assert_passes(run(program, items, workers), items)

    def test_the_default_is_100k_items_on_4_workers(self):
        done = run(self.programs["04"])
        self.assert_passes(done, 100_000)
        self.assertIn("limit 4\n", done.stdout)

    def test_anything_but_numbers_in_range_gets_a_line_of_usage(self):
        for program in self.programs.values():
            for args in ([-1], [""], ["ten"], ["1k"], ["1.5"], ["--help"], [10_000_001], [2**64],
                         [2**32 + 1], [5, 0], [5, -1], [5, "2x"], [5, 1001], [5, 2, 1]):
                done = run(program, *args)
                self.assertEqual((done.returncode, done.stdout), (2, ""), done)
                self.assertRegex(done.stderr, r"\AUsage: .*\n\Z")

    def test_a_thread_that_cannot_start_gets_a_sentence(self):
        # Each stack takes 1 GiB of address space, so there is room for none, or for one.
        for program in self.programs.values():
            for thread, kib in (1, 2**19), (2, 3 * 2**19):
                done = run("sh", "-c", f'ulimit -s {2**20} && ulimit -v {kib} && "$0"', program)
                self.assertEqual((done.returncode, done.stdout), (3, ""), done)
                self.assertRegex(done.stderr, rf"\AThe system could not start thread {thread}: .*")

    def test_clang_builds_them_and_thread_sanitizer_finds_nothing(self):
        # TSan cannot start where the kernel spreads addresses very widely.
        setarch = ["setarch", "-R"] if run("setarch", "-R", "true").returncode == 0 else []
        for program in self.build(SOURCES, "clang++", "-fsanitize=thread").values():
            for items, workers in (0, 2), (1, 1), (1500, 4):
                self.assert_passes(run(*setarch, program, items, workers), items)

    def test_three_workers_run_three_jobs_at_once(self):
        meet = "{ static std::atomic<int> in; for (++in; in < 3;) std::this_thread::yield(); "
        sources = {lesson: "#include <atomic>\n" + changed(source, {JOB: meet + JOB[1:]})
                   for lesson, source in SOURCES.items() if lesson != "06"}  # It has one caller.
        for program in self.build(sources, "g++").values():
            self.assert_passes(run(program, 3, 3), 3)

    def test_one_wrong_result_fails_the_first_check(self):
        wrong = {JOB: JOB.replace("i + 1", "i == 9 ? 0 : i + 1")}
        sources = {lesson: changed(source, wrong) for lesson, source in SOURCES.items()}
        for program in self.build(sources, "g++").values():
            done = run(program, 10, 2)
            self.assertEqual(done.returncode, 1, done)
            self.assertRegex(done.stdout, "^FAIL +right results: 9 of 10\nok +peak threads")

    def test_one_thread_too_many_fails_the_second_check(self):
        sources = {lesson: changed(source, PAST_THE_LIMIT[lesson][0])
                   for lesson, source in SOURCES.items()}
        for lesson, program in self.build(sources, "g++").items():
            done = run(program, *PAST_THE_LIMIT[lesson][1])
            self.assertEqual(done.returncode, 1, done)
            self.assertRegex(done.stdout, "^ok +right results: .*\nFAIL +peak threads")

    def test_make_takes_a_lesson_by_any_of_its_names(self):
        for name in "03", "3", "03-reusable-pool":
            done = run("make", "-s", "-C", ROOT, f"one-page-{name}", "ARGS=5 1",
                       f"BUILD_DIR={self.folder}/a build", "CXXFLAGS=-O0")
            self.assertIn("right results: 5 of 5\n", done.stdout, done)
