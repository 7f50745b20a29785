"""What `sillage crash` finds in the buffers of a session that had `--shm-path`."""

import os
import random
import struct

import pytest
from flight import PATIENT, PINNED, WAITS, Reading, files_in, numbers_in
from harness import PREFIX, freeze


@pytest.fixture
def shm(sillage):
    return sillage.home / "shm"


def start(sillage, shm, *options, create=()):
    return sillage.start_session(*options, create=[f"--shm-path={shm}", *create])


def kill(*processes):
    for process in processes:
        process.kill()
        process.wait()


def extract(sillage, shm, name="recovered"):
    sillage("crash", f"--extract={name}", shm)
    return sillage.home / name


@pytest.mark.parametrize("create", [[], ["--snapshot"]])
def test_every_committed_event_is_recovered(sillage, daemon, puppet, shm, ring_kind, create):
    start(sillage, shm, create=create)
    app = puppet(*PINNED)
    app("emit 1000")
    kill(app.process, daemon)
    before = {path: path.read_bytes() for path in shm.rglob("*.state")}
    trace = Reading(extract(sillage, shm))
    assert (trace.numbers, trace.lost) == (list(range(1000)), 0)
    assert before and before == {path: path.read_bytes() for path in before}


def test_trace_and_buffers_together_hold_each_event_once(sillage, daemon, puppet, shm):
    output = start(sillage, shm, "--subbuf-size=4k", "--num-subbuf=64")
    app = puppet(*PINNED)
    app("emit 1000")
    app("blob 5000")
    sillage("stop")
    sillage("start")
    app("emit 1 1000")
    freeze(daemon)
    app("emit 2999 1001")
    app("blob 5000")
    kill(app.process, daemon)
    recovered = extract(sillage, shm)
    assert Reading(recovered).numbers == list(range(1000, 4000))
    both = Reading(output, recovered)
    assert (both.numbers, both.lost) == (list(range(4000)), 2)


def test_app_killed_in_mid_write_leaves_no_gap(sillage, daemon, puppet, shm, ring_kind):
    start(sillage, shm, "--subbuf-size=4k", create=["--snapshot"])
    app = puppet(*PINNED)
    app("flood 1")
    while "overwritten" not in sillage("crash", shm).stderr:
        pass
    kill(daemon, app.process)
    trace = Reading(extract(sillage, shm))
    assert trace.has_no_gap and trace.lost == trace.numbers[0] + 1 and trace.count > 400


def test_cleared_events_stay_cleared(sillage, daemon, puppet, shm):
    start(sillage, shm, "--subbuf-size=4k", create=["--snapshot"])
    app = puppet(*PINNED)
    app("emit 5000")
    sillage("clear")
    app("emit 7")
    kill(daemon)
    assert Reading(extract(sillage, shm)).is_newest_of(7)


def test_events_are_shown_by_a_viewer(sillage, daemon, puppet, shm):
    sillage("create", "s", "--no-output", f"--shm-path={shm}")
    sillage("enable-event", "-u", "-a")
    sillage("start")
    puppet(*PINNED)("emit 3")
    kill(daemon)
    scratch = sillage.home / "scratch"
    scratch.mkdir()
    sillage.env["TMPDIR"] = str(scratch)
    lttng_crash = PREFIX / "lib/sillage/dropin/bin/lttng-crash"
    peer = sillage.run(lttng_crash, "-e", "babeltrace2 -n all", shm)
    assert numbers_in(sillage("crash", shm).stdout) == numbers_in(peer.stdout) == [0, 1, 2]
    assert "timestamp = " in peer.stdout and not list(scratch.iterdir())


def test_destroy_removes_the_buffers_and_spares_the_app(sillage, daemon, puppet, shm):
    output = start(sillage, shm, *PATIENT)
    app = puppet(*PINNED, env=WAITS)
    app("emit 5000")
    assert str(shm) in sillage("list").stdout
    sillage("destroy")
    app("emit 5000")
    assert Reading(output).is_newest_of(5000) and not shm.exists()
    shm.mkdir()
    assert "holds no buffers" in sillage("crash", shm, status=1).stderr


def test_daemon_outlives_buffers_that_are_cut_short(sillage, daemon, puppet, shm):
    start(sillage, shm)
    app = puppet()
    app("emit 10")
    app.finish()
    os.truncate(next(shm.rglob("*.rings")), 0)
    sillage("destroy")
    assert daemon.poll() is None


def test_extraction_does_not_replace_a_trace(sillage, daemon, puppet, shm):
    start(sillage, shm)
    puppet(*PINNED)("emit 3")
    recovered = extract(sillage, shm)
    assert "already holds a trace" in sillage("crash", "-x", recovered, shm, status=1).stderr
    assert Reading(recovered).is_newest_of(3)


def test_damaged_buffer_is_named_and_the_others_are_recovered(sillage, daemon, puppet, shm):
    start(sillage, shm, "--subbuf-size=4k")
    sillage("enable-channel", "-u", "--subbuf-size=4k", "other")
    puppet(*PINNED)("emit 3")
    kill(daemon)
    [state], [rings] = shm.rglob("other.state"), shm.rglob("other.rings")
    sound = state.read_bytes()
    for path, content, message in [
        (state, sound[:8] + b"\x02" + sound[9:], "version 2"),
        (state, sound[:70], "is damaged"),
        (state, sound[:40] + b"\x01" + sound[41:], "is damaged"),
        (state, b"", "does not describe"),
        (rings, b"\0" * 100, "cut short"),
    ]:
        state.write_bytes(sound)
        path.write_bytes(content)
        done = sillage("crash", shm, status=1)
        assert message in done.stderr and numbers_in(done.stdout) == [0, 1, 2]


def test_scribbled_buffers_do_not_crash_the_recovery(sillage, daemon, puppet, shm):
    start(sillage, shm, "--subbuf-size=4k", create=["--snapshot"])
    puppet()("emit 5000")
    kill(daemon)
    chance = random.Random(5)
    for turn in range(30):
        for path in files_in(shm):
            with open(path, "r+b") as file:
                for _ in range(20 * (path.name != "metadata")):
                    file.seek(chance.randrange(64, 700) if path.suffix == ".state"
                              else chance.randrange(3000))
                    file.write(chance.randbytes(1))
        extract(sillage, shm, f"turn-{turn}")


VERSION_1_METADATA = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; } := u8;
typealias integer { size = 32; align = 8; } := u32;
typealias integer { size = 64; align = 8; } := u64;
trace { major = 1; minor = 8; byte_order = le;
    packet.header := struct { u32 magic; u8 uuid[16]; u32 stream_id; u64 stream_instance_id; }; };
clock { name = monotonic; freq = 1000000000; };
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time64;
typealias integer { size = 24; align = 8; map = clock.monotonic.value; } := time24;
stream { id = 7;
    packet.context := struct { time64 timestamp_begin; time64 timestamp_end; u64 content_size;
        u64 packet_size; u64 packet_seq_num; u64 events_discarded; u32 cpu_id; };
    event.header := struct { u8 id; time24 timestamp; }; };
event { name = "old:tick"; stream_id = 7; id = 0; fields := struct { u32 n; }; };
"""


def test_version_1_of_the_format_is_read(sillage, shm):
    """Users keep these files: this test may never be changed to follow the code."""
    def records(*numbers):
        return b"".join(struct.pack("<II", (100 + n) << 8, n) for n in numbers).ljust(4096, b"\0")

    # One CPU with four lanes, and two sub-buffers with a spare. The third has been opened.
    head = struct.pack("<Q2Q2QII2Q", 7, 0, 0, 106, 2 << 32 | 2 * 4096 + 16, 1, 0, 0, 3)
    marks = struct.pack("<12Q", 0, 0, 0, 0, 101, 2, 1, 16, 104, 5, 1, 24)
    control = (head.ljust(5 * 128, b"\0") + marks).ljust(4096, b"\0")
    data = records(0, 1) + records(2, 3, 4) + records(5, 6)
    header = struct.pack("<8sII16s5I12x", b"SLGRINGS", 1, 7, bytes(16), 1, 4, 4096, 2, 1)
    bookmark = struct.pack("<IIQQQ32x", 0, 8, 100, 1, 1)
    shm.mkdir()
    (shm / "metadata").write_text(VERSION_1_METADATA)
    (shm / "c.rings").write_bytes(control + data.ljust(5 * 3 * 4096, b"\0"))
    (shm / "c.state").write_bytes(header + bookmark.ljust(5 * 64, b"\0"))
    trace = Reading(extract(sillage, shm))
    assert (trace.numbers, trace.lost) == ([2, 3, 4, 5, 6], 1 + 2)
