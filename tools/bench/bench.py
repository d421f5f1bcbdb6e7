"""`make bench`: our pools beside their peers, and against the project's targets."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Callable, Sequence

from tools.bench import designs as d
from tools.bench.programs import Design, Programs, Sample
from tools.bench.tables import table, time_text
from tools.bench.timing import Setting, Timer

PEERS_FILE = "bench-peers.json"  # in the build folder, for `make figures`


def met(holds: bool) -> str:
    return "met" if holds else "MISSED"


def show(title: str, rows: Sequence[Sequence[str]], alignments: str) -> None:
    print(f"{title}\n{table(rows, alignments)}\n", flush=True)


def time_table(
    timer: Timer, title: str, designs: Sequence[Design], setting: Setting, in_order: bool = False
) -> dict[Design, Sample]:
    found = {design: each[0] for design, each in timer.measure(designs, [setting]).items()}
    rows = [["design", "items", "median", "fastest", "slowest", "MiB"]]
    for design in found if in_order else sorted(found, key=lambda design: found[design].ns):
        sample = found[design]
        times = map(time_text, (sample.ns, *sample.spread))
        rows.append([design.label, f"{sample.items:,}", *times, f"{sample.mib:.0f}"])
    show(title, rows, "<>>>>>")
    return found


def peers(timer: Timer) -> None:
    found = time_table(timer, "Time an item: the bare job, 2 workers", d.BESIDE_PEERS, Setting())
    (timer.programs.build_dir / PEERS_FILE).write_text(
        json.dumps({design.label: [s.ns, *s.spread] for design, s in found.items()})
    )
    rows = [["ours", "against", "speed", "target", ""]]
    for ours, rivals, target in (
        (d.RING, [d.TBB_GROUP, d.TBB_GROUP_INLINE], 3.0),
        (d.RING, [d.ASIO], 10.0),
        (d.RING, [d.MOODYCAMEL], 2.0),
        (d.CHANNEL, [d.TBB_QUEUE], 1 / 1.5),
        (d.ELASTIC, [d.JOINED], 3.0),
        (d.STREAM, [d.ASIO_FUTURES], 1.0),
        (d.ONE_CALLER, [d.ASIO_GET], 1.0),
    ):
        if rivals[0] in found:
            rival = min(rivals, key=lambda design: found[design].ns)
            speed = found[rival].ns / found[ours].ns
            rows.append(
                [ours.label, rival.label, f"{speed:.2f}×", f"{target:.2f}×", met(speed >= target)]
            )
    show("Targets: how many times as fast we are", rows, "<<>><")


def steps(timer: Timer) -> None:
    time_table(timer, "From the channel to the ring", d.RING_STEPS, Setting(), in_order=True)


def shapes(timer: Timer) -> None:
    time_table(timer, "16 workers", d.QUEUES, Setting(workers=16))
    time_table(timer, "4 submitters", d.SEVERAL_SUBMITTERS, Setting())
    longer = [d.SERIAL, d.TBB_FOR, *d.QUEUES]
    time_table(timer, "A job that computes for 10 µs", longer, Setting(items=50_000, spin="10us"))


def coroutines(timer: Timer) -> None:
    limits = [(100_000, 6, 70), (1_000_000, 10, None)]
    settings = [Setting(items=items, work="5s") for items, _, _ in limits]
    samples = timer.measure([d.COROUTINES], settings, most=3)[d.COROUTINES]
    rows = [["items", "time", "MiB", "target", ""]]
    for (items, seconds, mib), sample in zip(limits, samples):
        holds = sample.seconds < seconds and (mib is None or sample.mib < mib)
        target = f"{seconds} s" + (f", {mib} MiB" if mib else "")
        rows.append(
            [f"{items:,}", f"{sample.seconds:.2f} s", f"{sample.mib:.0f}", target, met(holds)]
        )
    show("Coroutines that each sleep 5 s, on 2 threads", rows, ">>><<")


def slowdown(timer: Timer, title: str, before: Setting, after: Setting, limit: float) -> None:
    rows = [["design", "items", "before", "after", "ratio", "", "MiB beyond the arrays"]]
    for design, pair in timer.measure(d.POOLS, [before, after], most=3).items():
        ratio = pair[1].ns / pair[0].ns
        beyond = " → ".join(f"{s.mib - s.items * 64 / 2**20:.1f}" for s in pair)
        times = [time_text(sample.ns) for sample in pair]
        verdict = met(ratio <= limit)
        rows.append([design.label, f"{pair[0].items:,}", *times, f"{ratio:.2f}", verdict, beyond])
    show(f"{title} (target: a ratio of {limit} at most)", rows, "<>>>><<")


def scale(timer: Timer) -> None:
    slowdown(timer, "Ten times the items", Setting(), Setting(items=10_000_000), 1.3)


def load(timer: Timer) -> None:
    slowdown(timer, "Beside two busy loops", Setting(), Setting(busy_loops=2), 4)


def meter(timer: Timer) -> None:
    time_table(timer, "What the meter costs", [d.UNMETERED, d.SERIAL], Setting())


SECTIONS: dict[str, Callable[[Timer], None]] = {
    section.__name__: section for section in (peers, steps, shapes, coroutines, scale, load, meter)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(SECTIONS)}; default all")
    parser.add_argument("--build-dir", type=Path, default=Path("build"))
    parser.add_argument("--full", action="store_true", help="slow designs get all the items too")
    parser.add_argument("--repetitions", type=int, default=9, help="slow designs get a third")
    options = parser.parse_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"no section {name!r}; there are {', '.join(SECTIONS)}")
    if options.repetitions < 1:
        parser.error("--repetitions must be at least 1")

    programs = Programs(options.build_dir)
    for line in programs.missing_peers():
        print(line)
    for name in options.sections or SECTIONS:
        SECTIONS[name](Timer(programs, options.full, options.repetitions))


if __name__ == "__main__":
    main()
