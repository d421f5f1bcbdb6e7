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
RESULT = 'return "hello: " + std::to_string(i + 1);'
BOTH_CHECKS = r"(?m)^{} +right results: {}\n{} +peak threads: .*\n\Z"

# No job ends until three have begun.
THREE_MEET = {RESULT: "static std::atomic<int> in; for (++in; in < 3;) std::this_thread::yield(); "
              + RESULT}

# Changes that pass the limit under every schedule, and the arguments with which they do.
ONE_MORE_WORKER = ({"threads(workers)": "threads(workers + 1)"}, (0, 2))
ONE_MORE_IN_THE_POOL = ({**THREE_MEET, "pool(workers": "pool(workers + 1"}, (3, 2))
PAST_THE_LIMIT = {
    "00": ({"std::list<JobThread> threads;": "std::list<JobThread> threads;"
            "start_thread([] {}).join();"}, (0,)),
    "01": ONE_MORE_WORKER,
    "02": ({**THREE_MEET, "semaphore(workers)": "semaphore(workers + 1)"}, (3, 2)),
    "03": ONE_MORE_IN_THE_POOL,
    "04": ONE_MORE_IN_THE_POOL,
    "05": ONE_MORE_WORKER,
    "06": ({"pool(workers": "pool(workers + 1"}, (0, 2)),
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
        self.assertRegex(done.stdout, BOTH_CHECKS.format("ok", f"{items} of {items}", "ok"))

    def test_a_page_has_at_most_125_lines(self):
        self.assertEqual(len(SOURCES), 7)
        for lesson, source in SOURCES.items():
            self.assertLessEqual(len(source.splitlines()), 125, lesson)

    def test_the_pages_differ_only_in_their_idea_and_their_limit(self):
        def skeleton(source):
            return re.sub(r" limit = .*", "", source[source.index("// The rest is the same"):])

        for lesson, source in SOURCES.items():
            self.assertEqual(skeleton(source), skeleton(SOURCES["00"]), lesson)

    def test_results_are_right_for_few_items_and_for_many_workers(self):
        for program in self.programs.values():
            for items, workers in (0, 1), (0, 4), (1, 1), (1, 4), (7, 1000), (3000, 1), (3000, 9):
                self.assert_passes(run(program, items, workers), items)

    def test_the_default_is_100k_items_on_4_workers(self):
        done = run(self.programs["04"])
        self.assert_passes(done, 100_000)
        self.assertIn("limit 4 ", done.stdout)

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
            for kib in 2**19, 3 * 2**19:
                done = run("sh", "-c", f'ulimit -s {2**20} && ulimit -v {kib} && "$0"', program)
                self.assertEqual(done.returncode, 3, done)
                self.assertNotIn("results", done.stdout)
                self.assertRegex(done.stderr, r"\AThe system could not start a thread: .*\n\Z")

    def test_lesson_00_shows_threads_pile_up_behind_jobs_that_do_not_end_and_then_stops(self):
        source = changed(SOURCES["00"], {"milliseconds(10)": "hours(1)", "4'000": "150"})
        done = run(self.build({"00": source}, "g++")["00"])
        self.assertEqual(done.returncode, 3, done)
        self.assertEqual(done.stdout.splitlines(),
                         [f"threads alive at item {n}: {n}" for n in (1, 10, 100)])
        self.assertEqual(done.stderr, "Stopped at item 150 with 150 threads alive.\n")

    def test_a_reader_who_starts_their_own_threads_is_told_what_was_counted(self):
        source = changed(SOURCES["01"], {"= start_thread(": "= std::thread("})
        done = run(self.build({"01": source}, "g++")["01"], 5, 2)
        self.assertIn("peak threads: 0, limit 2 (counts only those from start_thread)", done.stdout)

    def test_clang_builds_them_and_thread_sanitizer_finds_nothing(self):
        # TSan cannot start where the kernel spreads addresses very widely.
        setarch = ["setarch", "-R"] if run("setarch", "-R", "true").returncode == 0 else []
        for program in self.build(SOURCES, "clang++", "-fsanitize=thread").values():
            for items, workers in (0, 2), (1, 1), (1500, 4):
                self.assert_passes(run(*setarch, program, items, workers), items)

    def test_three_workers_run_three_jobs_at_once(self):
        sources = {lesson: changed(source, THREE_MEET)
                   for lesson, source in SOURCES.items() if lesson != "06"}  # It has one caller.
        for program in self.build(sources, "g++").values():
            self.assert_passes(run(program, 3, 3), 3)

    def test_one_wrong_result_fails_the_first_check(self):
        wrong = {RESULT: RESULT.replace("i + 1", "i == 9 ? 0 : i + 1")}
        sources = {lesson: changed(source, wrong) for lesson, source in SOURCES.items()}
        for program in self.build(sources, "g++").values():
            done = run(program, 10, 2)
            self.assertEqual(done.returncode, 1, done)
            self.assertRegex(done.stdout, BOTH_CHECKS.format("FAIL", "9 of 10", "ok"))

    def test_one_thread_too_many_fails_the_second_check(self):
        sources = {lesson: changed(source, PAST_THE_LIMIT[lesson][0])
                   for lesson, source in SOURCES.items()}
        for lesson, program in self.build(sources, "g++").items():
            done = run(program, *PAST_THE_LIMIT[lesson][1])
            self.assertEqual(done.returncode, 1, done)
            self.assertRegex(done.stdout, BOTH_CHECKS.format("ok", ".*", "FAIL"))

    def test_make_takes_a_lesson_by_any_of_its_names(self):
        for name in "03", "3", "03-reusable-pool":
            done = run("make", "-s", "-C", ROOT, f"one-page-{name}", "ARGS=5 1",
                       f"BUILD_DIR={self.folder}/a build", "CXXFLAGS=-O0")
            self.assertIn("right results: 5 of 5\n", done.stdout, done)
