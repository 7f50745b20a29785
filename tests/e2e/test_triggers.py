"""Conditions fire when they should, actions run as often as they should, and losses are told."""

import os
import random
import re
import struct

import pytest
from harness import APPS, Trace, compile_app, freeze, thaw, wait_until
from test_daemon import ask, message
from triggering import EVENT, TICK, Listener, add, count_in, is_active, overwrite, shared_file
from triggering import totals

NOTIFY_TICKS = f"--name=tick {TICK} --capture=n --action=notify"
# An event to fire last, so that a listener knows when it has heard everything.
NOTIFY_END = f"--name=end {EVENT} --name=test:blob --action=notify"


def numbers(heard, trigger="tick"):
    return [item["captures"]["n"] for item in heard if item["trigger"] == trigger]


def errors_of(sillage, trigger):
    listing = sillage("list-triggers").stdout
    own = re.search(rf"^- name: {trigger}\n(?: .*\n)+", listing, re.MULTILINE)[0]
    return re.findall(r"^ *(?:errors:\n +)?(\S.*\d.*)$", own[own.index("errors:"):], re.MULTILINE)


def discarded(sillage, trigger):
    found = re.search(r"discarded\D*([\d,]+)", "\n".join(errors_of(sillage, trigger)))
    return int(found[1].replace(",", "")) if found else 0


def test_rate_policies_count_requests_for_each_action(sillage, daemon, app, ring_kind):
    add(sillage, f"--name=third {TICK} --capture=n --action=notify --rate-policy=every:3")
    add(sillage, f"--name=mixed {TICK} --capture=n --filter='n > 1' --action=notify "
        "--rate-policy=once-after:2 --action=notify --rate-policy=every:7")
    add(sillage, NOTIFY_END)
    listener = Listener(sillage)
    sillage.run(app("puppet"), "emit 5")
    sillage.run(app("puppet"), "emit 5 5", "blob 0")
    heard = listener.until("end")
    assert numbers(heard, "third") == [2, 5, 8]
    assert numbers(heard, "mixed") == [3, 8]


def test_notices_keep_their_order_when_a_thread_changes_cpu(sillage, daemon, puppet):
    add(sillage, NOTIFY_TICKS)
    add(sillage, NOTIFY_END)
    listener, program, cpus = Listener(sillage), puppet(), sorted(os.sched_getaffinity(0))
    program("emit 1")
    freeze(daemon)
    for n in range(1, 40):
        os.sched_setaffinity(program.pid, [cpus[n % len(cpus)]])
        program(f"emit 1 {n}")
    program("blob 0")
    thaw(daemon)
    assert numbers(listener.until("end")) == list(range(40))


def test_every_type_of_field_is_captured(sillage, daemon):
    folder = APPS / "instrumenting"
    program = compile_app(sillage.home / "fields", f"-I{folder}", folder / "fields.c",
                          folder / "borrower.c")
    expected = {
        "scalars": {"narrow": -3, "port": 443, "hidden": -3, "single": 1.5, "real": 1.5,
                    "hidden_text": "hello", "flag": 1, "text[0]": None, "$app.a:b": None},
        "arrays": {"plain": [10, 11], "net": [443], "a[1]": 11, "a[2]": None, "text": "abc"},
        "sequences": {"text": "ab", "_plain_length": 2, "plain[1]": 11, "plain[2]": None,
                      "plain": [10, 11], "c[0]": 443},
        "blobs": {"fixed": "0102", "variable": "01", "b[1]": 2, "$ctx.procname": "fields"},
        "leave": {"state": {"value": 15, "label": "busy"}, "$ctx.vuid": os.getuid()},
    }
    for name, values in expected.items():
        captures = " ".join(f"--capture='{path}'" for path in values)
        add(sillage, f"--name={name} {EVENT} --name=fields:{name} {captures} --action=notify")
    listener = Listener(sillage)
    sillage.run(program)
    heard = [listener() for _ in expected]
    assert {item["trigger"]: item["captures"] for item in heard} == expected


def test_event_starts_and_stops_a_session(sillage, daemon, puppet):
    trace, program = sillage.start_session(pattern="test:tick"), puppet()
    sillage("stop")
    add(sillage, f"--name=go {TICK} --filter='n == 1' --action=start-session s")
    add(sillage, f"--name=halt {TICK} --filter='n == 5' --action=stop-session s --action=notify")
    listener = Listener(sillage)
    program("emit 2")
    wait_until(lambda: is_active(sillage))
    program("emit 5 1")
    assert listener()["trigger"] == "halt"
    assert Trace(trace).integers("n")[-5:] == [1, 2, 3, 4, 5]
    assert not is_active(sillage) and not errors_of(sillage, "go")


def test_failed_action_is_counted_and_the_next_still_runs(sillage, daemon, app):
    sillage("create", "empty", "--no-output")
    sillage.start_session()
    add(sillage, f"--name=t {TICK} --action=stop-session nope --action=start-session empty "
        "--action=stop-session s")
    sillage.run(app("puppet"), "emit 3")
    wait_until(lambda: not is_active(sillage))
    listing = wait_until(lambda: "3" in "".join(errors_of(sillage, "t")) and
                         sillage("list-triggers").stdout)
    assert "no session named `nope`" in listing and "has no channel" in listing


def test_overflow_is_counted_for_its_trigger_and_never_blocks(sillage, daemon, puppet, ring_kind):
    sillage("create", "s", "--no-output")
    sillage("add-map-channel", "--type=user", "m")
    sillage("start")
    add(sillage, f"--name=tick {TICK} --action=notify --rate-policy=every:1000 {count_in('k')}")
    add(sillage, NOTIFY_END)
    listener, program = Listener(sillage), puppet(env={"LTTNG_UST_ALLOW_BLOCKING": "1"})
    program("emit 1")
    freeze(daemon)
    fired = 1 + 150_000 * len(os.sched_getaffinity(0))
    program(f"emit {fired - 1}")
    thaw(daemon)
    lost = discarded(sillage, "tick")
    assert lost > 0
    heard = [listener() for _ in range((fired - lost) // 1000)]
    program("blob 0")
    assert not listener.until("end") and len(heard) > 100
    assert totals(sillage) == {"k": fired} and not discarded(sillage, "end")


def test_capture_too_large_for_a_notice_is_counted(sillage, daemon, app):
    add(sillage, f"--name=big {EVENT} --name=test:blob --capture=bytes --action=notify")
    listener = Listener(sillage)
    sillage.run(app("puppet"), "blob 1000000", "blob 200000")
    assert listener()["captures"] == {"bytes": "00" * 200000}
    assert discarded(sillage, "big") == 1


def test_listener_that_does_not_read_stalls_nobody_and_is_told(sillage, daemon, puppet):
    add(sillage, NOTIFY_TICKS)
    add(sillage, NOTIFY_END)
    slow, prompt, program = Listener(sillage), Listener(sillage, "end"), puppet()
    freeze(slow.process)
    program("emit 40000")
    program("blob 0")
    prompt.until("end")
    thaw(slow.process)
    slow.process.stdin.close()
    os.set_blocking(slow.process.stderr.fileno(), False)
    os.set_blocking(slow.process.stdout.fileno(), False)
    out, warnings = bytearray(), bytearray()

    def has_heard_of_all():
        out.extend(slow.process.stdout.buffer.read() or b"")
        warnings.extend(slow.process.stderr.buffer.read() or b"")
        missed = sum(int(count.replace(b",", b""))
                     for count in re.findall(rb"missed ([\d,]+) ", warnings))
        return missed and missed + out.count(b"\n") == 40001

    wait_until(has_heard_of_all)


@pytest.mark.parametrize("seed", range(3))
def test_scribbled_notices_do_not_harm_the_daemon(sillage, daemon, puppet, seed):
    add(sillage, f"{EVENT} --capture=n --capture=text --capture=bytes --capture='bytes[3]' "
        "--capture='$ctx.procname' --action=notify")
    listener, program, chance = Listener(sillage), puppet(), random.Random(seed)
    freeze(listener.process)
    program("emit 1")
    rings, losses = shared_file(daemon, "rings"), shared_file(daemon, "losses")
    for turn in range(12):
        freeze(daemon)
        program("threads 1 100")
        program("blob 9")
        content = rings.read_bytes()
        used = [at for at in range(0, len(content), 4096) if any(content[at:at + 16])]
        # Records first; later the control words, which are in the first page.
        for page in used[turn < 6:]:
            for _ in range(100):
                overwrite(rings, page + chance.randrange(4096), chance.randbytes(1))
        overwrite(losses, 0, chance.randbytes(64))
        thaw(daemon)
        sillage("list-triggers")
    program.finish()


def test_buffer_usage_fires_each_time_that_it_crosses_its_threshold(sillage, daemon, puppet):
    usage = "--session=s --channel=c --domain=user"
    add(sillage, f"--name=full --condition=channel-buffer-usage-ge {usage} --threshold-ratio=1 "
        "--action=notify --action=stop-session s")
    add(sillage, f"--name=low --condition=channel-buffer-usage-le {usage} --threshold-size=1k "
        "--action=notify")
    listener = Listener(sillage)
    sillage.start_session("--subbuf-size=4k", "--num-subbuf=2", "--read-timer=1000s",
                          "--monitor-timer=5ms")
    program = puppet("taskset", "-c", min(os.sched_getaffinity(0)))
    assert listener()["buffer_use"] == 0
    # The consumer also looks when something else wakes it, so the ring is filled until it is seen.
    for _ in range(2):
        wait_until(lambda: program("emit 1000") is None or not is_active(sillage))
        [full] = wait_until(lambda: listener.until("low"))
        assert (full["trigger"], full["buffer_use"], full["buffer_size"]) == ("full", 8192, 8192)
        sillage("start")


def test_consumed_size_fires_once_for_each_session_of_the_name(sillage, daemon, app):
    sillage("create", "tally", "--no-output")
    sillage("add-map-channel", "--type=user", "m")
    sillage("start")
    add(sillage, "--condition=session-consumed-size-ge --session=s --threshold-size=64k "
        f"--action=notify {count_in('{{big}}', session='tally')}")
    listener = Listener(sillage)
    for turn in 1, 2:
        sillage.start_session("--subbuf-size=4k", "--num-subbuf=256", "--monitor-timer=5ms")
        sillage.run(app("puppet"), "emit 10")
        assert totals(sillage, session="tally").get("{big}", 0) == turn - 1
        sillage.run(app("puppet"), "emit 20000")
        assert listener()["consumed_size"] >= 65536
        sillage.run(app("puppet"), "emit 20000")
        assert Listener(sillage)()["consumed_size"] >= 65536
        assert totals(sillage, session="tally", group_type="shared") == {"{big}": turn}
        sillage("destroy", "s")
        (sillage.home / "trace-s").rename(sillage.home / f"old-{turn}")


def test_rotation_conditions_fire_in_order_with_their_archive(sillage, daemon, puppet):
    sillage.start_session(pattern="test:tick")
    sillage("add-map-channel", "--type=user", "m")
    add(sillage, f"{TICK} --action=rotate-session s --rate-policy=every:5")
    add(sillage, "--name=starts --condition=session-rotation-starts -s s --action=notify")
    add(sillage, f"--name=ends --condition=session-rotation-finishes -s s {count_in('turns')} "
        "--action=notify")
    listener, program = Listener(sillage), puppet()
    for turn in range(2):
        program(f"emit 5 {5 * turn}")
        starts, ends = listener(), listener()
        assert [(item["trigger"], item["rotation_id"]) for item in (starts, ends)] == [
            ("starts", turn), ("ends", turn)]
        assert Trace(ends["archive"]).integers("n") == list(range(5 * turn, 5 * turn + 5))
    assert totals(sillage, group_type="shared") == {"turns": 2}


def test_rotation_that_sets_off_rotations_leaves_room_for_commands(sillage, daemon):
    sillage.start_session()
    add(sillage, "--name=loop --condition=session-rotation-finishes -s s "
        "--action=rotate-session s --action=notify")
    listener = Listener(sillage)
    sillage("rotate")
    assert [listener()["rotation_id"] for _ in range(3)] == [0, 1, 2]
    sillage("remove-trigger", "loop")
    sillage("destroy")


def test_snapshot_action_follows_its_rate_policy_or_says_why_it_failed(sillage, daemon, puppet):
    output = sillage.start_session(pattern="test:tick", create=["--snapshot"])
    sillage("create", "mute", "--no-output")
    add(sillage, f"--name=t {TICK} --action=snapshot-session s --rate-policy=once-after:3 "
        "--action=snapshot-session mute --action=rotate-session s --action=notify")
    listener, program = Listener(sillage), puppet()
    for n in range(5):
        program(f"emit 1 {n}")
        listener()
    [snapshot] = output.iterdir()
    assert Trace(snapshot).integers("n") == [0, 1, 2]
    listing = sillage("list-triggers").stdout
    assert listing.count("execution failures: 5") == 2 and "it is in snapshot mode" in listing


def test_trigger_on_the_state_dump_gets_a_warning(sillage, daemon):
    assert "never fire" in add(sillage, f"{EVENT} -n lttng_ust_lib:* --action=notify").stderr
    assert not add(sillage, f"{EVENT} --action=notify").stderr


def add_many(sillage, names):
    """One request, as a client that loads a saved session makes."""
    def trigger(name):
        return (b"name\0%s\0condition\0rule\0pattern\0test:%s\0\0\0actions\0\1\0\0\0"
                b"rate\0count\0%s\0\0\0" % (name, name, struct.pack("Q", 1)))

    return ask(sillage, message(b"command\0add-triggers\0triggers\0" + struct.pack("I", len(names))
                                + b"".join(map(trigger, names)) + b"\0"))


def test_many_triggers_are_added_together_or_not_at_all(sillage, daemon, app):
    names = [b"other%d" % n for n in range(5000)]
    assert b"already a trigger named `other7`" in add_many(sillage, [*names, b"other7"])
    assert b"trigger 5001: " in add_many(sillage, [*names, b"bad\n"])
    assert "name:" not in sillage("list-triggers").stdout
    assert b"error" not in add_many(sillage, [*names, b"tick"])
    assert sillage("list-triggers").stdout.count("- name:") == 5001
    listener = Listener(sillage, "tick")
    sillage.run(app("puppet"), "emit 1")
    assert listener()["event"] == "test:tick"


def test_listeners_that_leave_are_forgotten(sillage, daemon):
    before = len(os.listdir(f"/proc/{daemon.pid}/fd"))
    for _ in range(1100):
        assert b"error" not in ask(sillage, message(b"command\0listen\0\0"))
    sillage("list")
    wait_until(lambda: len(os.listdir(f"/proc/{daemon.pid}/fd")) <= before)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root names another owner")
def test_trigger_of_another_user_cannot_touch_a_session(sillage, daemon, app):
    sillage.start_session()
    sillage("add-map-channel", "--type=user", "m")
    add(sillage, f"--name=t --owner-uid=12345 {TICK} --action=stop-session s {count_in('k')}")
    sillage.run(app("puppet"), "emit 1")
    wait_until(lambda: "another user's" in sillage("list-triggers").stdout)
    assert is_active(sillage) and not totals(sillage)
