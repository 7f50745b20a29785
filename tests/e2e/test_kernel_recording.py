"""Kernel channels: their events, contexts and trackers."""

import errno
import os
import platform
import re
import signal
from collections import Counter

import pytest
from harness import PATIENCE, Puppet, wait_until
from kernel_sessions import KernelTrace, do, finish, start, start_caller
from kernel_tracing import is_loaded, needs_kernel, programs_of

pytestmark = needs_kernel
SEEKS = "enable-event -k --syscall lseek"


def test_calls_have_named_arguments_and_results(sillage, caller):
    output = start(sillage, caller, "enable-event -k --syscall openat,getppid")
    caller("open 1 7")
    caller("seek 1")
    caller("getppid 1")
    trace = finish(sillage, output)
    assert trace.names == ["syscall_entry_openat", "syscall_exit_openat",
                           "syscall_entry_getppid", "syscall_exit_getppid"]
    assert 'dfd = -100, filename = "/nowhere/7", flags = 0' in trace.lines[0]
    assert trace.integers("ret") == [-errno.ENOENT, os.getpid()]
    assert sillage("view", output).stdout == trace.text


def test_all_calls_are_those_that_strace_sees(sillage, daemon):
    log = sillage.home / "strace.log"
    script = "echo $$; read go; exec ls -lR /etc/default /nowhere > /dev/null 2>&1"
    shell = Puppet(sillage.spawn("strace", "-o", log, "sh", "-c", script))
    shell.pid = shell.answer()
    output = start(sillage, shell, "enable-event -k --syscall -a")
    shell.tell("go")
    shell.process.wait(PATIENCE)
    trace = finish(sillage, output)
    ours = [name[len("syscall_entry_"):] for name in trace.names if "_entry_" in name]
    text = log.read_text()
    text = text[text.rindex("execve("):]
    theirs = re.findall(r"^(\w+)\(", text, re.MULTILINE)
    ours = ours[len(ours) - ours[::-1].index("execve") - 1:]
    assert len(theirs) > 50
    assert ours == [re.sub("^([fl]?stat|uname)$", r"new\1", name) for name in theirs]
    paths = re.findall(r'^openat\(AT_FDCWD, (".*?")', text, re.MULTILINE)
    seen = re.findall(r'entry_openat.* filename = (".*?")', trace.text)[-len(paths):]
    # An older kernel cannot read a page that the process has not touched.
    assert all(one in (other, '""') for one, other in zip(seen, paths, strict=True))
    assert '"/etc/default"' in seen


@pytest.mark.parametrize("trace_format", ["ctf-1.8", "ctf-2"])
def test_trace_has_the_layout_and_environment_of_lttng(sillage, caller, trace_format):
    output = start(sillage, caller, SEEKS, "add-context -k -t callstack-user",
                   create=[f"--trace-format={trace_format}"])
    caller("seek 3")
    sillage("destroy")
    assert os.listdir(output) == ["kernel"]
    assert {"metadata", "index", "channel0_0"} <= set(os.listdir(output / "kernel"))
    metadata = (output / "kernel/metadata").read_text()
    for name, value in ("domain", "kernel"), ("tracer_name", "lttng-modules"), \
                       ("kernel_release", platform.release()), ("sysname", "Linux"):
        assert re.search(rf'{name}"? ?[=:] ?"{re.escape(value)}"', metadata)
    assert not re.search("log-?level", metadata)
    assert re.findall(r"offset = (\d+)", sillage("view", output).stdout) == ["0", "1", "2"]


def test_tracepoints_and_state_dump_cover_the_tracked_process(sillage, caller):
    output = start(sillage, caller, "enable-event -k sched_switch,sched_process_fork",
                   "enable-event -k 'lttng_statedump_*'")
    caller("nap 3")
    child = caller("fork 1")
    sillage("regenerate", "statedump")
    trace = finish(sillage, output)
    assert trace.of("sched_switch")
    assert all('prev_comm = "caller"' in line for line in trace.of("sched_switch"))
    assert trace.integers("child_vtid") == [child]
    dump = [f"lttng_statedump_{part}" for part in ("start", "process_state", "end")]
    assert [name for name in trace.names if "statedump" in name] == 2 * dump
    assert all(f"tid = {caller.pid}," in line for line in trace.of(dump[1]))


def test_kernel_and_user_events_share_a_time_line(sillage, caller):
    output = start(sillage, caller, "enable-event -u test:tick")
    caller("weave 1")
    sillage(*SEEKS.split())
    caller("weave 2000 1")
    trace = finish(sillage, output)
    assert trace.names[1:] == 2000 * ["syscall_entry_lseek", "syscall_exit_lseek", "test:tick"]
    assert sorted(os.listdir(output)) == ["kernel", "ust"]


def test_event_is_recorded_once_if_any_filter_takes_it(sillage, caller):
    output = start(sillage, caller, f"{SEEKS} --filter='offset < 3'",
                   "enable-event -k --syscall 'lse*' "
                   "--filter='offset > 1 && offset < 5 && $ctx.procname == \"call*\"'")
    said = do(sillage, f"{SEEKS} --filter='nothing == 1'").stderr
    assert "there is no field `nothing`" in said
    assert "no kernel tracepoint matches `lseek`" in do(sillage, "enable-event -k lseek").stderr
    caller("seek 10")
    assert finish(sillage, output).offsets == [0, 1, 2, 3, 4]


def test_changes_take_effect_at_once(sillage, caller):
    output = start(sillage, caller, SEEKS)
    steps = [("disable-event -k --syscall lseek", False), (SEEKS, True),
             ("disable-channel -k channel0", False), ("enable-channel -k channel0", True),
             ("stop", False), ("start", True), (f"untrack -k --vpid={caller.pid}", False),
             (f"track -k --vpid={caller.pid}", True), ("disable-event -k -a --probe", True),
             ("disable-event -k -a", False), (f"{SEEKS} -c late", True)]
    for number, (command, _) in enumerate(steps):
        do(sillage, command)
        caller(f"seek 1 {number}")
    assert finish(sillage, output).offsets == [n for n, step in enumerate(steps) if step[1]]


def test_contexts_describe_the_thread(sillage, caller):
    types = do(sillage, "add-context -k --list").stdout.split()
    fixed = ",".join(name for name in types if "callstack" not in name)
    output = start(sillage, caller, f"add-context -k -t {fixed}", SEEKS,
                   "add-context -k -t callstack-kernel,callstack-user --event='syscall_entry_*'")
    caller("seek 1")
    trace = finish(sillage, output)
    entry, leaving = trace.lines
    for name, value in (("vpid", caller.pid), ("vtid", caller.pid), ("vppid", os.getpid()),
                        ("procname", '"caller"'), ("vuid", os.getuid()),
                        ("net_ns", os.stat("/proc/self/ns/net").st_ino)):
        assert all(f" {name} = {value}," in line for line in trace.lines)
    assert re.search(r"callstack_kernel = \[ \[0\] = 0xFFFF", entry)
    assert re.search(r"callstack_user = \[ \[0\] = 0x7", entry) and "callstack" not in leaving


def test_process_must_be_on_every_list(sillage, caller, app):
    other = start_caller(sillage, app("caller"))
    output = start(sillage, caller, SEEKS, "add-context -k -t pid")
    other("seek 1 0")
    caller("fork 1 1")
    caller("seek 1 2")
    sillage("stop")
    host_pid = KernelTrace(output).integers("pid")[0]
    do(sillage, f"track -k --vpid={other.pid} --pid={host_pid} --uid=root --gid=0", "start")
    other("seek 1 3")
    caller("seek 1 4")
    assert "Virtual PID: Allow only" in sillage("status").stdout
    do(sillage, "untrack -k --uid=0", "untrack -u --vpid --all")
    caller("seek 1 5")
    do(sillage, "track -k --uid --all")
    caller("seek 1 6")
    assert finish(sillage, output).offsets == [2, 4, 6]


def test_sessions_do_not_affect_each_other(sillage, caller):
    first = start(sillage, caller, SEEKS, name="a")
    second = start(sillage, caller, f"{SEEKS} --filter='offset != 1'", name="b")
    caller("seek 3")
    assert finish(sillage, first, "a").offsets == [0, 1, 2]
    caller("seek 1 3")
    assert finish(sillage, second, "b").offsets == [0, 2, 3]


def test_refused_change_leaves_the_session_recording(sillage, caller):
    output = start(sillage, caller, SEEKS)
    before = sillage("status").stdout
    too_long = "--filter=filename == \"" + 200 * "a*" + "b\""
    for channel in "new", "channel0", "new":
        done = sillage("enable-event", "-k", "--syscall", "openat", "-c", channel, too_long,
                       status=1)
        assert "256" in done.stderr
    assert sillage("status").stdout == before
    do(sillage, "enable-event -k --syscall getppid -c new")
    caller("open 1")
    caller("seek 1")
    caller("getppid 1")
    assert Counter(name.split("_")[-1] for name in finish(sillage, output).names) == {
        "lseek": 2, "getppid": 2}


@pytest.mark.parametrize("end", ["stop", "destroy", "kill"])
def test_nothing_stays_attached(sillage, daemon, caller, end):
    start(sillage, caller, SEEKS, "enable-event -k sched_switch")
    programs = programs_of(daemon)
    assert len(programs) >= 3 and all(map(is_loaded, programs))
    if end == "kill":
        daemon.send_signal(signal.SIGKILL)
        daemon.wait(PATIENCE)
    else:
        sillage(end)
        assert not programs_of(daemon)
    wait_until(lambda: not any(map(is_loaded, programs)))
    assert caller("getppid 1") == os.getpid()


def test_list_shows_what_the_kernel_has(sillage, daemon):
    tracepoints = do(sillage, "list -k --fields").stdout
    assert "Linux kernel tracepoints:" in tracepoints
    assert re.search(r"`sched_switch`\s+. Fields:\s+. `next_comm`: +String", tracepoints)
    calls = do(sillage, "list -k --syscall").stdout
    assert "`openat` ❬32-bit❭ ❬64-bit❭" in calls and "`socketcall` ❬32-bit❭\n" in calls
    assert "sched_switch" not in calls and "syscall_entry" not in tracepoints


def test_status_shows_both_domains(sillage, daemon):
    do(sillage, "create s", "enable-event -u a:b", "enable-event -k -a",
       "add-context -k -t tid", "disable-event -k --tracepoint '*'", "track -k --pid=1")
    whole, kernel = sillage("status").stdout, sillage("list", "s", "-k", "-c", "channel0").stdout
    assert whole.index("Domain Linux kernel") < whole.index("Domain User space")
    assert whole.startswith(kernel.rstrip()) and "a:b" not in kernel
    for text in ("✔ Event rule `*` ❬Linux system call❭", "✗ Event rule `*` ❬Tracepoint❭",
                 "4 sub-buffers of 1.00 MiB per CPU\n", "Contexts: `tid`", " PID: Allow only 1\n"):
        assert text in kernel
    assert "kernel" not in sillage("status", "-u").stdout.replace(str(sillage.home), "")


@pytest.mark.parametrize("command, message", [
    ("add-context -k -t pthread_id", "there is no kernel context `pthread_id`"),
    ("add-context -k -t perf:cpu:cycles", "`perf:cpu:cycles` is not supported"),
    ("disable-event -k --syscall sched_switch", "no rule `sched_switch` of that type"),
    ("disable-channel -k mine", "no kernel channel named `mine`"),
    ("enable-event -k sched_switch", "already enabled"),
])
def test_mistakes_name_their_cause(sillage, daemon, command, message):
    do(sillage, "create s", "enable-channel -u mine", "enable-event -k sched_switch")
    done = sillage(*command.split(), status=None)
    assert done.returncode and message in done.stderr
