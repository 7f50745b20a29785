"""Buffers for each process, one buffer for all CPUs, and memory on demand."""

import math
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from flight import FIRST_CPU, LAST_CPU, PATIENT, PINNED, WAITS, Reading, disk_usage, place_in
from harness import Trace, freeze, thaw, wait_until

PER_PROCESS = "--buffer-ownership=process"
PER_CHANNEL = "--buffer-allocation=per-channel"


def folders_in(output):
    return sorted(output.glob("ust/pid/*"))


def buffers_of(process):
    return Path(f"/proc/{process.pid}/maps").read_text().count("sillage-rings")


def run_many(sillage, program, count, events):
    """Runs short processes one after the other, whose events are numbered on from 0."""
    sillage.run(*PINNED, "sh", "-ec", f"""
        for n in $(seq 0 {events} {events * (count - 1)}); do "$0" "emit {events} $n"; done""",
                program)


@pytest.mark.parametrize("option", [PER_PROCESS, "--buffers-pid"])
def test_each_process_has_a_trace_of_its_own(sillage, daemon, puppet, option):
    output = sillage.start_session(option)
    one, other = puppet(*PINNED), puppet(*PINNED)
    one("emit 3")
    other("emit 4 10")
    assert "4 sub-buffers of 16.00 KiB per CPU, per process" in sillage("status").stdout
    assert "7 events" in sillage("stop").stdout
    for app, numbers in (one, [0, 1, 2]), (other, [10, 11, 12, 13]):
        [folder] = output.glob(f"ust/pid/puppet-{app.pid}-*")
        assert re.fullmatch(r"puppet-\d+-\d{8}-\d{6}", folder.name)
        assert Reading(folder).numbers == numbers
        assert f":puppet:({app.pid})" in Trace(folder).lines[0]
    assert not (output / "ust/uid").exists()


@pytest.mark.parametrize("end", [signal.SIGTERM, signal.SIGKILL])
def test_buffer_is_written_and_freed_when_its_process_ends(sillage, daemon, puppet, ring_kind, end):
    output = sillage.start_session(PER_PROCESS)
    app = puppet(*PINNED)
    app("emit 100")
    app("blob 20000")
    assert buffers_of(daemon) == 1
    app.process.send_signal(end)
    wait_until(lambda: not buffers_of(daemon))
    trace = Reading(output)
    assert (trace.numbers, trace.lost) == (list(range(100)), 1)
    said = sillage("stop")
    assert "100 events" in said.stdout and "lost 1 event" in said.stderr
    sillage("clear")
    assert not folders_in(output) and not sillage("status").stderr


@pytest.mark.parametrize("raw", [0, 1])
def test_child_does_not_write_to_the_buffer_of_its_parent(sillage, daemon, puppet, raw):
    output = sillage.start_session(PER_PROCESS)
    app = puppet(*PINNED)
    app("emit 2")
    child = app(f"fork 3 {raw}")
    sillage("stop")
    assert Reading(*output.glob(f"ust/pid/*-{child}-*")).numbers == [100, 101, 102]
    assert Reading(*output.glob(f"ust/pid/*-{app.pid}-*")).numbers == [0, 1]


@pytest.mark.usefixtures("impatient")
def test_child_that_gets_no_buffer_says_so(sillage, daemon, puppet):
    sillage.start_session(PER_PROCESS)
    app = puppet()
    app("emit 1")
    freeze(daemon)
    app("detach 3")
    app.finish()
    assert not app.process.stdout.read()
    thaw(daemon)
    wait_until(lambda: "may have missed 3 events" in sillage("status").stderr)


def test_process_that_no_rule_takes_gets_no_buffer(sillage, daemon, puppet):
    output = sillage.start_session(PER_PROCESS, pattern="other:*")
    app = puppet()
    app("emit 1")
    assert not buffers_of(daemon)
    sillage("enable-event", "-u", "-c", "c", "test:*")
    app("emit 1 1")
    sillage("stop")
    assert Reading(output).numbers == [1]


@pytest.mark.parametrize("name, shown", [(".hid", "_hid"), ('a"b é', 'a"b é'),
                                         ("a\nb\udcff", "a_b_")])
def test_name_of_a_process_stays_a_name(sillage, daemon, app, name, shown):
    output = sillage.start_session(PER_PROCESS)
    sillage.run(shutil.copy(app("puppet"), sillage.home / name), "emit 1")
    sillage("stop")
    [folder] = folders_in(output)
    assert folder.name.startswith(f"{shown}-") and Reading(output).numbers == [0]


def test_both_kinds_of_owner_record_in_one_session(sillage, daemon, puppet):
    output = sillage.start_session(PER_PROCESS, create=["--trace-format=ctf-2"])
    sillage("enable-channel", "-u", PER_CHANNEL, "shared")
    sillage("enable-event", "-u", "-c", "shared", "test:tick")
    puppet()("emit 5")
    sillage("stop")
    assert [sillage("view", output / "ust" / kind).stdout.count("\n")
            for kind in ("pid", "uid")] == [5, 5]


def test_disk_size_caps_500_short_processes(sillage, daemon, app):
    output = sillage.start_session(PER_PROCESS, "--max-disk-size=128k")
    before = len(os.listdir(f"/proc/{daemon.pid}/fd"))
    run_many(sillage, app("puppet"), 500, 20)
    said = sillage("stop").stdout
    trace = Reading(output)
    assert trace.is_newest_of(10000) and trace.count >= 60
    assert disk_usage(output) <= 128 << 10 and f"{trace.lost:,} older events" in said
    wait_until(lambda: len(os.listdir(f"/proc/{daemon.pid}/fd")) <= before + 5)


def test_processes_that_end_during_commands_lose_nothing(sillage, daemon, app):
    output = sillage.start_session(PER_PROCESS)
    crowd = sillage.spawn("sh", "-ec", 'for n in $(seq 0 5 495); do "$0" "emit 5 $n"; done',
                          app("puppet"))
    while crowd.poll() is None:
        sillage("rotate")
    assert "500 events" in sillage("destroy").stdout
    assert sorted(Reading(output).numbers) == list(range(500))


def test_snapshot_has_the_processes_that_ended_last(sillage, daemon, app):
    sillage.start_session(PER_PROCESS, create=["--snapshot"])
    run_many(sillage, app("puppet"), 20, 10)
    wait_until(lambda: buffers_of(daemon) == 16)
    folder = Path(place_in(sillage("snapshot", "record").stdout))
    assert Reading(folder).numbers == list(range(40, 200)) and len(folders_in(folder)) == 16
    assert "40 older events were overwritten" in sillage("stop").stdout


def test_no_process_can_write_the_clock_of_another(sillage, daemon, puppet):
    sillage.start_session(PER_PROCESS)
    app = puppet()
    app("emit 1")
    maps = Path(f"/proc/{app.pid}/maps").read_text()
    assert re.findall(r" (\S{4}) 0*(\w+) .*sillage-hub", maps) == [("rw-s", "0"), ("r--s", "1000")]


def test_process_whose_request_outlives_it_ends_once(sillage, daemon, app, puppet):
    sillage.start_session(PER_PROCESS, create=["--snapshot"])
    late = puppet(env={"LTTNG_UST_REGISTER_TIMEOUT": "1000"})
    wait_until(lambda: late("emit 1") >= 0 and buffers_of(daemon) == 1)
    sillage("enable-event", "-u", "-c", "c", "other:*")
    freeze(daemon)
    late("emit 1")
    late.finish()
    thaw(daemon)
    run_many(sillage, app("puppet"), 20, 10)
    wait_until(lambda: buffers_of(daemon) == 16)
    assert Reading(place_in(sillage("snapshot", "record").stdout)).numbers == list(range(40, 200))


@pytest.mark.parametrize("option", [PER_PROCESS, PER_CHANNEL])
def test_crash_recovers_every_kind_of_buffer(sillage, daemon, puppet, option):
    sillage.start_session(option, create=["--shm-path=shm"])
    apps = puppet(*PINNED), puppet(*PINNED)
    apps[0]("emit 5")
    apps[1]("emit 5 5")
    daemon.kill()
    daemon.wait()
    sillage("crash", "--extract=found", "shm")
    assert Reading(sillage.home / "found").numbers == list(range(10))


def test_one_buffer_takes_the_events_of_every_cpu(sillage, daemon, puppet):
    output = sillage.start_session(*PATIENT, PER_CHANNEL)
    puppet("taskset", "-c", FIRST_CPU, env=WAITS)("emit 5000")
    puppet("taskset", "-c", LAST_CPU, env=WAITS)("emit 5000 5000")
    assert "4 sub-buffers of 4.00 KiB per Unix user" in sillage("status").stdout
    sillage("stop")
    assert [path.name for path in output.rglob("c_*[0-9]")] == ["c_0"]
    assert Reading(output).numbers == list(range(10000)) and "cpu_id" not in Trace(output).text


@pytest.mark.parametrize("options", [[PER_CHANNEL], [PER_CHANNEL, "--overwrite"], [PER_PROCESS],
                                     [PER_CHANNEL, PER_PROCESS, "--stream-chunks-num=3"]])
def test_books_balance_under_threads_and_signals(sillage, daemon, puppet, options):
    output = sillage.start_session("--subbuf-size=4k", *options)
    app = puppet()
    fired = app("storm 8 30000")
    app.finish()
    sillage("stop")
    trace = Reading(output, lost_earlier="--stream-chunks-num=3" in options)
    assert trace.count > 0 and trace.count + trace.lost == fired


def test_snapshot_of_one_buffer_holds_the_newest(sillage, daemon, puppet):
    sillage.start_session("--subbuf-size=4k", PER_CHANNEL, create=["--snapshot"])
    puppet()("emit 10000")
    assert Reading(place_in(sillage("snapshot", "record").stdout)).is_newest_of(10000)


@pytest.mark.parametrize("owner", ["user", "process"])
@pytest.mark.parametrize("policy, shown, is_whole", [("preallocate", "Preallocate", True),
                                                     ("on-demand", "On demand", False)])
def test_memory_is_taken_as_the_policy_says(sillage, daemon, puppet, owner, policy, shown,
                                            is_whole):
    sillage.start_session(f"--buffer-preallocation={policy}", f"--buffer-ownership={owner}",
                          "--subbuf-size=512k")
    puppet()("emit 1")
    sillage("stop")
    listing = sillage("status").stdout
    used, size = re.search(r"([\d.]+ \w+) / +([\d.]+ MiB)", listing).groups()
    assert re.search(f"Preallocation policy: +{shown}", listing)
    assert used == size if is_whole else used.endswith("KiB")


def test_process_shares_a_buffer_when_memory_is_short(sillage, daemon, puppet):
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    count = min(2048, 1 << int(math.log2(memory / 64 / os.cpu_count() / 2**20)))
    output = sillage.start_session(PER_PROCESS, "--buffer-preallocation=on-demand",
                                   "--subbuf-size=1M", f"--num-subbuf={count}")
    crowd = memory // 2 // (count * os.cpu_count() << 20) + 2
    for number in range(crowd):
        puppet()(f"emit 1 {number}")
    assert not sillage("stop").stderr
    assert Reading(output).numbers == list(range(crowd))
    assert folders_in(output) and Reading(output / "ust/uid").count >= 2
