import grp
import os
import pwd
import re

import pytest
from harness import Trace

NAMESPACES = ["cgroup", "ipc", "mnt", "net", "pid", "time", "user", "uts"]


def fields(line):
    return {name: int(text, 0) if text[0] != '"' else text[1:-1]
            for name, text in re.findall(r'(\w+) = ("[^"]*"|\w+)', line)}


def record(sillage, app, *additions, create=()):
    sillage("create", "s", f"--output={sillage.output}", *create)
    for options in additions:
        sillage("add-context", "-u", *options)
    sillage("enable-event", "-u", "who:*,work:*")
    sillage("start")
    sillage.run(app("whoami"))
    sillage("destroy")


def test_ids_and_names_are_those_of_the_firing_thread(sillage, daemon, app, ring_kind):
    record(sillage, app, ["-t", "vpid", "-t", "vtid"], ["-t", "procname", "--type=pthread_id"])
    events = [fields(line) for line in Trace(sillage.output).lines[:3]]
    assert [event["procname"] for event in events] == ["main", "worker", "child"]
    for event in events:
        assert (event["vpid"], event["vtid"], event["pthread_id"]) == (
            event["pid"], event["tid"], event["self"])


def test_credentials_and_namespaces_are_the_kernels(sillage, daemon, app):
    types = [f"{name}_ns" for name in NAMESPACES] + ["vuid", "veuid", "vsuid", "vgid", "vegid",
                                                     "vsgid"]
    record(sillage, app, [f"--type={name}" for name in types])
    event = fields(Trace(sillage.output).lines[0])
    for name in NAMESPACES:
        assert event[f"{name}_ns"] == os.stat(f"/proc/self/ns/{name}").st_ino
    assert (event["vuid"], event["veuid"], event["vsuid"]) == os.getresuid()
    assert (event["vgid"], event["vegid"], event["vsgid"]) == os.getresgid()


def test_software_counters_count_the_threads_work(sillage, daemon, app):
    record(sillage, app, ["-t", "perf:thread:page-fault", "-t", "perf:thread:task-clock"])
    begin, end = map(fields, Trace(sillage.output).lines[3:])
    assert 100 <= end["perf_thread_page_fault"] - begin["perf_thread_page_fault"] < 200
    assert end["perf_thread_task_clock"] > begin["perf_thread_task_clock"]


@pytest.mark.parametrize("trace_format", ["ctf-1.8", "ctf-2"])
def test_context_for_some_events_is_their_own_context(sillage, daemon, app, trace_format):
    record(sillage, app, ["-t", "vpid"], ["-t", "ip", "-t", "vtid", "--event=work:*"],
           create=[f"--trace-format={trace_format}"])
    lines = sillage("view", sillage.output).stdout.splitlines()
    assert ["ip" in fields(line) for line in lines] == [False] * 3 + [True] * 2
    assert re.search(r"\{ vpid = (\d+) \}, \{ ip = 0x\w+, vtid = \1 \}", lines[3])
    assert fields(lines[3])["ip"] != fields(lines[4])["ip"]
    if trace_format == "ctf-1.8":
        assert lines == Trace(sillage.output).lines


def test_ids_cost_no_system_call(sillage, app):
    def calls(count):
        log = sillage.home / f"calls-{count}"
        sillage("record", "--context=procname,pthread_id,ip,cpu_id", "strace", "-o", log,
                app("puppet"), f"emit {count}", env={"ASAN_OPTIONS": "detect_leaks=0"})
        return len(re.findall(r"^(getpid|gettid|prctl|getcpu)\(", log.read_text(), re.M))

    assert calls(1000) < calls(1) + 20


def test_status_shows_contexts(sillage, daemon):
    sillage("create", "s")
    sillage("add-context", "-u", "-t", "vpid")
    sillage("add-context", "-u", "-t", "ip", "-e", "a:*")
    assert "Contexts: `vpid`, `ip` (for `a:*`)" in sillage("status").stdout
    assert "already has the context `vpid`" in sillage("add-context", "-u", "-t", "vpid",
                                                       status=4).stderr


@pytest.mark.parametrize("options, cause", [
    (["-t", "vtid", "-t", "nope"], "no user space context `nope`"),
    (["-t", "$app.a:b"], "not supported"),
    (["-t", "vtid", "-c", "nope"], "`nope`"),
    ([], "context is missing"),
])
def test_wrong_context_changes_nothing(sillage, daemon, options, cause):
    sillage("create", "s")
    before = sillage("status").stdout
    done = sillage("add-context", "-u", *options, status=None)
    assert done.returncode and cause in done.stderr
    assert sillage("status").stdout == before


def test_context_is_refused_once_the_session_has_started(sillage, daemon):
    sillage.start_session()
    done = sillage("add-context", "-u", "-t", "vpid", status=None)
    assert done.returncode and "has been started" in done.stderr


def test_only_tracked_processes_are_recorded(sillage, daemon, puppet):
    output = sillage.start_session(pattern="test:tick")
    first, second = puppet(), puppet()

    def fire(n):
        first(f"emit 1 {n}")
        second(f"emit 1 {n + 1}")

    fire(10)
    sillage("track", "-u", f"--vpid={second.pid}")
    fire(20)
    sillage("track", "-u", "--pid", first.pid)
    sillage("untrack", "-u", f"--vpid={second.pid}")
    fire(30)
    sillage("untrack", "-u", "--vpid", "--all")
    fire(40)
    sillage("track", "-u", "--all", "--vpid")
    fire(50)
    sillage("stop")
    assert Trace(output).integers("n") == [10, 11, 21, 30, 50, 51]


def test_process_must_pass_every_tracker(sillage, daemon, puppet):
    user, group = pwd.getpwuid(os.getuid()).pw_name, grp.getgrgid(os.getgid()).gr_name
    output, app = sillage.start_session(pattern="test:tick"), puppet()
    sillage("track", "-u", f"--vuid={user}", f"--vgid={os.getgid() + 1}")
    app("emit 1 1")
    sillage("track", "-u", f"--vgid={group}")
    app("emit 1 2")
    sillage("stop")
    assert Trace(output).integers("n") == [2]
    status = sillage("status").stdout
    assert "Virtual PID: Allow all" in status and f"Virtual UID: Allow only `{user}`" in status
    assert f"Virtual GID: Allow only {os.getgid() + 1}, `{group}`" in status


@pytest.mark.parametrize("words, cause", [
    (["track", "--vpid=12,x"], "`x` is not a vpid"),
    (["track", "--vuid=no-such-user"], "no user `no-such-user`"),
    (["track", "--vpid"], "either values or `--all`"),
    (["track", "--uid=0"], "only the kernel domain tracks by `uid`"),
    (["track"], "processes are missing"),
    (["untrack", "--vpid=12"], "no list to remove from"),
])
def test_wrong_tracker_changes_nothing(sillage, daemon, words, cause):
    sillage.start_session()
    done = sillage(*words, "-u", status=None)
    assert done.returncode and cause in done.stderr
    assert "Process filter: Allow all" in sillage("status").stdout
