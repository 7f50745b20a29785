"""What the thread probes cost, beside LTTng's pthread wrapper, and how fast the report is."""

import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Iterator, NamedTuple

from reading import Cost, cost_of
from recording import ROOMY, RUNS
from report import Row, at_most_a_share, medians
from tracers import SOURCES, Tracer, count_events, output_of

PAIRS = 400_000
IDLE_PAIRS = 20_000_000
EVENTS_A_PAIR = 3  # with either tracer: the call, the acquisition and the release
REPORT_EVENTS = 10_000_000


class Probes(NamedTuple):
    tracer: Tracer
    library: str
    pattern: str

    def run(self, program: Path, pairs: int) -> float:
        return float(output_of(program, pairs, 1, 1,
                               env={**self.tracer.env, "LD_PRELOAD": self.library}))


def recorded_cost(program: Path, contexts: tuple[str, ...], probes: Probes) -> float:
    with probes.tracer.session(*ROOMY, contexts=contexts):
        probes.tracer.control("enable-event", "-u", "-c", "c", probes.pattern)
        cost = probes.run(program, PAIRS)
    events, losses = count_events(probes.tracer.trace)
    if losses or events < EVENTS_A_PAIR * PAIRS:
        raise SystemExit(f"{probes.library} recorded only {events} events")
    return cost


def report_cost(sillage: Path, program: Path, scratch: Path, events: int, locks: int) -> Cost:
    pairs = -(-events // EVENTS_A_PAIR // 2)
    with tempfile.TemporaryDirectory(dir=scratch) as trace:
        output_of(sillage, "record", "--pthread", "-o", trace, "--", program, pairs, 2, locks)
        report = json.loads(output_of(sillage, "locks", "--format=json", trace))
        if sum(lock["acquisitions"] for lock in report["locks"]) != 2 * pairs:
            raise SystemExit("the lock report has missed acquisitions")
        return sorted(cost_of(sillage, "locks", trace) for _ in range(3))[1]


def measure(tracers: list[Tracer], scratch: Path) -> Iterator[Row]:
    sillage, program = tracers[0].client, scratch / "lock"
    output_of("gcc", "-O2", "-g", "-pthread", "-o", program, SOURCES / "lock.c")
    both = [Probes(tracers[0], str(sillage.parents[1] / "lib/libsillage-pthread.so"), "pthread:*"),
            Probes(tracers[1], "liblttng-ust-pthread-wrapper.so", "lttng_ust_pthread:*")]

    for name, contexts in [("lock and unlock, recorded", ()),
                           ("the same with vpid and vtid", ("vpid", "vtid"))]:
        ours, peer = medians(RUNS, *(partial(recorded_cost, program, contexts, probes)
                                     for probes in both))
        yield at_most_a_share(name, "ns", ours, peer, 5)

    bare, ours, peer = medians(RUNS, lambda: float(output_of(program, IDLE_PAIRS, 1, 1)),
                               *(partial(probes.run, program, IDLE_PAIRS) for probes in both))
    yield Row("lock and unlock, with nothing preloaded", "ns", bare)
    yield Row("added by idle probes", "ns", ours - bare, peer - bare, "at most 4 ns",
              ours - bare <= 4)

    cost = partial(report_cost, sillage, program, scratch)
    small, large = cost(REPORT_EVENTS // 10, 100), cost(REPORT_EVENTS, 100)
    many = cost(REPORT_EVENTS, 100_000)
    for name, it in [("100 locks", large), ("100,000 locks", many)]:
        yield Row(f"report of 10 million events, {name}", "s", it.seconds, None, "under 3 s",
                  it.seconds < 3)
    yield Row("its peak memory, 100 locks", "MiB", large.mebibytes, None,
              "at most 1.2 x that at a tenth of the events",
              large.mebibytes <= 1.2 * small.mebibytes)
    yield Row("its peak memory, 100,000 locks", "MiB", many.mebibytes)
