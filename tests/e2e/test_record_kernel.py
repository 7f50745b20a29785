"""`record --syscall`, `--kernel`, `--function` and `-p`."""

import errno
import json
import os
import re
import signal
import subprocess
from collections import Counter

import pytest
from attaching import ask, attach, events_in, finish
from counting import counts
from harness import APPS, SILLAGE, Trace, run, wait_until
from kernel_tracing import is_loaded, needs_kernel, needs_uprobes, programs_of

# LTTng names these as the kernel does.
RENAMED = {"stat": "newstat", "fstat": "newfstat", "lstat": "newlstat", "uname": "newuname"}
ROUND = ["syscall_entry_getppid", "syscall_exit_getppid", "test:between", "syscall_entry_getpgrp",
         "syscall_exit_getpgrp"]
ECHO = ("sh", "-c", "echo; while read line; do /bin/echo $line; done")


def record(sillage, *arguments, **options):
    return sillage("record", "-o", sillage.output, *arguments, **options)


@pytest.fixture
def between(app):
    """LeakSanitizer would add calls of its own."""
    return ("env", "ASAN_OPTIONS=detect_leaks=0", app("between"))


def strace(sillage, *arguments):
    """The name, arguments and result of each call after the command's own execve()."""
    sillage.run("strace", "-qq", "-e", "signal=none", "-X", "raw", "-o", "calls", *arguments)
    lines = (sillage.home / "calls").read_text().splitlines()[1:]
    calls = (re.match(r"(?:\d+ +)?(\w+)\((.*?)(?:\) += (.*)| <unfinished ...>)$", line)
             for line in lines)
    return [(RENAMED.get(call[1], call[1]), call[2], call[3]) for call in calls if call]


def result_of(text):
    number, *rest = text.split()
    return -getattr(errno, rest[0]) if number == "-1" else int(number, 0)


@needs_kernel
def test_calls_arguments_and_results_are_those_that_strace_sees(sillage):
    (sillage.home / "a file").write_text("text\n" * 1000)
    command = ("setarch", "-R", "tar", "cf", "archive", "a file", "--ignore-failed-read", "absent")
    sillage.run(*command)
    expected = strace(sillage, *command)
    assert "none lost" in record(sillage, "--syscall=*", *command).stderr
    started, *events = events_in(sillage)
    assert (started["name"], started["ret"]) == ("syscall_exit_execve", 0)
    entries, exits = events[::2], events[1::2]
    assert [entry["name"] for entry in entries] == [f"syscall_entry_{call[0]}" for call in expected]
    checked = Counter()
    for (name, arguments, result), entry, left in zip(expected, entries, exits):
        assert left["name"] == f"syscall_exit_{name}"
        words = arguments.split(", ")
        if name == "openat":
            assert (entry["dfd"], entry["flags"]) == (
                int(words[0]), sum(int(flag, 0) for flag in words[2].split("|")))
            assert entry["filename"] == words[1].strip('"') or not entry["filename"]
            checked[entry["filename"]] += 1
        elif name in ("read", "write"):
            assert (entry["fd"], entry["count"]) == (int(words[0]), int(words[-1]))
        elif name == "mmap":
            assert (entry["len"], entry["fd"], entry["offset"]) == tuple(
                int(words[at], 0) for at in (1, 4, 5))
        elif name not in ("close", "access", "newfstatat"):
            continue
        assert left["ret"] == result_of(result) or name == "mmap"
        checked[name] += 1
    assert all(checked[name] for name in ("read", "write", "mmap", "close", "a file"))
    assert len(Trace(sillage.output).lines) == len(events) + 1


@needs_kernel
def test_counts_of_a_command_and_its_children_are_those_of_strace(sillage):
    sillage.spawn("sh", "-c", "while :; do cat /dev/null; sleep 0.01; done")
    for number in range(100):
        (sillage.home / f"listed/{number}").mkdir(parents=True)
    command = ("sh", "-c", "ls -l listed >/dev/null; cat /dev/null; (cat /dev/null)")
    expected = Counter(call[0] for call in strace(sillage, "-f", *command))
    said = sillage("record", "--count", "--syscall=*", "--syscall=read,open*", *command).stderr
    assert counts(said) == expected
    assert said.endswith(f"Counted {expected.total():,} events.\n")


@needs_kernel
def test_tracepoint_shows_between_two_system_calls_in_every_reader(sillage, between):
    said = record(sillage, "--syscall=getppid,getpgrp", *between, 500).stderr
    assert said.startswith("Recorded 2,500 events, none lost")
    assert [event["name"] for event in events_in(sillage)] == ROUND * 500
    for text in (sillage("view", sillage.output).stdout, Trace(sillage.output).text):
        assert re.findall(r" (\S+): \{ cpu_id", text) == ROUND * 500
    stats = sillage("stats", sillage.output).stdout
    assert all(re.search(rf"500 .*{name}|{name} .*500", stats) for name in ROUND)
    chrome = json.loads(sillage("export", "--format=chrome", sillage.output).stdout)["traceEvents"]
    shown = [event for event in chrome if event["ph"] != "M"]
    assert Counter(event["ph"] for event in shown) == {"X": 1000, "I": 500}
    assert len({(event["pid"], event["tid"]) for event in shown}) == 1
    sillage("export", "--format=sqlite", "-o", "events.db", sillage.output)
    query = 'select count(*) from syscall_exit_getppid join "test:between" using (vtid) where i = 0'
    assert sillage.run("sqlite3", "events.db", query).stdout == "500\n"


@needs_uprobes
def test_function_has_its_arguments_and_result_and_all_sources_are_counted(sillage, between):
    function = f"--function={between[-1]}:twice"
    record(sillage, function, "-e", "none", "--trace-format=ctf-2", *between, 3)
    assert [(event["name"], event.get("arg0", event.get("ret"))) for event in events_in(sillage)] \
        == [pair for i in range(3) for pair in (("twice_entry", i), ("twice_exit", 2 * i))]
    said = sillage("record", "--count", function, function, "--syscall=getppid",
                   "--kernel=sched_process_exit", *between, 7).stderr
    assert counts(said) == {"twice": 7, "getppid": 7, "test:between": 7, "sched_process_exit": 1}


@needs_uprobes
def test_32_bit_program_has_its_own_calls_and_arguments(sillage):
    program = sillage.home / "narrow"
    run("gcc", "-m32", "-nostdlib", "-static", "-fno-pie", "-fno-stack-protector", "-Wl,-e,begin",
        "-o", program, APPS / "narrow.c")
    try:
        run(program)
    except OSError:
        pytest.skip("this kernel runs no 32-bit programs")
    done = record(sillage, "--syscall=open,write,exit", f"--function={program}:difference", program)
    events = [(event.pop("name").replace("compat_syscall_", ""), event)
              for event in events_in(sillage)]
    expected = [("entry_open", {"filename": "/nowhere/32"}), ("exit_open", {"ret": -errno.ENOENT}),
                ("difference_entry", {"arg0": 10, "arg1": 2}), ("difference_exit", {"ret": 8}),
                ("entry_write", {"fd": 1, "count": 8}), ("exit_write", {"ret": 8}),
                ("difference_entry", {"arg0": -1, "arg1": 2}), ("difference_exit", {"ret": -3}),
                ("entry_exit", {"error_code": 0})]
    assert done.stdout == "/nowhere" and len(events) == len(expected)
    assert [(name, {key: event.get(key) for key in wanted})
            for (name, event), (_, wanted) in zip(events, expected)] == expected
    assert counts(sillage("record", "--count", "--syscall=*", program).stderr) == {
        "open": 1, "write": 1, "exit": 1}


@needs_kernel
def test_filter_contexts_and_exit_status_apply_to_kernel_events(sillage):
    record(sillage, "--kernel=sched_process_ex*", "--context=procname,ppid,ip",
           "-f", '$ctx.procname == "true"', "sh", "-c", "/bin/true; /bin/false; exit 3", status=3)
    started, ended = events_in(sillage, "-e", "sched_*")
    assert (started["name"], started["filename"]) == ("sched_process_exec", "/bin/true")
    assert (ended["name"], ended["procname"]) == ("sched_process_exit", "true")
    assert started["ppid"] == ended["ppid"] > 0
    assert "already holds a trace" in record(sillage, "true", status=1).stderr


@needs_kernel
def test_snapshot_keeps_the_newest_calls(sillage, between):
    said = record(sillage, "--snapshot", "--subbuf-size=4k", "--syscall=getppid,exit_group",
                  "-e", "none", *between, 5000).stderr
    names = [event["name"] for event in events_in(sillage)]
    assert names[-1] == "syscall_entry_exit_group" and 100 < len(names) < 10001
    assert said.startswith(f"Recorded {len(names):,} events")


@needs_kernel
def test_calls_that_do_not_fit_are_counted(sillage, between):
    said = record(sillage, "--subbuf-size=4k", "--num-subbuf=2", "--syscall=getppid", "-e", "none",
                  *between, 20000).stderr
    trace = Trace(sillage.output)
    assert len(trace.lines) + trace.lost == 40000
    lost = f"{trace.lost:,}" if trace.lost else "none"
    assert said.startswith(f"Recorded {len(trace.lines):,} events, {lost} lost")
    assert "--discard" not in said


@needs_kernel
def test_what_the_command_leaves_running_is_followed(sillage):
    recorder = sillage.spawn(SILLAGE, "record", "-o", sillage.output, "--syscall=mkdir*",
                             "sh", "-c", "exec 3<&0; (read line <&3; mkdir late) &",
                             stderr=subprocess.PIPE)
    assert "recording what it left running" in recorder.stderr.readline()
    finish(recorder)
    assert events_in(sillage)[0]["pathname"] == "late"


def start_echo(sillage):
    process = sillage.spawn(*ECHO)
    process.stdout.readline()
    return process


@needs_kernel
@pytest.mark.parametrize("end", ["exit", "interrupt"])
def test_running_process_and_its_new_children_are_recorded_and_go_on(sillage, end):
    process, other = start_echo(sillage), start_echo(sillage)
    recorder = attach(sillage, process, "record", "-o", sillage.output, "--syscall=write")
    assert (ask(process, "one"), ask(other, "unseen"), ask(process, "three")) == (
        "one", "unseen", "three")
    if end == "exit":
        finish(process)
    else:
        recorder.send_signal(signal.SIGINT)
    finish(recorder)
    assert [event["count"] for event in events_in(sillage, "-e", "syscall_entry_*")] == [4, 6]
    assert end == "exit" or ask(process, "alive") == "alive"


@needs_kernel
def test_nothing_stays_attached_once_the_recorder_is_killed(sillage):
    recorder = sillage.spawn(SILLAGE, "record", "-o", sillage.output, "--syscall=*",
                             "--kernel=sched_process_exit", *ECHO, env={"TMPDIR": sillage.home})
    recorder.stdout.readline()
    programs = programs_of(recorder)
    assert len(programs) > 3 and all(map(is_loaded, programs))
    recorder.kill()
    recorder.wait()
    wait_until(lambda: not any(map(is_loaded, programs)))
    assert ask(recorder, "the command goes on") == "the command goes on"
    recorder.stdin.close()


@needs_uprobes
def test_mistakes_name_their_cause_and_run_nothing(sillage):
    process = start_echo(sillage)
    for options, cause in (
            ("--usdt=/bin/sh:name touch ran", "takes BINARY:PROVIDER:NAME"),
            ("--function=/bin/sh touch ran", "takes BINARY:SYMBOL"),
            ("--function=no-such-file:main touch ran", "no program or library `no-such-file`"),
            ("--function=sh:no_such touch ran", "has no function `no_such`"),
            ("--count --usdt=libc.so.6:no:such touch ran", "libc.so.6 has no USDT note no:such"),
            ("--syscall=read --max-disk-size=64k touch ran", "each get half"),
            ("--syscall=read --context=colour touch ran", "colour"),
            (f"-p {process.pid} --syscall=read touch ran", "not both"),
            (f"-p {process.pid} -p 1", "twice"),
            (f"-p {process.pid}", "nothing is asked"),
            (f"-p {process.pid} -e shop:*", "A session records"),
            ("-p 4194305 --syscall=read", "no process 4194305"),
            ("-p me --syscall=read", "--pid")):
        assert cause in sillage("record", *options.split(), status=1).stderr
    assert not (sillage.home / "ran").exists() and not list(sillage.home.glob("lttng-traces/*"))
    assert "no system call matches `raed`" in sillage("record", "--syscall=raed", "true").stderr
    assert "cannot run absent" in sillage("record", "--syscall=read", "absent", status=127).stderr


def test_without_privileges_the_message_says_what_is_missing(sillage):
    drop = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if os.geteuid() == 0 else ()
    process = start_echo(sillage)
    for arguments in ("record --syscall=read touch ran", "record --count --kernel=irq_* touch ran",
                      "record --function=sh:main touch ran", f"locks -p {process.pid}"):
        said = sillage.run(*drop, SILLAGE, *arguments.split(), status=1).stderr
        assert "CAP_BPF and CAP_PERFMON" in said or "only for x86-64" in said
    assert not (sillage.home / "ran").exists()
