"""Every event that is fired is in the trace, or is counted there as lost."""

import os
import random
import re
import time

import pytest
from harness import SILLAGE, Trace, freeze, thaw, wait_until

TINY = ["--subbuf-size=4k", "--num-subbuf=2"]


def warned_losses(text):
    return sum(int(count.replace(",", "")) for count in re.findall(r"lost ([\d,]+) event", text))


@pytest.mark.parametrize("mode", ["--discard", "--overwrite", "--switch-timer=100"])
def test_books_balance_under_threads_and_signals(sillage, daemon, puppet, ring_kind, mode):
    output = sillage.start_session(*TINY, mode)
    fired = puppet()("storm 4 100000")
    warnings = sillage("stop").stderr
    trace = Trace(output)
    assert trace.lost > 0 and len(trace.lines) + trace.lost == fired
    assert warned_losses(warnings) == trace.lost


def test_overwrite_keeps_the_newest_events(sillage, daemon, puppet):
    output = sillage.start_session(*TINY, "--overwrite")
    app = puppet("taskset", "-c", min(os.sched_getaffinity(0)))
    app("emit 1")
    freeze(daemon)
    app("emit 9999 1")
    thaw(daemon)
    sillage("stop")
    trace = Trace(output)
    assert trace.integers("n") == list(range(trace.lost, 10000)) and trace.lost > 9000


def test_blocking_channel_loses_nothing_in_an_app_that_allows_it(sillage, daemon, puppet):
    output = sillage.start_session(*TINY, "--blocking-timeout=inf")
    fired = puppet(env={"LTTNG_UST_ALLOW_BLOCKING": "1"})("threads 4 10000")
    sillage("stop")
    trace = Trace(output)
    assert (len(trace.lines), trace.lost) == (fired, 0)


@pytest.mark.parametrize("timeout, env", [("inf", {}), ("200", {"LTTNG_UST_ALLOW_BLOCKING": "1"})])
def test_blocking_needs_consent_and_ends_at_its_timeout(sillage, daemon, puppet, timeout, env):
    output = sillage.start_session(*TINY, f"--blocking-timeout={timeout}")
    app = puppet(env=env)
    app("emit 1")
    freeze(daemon)
    app(f"emit {700 * os.cpu_count()}")
    thaw(daemon)
    sillage("stop")
    trace = Trace(output)
    assert trace.lost > 0 and len(trace.lines) + trace.lost == 1 + 700 * os.cpu_count()


def test_event_larger_than_a_subbuffer_is_counted_as_such(sillage, daemon, puppet, ring_kind):
    output = sillage.start_session(*TINY)
    app = puppet()
    app("blob 5000")
    app("blob 3900")
    assert "lost 1 event: too large" in sillage("stop").stderr
    trace = Trace(output)
    assert (trace.integers("_bytes_length"), trace.lost) == ([3900], 1)


def test_killed_and_stopped_writers_cost_others_nothing(sillage, daemon, puppet, ring_kind):
    output = sillage.start_session("--subbuf-size=64k", "--blocking-timeout=inf")
    sillage.env["LTTNG_UST_ALLOW_BLOCKING"] = "1"
    survivor, moments = puppet(), random.Random(1)
    for turn in range(20):
        victim = puppet()
        victim("flood 1 300")
        time.sleep(moments.random() / 500)  # Not a wait: it picks the moment.
        # A stopped writer keeps its lane, of which each CPU has four.
        if turn < 3 or (ring_kind == "rseq" and turn % 2):
            freeze(victim.process)
        else:
            victim.process.kill()
            victim.process.wait()
        survivor(f"emit 500 {500 * turn}")
    sillage("stop")
    trace = Trace(output)
    ticks = [line for line in trace.lines if "test:tick" in line]
    assert (len(ticks), trace.lost) == (10000, 0)


def test_only_events_between_start_and_stop_are_recorded(sillage, puppet):
    app = puppet()
    app("emit 1 0")
    sillage.start_daemon()
    output = sillage.start_session()
    for n in range(1, 20, 2):
        app(f"emit 1 {n}")
        sillage("stop")
        app(f"emit 1 {n + 1}")
        sillage("start")
    sillage("destroy")
    assert Trace(output).integers("n") == list(range(1, 20, 2))


def test_several_sessions_and_a_late_channel_each_get_the_event(sillage, daemon, puppet):
    first, second = sillage.start_session(name="a"), sillage.start_session(name="b")
    app = puppet()
    app("emit 1 1")
    sillage("enable-channel", "-u", "late")
    sillage("enable-event", "-u", "-c", "late", "test:tick,test:*")
    app("emit 1 2")
    sillage("destroy", "--all")
    assert (Trace(first).integers("n"), Trace(second).integers("n")) == ([1, 2], [1, 2, 2])


def test_switch_timer_writes_without_a_stop(sillage, daemon, puppet):
    output = sillage.start_session("--switch-timer=10ms")
    puppet()("emit 3")
    wait_until(lambda: sillage("view", output, status=None).stdout.count("test:tick") == 3)


def test_killed_daemon_leaves_a_readable_trace_and_a_living_app(sillage, puppet):
    app = puppet()
    app("flood 1")
    for turn in range(8):
        daemon = sillage.start_daemon()
        output = sillage.start_session("--subbuf-size=256k", name=f"s{turn}")
        wait_until(lambda: sum(file.stat().st_size for file in output.rglob("c_?")) > 1 << 19)
        daemon.kill()
        daemon.wait()
        counts = sillage.run("babeltrace2", output, "-c", "sink.utils.counter", "-p", "step=+0")
        assert int(re.search(r"(\d+) Event message", counts.stdout)[1]) > 0
    app.finish()


@pytest.mark.usefixtures("impatient")
def test_frozen_daemon_is_waited_for_once_and_told_what_it_missed(sillage, daemon, puppet):
    output = sillage.start_session()
    lasting, brief = puppet(), puppet()
    freeze(daemon)
    lasting("emit 1000")
    brief("emit 234")
    brief.finish()
    thaw(daemon)
    extra = iter(range(10 ** 6))
    wait_until(lambda: lasting(f"emit 1 {next(extra)}") >= 0
               and "sillage-rings" in open(f"/proc/{lasting.pid}/maps").read())
    missed = re.search(r"may have missed ([\d,]+) events", sillage("stop").stderr)[1]
    assert int(missed.replace(",", "")) + len(Trace(output).lines) == 1234 + next(extra)


def test_app_without_a_free_descriptor_counts_and_recovers(sillage, daemon, puppet):
    output = sillage.start_session()
    app = puppet()
    app("limit-descriptors 3")
    app("emit 5")
    app("limit-descriptors 100")
    tries = iter(range(10 ** 6))
    wait_until(lambda: app(f"emit 1 {next(tries)}") >= 0
               and "sillage-rings" in open(f"/proc/{app.pid}/maps").read())
    assert f"may have missed {5 + next(tries) - 1} events" in sillage("stop").stderr
    assert len(Trace(output).lines) == 1


@pytest.fixture
def small_disk(sillage):
    """A command prefix under which `disk` is a file system of 256 KiB, seen by nobody else."""
    (sillage.home / "disk").mkdir()
    prefix = ["unshare", "--mount", "sh",
              "-c", 'mount -t tmpfs -o size=256k none disk && exec "$@"', "-"]
    if os.geteuid() != 0 or sillage.run(*prefix, "true", status=None).returncode:
        pytest.skip("cannot mount a small file system")
    return prefix


def test_full_disk_is_reported_and_leaves_a_readable_trace(sillage, small_disk, puppet):
    daemon = sillage.spawn(*small_disk, SILLAGE, "daemon")
    wait_until(lambda: sillage("--no-sessiond", "list", status=None).returncode == 0)
    sillage.start_session("--subbuf-size=16k", "--blocking-timeout=inf",
                          create=["--output=disk/trace"])
    puppet(env={"LTTNG_UST_ALLOW_BLOCKING": "1"})("emit 100000")
    for command in "stop", "status":
        assert "No space left on device" in sillage(command, status=None).stderr
    sillage.run("cp", "-r", f"/proc/{daemon.pid}/root{sillage.home}/disk/trace", "copy")
    trace = Trace(sillage.home / "copy")
    assert trace.lines and trace.lost and len(trace.lines) + trace.lost == 100000


def test_record_fails_when_its_trace_cannot_be_written(sillage, app):
    # The limit holds for the buffers too, which are a file of 80 KiB a CPU.
    limit = 100000 * os.sysconf("SC_NPROCESSORS_CONF")
    done = sillage.run("prlimit", f"--fsize={limit}", SILLAGE, "record", "-o", "trace",
                       "--subbuf-size=4k", "taskset", "-c", min(os.sched_getaffinity(0)),
                       app("puppet"), f"emit {limit // 10}", status=1)
    trace = Trace(sillage.output)
    assert "File too large" in done.stderr and len(trace.lines) + trace.lost == limit // 10
