"""Whether the daemon and an app stay the same size as processes and sessions come and go."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from report import Row
from tracers import Tracer, output_of

SHORT_PROCESSES = 10_000
LIVE_PROCESSES = 1_000
CYCLES = 10_000
# The daemon remembers 1,024 processes that have ended; growth is measured from beyond that.
WARM_UP = 1_500
# The heap takes four rounds of live processes to settle.
ROUNDS = 6
OWNERS = ["user", "process"]


class Footprint(NamedTuple):
    descriptors: int
    mappings: int
    memory_kib: int  # private and shared, but not that of files


# Each CPU may or may not have a stream and its index open, and allocators come and go a little.
SLACK = Footprint(2 * len(os.sched_getaffinity(0)), 4, 256)


def footprint(pid: int) -> Footprint:
    status = Path(f"/proc/{pid}/status").read_text()
    return Footprint(len(os.listdir(f"/proc/{pid}/fd")),
                     Path(f"/proc/{pid}/maps").read_text().count("\n"),
                     sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))))


def at_rest(tracer: Tracer) -> Footprint:
    """The daemon's, once it has heard of every exit and closed the connection of `list`."""
    for _ in range(2):
        tracer.control("list")
        time.sleep(0.2)
    return footprint(tracer.daemon.pid)


def growth(name: str, before: Footprint, after: Footprint) -> Iterator[Row]:
    for what, unit, old, new, slack in zip(["descriptors", "mappings", "memory"], ["", "", "KiB"],
                                           before, after, SLACK):
        yield Row(f"{name}: {what}", unit, new, None, f"at most {old + slack:,}",
                  new <= old + slack)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def check_reported(message: str, expected: int) -> None:
    """Dropping events must not pass for staying small."""
    counts = re.findall(r"([\d,]+) (?:older )?event", message)
    if sum(int(count.replace(",", "")) for count in counts) != expected:
        raise SystemExit(f"{expected} events were fired, but: {message}")


def short_processes(tracer: Tracer, owner: str) -> Iterator[Row]:
    def run(count: int) -> None:
        output_of("sh", "-ec", f'for n in $(seq {count}); do "$0"; done', tracer.program,
                  env=tracer.env)

    name = f"{SHORT_PROCESSES:,} short, per {owner}"
    with tracer.session(f"--buffer-ownership={owner}", "--max-disk-size=1M"):
        run(WARM_UP)
        before = at_rest(tracer)
        yield Row(f"{name}: each", "ms",
                  milliseconds(lambda: run(SHORT_PROCESSES)) / SHORT_PROCESSES)
        yield from growth(name, before, at_rest(tracer))
        check_reported(tracer.control("stop"), WARM_UP + SHORT_PROCESSES)


def live_processes(tracer: Tracer, owner: str) -> Iterator[Row]:
    def start() -> "subprocess.Popen[bytes]":
        app = subprocess.Popen([tracer.program, "-"], env=tracer.env, stdin=orders, stdout=said)
        os.read(heard, 1)
        return app

    name = f"{LIVE_PROCESSES:,} live, per {owner}"
    readings = []
    for _ in range(ROUNDS):
        (orders, ordered), (heard, said) = os.pipe(), os.pipe()
        with tracer.session(f"--buffer-ownership={owner}"):
            idle = at_rest(tracer)
            apps = [start() for _ in range(LIVE_PROCESSES)]
            stop_ms = milliseconds(lambda: check_reported(tracer.control("stop"), LIVE_PROCESSES))
            busy = at_rest(tracer)
            for descriptor in orders, ordered, heard, said:
                os.close(descriptor)
            for app in apps:
                app.wait()
            readings.append(at_rest(tracer))
        tracer.check_recorded(LIVE_PROCESSES)
    for what, unit, few, many in zip(["descriptors", "mappings", "memory"], ["", "", "KiB"],
                                     idle, busy):
        yield Row(f"{name}: {what} for each", unit, (many - few) / LIVE_PROCESSES)
    yield Row(f"{name}: stop", "ms", stop_ms)
    yield from growth(f"{name}, ended", *readings[-2:])


def measure_sessions(tracers: list[Tracer], _: Path) -> Iterator[Row]:
    def run(count: int) -> None:
        assert app.stdin and app.stdout
        for _ in range(count):
            tracer.control("create", "bench", f"--output={tracer.trace}")
            tracer.control("enable-event", "-u", "bench:*")
            tracer.control("start")
            app.stdin.write(b"\n")
            app.stdout.read(1)
            check_reported(tracer.control("destroy"), 1)

    tracer, name = tracers[0], f"{CYCLES:,} sessions"
    shutil.rmtree(tracer.trace, ignore_errors=True)
    with subprocess.Popen([tracer.program, "-"], env=tracer.env, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as app:
        assert app.stdout
        app.stdout.read(1)
        run(100)
        daemon_before, app_before = at_rest(tracer), footprint(app.pid)
        yield Row(f"{name}: each", "ms", milliseconds(lambda: run(CYCLES)) / CYCLES)
        yield from growth(f"{name}, daemon", daemon_before, at_rest(tracer))
        yield from growth(f"{name}, app", app_before, footprint(app.pid))


def measure_processes(tracers: list[Tracer], _: Path) -> Iterator[Row]:
    for owner in OWNERS:
        yield from short_processes(tracers[0], owner)
        yield from live_processes(tracers[0], owner)
