"""How long `snapshot record` takes, from the command's start to its end."""

import os
import shutil
import time
from functools import partial
from pathlib import Path
from typing import Iterator

from report import Row, medians
from tracers import Tracer, count_events

SIZE_MIB = 64
# Of the smallest kind, enough to go round the buffers.
EVENTS_PER_MIB = 100_000
RUNS = 7
# Two CPUs, where there are two, share the size.
THREADS = min(2, len(os.sched_getaffinity(0)))


def create(tracer: Tracer) -> None:
    tracer.control("create", "bench", "--snapshot", f"--output={tracer.trace}")
    tracer.control("enable-channel", "-u", "--subbuf-size=1M",
                   f"--num-subbuf={SIZE_MIB // THREADS}", "c")
    tracer.control("enable-event", "-u", "-c", "c", "bench:*")


def milliseconds(tracer: Tracer, is_stopped: bool) -> float:
    """LTTng gives up a sub-buffer for each snapshot, so the buffers are filled each time."""
    shutil.rmtree(tracer.trace, ignore_errors=True)
    tracer.control("start")
    tracer.fire("numbers", EVENTS_PER_MIB * SIZE_MIB // THREADS, THREADS)
    if is_stopped:
        tracer.control("stop")
    start = time.perf_counter()
    tracer.control("snapshot", "record")
    elapsed = time.perf_counter() - start
    if not is_stopped:
        tracer.control("stop")
    size = sum(path.stat().st_size for path in tracer.trace.rglob("c_*")) / 2**20
    if size < 0.9 * SIZE_MIB:
        raise SystemExit(f"the snapshot of {tracer.client.name} has only {size:.0f} MiB")
    return 1000 * elapsed * SIZE_MIB / size


def measure(tracers: list[Tracer], _: Path) -> Iterator[Row]:
    for tracer in tracers:
        create(tracer)
    for state in "started", "stopped":
        ours, peer = medians(RUNS, *(partial(milliseconds, tracer, state == "stopped")
                                     for tracer in tracers))
        if not count_events(tracers[0].trace)[0]:
            raise SystemExit("the snapshot holds no event")
        yield Row(f"{SIZE_MIB} MiB, of a session that is {state}", "ms", ours, peer, "no longer",
                  ours <= peer)
    for tracer in tracers:
        tracer.control("destroy")
