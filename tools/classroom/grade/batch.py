"""Checks many answers: each distinct one once, several at a time, and none that is in the store."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

from ..catalog import Exercise
from ..judge.checker import Answer, Checker
from ..judge.store import VerdictStore
from ..judge.verdict import Verdict

Pair = tuple[Exercise, Answer]


def check_all(checker: Checker, store: VerdictStore, pairs: list[Pair]) -> dict[Pair, Verdict]:
    """Each verdict is stored as it comes, so the next run resumes an interrupted one."""
    records = {pair: store.record(*pair) for pair in dict.fromkeys(pairs)}
    verdicts = {pair: verdict for pair, record in records.items() if (verdict := record.read())}
    unknown = [pair for pair in records if pair not in verdicts]
    print(f"Answers: {len(pairs)}. Distinct: {len(records)}. To check now: {len(unknown)}.")

    def check(pair: Pair) -> None:
        verdicts[pair] = checker.check(*pair)
        records[pair].write(verdicts[pair])

    if unknown:
        checker.toolchain.prepare()  # Now, or the first check would spoil the estimate of the rest.
    pool, started = ThreadPoolExecutor(checker.toolchain.jobs), time.monotonic()
    try:
        for done, future in enumerate(as_completed([pool.submit(check, p) for p in unknown]), 1):
            future.result()
            _show_progress(done, len(unknown), time.monotonic() - started)
    finally:
        pool.shutdown(cancel_futures=True)
    return verdicts


def _show_progress(done: int, total: int, seconds: float) -> None:
    """On a terminal, one line that changes. In a log, about ten lines."""
    left = f", about {seconds / done * (total - done):.0f} s to go" if done < total else ""
    line = f"Checked {done} of {total}{left}"
    if sys.stdout.isatty():
        print(f"\r{line:<50}", end="" if left else "\n", flush=True)
    elif done * 10 // total > (done - 1) * 10 // total:
        print(line)
