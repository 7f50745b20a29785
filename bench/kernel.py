"""What tracing system calls adds to a loop of getppid(), beside `perf record` and bpftrace.

Every tracer looks only at the loop. The peers get a tracefs in a mount namespace of their own.
"""

import re
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Iterator

from report import Row, at_most_a_share, medians
from tracers import SOURCES, count_events, output_of

RUNS = 7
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


class Trials:
    def __init__(self, prefix: Path, scratch: Path) -> None:
        self.record = ("env", f"SILLAGE_HOME={scratch}", str(prefix / "bin/sillage"), "record")
        self.trace = scratch / "trace"
        self.perf_data = scratch / "perf.data"
        self.loop = (str(scratch / "getppid"), str(CALLS))
        output_of("gcc", "-O2", "-o", self.loop[0], SOURCES / "getppid.c")

    def recorder(self) -> tuple[str, ...]:
        shutil.rmtree(self.trace, ignore_errors=True)
        return (*self.record, f"--output={self.trace}", EVERY_CALL, "--")

    def bare(self) -> float:
        return timed(*self.loop)[0]

    def recording(self) -> float:
        cost, _ = timed(*self.recorder(), *self.loop)
        events, losses = count_events(self.trace)
        if events < 2 * CALLS or losses:
            raise SystemExit(f"sillage recorded {events} events of {2 * CALLS}")
        return cost

    def perf(self) -> float:
        self.perf_data.unlink(missing_ok=True)
        return timed(*WITH_TRACEFS, "perf", "record", "--no-buildid", "-o", self.perf_data, "-e",
                     "raw_syscalls:sys_enter,raw_syscalls:sys_exit", "--", *self.loop)[0]

    def counted(self, *command: str) -> float:
        cost, text = timed(*command)
        if not re.search(rf"\b({CALLS}|{2 * CALLS})\b", text.replace(",", "")):
            raise SystemExit(f"{CALLS} calls were not counted:\n{text}")
        return cost

    def counting(self) -> float:
        return self.counted(*self.record, "--count", EVERY_CALL, "--", *self.loop)

    def bpftrace(self) -> float:
        return self.counted(*WITH_TRACEFS, "bpftrace", "-e", COUNTING_SCRIPT, "-c",
                            " ".join(self.loop))

    def beside(self, *tracer: str) -> float:
        """The loop is not traced, while another process is."""
        with subprocess.Popen([*tracer, "sh", "-c", "echo; read line; :"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            if not process.stdout or not process.stdout.readline():
                raise SystemExit(f"{' '.join(tracer)} failed")
            cost = self.bare()
            process.communicate()
        return cost

    def beside_recording(self) -> float:
        return self.beside(*self.recorder())

    def whole_run(self) -> float:
        recorder, start = self.recorder(), time.monotonic()
        output_of(*recorder, "true")
        return (time.monotonic() - start) * 1000


def measure(prefix: Path, scratch: Path) -> Iterator[Row]:
    trials = Trials(prefix, scratch)
    beside_counting = partial(trials.beside, *trials.record, "--count", EVERY_CALL, "--")
    bare, *costs = medians(RUNS, trials.bare, trials.recording, trials.perf, trials.counting,
                           trials.bpftrace, trials.beside_recording, beside_counting)
    recording, perf, counting, bpftrace, *untraced = (cost - bare for cost in costs)
    yield Row("getppid, bare", "ns", bare)
    yield at_most_a_share("added by recording entry and exit (perf)", "ns", recording, perf, 3)
    yield at_most_a_share("added by counting (bpftrace)", "ns", counting, bpftrace, 3)
    yield Row("added to other processes while recording", "ns", untraced[0])
    yield Row("added to other processes while counting", "ns", untraced[1])
    whole, = medians(RUNS, trials.whole_run)
    yield Row("enabling all system calls and tearing down", "ms", whole, None, "under 1 s",
              whole < 1000)
