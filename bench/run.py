"""usage: run.py PREFIX [PART...]

Measures the Sillage that is installed in PREFIX against Debian's LTTng, Babeltrace, perf and
bpftrace.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Callable, Iterable

import control
import counting
import kernel
import loading
import locking
import reading
import recording
import scale
import script
import snapshot
import tables
from report import Row, print_heading, print_row
from tracers import SOURCES, Tracer, start_lttng, start_sillage

NOBODY = 65534
# The parts that need root, and no daemon. They measure from the prefix and a scratch folder.
ROOT_PARTS: dict[str, tuple[str, Callable[[Path, Path], Iterable[Row]]]] = {
    "kernel": ("peer", kernel.measure),
    "script": ("bpftrace", script.measure),
}

# Each part's peer, and what measures it from the two tracers and a scratch folder.
PARTS: dict[str, tuple[str, Callable[[list[Tracer], Path], Iterable[Row]]]] = {
    "recording": ("LTTng", recording.measure),
    "counting": ("LTTng", counting.measure),
    "tables": ("", tables.measure),
    "control": ("LTTng", control.measure),
    "loading": ("LTTng", loading.measure),
    "snapshot": ("LTTng", snapshot.measure),
    "processes": ("", scale.measure_processes),
    "sessions": ("", scale.measure_sessions),
    "locking": ("LTTng", locking.measure),
    "reading": ("Babeltrace", reading.measure),
    "growth": ("", reading.measure_growth),
}


def run_as_nobody(prefix: Path, parts: list[str], scratch: Path) -> int:
    """Root's LTTng daemon is the whole machine's, and a benchmark has no business with it."""
    shutil.copytree(prefix, scratch / "prefix", symlinks=True)
    shutil.copytree(SOURCES, scratch / "bench")
    os.chown(scratch, NOBODY, NOBODY)
    return subprocess.run([sys.executable, "-B", "bench/run.py", scratch / "prefix", *parts],
                          cwd=scratch, user=NOBODY, group=NOBODY, extra_groups=[]).returncode


def measure(prefix: Path, parts: list[str], scratch: Path) -> int:
    with closing(start_sillage(scratch / "sillage", prefix)) as ours, \
            closing(start_lttng(scratch / "lttng")) as peer:
        for part in parts:
            print_heading(part.capitalize(), PARTS[part][0])
            for row in PARTS[part][1]([ours, peer], scratch):
                print_row(row)
    return 0


def measure_as_root(prefix: Path, part: str) -> None:
    print_heading(part.capitalize(), ROOT_PARTS[part][0])
    if os.geteuid():
        print("  skipped: it needs root")
        return
    with tempfile.TemporaryDirectory(prefix="sillage-bench-") as scratch:
        for row in ROOT_PARTS[part][1](prefix, Path(scratch)):
            print_row(row)


def main() -> int | str:
    known = [*ROOT_PARTS, *PARTS]
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(known):
        return f"{__doc__}The parts are: {', '.join(known)}."
    prefix, parts = Path(sys.argv[1]).resolve(), sys.argv[2:] or known
    for part in parts:
        if part in ROOT_PARTS:
            measure_as_root(prefix, part)
    parts = [part for part in parts if part in PARTS]
    if not parts:
        return 0
    with tempfile.TemporaryDirectory(prefix="sillage-bench-") as scratch:
        run = run_as_nobody if os.geteuid() == 0 else measure
        return run(prefix, parts, Path(scratch))


if __name__ == "__main__":
    sys.exit(main())
