"""The preloaded thread probes: what they fire, and that programs behave as before."""

import csv
import errno
import json
import os
import platform
import random
import shutil
from collections import Counter

import pytest
from harness import APPS, PREFIX, SANITIZE, compile_app, run

LIBRARY = PREFIX / "lib/libsillage-pthread.so"
BY_HAND = {"LD_PRELOAD": str(LIBRARY), "ASAN_OPTIONS": "verify_asan_link_order=0"}
plain_build = pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer's runtime is in the way")

# glibc's probes, with their arguments.
NPTL = {
    "pthread_create": "thread attr start_routine arg", "pthread_start": "thread start_routine arg",
    "pthread_join": "thread", "pthread_join_ret": "thread retval",
    "mutex_init": "mutex", "mutex_acquired": "mutex", "mutex_timedlock_acquired": "mutex",
    "mutex_entry": "mutex", "mutex_timedlock_entry": "mutex abstime", "mutex_release": "mutex",
    "mutex_destroy": "mutex", "wrlock_entry": "rwlock", "rdlock_entry": "rwlock",
    "rwlock_destroy": "rwlock", "wrlock_acquire_write": "rwlock", "rdlock_acquire_read": "rwlock",
    "rwlock_unlock": "rwlock", "lll_lock_wait": "futex flags", "lll_lock_wait_private": "futex",
    "lll_futex_wake": "futex count flags", "cond_init": "cond attr", "cond_destroy": "cond",
    "cond_wait": "cond mutex", "cond_timedwait": "cond mutex abstime", "cond_signal": "cond",
    "cond_broadcast": "cond",
}

# What each scene of calls.c fires: NAME[:how][=result].
EXPECTED = {
    "plain": """mutex_init mutex_entry mutex_acquired lock_failed:try=EBUSY
        mutex_timedlock_entry lll_lock_wait_private stack lock_failed:timed=ETIMEDOUT
        mutex_timedlock_entry lock_failed:timed=EINVAL mutex_destroy=EBUSY mutex_release
        mutex_acquired:try mutex_release
        mutex_timedlock_entry mutex_timedlock_acquired:timed mutex_release
        mutex_timedlock_entry lock_failed:timed=EINVAL
        mutex_timedlock_entry mutex_timedlock_acquired:timed mutex_release mutex_destroy""",
    "contended": """mutex_entry mutex_acquired lll_futex_wake stack mutex_release
        | mutex_entry lll_lock_wait_private stack mutex_acquired mutex_release""",
    "recursive": """mutex_init mutex_entry mutex_acquired mutex_entry mutex_acquired
        mutex_acquired:try mutex_release mutex_release mutex_release""",
    "checking": """mutex_init cond_wait cond_wait_ret=EPERM mutex_entry mutex_acquired
        mutex_entry lock_failed=EDEADLOCK mutex_release""",
    "robust": """mutex_init mutex_entry mutex_acquired=EOWNERDEAD mutex_release
        mutex_entry mutex_acquired=EOWNERDEAD mutex_release
        mutex_entry lock_failed=ENOTRECOVERABLE mutex_entry lock_failed=ENOTRECOVERABLE
        | mutex_entry mutex_acquired | mutex_entry mutex_acquired""",
    "inheriting": """mutex_init mutex_entry mutex_acquired lll_futex_wake stack mutex_release
        | mutex_entry lll_lock_wait_private stack mutex_acquired mutex_release""",
    "reading_and_writing": """rwlock_init rdlock_entry rdlock_acquire_read rdlock_acquire_read:try
        rdlock_entry rdlock_acquire_read:timed rdlock_entry rdlock_acquire_read:timed
        lock_failed:try=EBUSY wrlock_entry lll_lock_wait_private stack lock_failed:timed=ETIMEDOUT
        rwlock_unlock rwlock_unlock rwlock_unlock rwlock_unlock
        wrlock_entry lock_failed:timed=EINVAL wrlock_entry wrlock_acquire_write:timed rwlock_unlock
        wrlock_entry wrlock_acquire_write rdlock_entry lock_failed=EDEADLOCK rwlock_unlock
        rwlock_destroy""",
    "conditions": """cond_init cond_broadcast cond_signal mutex_entry mutex_acquired
        cond_timedwait mutex_release cond_wait_ret=ETIMEDOUT mutex_acquired:cond
        cond_timedwait cond_wait_ret=EINVAL
        cond_timedwait mutex_release cond_wait_ret=ETIMEDOUT mutex_acquired:cond
        mutex_release cond_destroy
        | mutex_entry mutex_acquired cond_wait mutex_release cond_wait_ret mutex_acquired:cond
        mutex_release""",
    "cancelled": """mutex_init mutex_entry mutex_acquired mutex_release
        | mutex_entry mutex_acquired cond_wait mutex_release cond_wait_ret=ECANCELED
        mutex_acquired:cond mutex_release""",
    "c11": """mutex_init cond_init mutex_entry mutex_acquired lock_failed:try=EBUSY
        mutex_timedlock_entry lll_lock_wait_private stack lock_failed:timed=ETIMEDOUT
        cond_timedwait mutex_release cond_wait_ret=ETIMEDOUT mutex_acquired:cond
        cond_signal cond_broadcast mutex_release cond_destroy mutex_destroy""",
}
if platform.machine() == "x86_64" and not SANITIZE:
    EXPECTED["old_version"] = """cond_init cond_signal mutex_entry mutex_acquired cond_timedwait
        mutex_release cond_wait_ret=ETIMEDOUT mutex_acquired:cond mutex_release cond_destroy"""


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    program = tmp_path_factory.mktemp("calls") / "calls"
    run("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-no-pie", "-o", program, APPS / "locks/calls.c")
    return program


def record(sillage, *command, **options):
    return sillage("record", "--pthread", "-o", sillage.output, "--", *command, **options)


def events_in(sillage, trace=None):
    lines = sillage("export", "--format=jsonl", "-e", "pthread:*", trace or sillage.output).stdout
    return [{"name": event["event"].removeprefix("pthread:"), **event["context"], **event["fields"]}
            for event in map(json.loads, lines.splitlines())]


def brief(event):
    how = event["how"]["label"] if "how" in event else "lock"
    result = errno.errorcode.get(event.get("result"))
    return event["name"] + (f":{how}" if how != "lock" else "") + (f"={result}" if result else "")


def variables_of(program):
    lines = map(str.split, run("nm", "--defined-only", program).stdout.splitlines())
    return {name: int(address, 16) for address, _, name in lines}


@pytest.mark.parametrize("scene", EXPECTED)
def test_calls_give_the_same_results_and_fire_what_happened(sillage, calls, scene):
    bare = run(calls, scene).stdout
    assert record(sillage, calls, scene).stdout == bare
    assert sillage.run(calls, scene, env=BY_HAND).stdout == bare
    variables = variables_of(calls)
    objects = {variables[name] for name in ("mutex", "rwlock", "cond")}
    threads = {}
    for event in events_in(sillage):
        if objects & {event.get(key) for key in ("mutex", "rwlock", "cond", "lock", "futex")}:
            threads.setdefault(event["vtid"], []).append(brief(event))
    assert list(threads.values()) == [part.split() for part in EXPECTED[scene].split("|")]


def test_all_26_probes_have_their_arguments_and_the_caller(sillage, calls):
    record(sillage, calls, "threads", "shared", "reading_and_writing", "conditions", "plain")
    first = {event["name"]: event for event in reversed(events_in(sillage))}
    assert len(NPTL) == 26
    variables = variables_of(calls)
    for name, arguments in NPTL.items():
        fields = list(first[name])
        assert fields[fields.index("cpu_id") + 1:fields.index("caller")] == arguments.split()
        assert variables["_init"] < first[name]["caller"] < variables["_fini"]
    create, start, joined = (first[f"pthread_{name}"] for name in ("create", "start", "join_ret"))
    assert create["start_routine"] == start["start_routine"] == variables["echo"]
    assert create["arg"] == start["arg"] == joined["retval"] == 0x1234
    assert start["thread"] == first["pthread_join"]["thread"] == joined["thread"]
    assert first["mutex_timedlock_entry"]["abstime"] == variables["past"]
    assert first["lll_lock_wait"]["vpid"] != create["vpid"]
    assert (first["lll_futex_wake"]["count"], first["lll_futex_wake"]["flags"]) == (1, 0)
    assert "pthread:lll_lock_wait:" in run("babeltrace2", sillage.output).stdout


def test_preloaded_by_hand_they_are_filtered_and_counted(sillage, daemon, calls):
    sillage("create", "s", f"--output={sillage.output}")
    sillage("enable-event", "-u", "pthread:lock_failed", f"--filter=result == {errno.EINVAL}")
    sillage("add-map-channel", "--type=user", "m")
    sillage("add-trigger", "--condition=event-rule-matches", "--type=user",
            "--name=pthread:mutex_release", "--action=incr-map-value", "--session=s",
            "--channel=m", "--type=user", "--key={event_name}")
    sillage("start")
    sillage.run(calls, "plain", env=BY_HAND)
    sillage("stop")
    assert list(map(brief, events_in(sillage))) == 2 * ["lock_failed:timed=EINVAL"]
    rows = csv.DictReader(sillage("export-maps", "--format=csv").stdout.splitlines())
    assert sum(int(row["value"]) for row in rows if row["key"] == "pthread:mutex_release") == 4


@plain_build
def test_nothing_is_allocated_under_a_malloc_that_locks(sillage):
    program = compile_app(sillage.home / "allocator", "-D_GNU_SOURCE", "-fno-builtin",
                          APPS / "locks/allocator.c", link=False)
    assert record(sillage, program).stdout == run(program).stdout == "2 calls\n"
    names = Counter(event["name"] for event in events_in(sillage))
    assert names["mutex_acquired"] == names["mutex_release"] >= 2


PYTHON = """
import concurrent.futures, hashlib
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    print(*pool.map(lambda n: hashlib.sha1(bytes(n * 50_000)).hexdigest(), range(40)))
"""


@pytest.mark.parametrize("command", [
    ["xz", "-0", "-T2", "--block-size=100k", "-c", "lines"],
    ["sort", "--parallel=2", "-S", "50M", "lines"],
    ["/usr/bin/python3", "-c", PYTHON],
], ids=["xz", "sort", "python"])
def test_real_program_gives_the_same_output(sillage, command):
    numbers = random.Random(7).choices(range(10**6), k=140_000)
    (sillage.home / "lines").write_text("\n".join(map(str, numbers)))
    assert record(sillage, *command).stdout == sillage.run(*command).stdout
    names = Counter(event["name"] for event in events_in(sillage))
    assert names["pthread_create"] == names["pthread_start"] > 0
    assert names["mutex_acquired"] > 0
    report = json.loads(sillage("locks", "--format=json", sillage.output).stdout)
    assert (report["untimed"], report["lost_events"], report["deadlocks"]) == (0, 0, [])


def test_static_program_is_explained(sillage):
    run("gcc", "-static", "-D_GNU_SOURCE", "-o", sillage.home / "static", APPS / "locks/planted.c")
    errors = record(sillage, "./static").stderr
    assert "`./static` is statically linked, so its threads and locks cannot be seen" in errors
    assert "<sillage/trace.h>" not in errors


@pytest.mark.skipif(os.geteuid(), reason="only root can give a file away")
def test_setuid_program_is_explained(sillage):
    program = shutil.copy("/bin/true", sillage.home)
    os.chown(program, 65534, -1)
    os.chmod(program, 0o4755)
    assert "is setuid, so its threads and locks cannot be seen" in record(sillage, program).stderr


@plain_build
def test_other_preloaded_libraries_are_kept(sillage):
    done = record(sillage, "printenv", "LD_PRELOAD", env={"LD_PRELOAD": "libm.so.6"})
    assert done.stdout == f"libm.so.6:{LIBRARY.resolve()}\n"
