"""A session in snapshot mode keeps the newest events in memory, and writes them on demand."""

import re
import signal
from pathlib import Path

import pytest
from flight import FIRST_CPU, LAST_CPU, PINNED, Reading, place_in, size_of
from harness import wait_until


def start(sillage, *options):
    return sillage.start_session("--subbuf-size=4k", *options, create=["--snapshot"])


def snapshot(sillage, *arguments):
    return Path(place_in(sillage("snapshot", "record", *arguments).stdout))


def test_snapshot_holds_the_newest_events_and_leaves_them(sillage, daemon, puppet, ring_kind):
    output = start(sillage)
    app = puppet(*PINNED)
    app("emit 10")
    assert not output.exists()
    first = snapshot(sillage)
    app("emit 10 10")
    second = snapshot(sillage)
    app("emit 9980 20")
    assert not sillage("stop").stderr
    third = snapshot(sillage)
    assert [re.sub(r"\d{8}-\d{6}", "DATE", path.name) for path in sorted(output.iterdir())] == [
        f"snapshot-1-DATE-{n}" for n in range(3)]
    assert (Reading(first).numbers, Reading(second).numbers) == (list(range(10)), list(range(20)))
    last = Reading(third)
    assert last.is_newest_of(10000) and last.count > 3 * 300 and "overwritten" in last.warnings
    assert Reading(output).count == 30 + last.count
    assert sillage("view").stdout.count("\n") == 30 + last.count


def test_default_channel_overwrites(sillage, daemon, puppet):
    sillage("create", "s", "--snapshot", "--trace-format=ctf-2")
    sillage("enable-event", "-u", "-a")
    sillage("start")
    puppet(*PINNED)("emit 300000")
    shown = sillage("view", snapshot(sillage))
    assert "n = 299999 " in shown.stdout and "overwritten" in shown.stderr
    assert "Snapshot mode" in sillage("list").stdout


@pytest.mark.parametrize("subbuf", ["4k", "64k"])
def test_snapshot_under_full_load_has_no_gap(sillage, daemon, puppet, ring_kind, subbuf):
    start(sillage, f"--subbuf-size={subbuf}")
    puppet(*PINNED)("flood 1")
    wait_until(lambda: Reading(snapshot(sillage)).lost)
    for _ in range(3):
        trace = Reading(snapshot(sillage))
        # The flood starts with one event that has no number.
        assert trace.has_no_gap and trace.lost == trace.numbers[0] + 1


def test_snapshot_of_a_large_ring_that_fills_in_bursts_has_no_gap(sillage, daemon, puppet):
    """Between bursts the ring looks calm, and is written without a copy until it is overtaken."""
    start(sillage, "--num-subbuf=512")
    puppet(*PINNED)("flood 1 500")
    wait_until(lambda: "overwritten" in sillage("view", "--event=none", snapshot(sillage)).stderr)
    for _ in range(3):
        trace = Reading(snapshot(sillage))
        assert trace.has_no_gap and trace.lost == trace.numbers[0] + 1


def test_books_balance_under_threads_and_signals(sillage, daemon, puppet, ring_kind):
    start(sillage)
    app = puppet()
    fired = app("storm 4 50000")
    app("blob 5000")
    trace = Reading(snapshot(sillage))
    assert trace.count + trace.lost == fired + 1


def test_discarding_channel_keeps_the_oldest_and_says_so(sillage, daemon, puppet):
    start(sillage, "--discard")
    puppet(*PINNED)("emit 10000")
    said = sillage("snapshot", "record")
    trace = Reading(place_in(said.stdout))
    assert trace.numbers == list(range(10000 - trace.lost)) and trace.count > 1000
    assert f"lacks {trace.lost:,} events" in said.stderr and "overwritten" not in trace.warnings


def test_max_size_keeps_the_newest_of_all_cpus(sillage, daemon, puppet):
    start(sillage, "--num-subbuf=64")
    puppet("taskset", "-c", LAST_CPU)("emit 10000")
    puppet("taskset", "-c", FIRST_CPU)("emit 10000 10000")
    folder = snapshot(sillage, "--max-size=100k")
    assert Reading(folder).is_newest_of(20000)
    assert 90 << 10 < size_of(folder) <= 100 << 10


def test_snapshot_that_fails_leaves_nothing(sillage, daemon, puppet):
    output = start(sillage)
    puppet()("emit 100")
    assert "larger `--max-size`" in sillage("snapshot", "record", "-m", "1k", status=1).stderr
    assert not output.exists()
    output.write_text("mine")
    assert str(output) in sillage("snapshot", "record", status=1).stderr
    assert output.read_text() == "mine"
    assert snapshot(sillage, "elsewhere").name.endswith("-0")


def test_outputs_are_added_listed_and_removed(sillage, daemon, puppet):
    def listed():
        return sillage("snapshot", "list-output").stdout.split("\n")[1].strip()

    output = start(sillage, "--num-subbuf=16")
    puppet(*PINNED)("emit 10000")
    assert listed() == f"[1] snapshot-1: {output}"
    assert "only one" in sillage("snapshot", "add-output", "other", status=1).stderr
    assert "no such" in sillage("snapshot", "del-output", "2", status=1).stderr
    sillage("snapshot", "del-output", "1")
    assert listed() == "None"
    assert "no snapshot output" in sillage("snapshot", "record", status=1).stderr

    other = sillage.home / "other"
    sillage("snapshot", "add-output", "--name=late", "--max-size=32k", f"file://{other}")
    assert listed() == f"[2] late: {other} (max size: 32768 bytes)"
    own, named, apart = snapshot(sillage), snapshot(sillage, "-n", "x"), snapshot(sillage, "apart")
    assert (own.parent, named.parent, apart.parent) == (other, other, sillage.home / "apart")
    assert own.name.startswith("late-") and named.name.startswith("x-")
    assert size_of(own) == size_of(named) <= 32768 < size_of(apart)
    sillage("snapshot", "del-output", "late")
    assert listed() == "None"


@pytest.mark.parametrize("command, message", [
    ("snapshot record", "never been started"),
    ("snapshot record -s plain", "not in snapshot mode"),
    ("snapshot list-output -s plain", "not in snapshot mode"),
    ("snapshot add-output -s plain there", "not in snapshot mode"),
    ("snapshot record http://localhost", "`http://localhost` is not supported"),
    ("snapshot record --ctrl-url=tcp://localhost", "--ctrl-url"),
    ("snapshot record --name=../up", "cannot hold `/`"),
    ("snapshot add-output", "is missing"),
    ("snapshot list-output --name=x", "does not go with"),
    ("snapshot take", "`record`, `add-output`"),
    ("rotate", "in snapshot mode"),
    ("enable-rotation --timer=1s", "in snapshot mode"),
    ("enable-channel -u --blocking-timeout=inf c", "cannot wait"),
    ("enable-channel -u --max-disk-size=1M c", "--max-size"),
])
def test_mistake_is_refused(sillage, daemon, command, message):
    sillage("create", "plain")
    sillage("create", "s", "--snapshot")
    done = sillage(*command.split(), status=None)
    assert done.returncode > 0 and message in done.stderr


def test_trigger_takes_a_snapshot(sillage, daemon, puppet):
    start(sillage)
    folder = sillage.home / "alarms"
    sillage("add-trigger", "--condition=event-rule-matches", "--type=user", "--name=test:blob",
            "--action=snapshot-session", "s", "--name=alarm", f"--path={folder}")
    app = puppet(*PINNED)
    app("emit 100")
    app("blob 1")
    [taken] = wait_until(lambda: list(folder.glob("alarm-*")))
    assert Reading(taken).numbers == list(range(100))


@pytest.mark.parametrize("end, status", [("emit 0", 0), ("die 9", -signal.SIGKILL)])
def test_record_writes_the_last_moments(sillage, app, end, status):
    said = sillage("record", "--snapshot", "--subbuf-size=4k", "-o", sillage.output, *PINNED,
                   app("puppet"), "emit 50000", end, status=status).stderr
    trace = Reading(sillage.output / "ust")
    assert trace.is_newest_of(50000) and 500 < trace.count < 1000
    assert f"Recorded {trace.count:,} events" in said and f"{trace.lost:,} older" in said


def test_record_limits_its_snapshot(sillage, app):
    sillage("record", "--snapshot", "--max-disk-size=128k", "-o", sillage.output, *PINNED,
            app("puppet"), "emit 50000")
    assert Reading(sillage.output).is_newest_of(50000)
    assert 64 << 10 < size_of(sillage.output) <= 128 << 10
