"""The daemon's life, and how it treats clients that misbehave."""

import os
import re
import select
import signal
import socket
import struct
from pathlib import Path

import pytest
from harness import PATIENCE, SANITIZE, SILLAGE, Instance, wait_until

CREATE = b"command\0create-session\0session\0name\0"


def folder_of(sillage):
    return next(sillage.home.glob(".sillage-*"))


def connect(sillage):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(PATIENCE)
    folder = os.open(folder_of(sillage), os.O_PATH)  # The whole path may not fit an address.
    try:
        client.connect(f"/proc/self/fd/{folder}/control")
    finally:
        os.close(folder)
    return client


def message(body, version=1, size=None):
    return b"SLGC" + struct.pack("II", version, len(body) if size is None else size) + body


def reply_of(client):
    with client, client.makefile("rb") as stream:
        return stream.read(struct.unpack("4xII", stream.read(12))[1])


def ask(sillage, data):
    client = connect(sillage)
    client.sendall(data)
    return reply_of(client)


def daemon_pid(sillage):
    with connect(sillage) as client:
        return struct.unpack("3i", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]


def end(pid):
    handle = os.pidfd_open(pid)
    os.kill(pid, signal.SIGTERM)
    assert select.select([handle], [], [], PATIENCE)[0]
    os.close(handle)


@pytest.fixture
def detached(sillage):
    """An instance whose daemon is no child of the test, and is ended after it."""
    yield sillage
    if sillage("list", status=None).returncode == 0:
        end(daemon_pid(sillage))


def test_create_starts_a_daemon_that_keeps_nothing_of_its_caller(detached):
    with open(detached.home / "held", "w") as held:
        detached("create", "s", pass_fds=[held.fileno()])
    pid = daemon_pid(detached)
    process = Path(f"/proc/{pid}")
    assert [os.readlink(process / f"fd/{fd}") for fd in range(3)] == ["/dev/null"] * 3
    assert detached.home / "held" not in [link.resolve() for link in (process / "fd").iterdir()]
    assert os.readlink(process / "cwd") == "/" and os.getsid(pid) == pid
    assert (process / "comm").read_text() == "sillage\n"


def test_racing_creates_share_one_daemon(detached):
    racers = [detached.spawn(SILLAGE, "create") for _ in range(8)]
    assert [racer.wait(PATIENCE) for racer in racers] == [0] * 8
    assert detached("list").stdout.count("Recording session") == 8


def test_create_says_why_its_daemon_did_not_start(sillage):
    done = sillage("create", "--no-output", env={"SILLAGE_HOME": "missing/home"}, status=1)
    assert "the daemon did not start: cannot create the folder" in done.stderr
    assert "cannot run ./nope" in sillage("--sessiond-path=./nope", "create", status=1).stderr


def test_create_starts_the_daemon_that_it_is_given(detached):
    script = detached.home / "launcher"
    script.write_text(f'#!/bin/sh\nexec "{SILLAGE}" daemon --pidfile=pid "$@"\n')
    script.chmod(0o755)
    detached(f"--sessiond-path={script}", "create")
    assert int((detached.home / "pid").read_text()) == daemon_pid(detached)


@pytest.mark.parametrize("option", ["--daemonize", "--background"])
def test_detached_daemon_is_ready_when_the_command_returns(detached, option):
    log, pidfile = detached.home / "log", detached.home / "pid"
    with log.open("w") as console:
        detached("daemon", option, "-v", "--pidfile=pid", stdout=console, stderr=console)
    detached("list")
    assert ("list-sessions" in log.read_text()) == (option == "--background")
    end(int(pidfile.read_text()))
    assert not pidfile.exists()


def test_sig_parent_signals_once_ready(sillage):
    script = """trap '"$0" list; code=$?; kill $!; wait $!; exit $code' USR1
                "$0" daemon --sig-parent --spawn-consumers & wait; exit 9"""
    assert "no session" in sillage.run("bash", "-c", script, SILLAGE).stdout


@pytest.mark.parametrize("options", [[], ["--daemonize"]])
def test_second_daemon_is_refused_and_harms_nothing(sillage, daemon, options):
    done = sillage("daemon", "--pidfile=pid", *options, status=1)
    assert f"already running, as process {daemon.pid}" in done.stderr
    assert daemon_pid(sillage) == daemon.pid and not (sillage.home / "pid").exists()


def test_daemon_that_cannot_write_its_pid_file_ends(sillage):
    (sillage.home / "link").symlink_to("elsewhere")
    assert "nowhere/pid" in sillage("daemon", "--pidfile=nowhere/pid", status=1).stderr
    assert "not a file" in sillage("daemon", "--pidfile=link", status=1).stderr
    assert "no daemon" in sillage("list", status=1).stderr


def test_folder_that_others_can_write_to_is_refused(sillage, daemon):
    folder_of(sillage).chmod(0o777)
    for command in "list", "daemon":
        assert "you alone can write to" in sillage(command, status=1).stderr


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_signal_ends_the_daemon_even_with_a_stalled_client(sillage, daemon, ending):
    sillage.start_session()
    with connect(sillage):
        daemon.send_signal(ending)
        assert daemon.wait(PATIENCE) == 0
    assert not (folder_of(sillage) / "control").exists()


def test_daemon_restarts_after_sigkill(detached):
    daemon = detached.start_daemon()
    detached.start_session(name="old")
    daemon.kill()
    daemon.wait()
    assert "no daemon" in detached("list", status=1).stderr
    detached("create", "new")
    assert re.findall("session `(.*)`", detached("list").stdout) == ["new"]


def test_create_outlives_a_daemon_that_is_stopping(detached):
    daemon = detached.start_daemon()
    detached.start_session()
    daemon.terminate()
    wait_until(lambda: not (folder_of(detached) / "control").exists())
    detached("create", "next")
    assert daemon.wait(PATIENCE) == 0


def test_home_may_be_longer_than_a_socket_address(tmp_path):
    sillage = Instance(tmp_path / ("long" * 40))
    sillage.home.mkdir()
    try:
        sillage.start_daemon()
        sillage.start_session()
    finally:
        sillage.close()


def test_daemon_raises_its_descriptor_limit_and_works_without_a_console(sillage):
    daemon = sillage.spawn("sh", "-c", 'ulimit -Sn 64; exec "$0" daemon <&- >&- 2>&-', SILLAGE)
    wait_until(lambda: sillage("list", status=None).returncode == 0)
    limits = Path(f"/proc/{daemon.pid}/limits").read_text()
    assert re.search(r"Max open files +(\d+) +\1 ", limits)
    daemon.terminate()
    assert daemon.wait(PATIENCE) == 0


def test_wrong_messages_get_an_error(sillage, daemon):
    channel = b"channels\0\1\0\0\0name\0c\0\0"
    sillage("create", "s")
    before = sillage("list", "s").stdout
    for data, cause in [
        (b"GET / HTTP/1.1\r\n\r\n", b"not in Sillage's control protocol"),
        (message(b"\0", version=99), b"version 99"),
        (message(b"", size=0xffffffff), b"limit of 32.00 MiB"),
        (message(b""), b"cut short"),
        (message(b"command\0dance\0\0"), b"`dance` is not a known command"),
        (message(b"command\0start-session\0\0"), b"names no session"),
        (message(b"command\0create-session\0\0"), b"must hold a session"),
        (message(CREATE + b"../t\0\0\0"), b"cannot hold `/`"),
        (message(CREATE + b"t\0output_path\0here\0\0\0"), b"must be absolute"),
        (message(b"command\0enable-channels\0session_name\0s\0" + channel + b"\0"), b"not 0"),
    ]:
        assert cause in ask(sillage, data)
    assert sillage("list", "s").stdout == before and sillage("list").stdout == before


def test_client_cannot_choose_the_state_of_a_session(sillage, daemon):
    assert b"error" not in ask(sillage, message(CREATE + b"t\0active\0output_error\0x\0\0\0"))
    done = sillage("list", "t")
    assert done.stdout.startswith("◼") and done.stderr == ""


def test_stalled_and_departed_clients_hold_up_nobody(sillage, daemon):
    request = message(b"command\0list-sessions\0\0")
    silent, slow = connect(sillage), connect(sillage)
    slow.sendall(request[:-1])
    for size in range(len(request) + 1):
        with connect(sillage) as departing:
            departing.sendall(request[:size])
    assert b"error" not in ask(sillage, request)
    slow.sendall(request[-1:])
    assert b"error" not in reply_of(slow)
    with silent:
        assert silent.recv(1) == b""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_is_refused_even_through_an_open_socket(sillage, daemon):
    (folder_of(sillage) / "control").chmod(0o666)
    script = ("import os, socket; os.setuid(65534); client = socket.socket(socket.AF_UNIX);"
              "client.connect('control'); print(client.recv(999))")
    done = sillage.run("/usr/bin/python3", "-c", script, cwd=folder_of(sillage))
    assert "can control this daemon" in done.stdout


def test_many_commands_leave_the_daemon_small(sillage, daemon):
    def descriptors():
        return len(os.listdir(f"/proc/{daemon.pid}/fd"))

    before = descriptors()
    for _ in range(1000):
        assert b"error" not in ask(sillage, message(CREATE + b"t\0\0\0"))
        assert b"error" not in ask(sillage, message(b"command\0destroy-session\0"
                                                    b"session_name\0t\0\0"))
    wait_until(lambda: descriptors() <= before)
    status = Path(f"/proc/{daemon.pid}/status").read_text()
    assert SANITIZE or int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) < 8 * 1024
