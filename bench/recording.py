"""What recording costs the traced program."""

import os
import subprocess
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Callable, Iterator

from report import Row, at_most_a_share, medians
from tracers import Tracer, build, count_events

RUNS = 15
# Enough for a whole run, so that neither tracer loses events when its consumer has no CPU.
ROOMY = ("--subbuf-size=4M", "--num-subbuf=16")
EVENTS = 2_000_000


def compare(tracers: list[Tracer], trial: Callable[[Tracer], float], runs: int = RUNS
            ) -> tuple[float, float]:
    ours, peer = medians(runs, *(partial(trial, tracer) for tracer in tracers))
    return ours, peer


def event_cost(workload: str, count: int, threads: int, tracer: Tracer,
               contexts: tuple[str, ...] = ()) -> float:
    with tracer.session(*ROOMY, contexts=contexts):
        cost = tracer.fire(workload, count, threads)
    tracer.check_recorded((count + 1) * threads)
    return cost


def bytes_per_event(tracer: Tracer) -> float:
    with tracer.session("--subbuf-size=512k", "--num-subbuf=128"):
        tracer.fire("numbers", EVENTS)
    tracer.check_recorded(EVENTS + 1)
    return sum(file.stat().st_size for file in tracer.trace.rglob("*") if file.is_file()) / EVENTS


def run_ms(program: Path, env: dict[str, str]) -> float:
    start = time.perf_counter()
    os.waitpid(os.posix_spawn(program, (program,), env), 0)
    return (time.perf_counter() - start) * 1000


def start_cost(untraced: Path, tracer: Tracer) -> float:
    """From exec to exit of a program that fires one event, less the same with no tracepoint."""
    with tracer.session():
        traced, bare = medians(101, partial(run_ms, tracer.program, tracer.env),
                               partial(run_ms, untraced, tracer.env))
    tracer.check_recorded(101)
    return traced - bare


def stall_us(tracer: Tracer) -> float:
    """The first event after each of a number of changes."""
    stalls = []
    with tracer.session(), subprocess.Popen(
            [tracer.program, "stall", "21"], env=tracer.env, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        assert app.stdin and app.stdout
        for change in range(21):
            tracer.control("enable-event", "-u", "-c", "c", f"other:event{change}")
            print(file=app.stdin, flush=True)
            stalls.append(float(app.stdout.readline()) / 1000)
        app.stdout.read()
    tracer.check_recorded(22)
    return median(stalls)


def lossless_rate(tracer: Tracer) -> float:
    """The fastest pace, in millions a second, that 16 MiB a CPU keep up for ten times as much."""
    count, pace = 10_000_000, 0.0
    while True:
        with tracer.session("--subbuf-size=1M", "--num-subbuf=16"):
            achieved = tracer.fire("paced", count, 1, pace)
        if count_events(tracer.trace) == (count + 1, 0):
            return 1000 / achieved
        pace = achieved * 1.25


def daemon_memory(tracer: Tracer) -> float:
    with tracer.session():
        tracer.fire("numbers", 1000)
        return tracer.memory_mib()


def measure(tracers: list[Tracer], scratch: Path) -> Iterator[Row]:
    for name, workload, count, threads, divisor in [
        ("event of a long and an int, 1 thread", "numbers", EVENTS, 1, 8),
        ("event of a long and an int, 2 threads", "numbers", EVENTS, 2, 8),
        ("event with a 64-byte string", "string", 800_000, 1, 5),
        ("event with a 4 KiB BLOB", "blob", 14_000, 1, 2),
    ]:
        ours, peer = compare(tracers, partial(event_cost, workload, count, threads))
        yield at_most_a_share(name, "ns", ours, peer, divisor)
    ours, peer = compare(tracers, partial(event_cost, "numbers", 1_200_000, 1,
                                          contexts=("vpid", "vtid", "procname")))
    yield at_most_a_share("event with vpid, vtid and procname", "ns", ours, peer, 6)

    ours, peer = compare(tracers, lambda tracer: tracer.fire("numbers", 200_000_000))
    yield Row("idle site", "ns", ours, peer, "at most 0.5 ns more", ours <= peer + 0.5)
    untraced = build(scratch / "untraced", "-DUNTRACED")
    ours, peer = compare(tracers, partial(start_cost, untraced), runs=3)
    yield Row("added to a process's start", "ms", ours, peer, "at most 1 ms", ours <= 1)
    ours, peer = compare(tracers, bytes_per_event, runs=1)
    yield Row("on disk for each event of a long and an int", "B", ours, peer, "at most 18",
              ours <= 18)
    ours, peer = compare(tracers, daemon_memory, runs=1)
    yield Row("daemon's memory, buffers aside", "MiB", ours, peer, "at most 8 MiB", ours <= 8)

    yield Row("highest rate to disk with no loss, 1 thread", "M/s",
              *compare(tracers, lossless_rate, runs=3))
    yield Row("99.9th percentile of an event", "ns",
              *compare(tracers, partial(event_cost, "tail", 1_000_000, 1), runs=3))
    yield Row("first event after a change of configuration", "µs",
              *compare(tracers, stall_us, runs=1))
