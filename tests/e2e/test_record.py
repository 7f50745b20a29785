"""`sillage record`."""

import json
import os
import pty
import signal
import struct
import subprocess

import pytest
from harness import APPS, PATIENCE, SILLAGE, Puppet, Trace, freeze, run, thaw, wait_until


def start_recording(sillage, *command, options=()):
    return sillage.spawn(SILLAGE, "record", "-o", sillage.output, *options, "--", *command,
                         stderr=subprocess.PIPE)


def test_records_events_with_ids_and_sums_up(sillage, app):
    done = sillage("record", "-o", "trace", "--", "sh", "-c", f"echo $$; exec {app('puppet')}",
                   input="emit 3\n")
    trace, pid = Trace(sillage.output), int(done.stdout.split()[0])
    assert trace.payloads == ["n = 0", "n = 1", "n = 2"]
    assert trace.integers("vpid") == trace.integers("vtid") == [pid] * 3
    assert done.stderr.startswith("Recorded 3 events from 1 process, none lost: ")
    assert done.stderr.endswith(f" in {sillage.output}\n")


def test_trace_has_lttngs_layout_and_true_indexes(sillage, app):
    sillage.record(app("puppet"), "emit 2000", options=["--subbuf-size=4k"])
    folder = sillage.output / f"ust/uid/{os.geteuid()}/64-bit"
    streams = sorted(folder.glob("channel0_*"))
    assert len(streams) >= os.cpu_count()
    assert (folder / "metadata").read_text().startswith("/* CTF 1.8 */")
    for stream in streams:
        data, index = stream.read_bytes(), (folder / f"index/{stream.name}.idx").read_bytes()
        assert struct.unpack_from(">4I", index) == (0xC1F1DCC1, 1, 1, 72)
        end = 0
        for number, entry in enumerate(struct.iter_unpack(">9Q", index[16:])):
            offset, size, content, first, last, lost, _, _, sequence = entry
            assert (offset, sequence) == (end, number) and size <= 8 * 4096
            assert struct.unpack_from("<6Q", data, offset + 32) == (
                first, last, content, size, number, lost)
            end += size // 8
        assert end == len(data)


def test_ctf_2_holds_the_same_events(sillage, app):
    sillage("record", "-o", "trace", "--trace-format=ctf-2", "--", app("puppet"), "emit 1 7",
            "blob 2")
    metadata = next(sillage.output.rglob("metadata")).read_text()
    fragments = [json.loads(text) for text in metadata.split("\x1e")[1:]]
    assert (fragments[0]["type"], fragments[0]["version"]) == ("preamble", 2)
    blob = next(part for part in fragments if part.get("name") == "test:blob")
    assert blob["payload-field-class"]["member-classes"][1]["field-class"]["type"] == \
        "dynamic-length-blob"
    lines = sillage("view", "trace").stdout.splitlines()
    assert lines[0].endswith("{ n = 7 }") and lines[1].endswith("bytes = { 00 00 } }")


def test_default_folder_is_in_the_home_and_always_new(sillage, app):
    for _ in range(2):
        sillage("record", app("puppet"), "emit 1")
    folders = list((sillage.home / "lttng-traces").glob("puppet-*"))
    assert [Trace(folder).names for folder in folders] == [["test:tick"]] * 2


def test_earlier_trace_is_not_overwritten(sillage, app):
    sillage.record(app("puppet"), "emit 1")
    done = sillage("record", "-o", "trace", "--", app("puppet"), "emit 2", status=1)
    assert "already holds a trace" in done.stderr and not done.stdout
    assert len(Trace(sillage.output).lines) == 1


def test_patterns_choose_events(sillage, app):
    trace = sillage.record(app("puppet"), "emit 1", "blob 1", "awkward", "stamp",
                           options=["-e", "*:ti*", "-e", "test:stamp,test:blob"])
    assert trace.names == ["test:tick", "test:blob", "test:stamp"]


def test_follows_children_and_what_they_leave_running(sillage, app):
    puppet = app("puppet")
    trace = sillage.record("sh", "-c", f"{puppet} 'fork 1'; {puppet} 'detach 1 1300'")
    assert trace.integers("n") == [100, 200]
    assert len(set(trace.integers("vpid"))) == 2


def test_does_not_wait_for_an_orphan_without_tracepoints(sillage):
    done = sillage("record", "--", "sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!")
    os.kill(int(done.stdout), signal.SIGKILL)
    assert "left processes running" in done.stderr


def test_loses_nothing_with_tiny_buffers(sillage, app, ring_kind):
    done = sillage("record", "-o", "trace", "--subbuf-size=4k", "--num-subbuf=2", "--",
                   app("puppet"), "storm 8 5000")
    trace = Trace(sillage.output)
    assert (len(trace.lines), trace.lost) == (int(done.stdout), 0)


def test_discard_never_waits_and_counts_its_losses(sillage, app):
    recorder = start_recording(sillage, app("puppet"), options=["--discard", "--subbuf-size=4k"])
    puppet = Puppet(recorder)
    puppet("emit 1")
    freeze(recorder)
    puppet("emit 9999")
    thaw(recorder)
    puppet.finish()
    trace = Trace(sillage.output)
    assert trace.lost > 0 and len(trace.lines) + trace.lost == 10000
    said = recorder.stderr.read()
    assert f"{trace.lost:,} lost" in said and "leave out `--discard`" in said


@pytest.mark.parametrize("is_starved", [False, True])
def test_waiting_writer_goes_on_when_the_recorder_dies(sillage, app, is_starved):
    if is_starved:
        late = sillage.home / "late.so"
        run("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", late, APPS / "late_threads.c")
        sillage.env |= {"LD_PRELOAD": str(late), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    sillage.env["TMPDIR"] = str(sillage.home)
    recorder = start_recording(sillage, app("puppet"), options=["--subbuf-size=4k"])
    puppet = Puppet(recorder)
    puppet("emit 1")
    freeze(recorder)
    puppet.tell("emit 100000")
    recorder.kill()
    assert puppet.answer() >= 0


def test_output_and_exit_status_pass_through(sillage):
    done = sillage("record", "--", "sh", "-c", "cat; echo oops >&2; exit 7", input="in", status=7)
    assert done.stdout == "in" and done.stderr.startswith("oops\n")


def test_crash_is_passed_on_and_the_trace_is_whole(sillage, app):
    trace = sillage.record(app("puppet"), "emit 5", "die 9", status=-signal.SIGKILL)
    assert len(trace.lines) == 5


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGHUP])
def test_signals_reach_the_command(sillage, number):
    recorder = start_recording(sillage, "/usr/bin/python3", "-c", f"""if True:
        import signal
        signal.pthread_sigmask(signal.SIG_BLOCK, [{number}])
        print(flush=True)
        raise SystemExit(signal.sigwait([{number}]))""")
    recorder.stdout.readline()
    recorder.send_signal(number)
    assert recorder.wait(PATIENCE) == number


def test_ctrl_c_ends_the_command_and_keeps_the_trace(sillage, app):
    keyboard, terminal = pty.openpty()
    recorder = sillage.spawn("setsid", "--ctty", SILLAGE, "record", "-o", "trace", app("puppet"),
                             stdin=terminal)
    os.write(keyboard, b"emit 4\n")
    recorder.stdout.readline()
    os.write(keyboard, b"\x03")
    assert recorder.wait(PATIENCE) == -signal.SIGINT
    assert len(Trace(sillage.output).lines) == 4


def test_command_inherits_nothing_of_ours(sillage):
    probe = ["sh", "-c", "ls /proc/$$/fd; ulimit -Sn; exec grep '^Sig[BI]' /proc/self/status"]
    limited = ["prlimit", "--nofile=200:", "--"]
    assert sillage.run(*limited, SILLAGE, "record", "--", *probe).stdout == \
        sillage.run(*limited, *probe).stdout


def test_events_reach_the_disk_while_the_command_runs(sillage, app):
    puppet = Puppet(start_recording(sillage, app("puppet")))
    puppet("emit 2")
    wait_until(lambda: sillage("view", "trace", status=None).stdout.count("test:tick") == 2)
    puppet.finish()


def test_session_of_a_daemon_records_beside_it(sillage, daemon, app):
    output = sillage.start_session()
    assert len(sillage.record(app("puppet"), "emit 3").lines) == 3
    sillage("stop")
    assert len(Trace(output).lines) == 3


@pytest.mark.parametrize("arguments, reason", [
    (["true"], "ran no program that has tracepoints"),
    (["PUPPET", "descriptors"], "never came to one"),
    (["-e", "tset:*", "PUPPET", "emit 1"], "no pattern matches any event. There are:\n  test:"),
    (["-e", "test:blob", "PUPPET", "emit 1"], "never fired"),
])
def test_empty_trace_is_explained(sillage, app, arguments, reason):
    done = sillage("record", *(app("puppet") if word == "PUPPET" else word for word in arguments))
    assert done.stderr.startswith("No events were recorded") and reason in done.stderr


@pytest.mark.parametrize("arguments, status, cause", [
    ([], 1, "command"),
    (["--", "./absent"], 127, "cannot run ./absent: No such file"),
    (["--", "/dev/null"], 126, "Permission denied"),
    (["--subbuf-size=big", "touch", "ran"], 1, "`big` is not a size"),
    (["--trace-format=ctf-3", "touch", "ran"], 1, "`ctf-3`"),
    (["--frobnicate", "touch", "ran"], 1, "`--frobnicate`"),
    (["-e", "", "touch", "ran"], 1, "empty"),
    (["-o", "/dev/null/x", "touch", "ran"], 1, "/dev/null"),
])
def test_mistake_is_named_and_changes_nothing(sillage, arguments, status, cause):
    assert cause in sillage("record", *arguments, status=status).stderr
    assert not (sillage.home / "ran").exists() and not list(sillage.home.glob("lttng-traces/*"))


@pytest.mark.parametrize("variable", ["LTTNG_UST_CLOCK_PLUGIN", "LTTNG_UST_GETCPU_PLUGIN"])
def test_plugin_that_is_ignored_gets_a_warning(sillage, app, variable):
    done = sillage("record", "-o", sillage.output, app("puppet"), "emit 1", env={variable: "x.so"})
    assert f"Warning: {variable} is not supported" in done.stderr
    assert Trace(sillage.output).payloads == ["n = 0"]
