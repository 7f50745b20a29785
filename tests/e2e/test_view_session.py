"""`view`, `stats` and `export` find the trace of a session."""

import re
import signal
import subprocess

from flight import PATIENT, PINNED, WAITS, Reading
from harness import PATIENCE, SILLAGE, Trace
from tracemaker import U64, one_class


def test_session_is_read_by_name_or_as_the_current_one(sillage, daemon, puppet):
    program = puppet()
    first = sillage.start_session(name="first", pattern="test:tick")
    program("emit 2")
    sillage("stop")
    second = sillage.start_session(name="second", pattern="test:tick")
    program("emit 3")
    assert "`second` is recording" in sillage("view").stderr
    sillage("stop")
    done = sillage("view")
    assert (done.stdout, done.stderr) == (Trace(second).text, "")
    assert sillage("view", "first").stdout == Trace(first).text
    assert sillage("view", "first", "second").stdout.count("\n") == 5
    assert sillage("view", "--viewer= echo  $a;").stdout == f"$a; {second}\n"
    assert re.search(r"test:tick +3 ", sillage("stats").stdout)
    assert sillage("export", "--format=jsonl").stdout.count("\n") == 3
    (sillage.home / "first").write_text("a program, say")
    assert sillage("view", "first").stdout == Trace(first).text
    one_class(sillage.home / "second", "folder:event", {"n": U64}, [(1,)])
    assert "folder:event" in sillage("view", "second").stdout


def test_without_a_daemon_a_folder_is_asked_for(sillage):
    assert "Give the folder of a trace" in sillage("view", status=1).stderr
    assert "no folder or session named `typo`" in sillage("stats", "typo", status=1).stderr


def test_session_without_a_trace_says_why(sillage, daemon):
    assert "no folder or session named `typo`" in sillage("view", "typo", status=1).stderr
    sillage("create", "silent", "--no-output")
    assert "`silent` writes no trace" in sillage("view", status=1).stderr
    sillage("create", "early")
    assert "`early` has no trace yet" in sillage("view", status=1).stderr


def test_running_session_is_followed(sillage, daemon, puppet):
    sillage.start_session("--switch-timer=10000", pattern="test:tick")
    follower = sillage.spawn(SILLAGE, "view", "--follow", "--filter=n != 1", stderr=subprocess.PIPE)
    program = puppet()
    signal.alarm(PATIENCE)
    for order, n in ("emit 2 0", 0), ("emit 1 2", 2), ("emit 1 3", 3):
        program(order)
        assert follower.stdout.readline().endswith(f"{{ n = {n} }}\n")
    signal.alarm(0)
    follower.send_signal(signal.SIGINT)
    assert follower.communicate(timeout=PATIENCE) == ("", "")
    assert follower.returncode == 0


def test_follower_of_a_file_ring_is_told_that_the_count_is_a_total(sillage, daemon, puppet):
    output = sillage.start_session(*PATIENT, "--stream-chunks-num=2", pattern="test:tick")
    puppet(*PINNED, env=WAITS)("emit 5000")
    sillage("stop")
    lost = Reading(output).lost
    assert f"discarded {lost} events in all " in sillage("view", "-f", "--limit=1").stderr
    assert f"discarded {lost} events before " in sillage("view").stderr
