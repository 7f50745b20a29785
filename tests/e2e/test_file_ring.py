"""Limits on disk keep the newest events, and count the rest."""

import os
import re

import pytest
from flight import (FIRST_CPU, LAST_CPU, PATIENT, PINNED, WAITS, Reading, disk_usage, files_in,
                    size_of)
from harness import freeze, thaw, wait_until

RING = ("--tracefile-size=8k", "--tracefile-count=3")


def streams_in(output):
    return [path for path in output.rglob("c_*") if path.suffix != ".idx"]


@pytest.mark.parametrize("size, count", [(8, 3), (4, 2), (12, 1)])
def test_ring_holds_the_newest_events_and_counts_the_rest(sillage, daemon, puppet, size, count):
    output = sillage.start_session(*PATIENT, f"--tracefile-size={size}k",
                                   f"--tracefile-count={count}")
    puppet(*PINNED, env=WAITS)("emit 20000")
    said = sillage("stop")
    files = sorted(output.rglob(f"c_{FIRST_CPU}_*[0-9]"))
    assert [file.name for file in files] == [f"c_{FIRST_CPU}_{n}" for n in range(count)]
    assert all(file.stat().st_size <= size << 10 for file in files)
    trace = Reading(output)
    assert trace.is_newest_of(20000) and trace.count * 12 > (count - 1) * (size << 10) * 0.9
    assert "overwritten by newer ones" in trace.warnings
    assert f"{trace.count:,} events" in said.stdout and not said.stderr
    assert f"{trace.lost:,} older events were overwritten" in said.stdout


def test_size_alone_splits_a_stream_and_keeps_it_all(sillage, daemon, puppet):
    output = sillage.start_session(*PATIENT, "--tracefile-size=8k")
    puppet(*PINNED, env=WAITS)("emit 20000")
    sillage("stop")
    assert Reading(output).numbers == list(range(20000))
    assert len(streams_in(output)) > 25
    assert all(file.stat().st_size <= 8192 for file in streams_in(output))


@pytest.mark.parametrize("limit", [RING, ["--stream-chunks-num=2"], ["--max-disk-size=128k"]])
@pytest.mark.parametrize("mode", ["--switch-timer=100", "--overwrite"])
def test_books_balance_when_buffers_lose_too(sillage, daemon, puppet, ring_kind, limit, mode):
    output = sillage.start_session("--subbuf-size=4k", "--num-subbuf=2", mode, *limit)
    fired = puppet()("storm 4 30000")
    sillage("stop")
    trace = Reading(output, lost_earlier=True)
    assert trace.count > 0 and trace.count + trace.lost == fired
    summary = sillage("stats", output).stdout
    assert re.search(rf"^Lost: {trace.lost:,} events \(\S+\)$", summary, re.M)


def test_count_of_removed_events_hides_no_loss_of_another_trace(sillage, daemon, puppet):
    for name in "ab":
        sillage("create", name, f"--output={name}")
        sillage("enable-channel", "-u", "--subbuf-size=4k", "--stream-chunks-num=2", "c")
        sillage("enable-event", "-u", "-c", "c", "test:*")
        sillage("start")
    app = puppet(*PINNED)
    app("emit 1")
    freeze(daemon)
    app("emit 20000")
    thaw(daemon)
    for _ in range(4):
        for command in "stop", "start":
            for name in "ab":
                sillage(command, name)
        app("emit 300")
    sillage("destroy", "--all")

    def earlier(*paths):
        return re.findall(r"([\d,]+) events before the trace", sillage("stats", *paths).stdout)

    assert earlier("b/ust/uid") and not earlier("b")
    assert earlier("a", "b/ust/uid") == earlier("b/ust/uid")


def test_printed_worst_case_holds_without_rseq(sillage, daemon, puppet):
    output = sillage.start_session(*PATIENT, *RING)
    puppet(env={**WAITS, "GLIBC_TUNABLES": "glibc.pthread.rseq=0"})("threads 16 20000")
    sillage("stop")
    most = re.search(r"Max. size on disk: +([\d.]+) KiB", sillage("status").stdout)[1]
    assert sum(file.stat().st_size for file in streams_in(output)) <= float(most) * 1024


def test_events_that_come_after_a_loss_and_a_stop_stay_in_order(sillage, daemon, puppet):
    output = sillage.start_session("--subbuf-size=4k", "--stream-chunks-num=50")
    app = puppet(*PINNED)
    for turn in range(6):
        app("blob 5000")
        sillage("stop")
        sillage("start")
        app(f"emit {turn % 2 * 400} {turn // 2 * 400}")
    sillage("stop")
    trace = Reading(output)
    assert (trace.numbers, trace.lost) == (list(range(1200)), 6)


@pytest.mark.parametrize("limit", [RING, ["--max-disk-size=96k"]])
def test_trace_is_readable_and_bounded_at_every_moment(sillage, daemon, puppet, limit):
    output = sillage.start_session(*PATIENT, *limit)
    puppet(*PINNED, env=WAITS)("flood 1")
    wait_until(lambda: "Overwritten event" in sillage("status").stdout)
    for _ in range(6):
        freeze(daemon)
        trace = Reading(output)
        assert disk_usage(output) <= (96 << 10) + (32 << 10) * os.cpu_count() * (limit == RING)
        thaw(daemon)
        assert not trace.numbers or trace.has_no_gap
        sillage("status")


def test_disk_size_spans_every_cpu_and_drops_the_oldest_first(sillage, daemon, puppet):
    output = sillage.start_session("--blocking-timeout=inf", "--max-disk-size=256k")
    puppet("taskset", "-c", LAST_CPU, env=WAITS)("emit 5000")
    puppet(*PINNED, env=WAITS)("emit 95000 5000")
    sillage("stop")
    assert Reading(output).is_newest_of(100000)
    assert 128 << 10 < size_of(output) and disk_usage(output) <= 256 << 10


def test_limits_of_one_channel_leave_the_others_whole(sillage, daemon, puppet):
    output = sillage.start_session(*PATIENT, "--max-disk-size=64k")
    sillage("enable-channel", "-u", *PATIENT, "all")
    sillage("enable-event", "-u", "-c", "all", "test:tick")
    puppet(*PINNED, env=WAITS)("emit 20000")
    sillage("stop")
    trace = Reading(output)
    assert set(trace.numbers) == set(range(20000))
    assert trace.lost > 0 and trace.count + trace.lost == 40000


def test_new_trace_does_not_inherit_the_count_of_the_one_it_replaces(sillage, daemon, puppet):
    for count in 20000, 10:
        output = sillage.start_session(*PATIENT, *RING)
        puppet(*PINNED, env=WAITS)(f"emit {count}")
        sillage("destroy")
    assert Reading(output).is_newest_of(10)


def test_record_takes_a_disk_size(sillage, app):
    said = sillage("record", "-o", sillage.output, "--max-disk-size=128k", *PINNED, app("puppet"),
                   "emit 100000").stderr
    trace = Reading(sillage.output)
    assert trace.is_newest_of(100000) and trace.count > 1000
    assert disk_usage(sillage.output) <= 128 << 10
    assert f"Recorded {trace.count:,} events" in said and f"{trace.lost:,} older" in said


def test_disk_size_allows_for_the_longer_metadata_of_ctf_2(sillage, app):
    sillage("record", "-o", sillage.output, "--max-disk-size=128k", "--trace-format=ctf-2", *PINNED,
            app("puppet"), "emit 100000")
    assert "n = 99999" in sillage("view", sillage.output).stdout
    assert disk_usage(sillage.output) <= 128 << 10


def test_capped_trace_without_events_can_be_read(sillage, daemon, puppet):
    output = sillage.start_session("--max-disk-size=1M", pattern="other:*")
    puppet()("emit 1")
    sillage("stop")
    assert files_in(output) and Reading(output).is_newest_of(0)


@pytest.mark.parametrize("options, bound, warning", [
    ("--tracefile-size=8k --tracefile-count=3", "(8.00 KiB x 3 files x ", ""),
    ("--stream-chunks-num=5", "(4.00 KiB x 5 files x ", ""),
    ("--stream-chunks-size=12k --stream-chunks-num=2", "(12.00 KiB x 2 files x ", ""),
    ("-C 10k -W 2", "(8.00 KiB x 2 files x ", "rounded down from 10,240 to 8,192"),
    ("-C 1 -W 1", "(4.00 KiB x 1 file x ", "rounded up from 1 to 4,096"),
    ("--max-disk-size=1G", "1.00 GiB in all", ""),
])
def test_worst_case_is_printed(sillage, daemon, options, bound, warning):
    sillage("create", "s")
    said = sillage("enable-channel", "-u", "--subbuf-size=4k", *options.split(), "c")
    assert bound in said.stdout and bound in sillage("status").stdout
    assert warning in said.stderr and bool(warning) == bool(said.stderr)


@pytest.mark.parametrize("options, message", [
    ("--stream-chunks-size=10k", "nearest valid sizes are 8192 and 12288"),
    ("--stream-chunks-size=1k", "nearest valid size is 4096"),
    ("--tracefile-count=2", "needs their size"),
    ("--tracefile-size=8k --stream-chunks-size=8k", "stream-chunks-size"),
    ("--tracefile-size=big", "wrong value for `--tracefile-size`"),
    ("-C 8k -W 1000001", "at most 1,000,000"),
    ("--max-disk-size=63k", "at least 64.00 KiB"),
])
def test_wrong_limit_is_refused(sillage, daemon, options, message):
    sillage("create", "s")
    said = sillage("enable-channel", "-u", "--subbuf-size=4k", *options.split(), "c", status=1)
    assert message in said.stderr and "channel `c`" not in sillage("status").stdout
