"""What tracing system calls adds to a loop of getppid(), beside `perf record` and bpftrace.

Every tracer looks only at the loop. The peers get a tracefs in a mount namespace of their own.
"""

import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Iterator, NamedTuple

from report import Row, at_most_a_share, medians
from tracers import SOURCES, count_events, output_of

RUNS = 7
EPISODES = 5
CALLS = 500_000
EVERY_CALL = "--syscall=*"
WITH_TRACEFS = ("unshare", "--mount", "sh", "-c",
                'mount -t tracefs none /sys/kernel/tracing; exec "$@"', "sh")
COUNTING_SCRIPT = "tracepoint:raw_syscalls:sys_enter /pid == cpid/ { @[args->id] = count(); }"


def timed(*command: object) -> tuple[float, str]:
    """The time of one call as the loop reports it, and all that was printed."""
    done = subprocess.run([str(word) for word in command], text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT)
    found = re.search(r"ns: ([\d.]+)", done.stdout)
    if done.returncode or not found:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
    return float(found[1]), done.stdout


class Episode(NamedTuple):
    enabling_ms: float
    untraced_ns: float
    teardown_ms: float


class Trials:
    """Each tracer is a method that wraps a command."""

    def __init__(self, prefix: Path, scratch: Path) -> None:
        self.record = ("env", f"SILLAGE_HOME={scratch}", str(prefix / "bin/sillage"), "record")
        self.trace = scratch / "trace"
        self.perf_data = scratch / "perf.data"
        self.program = str(scratch / "getppid")
        self.loop = (self.program, str(CALLS))
        output_of("gcc", "-O2", "-o", self.program, SOURCES / "getppid.c")

    def recorder(self, *command: str) -> tuple[str, ...]:
        shutil.rmtree(self.trace, ignore_errors=True)
        return (*self.record, f"--output={self.trace}", EVERY_CALL, "--", *command)

    def perf(self, *command: str) -> tuple[str, ...]:
        self.perf_data.unlink(missing_ok=True)
        return (*WITH_TRACEFS, "perf", "record", "--no-buildid", "--no-bpf-event",
                f"--output={self.perf_data}", "-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit",
                "--", *command)

    def counter(self, *command: str) -> tuple[str, ...]:
        return (*self.record, "--count", EVERY_CALL, "--", *command)

    def bpftrace(self, *command: str) -> tuple[str, ...]:
        return (*WITH_TRACEFS, "bpftrace", "-q", "-e", COUNTING_SCRIPT, "-c", " ".join(command))

    def bare(self) -> float:
        return timed(*self.loop)[0]

    def recording(self) -> float:
        """Dropping events must not pass for speed."""
        cost, _ = timed(*self.recorder(*self.loop))
        events, losses = count_events(self.trace)
        if events < 2 * CALLS or losses:
            raise SystemExit(f"sillage recorded {events} events of {2 * CALLS}")
        return cost

    def counted(self, command: tuple[str, ...]) -> float:
        cost, text = timed(*command)
        if not re.search(rf"\b{CALLS}\b", text.replace(",", "")):
            raise SystemExit(f"{CALLS} calls were not counted:\n{text}")
        return cost

    def episode(self, command: tuple[str, ...]) -> Episode:
        """The tracer follows a process that only waits, and the loop runs beside them."""
        bare, launched = self.bare(), time.monotonic()
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as process:
            if not process.stdout or process.stdout.readline() != b"started\n":
                raise SystemExit(f"{' '.join(command)} failed")
            started = time.monotonic()
            cost, ended = self.bare(), time.monotonic()
            process.communicate()
        return Episode((started - launched) * 1000, cost - bare, (time.monotonic() - ended) * 1000)


def measure_loop(trials: Trials) -> Iterator[Row]:
    bare, *costs = medians(RUNS, trials.bare, trials.recording,
                           lambda: timed(*trials.perf(*trials.loop))[0],
                           lambda: trials.counted(trials.counter(*trials.loop)),
                           lambda: trials.counted(trials.bpftrace(*trials.loop)))
    recording, perf, counting, bpftrace = (cost - bare for cost in costs)
    yield Row("getppid, bare", "ns", bare)
    yield at_most_a_share("added by recording entry and exit (perf)", "ns", recording, perf, 3)
    yield at_most_a_share("added by counting (bpftrace)", "ns", counting, bpftrace, 3)


def measure_episodes(trials: Trials) -> Iterator[Row]:
    for job, tracers in (("recording (perf)", (trials.recorder, trials.perf)),
                         ("counting (bpftrace)", (trials.counter, trials.bpftrace))):
        rounds = [[trials.episode(tracer(trials.program)) for tracer in tracers]
                  for _ in range(EPISODES)]
        ours, peer = (Episode._make(map(median, zip(*episodes))) for episodes in zip(*rounds))
        yield Row(f"added to other processes, {job}", "ns", ours.untraced_ns, peer.untraced_ns)
        for step, mine, theirs in (("enabling", ours.enabling_ms, peer.enabling_ms),
                                   ("tearing down", ours.teardown_ms, peer.teardown_ms)):
            yield Row(f"{step} all calls, {job}", "ms", mine, theirs, "under 1 s", mine < 1000)


def measure(prefix: Path, scratch: Path) -> Iterator[Row]:
    trials = Trials(prefix, scratch)
    yield from measure_loop(trials)
    yield from measure_episodes(trials)
