"""`make compare`: every variant and Go page, on the bare job and on a job that sleeps."""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path

from tools.bench.go_pages import build_go_design, go_pages, has_go
from tools.bench.programs import Design, Programs, Report
from tools.bench.tables import log_bar, show_progress, table, time_text

JOBS = {
    "The bare job: 50,000 items, 2 workers": ["--items=50000", "--workers=2", "--work=0"],
    "A job that sleeps 2 ms: 2,000 items, 8 workers":
        ["--items=2000", "--workers=8", "--work=2ms"],
}
WRONG_ON_PURPOSE = ("racy-append", "no-wait")


def verdict(design: Design, report: Report) -> str:
    if design.variant in WRONG_ON_PURPOSE and report.exit_code in (0, 1):
        return "racy" if report.exit_code == 1 else "lucky"
    return "ok" if report.exit_code == 0 else "FAIL"


def compare(programs: Programs, designs: list[Design], title: str, flags: list[str]) -> bool:
    """Prints one job's half of the table, fastest first. Returns whether every verdict is good."""
    results = []
    for design in designs:
        show_progress(f"running {design.label}")
        results.append((design, programs.run(design, flags, checked=False)))
    show_progress("")
    results.sort(key=lambda result: result[1].ns_per_item)
    least, most = results[0][1].ns_per_item, results[-1][1].ns_per_item

    rows = [
        ["", "time", "", "CPU", "peak", "threads", "memory", ""],
        ["variant", "an item", "(log scale)", "an item", "threads", "used", "MiB", "verdict"],
    ]
    for design, report in results:
        rows.append([
            design.label,
            time_text(report.ns_per_item),
            log_bar(report.ns_per_item, least, most, 12),
            time_text(report.cpu_seconds * 1e9 / report.items),
            f"{report.peak_threads:,}",
            f"{report.threads_used:,}",
            f"{report.mib:.1f}",
            verdict(design, report),
        ])
    print(f"{title}\n{table(rows, '<><>>>><')}\n", flush=True)
    return all(row[-1] != "FAIL" for row in rows)


def go_designs(build_dir: Path) -> list[Design]:
    """A page that does not build is left out: its reader may be in the middle of a change."""
    designs = []
    for page in go_pages():
        show_progress(f"building {page.parent.name}/{page.name}")
        try:
            designs.append(build_go_design(page, build_dir))
        except subprocess.CalledProcessError:
            print(f"{page.parent.name}/{page.name} does not build, so it has no row.\n")
    return designs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-dir", type=Path, default=Path("build"))
    programs = Programs(parser.parse_args().build_dir)
    in_go = go_designs(programs.build_dir) if has_go() else []
    designs = programs.lesson_designs() + in_go
    passed = [compare(programs, designs, title, flags) for title, flags in JOBS.items()]
    print(" and ".join(WRONG_ON_PURPOSE), "are wrong on purpose: 'racy' lost results, 'lucky' not.")
    print("In Go's rows, 'peak threads' counts goroutines, and 'threads used' all of Go's threads."
          if in_go else "With Go 1.25 or later on PATH, each lesson's one_page.go gets a row too.")
    print("Each figure is one short run. `make bench` repeats its runs and gives the spread.")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
