"""Checks many answers: each distinct one once, several at a time, and none that is in the store."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from typing import Callable

from ..catalog import Exercise
from ..judge.checker import Answer, Checker
from ..judge.store import VerdictStore
from ..judge.verdict import Verdict

Pair = tuple[Exercise, Answer]


def check_all(checker: Checker, store: VerdictStore, pairs: list[Pair], every_promise: bool,
              take: Callable[[Pair, Verdict], None]) -> None:
    """Gives `take` each distinct pair's verdict, on this thread, and holds on to none.

    Each is stored as it comes, so the next run resumes an interrupted one.
    """
    records = {pair: store.record(*pair, every_promise) for pair in dict.fromkeys(pairs)}
    unknown = []
    for pair, record in records.items():
        if verdict := record.read():
            take(pair, verdict)
        else:
            unknown.append(pair)
    print(f"Answers: {len(pairs)}. Distinct: {len(records)}. To check now: {len(unknown)}.")

    def check(pair: Pair) -> Verdict:
        verdict = checker.check_every_promise(*pair) if every_promise else checker.check(*pair)
        records[pair].write(verdict)
        return verdict

    if unknown:
        checker.toolchain.prepare()  # Now, or the first check would spoil the estimate of the rest.
    pool, started = ThreadPoolExecutor(checker.toolchain.jobs), time.monotonic()
    try:
        running = {pool.submit(check, pair): pair for pair in unknown}
        for done, future in enumerate(as_completed(running), 1):
            take(running.pop(future), future.result())
            _show_progress(done, len(unknown), time.monotonic() - started)
    finally:
        pool.shutdown(cancel_futures=True)


def slim(verdict: Verdict) -> Verdict:
    """With only what the reports show, so that a large class's verdicts fit in memory."""
    broken = tuple(Verdict(False, each.summary, cause=each.cause) for each in verdict.broken)
    return replace(verdict, story="", compiler_output="", broken=broken)


def _show_progress(done: int, total: int, seconds: float) -> None:
    """On a terminal, one line that changes. In a log, about ten lines."""
    left = f", about {seconds / done * (total - done):.0f} s to go" if done < total else ""
    line = f"Checked {done} of {total}{left}"
    if sys.stdout.isatty():
        print(f"\r{line:<50}", end="" if left else "\n", flush=True)
    elif done * 10 // total > (done - 1) * 10 // total:
        print(line)
