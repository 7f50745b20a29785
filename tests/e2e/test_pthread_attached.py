"""The thread probes on a process that is already running: `record --pthread -p` and `locks -p`."""

import json
import re
import signal
from pathlib import Path

import pytest
from attaching import ask, attach, events_in, finish, peek
from harness import APPS, run
from kernel_tracing import needs_uprobes
from test_locks import MS, PLANTED, build, figures, line_of, where
from test_pthread import NPTL, brief, variables_of

pytestmark = needs_uprobes
LOCKS = APPS / "locks"
# In an order in which each can use the objects as the last has left them.
SCENES = ("threads contended recursive inheriting checking conditions reading_and_writing "
          "robust plain c11").split()


def gated(tmp_path, name, *flags):
    return build(tmp_path / name, LOCKS / "gate.c", LOCKS / f"{name}.c", *flags)


def start(sillage, *command):
    process = sillage.spawn(*command)
    process.stdout.readline()
    return process


def thread_events(sillage):
    return [{**event, "name": event["name"].removeprefix("pthread:")}
            for event in events_in(sillage, "-e", "pthread:*")]


def stories(events, objects):
    """What each thread did to some objects, less what the two kinds of probes see differently."""
    threads = {}
    for event in events:
        if objects & {event.get(key) for key in ("mutex", "rwlock", "cond", "lock")}:
            threads.setdefault(event["vtid"], []).append(brief(event))
    # A condition wait that is refused has been entered all the same.
    refused = r"(?:mutex_release )?(cond_wait_ret=(?:EPERM|EINVAL(?: mutex_acquired:cond)?))"
    return [re.sub(refused, "refused", " ".join(name for name in names if name != "stack"))
            for names in threads.values()]


def test_events_are_those_of_the_preloaded_probes_and_results_do_not_change(sillage, tmp_path):
    calls = gated(tmp_path, "calls", "-no-pie")
    variables = variables_of(calls)
    objects = {variables[name] for name in ("mutex", "rwlock", "cond")}
    output = sillage("record", "--pthread", "-o", sillage.output, calls, *SCENES, input="").stdout
    preloaded = thread_events(sillage)

    sillage.output = sillage.home / "attached"
    process = start(sillage, calls, *SCENES)
    recorder = attach(sillage, process, "record", "--pthread", "-o", sillage.output)
    assert sorted(finish(process)[0].splitlines()) == sorted(output.splitlines()[1:])
    assert "none lost" in finish(recorder)[1]
    events = thread_events(sillage)
    assert stories(events, objects) == stories(preloaded, objects)

    first = {event["name"]: event for event in reversed(events)}
    assert set(NPTL) - set(first) <= {"lll_lock_wait_private"}
    for event in preloaded:
        assert event["name"] not in first or list(first[event["name"]]) == list(event)
    create, started, joined = (first[f"pthread_{name}"] for name in ("create", "start", "join_ret"))
    assert create["start_routine"] == started["start_routine"] == variables["echo"]
    assert create["arg"] == started["arg"] == joined["retval"] == 0x1234
    assert started["thread"] == joined["thread"] and started["vtid"] != process.pid
    assert first["mutex_timedlock_entry"]["abstime"] == variables["past"]
    assert variables["_init"] < first["mutex_timedlock_acquired"]["caller"] < variables["_fini"]
    for name in ("lll_lock_wait", "lll_futex_wake"):
        assert any((event["name"], event.get("futex"), event.get("flags")) ==
                   (name, variables["mutex"], 128) for event in events)
    assert "pthread:lll_lock_wait:" in run("babeltrace2", sillage.output).stdout


@pytest.mark.parametrize("linking", ["-pie", "-static"])
def test_locks_ranks_the_contention_of_a_running_process(sillage, tmp_path, linking):
    process = start(sillage, gated(tmp_path, "planted", linking), "contention")
    reporter = attach(sillage, process, "locks", "--format=json", "-o", sillage.output)
    finish(process)
    output, errors = finish(reporter)
    report = json.loads(output)
    assert (errors, report["waiting"], report["untimed"]) == ("", [], 0)
    assert {("cold", 100, 0), ("hot", 6, 3), ("warm", 2, 1)} <= set(
        figures(report["locks"], "name", "acquisitions", "contentions"))
    hot, = (lock for lock in report["locks"] if lock["name"] == "hot")
    assert min(hot["wait_ns"], hot["holders"][0]["blocked_ns"]) > 59 * MS
    assert where(hot["holders"][0]) == ("audit", line_of("holds", PLANTED))
    assert where(hot["waiters"][0]) == ("withdraw", line_of("waits", PLANTED))
    spans = json.loads(sillage("export", "--format=chrome", sillage.output).stdout)["traceEvents"]
    lengths = [round(span["dur"] * 1000) for span in spans if span["name"] == "wait hot"]
    assert (len(lengths), sum(lengths)) == (3, hot["wait_ns"])


@pytest.mark.parametrize("linking, is_seen", [("-pie", True), ("-static", False)])
def test_exec_is_told_of_and_followed_into_the_same_glibc(sillage, tmp_path, linking, is_seen):
    planted = build(tmp_path / "planted", PLANTED, linking)
    process = start(sillage, "sh", "-c", f"echo; read line; exec {planted} contention")
    reporter = attach(sillage, process, "locks", "--format=json", "-o", sillage.output)
    finish(process)
    output, errors = finish(reporter)
    assert f"process {process.pid} has run another program" in errors
    seen = figures(json.loads(output)["locks"], "acquisitions", "contentions")
    assert ((6, 3) in seen) == is_seen


def test_deadlock_that_is_older_than_the_attach_is_found(sillage, tmp_path):
    process = sillage.spawn(build(tmp_path / "planted", PLANTED), "deadlock")
    main, helper = map(int, process.stdout.readline().split())
    reporter = attach(sillage, process, "locks", "-o", sillage.output)
    reporter.send_signal(signal.SIGINT)
    text = finish(reporter)[0]
    assert f"Thread {main} waits for thread {helper}" in text and "was not seen" in text
    cycle, = json.loads(sillage("locks", "--format=json", sillage.output).stdout)["deadlocks"]
    assert {step["thread"]: (step["holds"]["name"], step["wants"]["name"],
                             where(step["wants"]["site"])) for step in cycle} == {
        main: ("first", "second", ("deadlock", line_of("hangs", PLANTED))),
        helper: ("second", "first", ("withdraw", line_of("waits", PLANTED)))}


def code_of_libc(process):
    line, = (line for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines()
             if " r-xp " in line and "/libc.so" in line)
    low, high = (int(text, 16) for text in line.split()[0].split("-"))
    return peek(process, low, high - low)


def test_process_is_left_as_it_was_and_others_are_never_touched(sillage, tmp_path):
    service = build(tmp_path / "service", LOCKS / "service.cpp", compiler="g++")
    process, other = start(sillage, service), start(sillage, service)
    untouched = code_of_libc(process)
    reporter = attach(sillage, process, "locks", "--format=json", "-o", sillage.output)
    assert code_of_libc(other) == untouched != code_of_libc(process)
    assert [ask(process, order) for order in ("cancel", "stdio", "lock")] == [
        "unwound", "done", "done"]
    assert ask(other, "lock") == "done"
    reporter.send_signal(signal.SIGINT)
    report = json.loads(finish(reporter)[0])
    assert code_of_libc(process) == untouched and ask(process, "lock") == "done"

    assert figures(report["locks"][:1], "name", "acquisitions", "contentions") == [("busy", 2, 1)]
    assert not report["waiting"]
    events = thread_events(sillage)
    assert {event["vpid"] for event in events} == {process.pid}
    wait = next(event for event in events if event["name"] == "lll_lock_wait_private")
    assert any(event["name"] == "lll_futex_wake" and event["futex"] == wait["futex"]
               for event in events)


def test_notes_are_used_where_the_library_has_them_and_functions_elsewhere(sillage, tmp_path):
    library = build(tmp_path / "libpthread-noted.so", LOCKS / "noted.c", "-shared", "-fPIC")
    program = gated(tmp_path, "planted", "-no-pie", "-Wl,--no-as-needed", library)
    variables = variables_of(program)
    process = start(sillage, program, "harmless")
    recorder = attach(sillage, process, "record", "--pthread", "-e", "pthread:mutex_acquired",
                      "-o", sillage.output)
    finish(process), finish(recorder)
    events = thread_events(sillage)[:4]
    size = 40
    assert [(brief(event), event["mutex"]) for event in events] == [
        ("mutex_acquired", variables["hot"] + size), ("mutex_acquired", variables["warm"] + size),
        ("mutex_acquired", variables["warm"] + size), ("mutex_acquired:try", variables["hot"])]
    assert all(variables["_init"] < event["caller"] < variables["_fini"] for event in events)


def test_program_without_glibc_symbols_is_refused(sillage, tmp_path):
    process = start(sillage, gated(tmp_path, "planted", "-static", "-s"))
    assert "static and stripped" in sillage("locks", "-p", process.pid, status=1).stderr
    finish(process)
