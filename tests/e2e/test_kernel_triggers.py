"""Kernel events that count in maps and set off triggers."""

import os
import re
import sqlite3

import pytest
from counting import cells, counts
from harness import SILLAGE, freeze, thaw, wait_until
from kernel_sessions import KernelTrace, do, start
from kernel_tracing import needs_kernel, programs_of
from triggering import Listener, add, count_in, entries, is_active, totals

pytestmark = needs_kernel
ENTRY = "--condition=event-rule-matches --type=kernel:syscall:entry"


def count(key="{event_name}"):
    return count_in(key).replace("-t user", "-t kernel")


def only(caller, more="1"):
    """A trigger has no trackers."""
    return f"--filter='$ctx.vpid == {caller.pid} && {more}'"


def test_table_of_system_calls(sillage, caller):
    start(sillage, caller, "add-map-channel --type=kernel m", "add-map-channel --type=user m")
    add(sillage, f"{ENTRY} --name='*' {count()}")
    caller("seek 48201")
    caller("open 7")
    caller("getppid 3000")
    top = "--sort-by=value --sort-order=desc --limit=3"
    shown = do(sillage, f"show-maps --type=kernel {top}").stdout
    assert "Linux kernel map channel `m`:" in shown and "User space" not in shown
    assert list(counts(shown).items()) == [("lseek", 48201), ("getppid", 3000), ("openat", 7)]
    shown = do(sillage, "show-maps --system --per=owner --key=openat").stdout
    assert counts(shown) == {"openat": 7}
    assert {(row["channel_type"], row["group_type"], row["owner_id"])
            for row in entries(sillage)} == {("kernel", "kernel-global", None)}
    database = sqlite3.connect(":memory:")
    database.executescript(sillage("export-maps").stdout)
    assert database.execute("SELECT SUM(value) FROM vmap").fetchone() >= (48201 + 3007,)


def test_entry_and_exit_are_two_events_and_keys_have_providers(sillage, caller):
    start(sillage, caller, "add-map-channel --type=kernel m")
    for rule in "syscall --name=lseek", "kernel --name=sched_process_fork":
        add(sillage, f"--condition=event-rule-matches --type={rule} "
            f"{count('{provider_name}/{event_name}')}")
    caller("seek 5")
    caller("fork 3")
    assert totals(sillage) == {"syscalls/lseek": 10, "sched/sched_process_fork": 3}


def test_watch_follows_a_kernel_map(sillage, caller):
    def next_row():
        while "lseek" not in (line := watch.stdout.readline()):
            assert line
        return cells(line)[0]

    start(sillage, caller, "add-map-channel --type=kernel m")
    add(sillage, f"{ENTRY} --name=lseek {count()}")
    caller("seek 5")
    watch = sillage.spawn(SILLAGE, "watch", "-i", "20ms")
    assert next_row() == ["lseek", "5", "0"]
    caller("seek 2")
    wait_until(lambda: next_row() == ["lseek", "7", "0"])


def test_counting_follows_sessions_and_triggers(sillage, daemon, caller):
    add(sillage, f"--name=t {ENTRY} --name=lseek {count()}")
    start(sillage, caller, "enable-channel -u c")
    assert not programs_of(daemon)
    for command, total in (("add-map-channel --type=kernel m", 1), ("stop", 1), ("start", 2),
                           ("clear", 1), ("remove-trigger t", 1)):
        do(sillage, command)
        caller("seek 1")
        assert totals(sillage) == {"lseek": total}
    assert not programs_of(daemon)


@pytest.mark.parametrize("policy, total", [("per-event", 10), ("per-rule-match", 14)])
def test_update_policy(sillage, caller, policy, total):
    start(sillage, caller, f"add-map-channel --type=kernel --update-policy={policy} m")
    add(sillage, f"{ENTRY} --name=lseek --filter='offset < 7' {count('k')}")
    add(sillage, f"{ENTRY} --name='lse*' --filter='offset > 2' {count('k')}")
    caller("seek 10")
    assert totals(sillage) == {"k": total}


def test_full_map_counts_what_it_misses(sillage, caller):
    start(sillage, caller, "add-map-channel --type=kernel --max-key-count=1 m")
    add(sillage, f"--condition=event-rule-matches --type=kernel --name='*ss_fork' {count()}")
    add(sillage, f"--condition=event-rule-matches --type=syscall --name=lseek {count()}")
    caller("fork 2")
    caller("seek 5")
    assert totals(sillage) == {"sched_process_fork": 2}
    assert "missed 10 increments" in sillage("show-maps").stderr


def test_notification_has_captures(sillage, caller):
    add(sillage, f"--name=in {ENTRY} --name=openat {only(caller)} --capture=filename "
        "--capture='$ctx.procname' --capture='$ctx.vppid' --capture='$ctx.pthread_id' "
        "--action=notify")
    add(sillage, "--name=out --condition=event-rule-matches --type=kernel:syscall:exit "
        f"--name=openat {only(caller)} --capture=ret --action=notify")
    listener = Listener(sillage)
    caller("open 1 3")
    assert [listener()["captures"] for _ in range(2)] == [
        {"filename": "/nowhere/3", "$ctx.procname": "caller", "$ctx.vppid": os.getpid(),
         "$ctx.pthread_id": None}, {"ret": -2}]
    assert "rule: openat (type: kernel:syscall:exit, filter: " in sillage("list-triggers").stdout


def test_notices_without_room_are_counted(sillage, daemon, caller):
    start(sillage, caller, "enable-channel -u c")
    add(sillage, f"{ENTRY} --name=lseek {only(caller)} --action=notify")
    freeze(daemon)
    caller("seek 200000")
    thaw(daemon)
    discarded = re.search(r"tracer messages: (\d+)", sillage("list-triggers").stdout)
    assert 0 < int(discarded[1]) < 200000


def test_call_takes_a_snapshot_and_stops_the_session(sillage, caller):
    start(sillage, caller, "enable-event -k --syscall lseek", create=["--snapshot"])
    folder = sillage.home / "alarms"
    add(sillage, f"{ENTRY} --name=lseek {only(caller, 'offset == 77')} "
        f"--action=stop-session s --action=snapshot-session s --path={folder}")
    caller("seek 50")
    assert is_active(sillage)
    caller("seek 28 50")
    [taken] = wait_until(lambda: list(folder.glob("snapshot-*")))
    assert KernelTrace(taken).offsets == list(range(78)) and not is_active(sillage)


def test_buffer_usage_is_that_of_the_named_domain(sillage, caller):
    start(sillage, caller, "enable-channel -k --subbuf-size=4k --monitor-timer=10ms c",
          "enable-event -k --syscall lseek -c c", "enable-channel -u --monitor-timer=10ms c",
          "add-map-channel --type=kernel m", create=["--snapshot"])
    for domain in "user", "kernel":
        add(sillage, f"--condition=channel-buffer-usage-ge -s s -c c --domain={domain} "
            f"--threshold-ratio=0.5 {count(domain)}")
    caller("seek 1000")
    assert wait_until(lambda: totals(sillage)) == {"kernel": 1}
