"""The traced program can do what it likes, and hardly notices the tracer."""

import os
import re
import select
from pathlib import Path

import pytest
from harness import PREFIX, SANITIZE, Trace, freeze, run, thaw

unsanitized = pytest.mark.skipif(bool(SANITIZE), reason="the sanitizer's runtime is in the way")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.mark.parametrize("raw", [0, 1])
def test_child_of_a_fork_has_its_own_ids(sillage, app, raw):
    done = sillage("record", "-o", "trace", app("puppet"), "emit 1", f"fork 1 {raw}", "emit 1")
    trace, child = Trace(sillage.output), int(done.stdout.split()[1])
    parent = trace.integers("vpid")[0]
    assert trace.integers("vpid") == trace.integers("vtid") == [parent, child, parent]
    assert parent != child


def test_each_thread_has_its_own_id(sillage, app):
    trace = sillage.record(app("puppet"), "threads 100 2", "threads 100 2")
    assert len(set(trace.integers("vtid"))) == 200 and len(trace.lines) == 400


def test_library_keeps_no_descriptor_thread_or_handler(sillage, daemon, puppet):
    def state():
        status = Path(f"/proc/{app.pid}/status").read_text()
        return app("descriptors"), re.findall(r"(?:Threads|SigCgt|SigBlk|SigIgn):.*", status)

    app = puppet()
    app("descriptors")
    before = state()
    sillage.start_session()
    app("emit 1")
    assert state() == before and before[0] == 3 and "Threads:\t1" in before[1]


@pytest.mark.parametrize("order", ["closefrom", "unshare", pytest.param("mlockall",
                                                                        marks=unsanitized)])
def test_tracing_goes_on_after(sillage, daemon, puppet, order):
    if order == "unshare" and run("unshare", "--user", "true", status=None).returncode:
        pytest.skip("user namespaces are turned off")
    first, app = sillage.start_session(name="a"), puppet()
    app("emit 1 1")
    assert app(order) == 0
    app("emit 1 2")
    second = sillage.start_session(name="b")
    app("emit 1 3")
    locked = re.search(r"VmLck:\s*(\d+)", Path(f"/proc/{app.pid}/status").read_text())
    sillage("destroy", "--all")
    assert (Trace(first).integers("n"), Trace(second).integers("n")) == ([1, 2, 3], [3])
    assert int(locked[1]) < 256


def test_firing_is_not_a_cancellation_point(sillage, app):
    assert sillage.record(app("puppet"), "cancel").integers("n") == [300, 301]


@pytest.mark.usefixtures("impatient")
def test_frozen_daemon_holds_the_app_only_until_a_deadline(sillage, daemon, app):
    """Counts the time that the app asks the kernel to wait, which no load can stretch."""
    sillage.start_session()
    freeze(daemon)
    log = sillage.run("strace", "-e", "trace=ppoll", app("puppet"), "emit 1000", "threads 2 10",
                      env={"ASAN_OPTIONS": "detect_leaks=0"}).stderr
    thaw(daemon)
    waits = [int(s) + int(ns) / 1e9 for s, ns in re.findall(r"tv_sec=(\d+), tv_nsec=(\d+)", log)]
    assert waits and sum(waits) < 0.1


def test_app_that_asks_to_wait_longer_misses_nothing(sillage, daemon, puppet):
    output = sillage.start_session()
    freeze(daemon)
    app = puppet(env={"LTTNG_UST_REGISTER_TIMEOUT": "-1"})
    app.tell("emit 3")
    assert not select.select([app.process.stdout], [], [], 0.3)[0]
    thaw(daemon)
    app.answer()
    sillage("stop")
    assert Trace(output).integers("n") == [0, 1, 2]


@unsanitized
def test_valgrind_finds_nothing_and_events_are_recorded(sillage, app):
    trace = sillage.record("valgrind", "-q", "--error-exitcode=9", app("puppet"), "emit 100",
                           "threads 2 10", "blob 9", "fork 1")
    assert len(trace.lines) == 122


@unsanitized
def test_single_stepping_in_gdb_gets_through_a_tracepoint(sillage, app):
    script = sillage.home / "steps.gdb"
    script.write_text("break tick\nignore 1 2\nrun\nset $top = $sp\n"
                      "while $sp <= $top\nstepi\nend\ndelete\ncontinue\n")
    trace = sillage.record("gdb", "-batch", "-nx", "-x", script, "--args", app("puppet"), "emit 4")
    assert trace.integers("n") == [0, 1, 2, 3]


def test_null_string_and_metadata_keywords_are_recorded(sillage, app):
    assert sillage.record(app("puppet"), "awkward").payloads == [
        'nothing = "(null)", event = 1, struct = 2, Bool = 3, _under = 4, id = 5, '
        'timestamp = 6, align = 7']


def test_string_that_changes_while_copied_spoils_nothing(sillage, app, ring_kind):
    trace = sillage.record(app("puppet"), "shifting 50000")
    assert trace.integers("n") == list(range(50000))


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_times_are_right_after_gaps_of_every_header_size(sillage, app, clock):
    pauses = [0, 20, 0, 4400 if clock == "auto" else 40, 0]
    done = sillage("record", "-o", "trace", f"--clock={clock}", "taskset", "-c",
                   min(os.sched_getaffinity(0)), app("puppet"), *(f"stamp {ms}" for ms in pauses))
    trace = Trace(sillage.output, "--clock-cycles")
    times = [int(line[1:21]) for line in trace.lines]
    assert len(times) == len(pauses)
    for before, time, after in zip(trace.integers("before"), times, done.stdout.split()):
        assert before - 1000 <= time <= int(after) + 1000


def test_app_gives_back_the_buffers_of_sessions_that_are_gone(sillage, daemon, puppet):
    app = puppet()
    app("flood 1 10")
    for _ in range(40):
        sillage.start_session()
        app("emit 1")
        sillage("destroy")
    assert Path(f"/proc/{app.pid}/maps").read_text().count("sillage-rings") < 10


@as_root
def test_service_that_drops_root_is_still_recorded(sillage, app):
    trace = sillage.record(app("puppet"), "become 4242", "emit 1", "fork 1",
                           env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert trace.integers("n") == [0, 100]
    assert (sillage.output / "ust/uid/4242").is_dir()


def test_home_with_a_long_path_works(sillage, puppet):
    home = sillage.home / ("long" * 40)
    sillage.env["SILLAGE_HOME"] = str(home)
    app = puppet()
    app("emit 1")
    sillage.start_daemon()
    output = sillage.start_session()
    app("emit 1 5")
    sillage("stop")
    assert Trace(output).integers("n") == [5]


@unsanitized
def test_library_needs_only_libc_and_exports_only_its_own_names():
    library = PREFIX / "lib/libsillage.so.0"
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", library).stdout)
    assert [name for name in needed if not name.startswith("ld-")] == ["libc.so.6"]
    symbols = run("nm", "-D", "--format=posix", library).stdout.splitlines()
    assert all(line.lower().startswith("sillage_") for line in symbols if line.split()[1] in "TDBA")
    assert not [line for line in symbols if re.match(r"(m|c|re)alloc@", line)]
