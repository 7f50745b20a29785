"""The sessions that a daemon loads as it starts."""

import os
import signal
import subprocess

import pytest
from harness import PATIENCE, SILLAGE, Trace, wait_until
from saving import make_counting_session, names_in

AUTO = ".lttng/sessions/auto"


@pytest.fixture(autouse=True)
def saved(sillage):
    """Leaves a started session `s` in the `auto` folder and a session `other` in `elsewhere`."""
    daemon = sillage.start_daemon()
    make_counting_session(sillage)
    sillage("enable-rotation", "--timer=20ms")
    sillage("start")
    sillage("save", "-o", AUTO)
    sillage("create", "other")
    sillage("save", "other", "--no-triggers", "-o", "elsewhere")
    sillage("destroy", "--all")
    daemon.terminate()
    daemon.wait(PATIENCE)


def test_the_auto_folder_is_recording_once_the_daemon_is_ready(sillage, app):
    archives = set(sillage.home.glob("trace-s/archives/*"))
    daemon = sillage.spawn(SILLAGE, "daemon", "--pidfile=pid", stderr=subprocess.DEVNULL)
    wait_until((sillage.home / "pid").exists)
    sillage.run("taskset", "-c", "0", app("puppet"), "emit 3")
    # No command has woken the daemon, and its schedule runs all the same.
    wait_until(lambda: set(sillage.home.glob("trace-s/archives/*")) - archives)
    assert names_in(sillage, "list-triggers") == ["count"]
    daemon.terminate()
    assert daemon.wait(PATIENCE) == 0
    assert Trace(sillage.home / "trace-s").integers("n") == [0, 1, 2]


def test_a_wrong_file_in_the_auto_folder_is_a_warning(sillage):
    (sillage.home / AUTO / "a.lttng").write_text("\n<sessions>")
    launcher = sillage.home / "launcher"
    launcher.write_text(f'#!/bin/sh\nexec {SILLAGE} daemon --pidfile=pid "$@"\n')
    launcher.chmod(0o755)
    try:
        assert "auto/a.lttng:2: " in sillage(f"--sessiond-path={launcher}", "create", "new").stderr
        assert names_in(sillage, "list") == ["new", "s"]
    finally:
        os.kill(int((sillage.home / "pid").read_text()), signal.SIGTERM)
        wait_until(lambda: not (sillage.home / "pid").exists())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_the_auto_folder_of_another_user_is_not_loaded(sillage):
    os.chown(sillage.home / AUTO, 65534, 65534)
    sillage.start_daemon()
    assert names_in(sillage, "list") == []


def test_load_takes_the_place_of_the_auto_folder_and_must_succeed(sillage):
    (sillage.home / "a.lttng").write_text("<sessions/>")
    assert "a.lttng:1: " in sillage("daemon", "--daemonize", "--load=a.lttng", status=1).stderr
    sillage.start_daemon("--load=elsewhere")
    assert names_in(sillage, "list") == ["other"]
