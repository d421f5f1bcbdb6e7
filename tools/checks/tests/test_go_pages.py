"""Runs each one_page.go under Go's race detector, and shows that both of its checks can fail."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from tools.bench.go_pages import build_go_design, go_pages, has_go
from tools.bench.programs import Programs
from tools.checks import docs
from tools.checks.tests.test_one_pages import changed

SOURCES = {page.parent.name[:2]: page.read_text(encoding="utf-8") for page in go_pages()}
RESULT = 'return "hello: " + strconv.Itoa(i+1)'
RUN_ALL = "runAll(results, workers, "

# The race detector needs cgo, which some builds of Go turn off, and a C compiler.
# Without atexit_sleep_ms, every run would sleep for a second before it ends.
ENVIRONMENT = {**os.environ, "CGO_ENABLED": "1", "CC": "gcc", "GORACE": "atexit_sleep_ms=0"}


def run(*command, folder=None):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600,
                          cwd=folder, env=ENVIRONMENT)


def three_meet(source):
    """No job ends until three have begun, and each has then counted again."""
    count = next(line for line in source.splitlines() if "counts[i] =" in line)
    return changed(source, {
        RUN_ALL: "var in, out sync.WaitGroup; in.Add(3); out.Add(3)\n" + RUN_ALL,
        count: f"in.Done(); in.Wait()\n{count}\nout.Done(); out.Wait()"})


class GoPages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        assert has_go(), "These tests need Go 1.25 or later on PATH."
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.programs = {lesson: cls.build(source) for lesson, source in SOURCES.items()}

    @classmethod
    def build(cls, source):
        folder = Path(tempfile.mkdtemp(dir=cls.folder))
        (folder / "one_page.go").write_text(source, encoding="utf-8")
        done = run("go", "build", "-race", "one_page.go", folder=folder)
        assert done.returncode == 0, done.stderr
        return folder / "one_page"

    def assert_verdicts(self, done, results, first="ok", second="ok"):
        self.assertEqual((done.returncode, done.stderr), (int("FAIL" in (first, second)), ""), done)
        self.assertRegex(done.stdout, rf"\A{first} +right results: {results}\n{second} +peak ")

    def assert_clean(self, *files):
        for tool in ("gofmt", "-d"), ("go", "vet"):
            done = run(*tool, *files)
            self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""), files)

    def test_every_lesson_has_one_and_gofmt_and_vet_find_nothing(self):
        self.assertEqual(len(SOURCES), 7)
        for page in go_pages():
            self.assert_clean(page)

    def test_the_go_samples_in_the_docs_are_clean_too(self):
        samples = {code for page in docs.pages()
                   for info, code in docs.FENCE.findall(page.read_text(encoding="utf-8"))
                   if info == "go"}
        self.assertTrue(samples)
        for code in samples:
            (self.folder / "sample.go").write_text(code, encoding="utf-8")
            self.assert_clean(self.folder / "sample.go")

    def test_results_are_right_for_few_items_and_for_many_workers(self):
        for program in self.programs.values():
            for items, workers in (0, 1), (1, 1), (1, 4), (7, 1000), (3000, 1), (3000, 9):
                self.assert_verdicts(run(program, items, workers), f"{items} of {items}")

    def test_the_default_is_100k_items_on_4_workers(self):
        done = run(self.programs["04"])
        self.assert_verdicts(done, "100000 of 100000")
        self.assertIn("limit 4\n", done.stdout)

    def test_anything_but_numbers_in_range_gets_a_line_of_usage(self):
        for program in self.programs.values():
            for args in [-1], [""], ["1k"], [10_000_001], [2**64], [5, 0], [5, 1001], [5, 2, 1]:
                done = run(program, *args)
                self.assertEqual((done.returncode, done.stdout), (2, ""), done)
                self.assertRegex(done.stderr, r"\AUsage: .*\n\Z")

    def test_the_race_detector_is_on(self):
        racy = changed(three_meet(SOURCES["01"]), {"out.Done();": "counts[0]++; out.Done();"})
        self.assertIn("DATA RACE", run(self.build(racy), 3, 3).stderr)

    def test_one_wrong_result_fails_the_first_check(self):
        for source in SOURCES.values():
            program = self.build(changed(source, {RESULT: f'if i == 9 {{ return "" }}; {RESULT}'}))
            self.assert_verdicts(run(program, 10, 2), "9 of 10", first="FAIL")

    def test_three_jobs_run_at_once_and_fail_a_limit_of_two(self):
        for lesson in "01", "02", "03", "04":
            source = changed(three_meet(SOURCES[lesson]), {RUN_ALL: "runAll(results, 3, "})
            self.assert_verdicts(run(self.build(source), 3, 2), "3 of 3", second="FAIL")

    def test_goroutines_that_the_idea_does_not_need_fail_the_second_check(self):
        extra = {RUN_ALL: "for range 2 { go func() { select {} }() }; " + RUN_ALL}
        for lesson in "00", "05", "06":
            program = self.build(changed(SOURCES[lesson], extra))
            self.assert_verdicts(run(program, 1, 1), "1 of 1", second="FAIL")

    def measure(self, page):
        design = build_go_design(page, self.folder)
        self.assert_clean(*design.folder.glob("*.go"))
        flags = "--items=40", "--workers=2", "--work=1ms"
        return Programs(self.folder).run(design, flags, checked=False)

    def test_compare_measures_each_page_with_its_own_job(self):
        reports = {page.parent.name[:2]: self.measure(page) for page in go_pages()}
        for report in reports.values():
            self.assertEqual((report.exit_code, report.items), (0, 40))
            self.assertGreater(report.mib, 0)
        self.assertGreaterEqual(reports["06"].seconds, 0.040)  # It has one caller.
        self.assertEqual(reports["06"].peak_threads, 3)

    def test_compare_sees_a_wrong_result(self):
        page = self.folder / "01-wrong" / "one_page.go"
        page.parent.mkdir()
        page.write_text(changed(SOURCES["01"], {"= job(i)": "= job(i) + job(i)"}), encoding="utf-8")
        self.assertEqual(self.measure(page).exit_code, 1)

    def test_a_go_that_is_too_old_or_absent_is_not_used(self):
        go = Path(tempfile.mkdtemp(dir=self.folder), "go")
        with mock.patch.dict(os.environ, PATH=str(go.parent)):
            self.assertFalse(has_go())
            for version, usable in ("1.19.8", False), ("1.25rc1", True), ("1.100.0", True):
                go.write_text(f"#!/bin/sh\necho go version go{version} linux/amd64\n")
                go.chmod(0o755)
                self.assertEqual(has_go(), usable, version)
