"""Relays that stop, die, are missing or talk nonsense."""

import re
import struct
import subprocess

import pytest
from flight import PINNED, WAITS, Reading
from harness import PATIENCE, SILLAGE, freeze, thaw, wait_until
from relaying import (CLOSE_CHUNK, CREATE_SESSION, DATA_PENDING, HOST, OK, VERSION, Relay, StandIn,
                      prepare, start, with_path)


@pytest.fixture
def hasty(sillage):
    """A daemon that gives up on a silent relay soon."""
    return sillage.start_daemon(env={"LTTNG_NETWORK_SOCKET_TIMEOUT": "1000"})


def count(pattern, text):
    return sum(int(number.replace(",", "")) for number in re.findall(pattern, text))


def books(done):
    """What `stop` or `destroy` says was stored, lost, and not yet confirmed."""
    return (count(r": ([\d,]+) events?, ", done.stdout), count(r"lost ([\d,]+) event", done.stderr),
            count(r"confirm ([\d,]+) more", done.stderr))


def test_a_stopped_relay_holds_up_nothing_and_its_losses_are_exact(sillage, daemon, puppet):
    relay = Relay(sillage)
    start(sillage, f"--set-url={relay.url}", "--subbuf-size=64k", "--blocking-timeout=inf")
    app = puppet(*PINNED, env=WAITS)
    app("emit 1")
    freeze(relay.process)
    for _ in range(1000):
        app("blob 60000")
    stop = sillage.spawn(SILLAGE, "stop", "s", stderr=subprocess.PIPE)
    wait_until(lambda: "inactive" in sillage("list", "s").stdout.lower())
    other = sillage.start_session(name="other")
    app("emit 2")
    sillage("destroy", "other")
    assert Reading(other).numbers == [0, 1]
    thaw(relay.process)
    assert "did not keep up" in stop.communicate()[1]
    sillage("start", "s")
    app("emit 1")
    stored, lost, waiting = books(sillage("destroy", "s"))
    assert lost and not waiting and stored + lost == 1002
    counted = sillage.run("babeltrace2", relay.folder(), "-c", "sink.utils.counter").stdout
    assert count(r"(\d+) Event messages", counted) == stored
    viewed = sillage("view", "--event=*:tick", relay.folder())
    assert Reading.losses_in(viewed.stderr) == lost


def test_what_a_dead_relay_never_confirmed_is_lost_and_start_reconnects(sillage, daemon, puppet):
    relay = Relay(sillage)
    start(sillage, f"--set-url={relay.url}/p", "--subbuf-size=4k", "--blocking-timeout=inf")
    app = puppet(*PINNED, env=WAITS)
    app("emit 100")
    sillage("stop")
    sillage("start")
    freeze(relay.process)
    app("emit 5000 100")
    relay.kill()
    app("emit 5000 5100")
    stopped = sillage("stop")
    assert books(stopped) == (100, 10000, 0) and "lost the relay" in stopped.stderr
    assert Reading(relay.root / HOST / "p").numbers == list(range(100))
    assert "Connection refused" in sillage("start", status=1).stderr
    assert relay.start()
    sillage("start")
    app("emit 7")
    assert books(sillage("destroy")) == (107, 10000, 0)
    again = Reading(relay.folder("p"))
    assert again.numbers == list(range(7))
    assert Reading(relay.root / HOST / "p").numbers == list(range(100))


def test_a_relay_that_never_confirms_is_given_up(sillage, hasty, puppet):
    start(sillage, f"--set-url={StandIn({DATA_PENDING: struct.pack('>I', 1)}).url}")
    puppet()("emit 10")
    done = sillage("destroy")
    assert books(done) in ((0, 10, 0), (0, 0, 10))
    hasty.terminate()
    assert hasty.wait(PATIENCE) == 0


def test_a_silent_relay_fails_the_start(sillage, hasty):
    prepare(sillage, f"--set-url={StandIn({VERSION: b''}).url}")
    assert "answer" in sillage("start", status=1).stderr
    assert "inactive" in sillage("list", "s").stdout.lower()


@pytest.mark.parametrize("replies, cause", [
    ({VERSION: b"HTTP/1.1 400 Bad Request"}, "not an lttng-relayd"),
    ({VERSION: struct.pack(">II", 2, 10)}, "its version is 2.10"),
    ({CREATE_SESSION: bytes(16)}, "could not create the session"),
    ({CREATE_SESSION: bytes(8) + OK + b"\xff" * 4}, "a path of 4294967295 bytes"),
])
def test_wrong_greetings_are_refused(sillage, daemon, replies, cause):
    prepare(sillage, f"--set-url={StandIn(replies).url}")
    assert cause in sillage("start", status=1).stderr


@pytest.mark.parametrize("path", [b"a\x1b[2Jb", b"../x", b"\xff"])
def test_a_wrong_path_is_never_shown(sillage, daemon, path):
    start(sillage, f"--set-url={StandIn({CLOSE_CHUNK: with_path(path)}).url}")
    assert "it sent a path that is not text" in sillage("rotate", status=1).stderr


def test_ctf_2_needs_a_relay_of_2_15(sillage, daemon):
    old, new = StandIn({VERSION: struct.pack(">II", 2, 14)}), StandIn({})
    prepare(sillage, f"--set-url={old.url} --trace-format=ctf-2")
    assert "CTF 2 needs 2.15" in sillage("start", status=1).stderr
    sillage("destroy")
    start(sillage, f"--set-url={new.url} --trace-format=ctf-2")
    assert new.requests[CREATE_SESSION][59:] == struct.pack(">I", 2) + f"s\0{HOST}\0\0".encode()


def test_a_snapshot_that_cannot_be_sent_fails(sillage, daemon):
    start(sillage, f"--snapshot --set-url={StandIn({CREATE_SESSION: bytes(16)}).url}")
    assert "cannot send a snapshot" in sillage("snapshot", "record", status=1).stderr
