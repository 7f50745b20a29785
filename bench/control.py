"""How long the commands of a session's whole life take."""

import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Iterator

from report import Row, at_most_a_share, medians
from tracers import Tracer

RUNS = 21
EVENTS = 1000


def cycle_ms(tracer: Tracer, with_app: bool) -> float:
    """The app runs between `start` and `stop`, outside of the time."""
    shutil.rmtree(tracer.trace, ignore_errors=True)

    def timed(*arguments: str) -> float:
        start = time.perf_counter()
        subprocess.run([tracer.client, "--no-sessiond", *arguments], env=tracer.env, check=True,
                       stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    seconds = (timed("create", "bench", f"--output={tracer.trace}")
               + timed("enable-event", "-u", "bench:*") + timed("start"))
    if with_app:
        tracer.fire("numbers", EVENTS)
    seconds += timed("stop") + timed("destroy")
    if with_app:
        tracer.check_recorded(EVENTS + 1)
    return seconds * 1000


def measure(tracers: list[Tracer], scratch: Path) -> Iterator[Row]:
    for name, with_app in ("with events", True), ("no app", False):
        ours, peer = medians(RUNS, *(partial(cycle_ms, tracer, with_app) for tracer in tracers))
        yield at_most_a_share(f"create to destroy, {name}", "ms", ours, peer, 5)
