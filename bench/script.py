"""What D costs, beside the same in bpftrace. That peer takes root, as the kernel's probes do."""

import os
import re
import shlex
import time
from functools import partial
from pathlib import Path
from typing import Iterator

from kernel import COUNTING_SCRIPT, WITH_TRACEFS
from report import Row, at_most_a_share, medians
from tracers import SOURCES, output_of

RUNS = 7
SLOW_RUNS = 3
EVENTS = 10_000_000
PEER_EVENTS = 200_000
CALLS = 500_000
KEYS = 1_000_000
# A key is a slot of an index, then its entry.
MISSES = 2
CALLS_BY_NAME = "syscall:::entry /pid == $target/ { @[probefunc] = count(); }"


class Bench:
    def __init__(self, prefix: Path, scratch: Path) -> None:
        self.program = scratch / "scripted"
        self.usage = scratch / "usage"
        self.env = {**os.environ, "SILLAGE_HOME": str(scratch),
                    "BPFTRACE_MAP_KEYS_MAX": str(2 * KEYS)}
        self.script = (prefix / "bin/sillage", "script", "-q", "-n")
        self.bpftrace = (*WITH_TRACEFS, "bpftrace", "-e")
        flags = output_of("pkg-config", "--define-prefix", "--cflags", "--libs",
                          prefix / "lib/pkgconfig/sillage.pc")
        output_of("gcc", "-O2", "-o", self.program, SOURCES / "scripted.c", *shlex.split(flags))

    def cost(self, workload: str, count: int, *tracer: object) -> float:
        """Of one operation. The tracer must have counted them all: losing some is not speed."""
        command = self.program, workload, count
        text = output_of(*tracer, "-c", shlex.join(map(str, command)), env=self.env) if tracer \
            else output_of(*command, env=self.env)
        counted = sum(map(int, re.findall(r" (\d+)$", text, re.MULTILINE)))
        if tracer and not 2 * count <= counted <= 2 * count + (200 if workload == "call" else 0):
            raise SystemExit(f"{tracer[-1]} counted {counted} of {2 * count}")
        return float(re.findall(r"cost (\S+)", text)[0])

    def whole_run(self, *command: object) -> tuple[float, float]:
        """Milliseconds from start to exit, and the most memory in MiB."""
        start = time.monotonic()
        output_of("/usr/bin/time", "-f", "%M", "-o", self.usage, *command, env=self.env)
        return (time.monotonic() - start) * 1000, int(self.usage.read_text()) / 1024

    def both(self, index: int, ours: tuple[str, ...], peer: tuple[str, ...]) -> list[float]:
        return medians(RUNS, lambda: self.whole_run(*self.script, *ours)[index],
                       lambda: self.whole_run(*self.bpftrace, *peer)[index])


def measure_tracepoints(bench: Bench) -> Iterator[Row]:
    def ours(key: str, count: int) -> float:
        return bench.cost("tracepoint", count, *bench.script,
                          f"scripted:::event {{ @[{key}] = count(); }}")

    def peer(key: str, count: int) -> float:
        return bench.cost("note", count, *bench.bpftrace,
                          f"usdt:{bench.program}:scripted:note {{ @[{key}] = count(); }}")

    few, peer_few = medians(RUNS, partial(ours, "arg0 & 3", EVENTS),
                            partial(peer, "arg0 & 3", PEER_EVENTS))
    yield at_most_a_share("@[arg0 & 3] = count(), on a tracepoint", "ns", few, peer_few, 20)
    many, peer_many, miss = medians(SLOW_RUNS, partial(ours, "arg0", KEYS),
                                    partial(peer, "arg0", KEYS), partial(bench.cost, "miss", KEYS))
    yield Row("a cache miss, in a table of a million lines", "ns", miss)
    yield Row("@[arg0] = count(), with a million keys", "ns", many, peer_many,
              f"at most {MISSES} misses more", many <= few + MISSES * miss)


def measure_calls(bench: Bench) -> Iterator[Row]:
    call = partial(bench.cost, "call", CALLS)
    bare, ours, peer = medians(RUNS, call, partial(call, *bench.script, CALLS_BY_NAME),
                               partial(call, *bench.bpftrace, COUNTING_SCRIPT))
    yield at_most_a_share("added to a system call, to count by name", "ns", ours - bare,
                          peer - bare, 2)
    on_true = (CALLS_BY_NAME, "-c", "/bin/true"), (COUNTING_SCRIPT, "-c", "/bin/true")
    ours, peer = bench.both(0, *on_true)
    yield at_most_a_share("the same on /bin/true, from start to exit", "ms", ours, peer, 2)
    ours, peer = bench.both(1, *on_true)
    yield Row("its memory", "MiB", ours, peer, "under 30 MiB", ours < 30)


def measure(prefix: Path, scratch: Path) -> Iterator[Row]:
    bench = Bench(prefix, scratch)
    yield from measure_tracepoints(bench)
    ours, peer = bench.both(0, ("BEGIN { exit(0); }",), ("BEGIN { exit(); }",))
    yield Row("BEGIN { exit(0); }", "ms", ours, peer, "under 20 ms", ours < 20)
    yield from measure_calls(bench)
