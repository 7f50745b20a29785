"""How long `snapshot record` takes, from the command's start to its end."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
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


@contextmanager
def state_of(tracer: Tracer, state: str) -> Iterator[None]:
    """Takes a started session to a state, and leaves it stopped."""
    if state == "stopped":
        tracer.control("stop")
        yield
        return
    load = subprocess.Popen([str(tracer.program), "numbers", str(10**12), str(THREADS)],
                            env=tracer.env) if state == "under full load" else None
    try:
        time.sleep(0.1)
        yield
    finally:
        if load:
            load.kill()
            load.wait()
        tracer.control("stop")


def milliseconds(tracer: Tracer, state: str) -> float:
    """LTTng gives up a sub-buffer for each snapshot, so the buffers are filled each time."""
    shutil.rmtree(tracer.trace, ignore_errors=True)
    tracer.control("start")
    tracer.fire("numbers", EVENTS_PER_MIB * SIZE_MIB // THREADS, THREADS)
    with state_of(tracer, state):
        start = time.perf_counter()
        tracer.control("snapshot", "record")
        elapsed = time.perf_counter() - start
    size = sum(path.stat().st_size for path in tracer.trace.rglob("c_*")) / 2**20
    if size < (0.4 if state == "under full load" else 0.9) * SIZE_MIB:
        raise SystemExit(f"the snapshot of {tracer.client.name} has only {size:.0f} MiB")
    return 1000 * elapsed * SIZE_MIB / size


def measure(tracers: list[Tracer], _: Path) -> Iterator[Row]:
    for tracer in tracers:
        create(tracer)
    for state in "stopped", "started", "under full load":
        ours, peer = medians(RUNS, *(partial(milliseconds, tracer, state) for tracer in tracers))
        if not count_events(tracers[0].trace)[0]:
            raise SystemExit("the snapshot holds no event")
        yield Row(f"{SIZE_MIB} MiB, of a session that is {state}", "ms", ours, peer, "no longer",
                  ours <= peer)
    for tracer in tracers:
        tracer.control("destroy")
