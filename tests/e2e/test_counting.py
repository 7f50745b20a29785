"""Counts are exact, whatever the traced programs do."""

import os
import random
import select
import signal
import struct

import pytest
from harness import Trace, freeze, thaw, wait_until
from triggering import EVENT, TICK, add, count_in, entries, overwrite, shared_files, totals

PER_PROCESS = "--buffer-ownership=process"


def start(sillage, *options, key="{event_name}", **channels):
    """Counts every event in `m`, which has the options, and in each of the other channels."""
    sillage("create", "s", "--no-output")
    for name, own_options in {"m": options, **channels}.items():
        sillage("add-map-channel", "--type=user", *own_options, name)
        add(sillage, f"--name={name} {EVENT} --name=test:* {count_in(key, name)}")
    sillage("start")


def owners(sillage, channel="m"):
    return {row["owner_id"] for row in entries(sillage, channel)} - {None}


def test_count_is_exact_under_threads_signals_and_migration(sillage, daemon, puppet, ring_kind):
    start(sillage, key="all", own=[PER_PROCESS])
    program, cpus, choose = puppet(), sorted(os.sched_getaffinity(0)), random.Random(1).choice
    program.tell("storm 8 400000")
    while not select.select([program.process.stdout], [], [], 0.001)[0]:
        for thread in os.listdir(f"/proc/{program.pid}/task"):
            try:
                os.sched_setaffinity(int(thread), [choose(cpus)])
            except ProcessLookupError:
                pass
    fired = program.answer()
    assert fired > 3_200_000
    assert totals(sillage) == totals(sillage, "own") == {"all": fired}


def test_count_is_exact_while_triggers_come_and_go(sillage, daemon, puppet):
    start(sillage, key="all")
    program, fired = puppet(), 0
    for n in range(10):
        program.tell("threads 3 300000")
        add(sillage, f"--name=t {EVENT} --filter='n == {n}' {count_in('other')}")
        sillage("remove-trigger", "t")
        fired += program.answer()
    assert totals(sillage)["all"] == fired


@pytest.mark.parametrize("raw", [0, 1])
def test_forked_child_counts_apart_from_its_parent(sillage, daemon, puppet, raw):
    start(sillage, PER_PROCESS, user=[])
    parent = puppet()
    parent("emit 5")
    parent(f"fork 7 {raw}")
    parent("emit 1")
    wait_until(lambda: owners(sillage) == {parent.pid})
    assert totals(sillage, owner_id=parent.pid, owner_name="puppet") == {"test:tick": 6}
    assert totals(sillage, group_type="shared") == {"test:tick": 7}
    assert totals(sillage, "user", owner_id=os.getuid()) == {"test:tick": 13}


def test_process_churn_loses_no_count_and_leaves_nothing_behind(sillage, daemon, app):
    start(sillage, PER_PROCESS)
    churn = sillage.spawn(app("puppet"), *["fork 10"] * 300)
    seen = 0
    while churn.poll() is None:
        before, seen = seen, totals(sillage).get("test:tick", 0)
        assert before <= seen <= 3000
    wait_until(lambda: not shared_files(daemon, "counters"))
    assert totals(sillage, group_type="shared") == {"test:tick": 3000}


def test_killed_process_is_summed_or_dropped_as_its_channel_says(sillage, daemon, puppet):
    start(sillage, PER_PROCESS, dropped=[PER_PROCESS, "--dead-process-policy=drop"])
    victim, survivor = puppet(), puppet()
    victim("emit 40")
    survivor("emit 2")
    assert totals(sillage, "dropped") == {"test:tick": 42}
    victim.process.send_signal(signal.SIGKILL)
    wait_until(lambda: owners(sillage) == owners(sillage, "dropped") == {survivor.pid})
    assert totals(sillage, group_type="shared") == {"test:tick": 40}
    assert totals(sillage, "dropped") == {"test:tick": 2}


def test_only_a_started_session_counts_and_may_gain_channels(sillage, daemon, puppet):
    program = puppet()
    add(sillage, f"{TICK} {count_in('k')} {count_in('k', 'late')}")
    sillage("create", "s", f"--output={sillage.output}")
    sillage("add-map-channel", "--type=user", "m")
    steps = [(), ("start",), ("add-map-channel", "--type=user", "late"),
             ("enable-event", "-u", "test:tick"), ("stop",), ("start",),
             ("remove-trigger", "trigger0")]
    for power, step in enumerate(steps):
        sillage(*step or ["list"])
        program(f"emit {2 ** power}")
    assert totals(sillage) == {"k": 2 + 4 + 8 + 32}
    assert totals(sillage, "late") == {"k": 4 + 8 + 32}
    sillage("destroy")
    assert len(Trace(sillage.output).lines) == 8 + 32 + 64


def test_update_policy_decides_how_often_an_event_counts_for_one_key(sillage, daemon, app):
    sillage("create", "s", "--no-output")
    sillage("add-map-channel", "--type=user", "--update-policy=per-event", "m")
    sillage("add-map-channel", "--type=user", "--update-policy=per-rule-match", "each")
    for rule, key in [("--filter='n < 6'", "{provider_name}"), ("--filter='n > 3 && n < 8'", "test"),
                      ("--filter='n == 0'", "all"), ("", "all")]:
        add(sillage, f"{TICK} {rule} {count_in(key)} {count_in(key, 'each')}")
    sillage("start")
    sillage.run(app("puppet"), "emit 10")
    assert totals(sillage) == {"test": 8, "all": 10}
    assert totals(sillage, "each") == {"test": 10, "all": 11}


def test_filters_exclusions_and_levels_apply_to_counting(sillage, daemon, app):
    start(sillage)
    for key, rule in {"failed": "--filter='status >= 500'", "never": "--filter='status == 999'",
                      "others": "--name=myapp:* --exclude-name=myapp:req*",
                      "severe": "--log-level=INFO..", "api": """--filter='path == "/api/*"'""",
                      "named": """--filter='$ctx.procname == "myapp" && id == 1'"""}.items():
        add(sillage, f"{EVENT} {rule} {count_in(key)}")
    sillage.run(app("myapp"), 1)
    assert totals(sillage) == {"failed": 1, "others": 7, "severe": 4, "api": 1, "named": 1}
    assert "never" in {row["key"] for row in entries(sillage)}


def test_channel_records_an_event_once_if_any_of_its_rules_passes(sillage, daemon, puppet):
    trace, program = sillage.start_session(pattern="none"), puppet()
    for pattern, expression in ("test:*", "n < 3"), ("*tick", "n > 1 && n < 5"), ("*", "nope == 1"):
        sillage("enable-event", "-u", "-c", "c", pattern, "--filter", expression)
    program("emit 8")
    sillage("disable-event", "-u", "-c", "c", "test:*")
    program("emit 8")
    sillage("enable-event", "-u", "-c", "c", "test:tick")
    program("emit 2 10")
    sillage("stop")
    assert Trace(trace).integers("n") == [0, 1, 2, 3, 4, 2, 3, 4, 10, 11]


def test_full_map_counts_what_it_misses_and_affects_nothing_else(sillage, daemon, app):
    trace = sillage.start_session(pattern="myapp:*")
    for name, size in ("aa", 4), ("m", 2), ("zz", 4):
        sillage("add-map-channel", "--type=user", f"--max-key-count={size}", name)
        add(sillage, f"{EVENT} --name=myapp:* {count_in('{event_name}', name)}")
    sillage.run(app("myapp"), 100)
    sillage("stop")
    kept, whole = totals(sillage), totals(sillage, "aa")
    assert len(kept) == 2 and kept.items() < whole.items() and whole == totals(sillage, "zz")
    assert sum(whole.values()) == len(Trace(trace).lines) == 1000
    assert f" {1000 - sum(kept.values())}\n" in sillage("list", "s", "--map-channel=m").stdout
    assert "full" not in sillage("show-maps", "--channel=aa").stderr


@pytest.mark.parametrize("bits", [32, 64])
def test_counter_wraps_around_and_says_so(sillage, daemon, puppet, bits):
    def counter():
        return [(row["value"], row["has_overflow"]) for row in entries(sillage) if row["value"]]

    start(sillage, f"--value-type=signed-int-{bits}", "--max-key-count=1", key="k")
    cpu, limit = min(os.sched_getaffinity(0)), 2 ** (bits - 1)
    program = puppet("taskset", "-c", cpu)
    program("emit 1")
    # Counting that far would take seconds, or centuries.
    [path] = shared_files(daemon, "counters")
    overwrite(path, path.read_bytes().index(struct.pack("Q", 1)), struct.pack("Q", limit - 3))
    program("emit 2")
    assert counter() == [(limit - 1, False)]
    program("emit 2")
    assert counter() == [(-limit + 1, True)]


def test_scribbled_counters_harm_no_other_map(sillage, daemon, puppet):
    start(sillage, PER_PROCESS)
    vandal, bystander = puppet(), puppet()
    vandal("emit 1")
    [path] = shared_files(daemon, "counters")
    bystander("emit 3")
    overwrite(path, 0, random.Random(1).randbytes(path.stat().st_size))
    vandal("emit 1")
    assert owners(sillage) == {vandal.pid, bystander.pid}
    vandal.finish()
    wait_until(lambda: owners(sillage) == {bystander.pid})
    assert totals(sillage, owner_id=bystander.pid) == {"test:tick": 3}
    sillage("show-maps", "--per=cpu")


def test_counting_goes_on_while_the_daemon_is_frozen(sillage, daemon, puppet):
    start(sillage)
    program = puppet()
    program("emit 1")
    freeze(daemon)
    program("emit 1000")
    thaw(daemon)
    assert totals(sillage) == {"test:tick": 1001}


def test_large_map_takes_memory_only_for_what_it_counts(sillage, daemon, puppet):
    start(sillage, "--max-key-count=10000000")
    puppet()("emit 1")
    assert totals(sillage) == {"test:tick": 1}
    [path] = shared_files(daemon, "counters")
    assert path.stat().st_blocks * 512 <= 4 << 20
    sillage("destroy")
    assert not shared_files(daemon, "counters")


@pytest.mark.parametrize("expression, passing", [
    ("n >= 2 && 5 > n", [2, 3, 4]), ("n != 1 && n < 5 && n != 3", [0, 2, 4]),
    ('n > 5 && $ctx.procname == "puppet"', [6, 7]), ("n < 6 && n & 1", [1, 3, 5])])
def test_precheck_and_compiled_code_share_a_filter(sillage, app, ring_kind, expression, passing):
    options = ["--event=test:tick", f"--filter={expression}"]
    assert sillage.record(app("puppet"), "emit 8", options=options).integers("n") == passing
    counted = sillage("record", "--count", *options, app("puppet"), "emit 8").stderr
    assert f"Counted {len(passing)} events" in counted
