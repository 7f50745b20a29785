"""Kernel channels that lose, overwrite, rotate and are cleared. Each seek is two events."""

import os
import re
from pathlib import Path

import pytest
from flight import Reading, disk_usage, place_in
from harness import freeze, thaw, wait_until
from kernel_sessions import KernelTrace, do, finish, start
from kernel_tracing import needs_kernel

pytestmark = needs_kernel
SEEKS = "enable-event -k --syscall lseek -c c"


@pytest.mark.parametrize("mode", ["discard", "overwrite"])
def test_losses_are_counted_exactly(sillage, daemon, caller, mode):
    output = start(sillage, caller, f"enable-channel -k --{mode} --subbuf-size=4k c", SEEKS)
    freeze(daemon)
    caller("seek 5000")
    thaw(daemon)
    said = sillage("destroy").stderr
    trace = KernelTrace(output)
    assert trace.lost and len(trace.lines) + trace.lost == 10000
    assert f"kernel channel `c` of session `s` lost {trace.lost:,} events" in said
    kept = len(trace.offsets)
    assert trace.offsets == list(range(kept) if mode == "discard" else range(5000 - kept, 5000))


def test_rings_are_drained_unasked(sillage, caller):
    output = start(sillage, caller, "enable-channel -k --subbuf-size=4k --output=splice c", SEEKS)
    for round in range(1, 6):
        caller(f"seek 150 {150 * (round - 1)}")
        wait_until(lambda: sum(f.stat().st_size for f in output.glob("kernel/c_*")) > 3000 * round)
    assert finish(sillage, output).offsets == list(range(750))


def test_snapshot_has_the_newest_of_both_domains(sillage, caller):
    start(sillage, caller, "enable-channel -k --subbuf-size=4k c", SEEKS,
          "enable-event -u test:tick", create=["--snapshot"])
    for end in 3000, 6000:
        caller(f"weave 3000 {end - 3000}")
        taken = Path(place_in(do(sillage, "snapshot record").stdout))
        trace = KernelTrace(taken / "kernel")
        assert trace.offsets == list(range(end - len(trace.offsets), end))
        assert len(trace.lines) > 500 and len(trace.lines) + trace.lost == 2 * end
        assert Reading(taken / "ust").is_newest_of(end)


@pytest.mark.parametrize("limit", ["--tracefile-size=8k --tracefile-count=3",
                                   "--max-disk-size=200k"])
def test_file_ring_counts_what_it_removes(sillage, caller, limit):
    output = start(sillage, caller,
                   f"enable-channel -k --subbuf-size=4k --num-subbuf=128 {limit} c", SEEKS,
                   "enable-channel -u --tracefile-size=1M --tracefile-count=2 c",
                   "enable-event -u -c c test:tick")
    caller("weave 1")
    caller("seek 9999 1")
    sillage("destroy")
    reading = Reading(output, lost_earlier=True)
    assert reading.lost > 5000 and reading.count + reading.lost == 20001
    assert disk_usage(output / "kernel") + disk_usage(output / "kernel.overwritten") <= 200 << 10


def test_each_archive_has_its_own_events(sillage, caller):
    output = start(sillage, caller, SEEKS, "enable-event -u test:tick")
    for first in 0, 10:
        caller(f"weave 10 {first}")
        sillage("rotate")
    caller("weave 10 20")
    whole = finish(sillage, output)
    archives = sorted((output / "archives").iterdir(), key=lambda path: path.name[-1])
    assert os.listdir(output) == ["archives"]
    assert [KernelTrace(path).offsets for path in archives] == [
        list(range(first, first + 10)) for first in (0, 10, 20)]
    assert whole.offsets == whole.integers("n") == list(range(30))


def test_clear_and_regenerate(sillage, caller):
    output = start(sillage, caller, SEEKS)
    caller("seek 10")
    do(sillage, "stop", "start")
    caller("seek 10 10")
    sillage("clear")
    caller("seek 5 20")
    sillage("stop")
    (output / "kernel/metadata").write_text("")
    do(sillage, "regenerate metadata")
    assert re.search(r": 10 events", sillage("destroy").stdout)
    assert KernelTrace(output).offsets == list(range(20, 25))
    assert "replaces the trace" in sillage("create", "t", f"--output={output}").stderr


def test_folder_that_is_only_named_kernel_is_left_alone(sillage, daemon):
    output = sillage.start_session()
    (output / "kernel/sched").mkdir(parents=True)
    (output / "kernel/sched/metadata").write_text("mine")
    do(sillage, "clear", "rotate", "destroy")
    assert (output / "kernel/sched/metadata").read_text() == "mine"
