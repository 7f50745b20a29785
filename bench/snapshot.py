"""How long `snapshot record` takes, from the command's start to its end."""

import os
import shutil
import time
from pathlib import Path
from typing import Iterator

from report import Row, medians
from tracers import Tracer, count_events

SIZE_MIB = 64
# Of the smallest kind, enough to go round the buffers.
EVENTS = 5_000_000
RUNS = 7


def fill(tracer: Tracer) -> None:
    """Two CPUs, where there are two, share the size."""
    threads = min(2, len(os.sched_getaffinity(0)))
    tracer.control("create", "bench", "--snapshot", f"--output={tracer.trace}")
    tracer.control("enable-channel", "-u", "--subbuf-size=1M",
                   f"--num-subbuf={SIZE_MIB // threads}", "c")
    tracer.control("enable-event", "-u", "-c", "c", "bench:*")
    tracer.control("start")
    tracer.fire("numbers", EVENTS, threads)


def milliseconds(tracer: Tracer) -> float:
    shutil.rmtree(tracer.trace, ignore_errors=True)
    start = time.perf_counter()
    tracer.control("snapshot", "record")
    elapsed = time.perf_counter() - start
    size = sum(path.stat().st_size for path in tracer.trace.rglob("c_*")) / 2**20
    if size < 0.9 * SIZE_MIB:
        raise SystemExit(f"the snapshot of {tracer.client.name} has only {size:.0f} MiB")
    return 1000 * elapsed * SIZE_MIB / size


def compare(name: str, ours: Tracer, peer: Tracer) -> Row:
    mine, theirs = medians(RUNS, lambda: milliseconds(ours), lambda: milliseconds(peer))
    return Row(name, "ms", mine, theirs, "no longer", mine <= theirs)


def measure(tracers: list[Tracer], _: Path) -> Iterator[Row]:
    for tracer in tracers:
        fill(tracer)
    yield compare(f"{SIZE_MIB} MiB, of a session that is started", *tracers)
    if not count_events(tracers[0].trace)[0]:
        raise SystemExit("the snapshot holds no event")
    for tracer in tracers:
        tracer.control("stop")
    yield compare(f"{SIZE_MIB} MiB, of a session that is stopped", *tracers)
    for tracer in tracers:
        tracer.control("destroy")
