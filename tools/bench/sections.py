"""The sections of `make bench`. Each measures one thing, and prints its tables."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Callable, Sequence

from tools.bench import designs as d
from tools.bench.programs import Design, Sample
from tools.bench.tables import table, time_text
from tools.bench.timing import Setting, Timer

PEERS_FILE = "bench-peers.json"  # in the build folder, for `make figures`

Found = dict[Design, Sample]


def met(holds: bool) -> str:
    return "met" if holds else "MISSED"


def show(title: str, rows: Sequence[Sequence[str]], alignments: str) -> None:
    print(f"{title}\n{table(rows, alignments)}\n", flush=True)


def speed_cells(ours: Sample, theirs: Sample, target: float) -> list[str]:
    speed = theirs.ns / ours.ns
    return [f"{speed:.2f}×", f"{target:.2f}×", met(speed >= target)]


def time_table(
    timer: Timer, title: str, designs: Sequence[Design], setting: Setting, in_order: bool = False
) -> Found:
    found = {design: each[0] for design, each in timer.measure(designs, [setting]).items()}
    rows = [["design", "median", "fastest", "slowest", "CPU", "switches", "MiB more"]]
    for design in found if in_order else sorted(found, key=lambda design: found[design].ns):
        sample = found[design]
        times = map(time_text, (sample.ns, *sample.spread, sample.cpu_ns))
        rows.append([design.label, *times, f"{sample.switches:.3f}", f"{sample.extra_mib:.1f}"])
    show(f"{title}: an item's cost, with {setting.items:,} items", rows, "<>>>>>>")
    return found


def speed_table(found: Found, *targets: tuple[Design, Sequence[Design], float]) -> None:
    """Each target is our design, its rivals, and the least speed ÷ the fastest rival's."""
    rows = [["ours", "against", "speed", "target", ""]]
    for ours, rivals, target in targets:
        if installed := [rival for rival in rivals if rival in found]:
            rival = min(installed, key=lambda design: found[design].ns)
            rows.append([ours.label, rival.label, *speed_cells(found[ours], found[rival], target)])
    show("How many times as fast we are", rows, "<<>><")


def handoffs(timer: Timer) -> None:
    idle = Setting(items=50_000)
    machines = {
        "idle": idle,
        "two busy loops": replace(idle, busy_loops=2),
        "one CPU": replace(idle, one_cpu=True),
    }
    found = timer.measure([d.ELASTIC, d.ONE_CALLER], list(machines.values()))
    rows = [["design", "machine", "time", "CPU", "switches"]]
    for design, samples in found.items():
        for machine, sample in zip(machines, samples):
            times = map(time_text, (sample.ns, sample.cpu_ns))
            rows.append([design.label, machine, *times, f"{sample.switches:.3f}"])
    show("Hand-offs: an item's cost", rows, "<<>>>")


def peers(timer: Timer) -> None:
    found = time_table(timer, "The bare job on 2 workers", d.BESIDE_PEERS, Setting())
    (timer.programs.build_dir / PEERS_FILE).write_text(
        json.dumps({design.label: [s.ns, *s.spread] for design, s in found.items()})
    )
    speed_table(
        found,
        (d.RING, [d.TBB_GROUP, d.TBB_GROUP_INLINE], 5.0),
        (d.RING, [d.ASIO], 10.0),
        (d.RING, [d.MOODYCAMEL], 2.0),
        (d.CHANNEL, [d.TBB_QUEUE], 1 / 1.5),
        (d.ELASTIC, [d.JOINED], 3.0),
        (d.STREAM, [d.ASIO_FUTURES], 1.0),
        (d.ORDERED, d.TBB_PIPELINES, 2.0),
        (d.ONE_CALLER, [d.ASIO_GET], 1.0),
    )


def longer(timer: Timer) -> None:
    designs = [d.SERIAL, d.TBB_FOR, d.BASIC, d.ELASTIC, *d.QUEUES, d.ORDERED, *d.TBB_PIPELINES]
    found = time_table(timer, "A job of 10 µs", designs, Setting(items=40_000, spin="10us"))
    speed_table(found, (d.RING, d.PEER_QUEUES, 1 / 1.1), (d.ORDERED, d.TBB_PIPELINES, 1 / 1.1))


def crowd(timer: Timer) -> None:
    pairs = [(d.used_by("2", pool), d.used_by("200", pool)) for pool in d.SHARED_POOLS]
    designs = [design for pair in pairs for design in pair]
    found = timer.measure(designs, [Setting(items=20_000)], most=3)
    rows = [["design", "switches, 2", "200", "time, 2", "200", "target", ""]]
    for pair in pairs:
        few, many = (found[design][0] for design in pair)
        switches = [f"{few.switches:.2f}", f"{many.switches:.2f}"]
        times = [time_text(few.ns), time_text(many.ns)]
        rows.append([pair[0].label, *switches, *times, "5 switches", met(many.switches <= 5)])
    show("2 and 200 submitters on 2 workers: a job's cost", rows, "<>>>>><")


def idle(timer: Timer) -> None:
    designs = [d.used_by("idle", pool) for pool in d.SHARED_POOLS]
    rows = [["design", "time", "CPU", "switches"]]
    for design, (sample,) in timer.measure(designs, [Setting(items=4, work="1ms")], most=1).items():
        times = (time_text(ns * sample.items) for ns in (sample.ns, sample.cpu_ns))
        rows.append([design.label, *times, f"{sample.switches * sample.items:.0f}"])
    show("Start, run 4 jobs, stand idle for a second, and close", rows, "<>>>")


def steps(timer: Timer) -> None:
    time_table(timer, "From the channel to the ring", d.RING_STEPS, Setting(), in_order=True)


def shapes(timer: Timer) -> None:
    time_table(timer, "16 workers", d.QUEUES, Setting(items=200_000, workers=16))
    time_table(timer, "4 submitters", d.SEVERAL_SUBMITTERS, Setting(items=200_000))


def coroutines(timer: Timer) -> None:
    limits = [(100_000, 6, 70), (1_000_000, 10, None)]
    settings = [Setting(items=items, work="5s") for items, _, _ in limits]
    samples = timer.measure([d.COROUTINES], settings, most=1)[d.COROUTINES]
    rows = [["items", "time", "CPU", "MiB", "target", ""]]
    for (items, seconds, mib), sample in zip(limits, samples):
        holds = sample.seconds < seconds and (mib is None or sample.mib < mib)
        target = f"{seconds} s" + (f", {mib} MiB" if mib else "")
        times = (time_text(ns * items) for ns in (sample.ns, sample.cpu_ns))
        rows.append([f"{items:,}", *times, f"{sample.mib:.0f}", target, met(holds)])
    show("Coroutines that each sleep 5 s, on 2 threads", rows, ">>>><<")


def slowdown(timer: Timer, title: str, before: Setting, after: Setting, limit: float) -> None:
    rows = [["design", "items", "before", "after", "ratio", "", "CPU", "MiB more"]]
    for design, pair in timer.measure(d.POOLS, [before, after], most=3).items():
        ratio = pair[1].ns / pair[0].ns
        rows.append([
            design.label,
            f"{pair[0].items:,}",
            *(time_text(sample.ns) for sample in pair),
            f"{ratio:.2f}",
            met(ratio <= limit),
            " → ".join(time_text(sample.cpu_ns) for sample in pair),
            " → ".join(f"{sample.extra_mib:.1f}" for sample in pair),
        ])
    show(f"{title} (target: a ratio of {limit} at most)", rows, "<>>>><<<")


def scale(timer: Timer) -> None:
    slowdown(timer, "Ten times the items", Setting(items=100_000), Setting(), 1.3)


def load(timer: Timer) -> None:
    alone = Setting(items=200_000)
    slowdown(timer, "Beside two busy loops", alone, replace(alone, busy_loops=2), 4)


def meter(timer: Timer) -> None:
    time_table(timer, "What the meter adds", [d.UNMETERED, d.SERIAL], Setting())


SECTIONS: dict[str, Callable[[Timer], None]] = {
    section.__name__: section
    for section in (
        handoffs, peers, longer, crowd, idle, steps, shapes, coroutines, scale, load, meter,
    )
}
