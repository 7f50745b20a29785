"""What the commands that configure a session do to the trace of a running program."""

import re
import resource
import signal

import pytest
from harness import PATIENCE, Trace


@pytest.fixture
def program(sillage, app):
    return sillage.spawn(app("puppet"))


def order(program, line):
    print(line, file=program.stdin, flush=True)
    assert program.stdout.readline()


def test_each_switch_takes_effect_at_once(sillage, daemon, program):
    output = sillage.start_session(pattern="test:tick")
    for n, command in enumerate([
        "status",
        "disable-event -u -c c test:tick", "enable-event -u -c c test:tick",
        "disable-channel -u c", "enable-channel -u c",
        "stop", "start",
        "destroy",
    ]):
        sillage(*command.split())
        order(program, f"emit 1 {n}")
    assert Trace(output).integers("n") == [0, 2, 4, 6]


def test_channel_added_after_the_start_records(sillage, daemon, program):
    output = sillage.start_session(pattern="test:tick")
    order(program, "emit 1 0")
    sillage("enable-event", "-u", "--channel=late", "test:*", "--exclude=test:blob")
    order(program, "emit 1 1")
    order(program, "blob 1")
    assert ": 3 events, " in sillage("stop").stdout
    assert Trace(output).integers("n") == [0, 1, 1]


def test_start_that_cannot_make_its_folder_changes_nothing(sillage, daemon):
    sillage("create", "s", "--output=folder/trace")
    sillage("enable-event", "-u", "-a")
    before = sillage("status").stdout
    (sillage.home / "folder").touch()
    assert "Not a directory" in sillage("start", status=1).stderr
    assert sillage("status").stdout == before
    (sillage.home / "folder").unlink()
    sillage("start")
    assert re.search(r"Memory usage: ❲[●┄]{48}❳ +[\d.]+ .?i?B / +[\d.]+ .iB\n",
                     sillage("status").stdout)


def test_losses_are_warned_of_by_cause(sillage, daemon, program):
    output = sillage.start_session("--subbuf-size=4k", "--read-timer=1h")
    order(program, "blob 5000")
    order(program, "emit 100000")
    warnings = sillage("stop").stderr
    full = int(re.search(r"lost ([\d,]+) events: its buffers were full", warnings)[1]
               .replace(",", ""))
    assert "channel `c` of session `s` lost 1 event: too large" in warnings
    assert len(Trace(output).lines) + full == 100000
    status = sillage("status")
    assert f"Discarded event records: {full + 1:,}\n" in status.stdout
    assert status.stderr == sillage("destroy").stderr == warnings


def test_trace_that_cannot_be_written_is_warned_of(sillage, daemon, program):
    sillage.start_session()
    order(program, "emit 1")
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (16384, 16384))
    order(program, "emit 10000")
    for command in "stop", "status", "destroy":
        warnings = sillage(command).stderr
        assert "is incomplete" in warnings and "File too large" in warnings
        assert "events: the trace could not be written" in warnings


def test_ending_the_daemon_completes_every_trace(sillage, daemon, program):
    outputs = [sillage.start_session(name=name) for name in "ab"]
    order(program, "emit 3")
    daemon.terminate()
    assert daemon.wait(PATIENCE) == 0
    assert [Trace(output).integers("n") for output in outputs] == [[0, 1, 2]] * 2


def test_stopped_program_that_predates_the_daemon_is_listed(sillage, program):
    order(program, "emit 1")
    program.send_signal(signal.SIGSTOP)
    sillage.start_daemon()
    text = sillage("list", "--userspace", "--fields", "--style=compact").stdout
    assert f"Process {program.pid}: `{program.args[0]}`" in text
    assert ("    🞂 `test:tick` — Log level: TRACE_DEBUG_LINE (13)\n"
            "      🞂 Fields:\n"
            "        ┆ `n`: Integer\n") in text


def test_create_warns_of_the_trace_that_it_will_replace(sillage, daemon, puppet):
    output = sillage.start_session()
    puppet()("emit 1")
    sillage("destroy")
    assert f"replaces the trace in {output}" in sillage("create", "-o", output).stderr
    sillage("destroy")
    assert not sillage("create", "--snapshot", "-o", output).stderr
    assert not sillage("create", "fresh", "-o", output / "new").stderr
