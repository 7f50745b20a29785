"""Sessions whose trace goes to a real lttng-relayd."""

import json
import re
import shutil
import subprocess

import pytest
from flight import PATIENT, PINNED, WAITS, Reading, numbers_in
from harness import APPS, PATIENCE, SILLAGE, compile_app, pkg_config, wait_until
from kernel_sessions import KernelTrace, do
from kernel_tracing import needs_kernel
from relaying import HOST, Relay, free_ports, start


@pytest.fixture
def relay(sillage, daemon):
    return Relay(sillage)


@pytest.mark.parametrize("channel", ["", "--buffer-ownership=process",
                                     "--buffer-allocation=per-channel"])
def test_the_relay_has_every_event_when_stop_returns(sillage, relay, puppet, channel):
    start(sillage, f"--set-url={relay.url}", *PATIENT, *channel.split())
    first, second = puppet(env=WAITS), puppet(env=WAITS)
    first("emit 3000")
    first.finish()
    second("emit 10 3000")
    stopped = sillage("stop")
    assert "3,010 events" in stopped.stdout and not stopped.stderr
    assert Reading(relay.folder()).numbers == list(range(3010))
    assert relay.url in sillage("status").stdout
    assert "sends its trace to" in sillage("view", status=1).stderr
    do(sillage, "start", "regenerate metadata")
    second("emit 1 3010")
    assert not sillage("destroy").stderr
    assert Reading(relay.folder()).numbers == list(range(3011))


def test_two_urls_and_a_path_over_ipv6(sillage, daemon, puppet):
    try:
        free_ports(1, "::1")
    except OSError:
        pytest.skip("loopback has no IPv6 address")
    relay = Relay(sillage, address="::1")
    start(sillage, f"-C tcp6://[::1]:{relay.control}/a//b/ -D tcp6://[::1]:{relay.data}")
    puppet()("emit 3")
    assert f"in {relay.url}/a/b\n" in sillage("destroy").stdout
    assert Reading(relay.root / HOST / "a/b").numbers == [0, 1, 2]


def test_a_name_that_comes_back_at_once_gets_a_folder_of_its_own(sillage, relay, puppet):
    app = puppet()
    for number in range(3):
        start(sillage, f"--set-url={relay.url}")
        app(f"emit 1 {number}")
        sillage("destroy")
    assert Reading(relay.root).numbers == [0, 1, 2]


def test_the_end_of_the_daemon_sends_the_rest(sillage, daemon, relay, puppet):
    start(sillage, f"--set-url={relay.url}")
    puppet()("emit 3")
    daemon.terminate()
    assert daemon.wait(PATIENCE) == 0
    assert Reading(relay.folder()).numbers == [0, 1, 2]


def test_archives_stand_alone_with_their_losses(sillage, relay, puppet):
    start(sillage, f"--set-url={relay.url}", "--subbuf-size=4k")
    app = puppet(*PINNED)
    app("emit 10")
    first = relay.place(sillage("rotate").stdout)
    assert first.parent == relay.folder() / "archives"
    app("blob 5000")
    app("emit 10 10")
    report = json.loads(sillage("--mi=json", "rotate").stdout)
    where = report["output"]["rotation"]["location"]["relay"]
    assert (where["host"], where["data_port"]) == ("127.0.0.1", relay.data)
    second = Reading(relay.root / where["relative_path"])
    assert (second.numbers, second.lost) == (list(range(10, 20)), 1)
    assert Reading(first).numbers == list(range(10))
    assert not Reading(relay.place(sillage("rotate").stdout)).count
    app("emit 10 20")
    sillage("destroy")
    assert [path.name for path in relay.folder().iterdir()] == ["archives"]
    whole = Reading(relay.folder())
    assert (whole.numbers, whole.lost) == (list(range(30)), 1)


@pytest.mark.parametrize("schedule", ["--timer=5ms", "--size=40k"])
def test_scheduled_rotations_tell_triggers_where_the_archive_is(sillage, relay, puppet, schedule):
    start(sillage, f"--set-url={relay.url}", *PATIENT)
    do(sillage, "add-trigger --name=t --condition=session-rotation-finishes --session=s "
       "--action=notify")
    listener = sillage.spawn(SILLAGE, "listen", "t", stderr=subprocess.STDOUT)
    listener.stdout.readline()
    app, fired = puppet(*PINNED, env=WAITS), 1
    app("emit 1")
    sillage("enable-rotation", schedule)
    for count in range(1, 4):
        app(f"emit 6000 {fired}")
        fired += 6000
        wait_until(lambda: len(list(relay.folder().glob("archives/*"))) >= count)
    url = next(found for line in listener.stdout if (found := re.search(r"net://[^\s\"`]+", line)))
    assert Reading(relay.place(url[0])).count
    sillage("destroy")
    assert Reading(relay.folder()).numbers == list(range(fired))


def test_clear_removes_what_the_relay_has(sillage, relay, puppet):
    start(sillage, f"--set-url={relay.url}", "--subbuf-size=4k")
    app = puppet(*PINNED)
    app("emit 100")
    app("blob 5000")
    do(sillage, "stop", "start", "clear")
    app("emit 5 100")
    assert "5 events" in sillage("destroy").stdout
    trace = Reading(relay.folder())
    assert (trace.numbers, trace.lost) == (list(range(100, 105)), 0)


def test_a_relay_that_forbids_clearing_keeps_everything(sillage, daemon, puppet):
    relay = Relay(sillage, "--disallow-clear")
    start(sillage, f"--set-url={relay.url}")
    puppet()("emit 3")
    assert "--disallow-clear" in sillage("clear", status=1).stderr
    sillage("destroy")
    assert Reading(relay.folder()).numbers == [0, 1, 2]


@pytest.mark.parametrize("count", [0, 3])
def test_what_a_file_ring_removes_is_counted(sillage, relay, puppet, count):
    start(sillage, f"--set-url={relay.url}", *PATIENT, "--tracefile-size=16k",
          f"--tracefile-count={count}")
    puppet(*PINNED, env=WAITS)("emit 20000")
    said = sillage("destroy").stdout
    kept = Reading(relay.folder()).numbers
    assert kept == list(range(20000 - len(kept), 20000)) and (len(kept) < 20000) == bool(count)
    assert f": {len(kept):,} events" in said and (not count or f"{kept[0]:,}" in said)
    assert max(path.stat().st_size for path in relay.folder().rglob("c_*")) <= 16 << 10


def test_snapshots_by_command_and_by_trigger(sillage, relay, puppet):
    start(sillage, f"--snapshot --set-url={relay.url}", "--subbuf-size=4k")
    app = puppet(*PINNED)
    app("emit 5000")
    assert Reading(relay.place(sillage("snapshot", "record").stdout)).is_newest_of(5000)
    small = do(sillage, "snapshot del-output 1", f"snapshot add-output {relay.url}/other -m 16k",
               "snapshot record")
    assert relay.place(small.stdout).parent == relay.root / HOST / "other"
    assert Reading(relay.place(small.stdout)).is_newest_of(5000)
    do(sillage, "add-trigger --condition=event-rule-matches --type=user --name=*:blob "
       f"--action=snapshot-session s --url={relay.url}/fired")
    app("blob 1")
    wait_until(lambda: "n = 4999" in sillage.run("babeltrace2", relay.root / HOST / "fired",
                                                 status=None).stdout)


def read_until(viewer, number):
    lines = []
    while f"n = {number}" not in "".join(lines[-1:]):
        lines.append(viewer.stdout.readline())
        assert lines[-1], viewer.stderr.read()
    return numbers_in("".join(lines))


def test_a_viewer_follows_through_idleness_loss_rotation_and_clearing(sillage, relay, puppet,
                                                                      ring_kind):
    start(sillage, f"--live=20ms --set-url={relay.url}", "--subbuf-size=4k")
    viewer = relay.follow()
    wait_until(relay.has_viewer)
    app = puppet(*PINNED)
    app("emit 3")
    assert read_until(viewer, 2) == [0, 1, 2]
    app("blob 5000")
    app("emit 1 3")
    assert read_until(viewer, 3) == [3]
    sillage("rotate")
    app("emit 1 4")
    assert read_until(viewer, 4) == [4]
    sillage("clear")
    app("emit 1 5")
    assert read_until(viewer, 5) == [5]
    assert "live session" in sillage("regenerate", "metadata", status=1).stderr
    sillage("destroy")
    viewer.kill()
    warnings = viewer.communicate()[1]
    assert Reading.losses_in(warnings) == 1
    assert all("Tracer discarded" in line for line in warnings.splitlines()), warnings


def test_a_viewer_sees_processes_that_come_later(sillage, relay, puppet):
    start(sillage, f"--live=20ms --set-url={relay.url}", "--buffer-ownership=process")
    viewer = relay.follow()
    wait_until(relay.has_viewer)
    for number in range(3):
        puppet()(f"emit 1 {number}")
        assert read_until(viewer, number) == [number]
    sillage("destroy")
    assert Reading(relay.folder()).numbers == [0, 1, 2]


@needs_kernel
def test_the_kernel_streams_live(sillage, relay, caller):
    do(sillage, f"create s --live=20ms --set-url={relay.url}", f"track -k --vpid={caller.pid}",
       "enable-event -k --syscall lseek", "start")
    viewer = relay.follow()
    wait_until(relay.has_viewer)
    caller("seek 3")
    assert any("offset = 2" in line for line in viewer.stdout), viewer.stderr.read()
    archive = relay.place(sillage("rotate").stdout)
    assert KernelTrace(archive / "kernel").offsets == [0, 1, 2]


def test_saved_sessions_keep_their_relays(sillage, relay, puppet):
    start(sillage, f"--live=5ms --set-url={relay.url}")
    do(sillage, f"create t --snapshot --set-url={relay.url}/t", "add-trigger --name=n "
       "--condition=session-rotation-finishes --session=t --action=snapshot-session t "
       f"-C tcp://127.0.0.1:{relay.control} -D tcp://127.0.0.1:{relay.data}",
       "save -o one", "destroy --all", "remove-trigger n")
    shutil.rmtree(relay.root / HOST)
    do(sillage, "load -i one", "save -o two")
    for name in ("s.lttng", "t.lttng"):
        text = (sillage.home / "one" / name).read_text()
        assert text == (sillage.home / "two" / name).read_text()
        assert f"<data_uri>tcp4://127.0.0.1:{relay.data}/</data_uri>" in text
    assert relay.url in sillage("list-triggers").stdout
    assert "<live_timer_interval>5000<" in sillage("--mi=xml", "list").stdout
    app = puppet()
    app("emit 2")
    sillage("load", "s", "-f", "-i", "one", "--override-url=here")
    app("emit 1 2")
    sillage("destroy", "s")
    assert Reading(sillage.home / "here").numbers == [2]
    wait_until(lambda: "n = 1" in sillage.run("babeltrace2", relay.root, status=None).stdout)


def test_the_c_api(sillage, relay):
    program = compile_app(sillage.home / "client", APPS / "remote_control.c",
                          *pkg_config("--cflags", "--libs", "sillage-ctl"))
    host, control, data, path = sillage.run(program, relay.control, relay.data).stdout.split()
    assert f"net://{host}:{control}:{data}" == relay.url
    assert Reading(relay.root / path).numbers == [2]
    for name, number in (("live", 1), ("snapshots", 3), ("moved", 4)):
        assert Reading(relay.folder(name)).numbers == [number]


def test_wrong_outputs_are_refused(sillage, relay):
    for line, cause in [
            ("create -U net://", "needs a host"), ("create -U net://h:70000", "from 1 to 65535"),
            ("create -U net://h:1:2:3", "cannot follow"), ("create -U net://h/a/..", "`..`"),
            ("create -U net://[::1]", "net6://"), ("create -U tcp://h", "another for data"),
            ("create -U net://h:7:7", "of their own"), ("create -C tcp://h", "go together"),
            ("create -C tcp://h -D tcp://i", "same host"), ("create --live -o x", "--live"),
            ("create --live -U file:///x", "write to a folder"),
            (f"create --live --snapshot -U {relay.url}", "snapshot mode"),
            (f"create --live=2h -U {relay.url}", "at most")]:
        assert cause in sillage(*line.split(), status=1).stderr, line
    sillage("create", "-U", relay.url)
    assert "--tracefile-size" in sillage("enable-channel", "-u", "--max-disk-size=9M", "c",
                                         status=1).stderr
