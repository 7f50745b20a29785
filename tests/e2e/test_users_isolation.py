"""What one user's apps and clients do wrong stays with that user."""

import os
import re
import select
import struct
from pathlib import Path

import pytest
from harness import PATIENCE, ROOT, Puppet, Trace, wait_until
from users import needs_root, numbers_by_user

pytestmark = needs_root

VERSION = int(re.search(r"define PLAN_VERSION (\d+)",
                        (ROOT / "src/protocol/plan.h").read_text())[1])
FEW_DESCRIPTORS = ["prlimit", "--nofile=400"]


def event_class(name):
    body = struct.pack("I", 13) + name.encode() + b"\0\0" + struct.pack("I", 0)
    return struct.pack("I", len(body)) + body


def plan_request(names, token=1, unplanned=0):
    classes = b"".join(map(event_class, names))
    return struct.pack("4sIQQQII32x", b"Sill", VERSION, token, unplanned, 0, len(names),
                       len(classes)) + classes


def is_answered(user, request):
    with user.connect("apps") as client:
        try:
            client.sendall(request)
            answer = b"".join(iter(lambda: client.recv(1 << 16), b""))
        except ConnectionError:
            return False
    return answer.startswith(b"Sill")


def is_closed(client):
    return bool(select.select([client], [], [], 0)[0])


def assert_traced_whole(machine, user, output):
    user.emit(100)
    assert "Warning" not in machine.root("stop").stderr
    assert Trace(output / f"ust/uid/{user.uid}").integers("n") == list(range(100))


@pytest.mark.parametrize("seed, mode", enumerate(["--discard", "--overwrite"]))
def test_scribbler_leaves_the_daemon_alive_and_other_users_streams_whole(machine, seed, mode):
    root, joe = machine.root, machine.joe
    machine.start()
    small = ["--subbuf-size=16k", "--num-subbuf=8"]
    root.start_session(*small, name="ring", create=["--snapshot", f"--output={root.files}/ring"])
    output = root.start_session(*small, mode, "--switch-timer=5000")
    root("add-map-channel", "-t", "user", "m")
    root("add-trigger", "--condition=event-rule-matches", "--type=user", "--name=test:tick",
         "--capture=n", "--action=notify", "--action=incr-map-value", "--session=s", "--channel=m",
         "--type=user", "--key=ticks")
    honest = joe.puppet()
    honest("emit 1000")
    scribbler = Puppet(machine.eve.spawn(machine.app("scribbler"), seed))
    assert scribbler.answer() >= 6
    for step in range(1, 4):
        honest(f"emit 1000 {step * 1000}")
        for words in ["rotate"], ["status"], ["show-maps"], ["list-triggers"]:
            root(*words)
    root("snapshot", "record", "-s", "ring")
    assert re.search(r"\b4,?000\b", root("show-maps", "--per=owner").stdout)
    root("destroy", "--all")
    scribbler.finish()
    for folder in output, root.files / "ring":
        parts = list(folder.glob(f"**/uid/{joe.uid}"))
        trace = Trace(*parts)
        assert trace.integers("n") == list(range(4000)) and not trace.lost


@pytest.mark.parametrize("allocation", ["per-cpu", "per-channel"])
def test_scribbler_with_buffers_of_its_own_spares_its_users_other_apps(machine, allocation):
    eve = machine.eve
    eve.start_daemon()
    output = eve.start_session("--buffers-pid", f"--buffer-allocation={allocation}",
                               "--subbuf-size=16k", "--switch-timer=5000")
    scribbler = Puppet(eve.spawn(machine.app("scribbler"), 3))
    assert scribbler.answer() >= 2
    eve.emit(1000)
    scribbler.finish()
    eve("destroy")
    assert Trace(*output.glob("ust/pid/puppet-*")).integers("n") == list(range(1000))


def test_app_cannot_keep_commands_from_waking_its_consumer(machine):
    """Without a wake-up each command would take a second."""
    root = machine.root
    machine.start()
    root.start_session(create=["--no-output", "--clock=monotonic"])
    Puppet(machine.eve.spawn(machine.app("scribbler"), 0, "misdirect")).answer()
    root.run("sh", "-ec", f'for i in $(seq {2 * PATIENCE}); do "$0" status; done', root.program[0])


def test_unfinished_requests_end_only_their_users_own(machine):
    machine.start(before=FEW_DESCRIPTORS)
    output = machine.root.start_session()
    request = plan_request(["slow:one"])
    slow = machine.joe.connect("apps")
    slow.sendall(request[:-1])
    idle = [machine.eve.connect("apps") for _ in range(500)]
    wait_until(lambda: sum(map(is_closed, idle)) >= 475)
    slow.sendall(request[-1:])
    assert slow.recv(4) == b"Sill"
    assert_traced_whole(machine, machine.joe, output)


def test_one_users_processes_do_not_take_all_descriptors(machine):
    machine.start(before=FEW_DESCRIPTORS)
    output = machine.root.start_session()
    apps = [machine.eve.puppet() for _ in range(60)]
    for app in apps:
        app("emit 1")
    watched = [path for path in Path(f"/proc/{machine.daemon.pid}/fd").iterdir()
               if "pidfd" in str(path.resolve())]
    assert len(watched) == 400 // 8
    assert_traced_whole(machine, machine.joe, output)
    assert len(Trace(output / f"ust/uid/{machine.eve.uid}").lines) == 60


def test_one_users_processes_leave_buffers_for_the_others(machine):
    machine.start(before=FEW_DESCRIPTORS)
    output = machine.root.start_session("--buffers-pid", "--subbuf-size=4k")
    for user in [machine.eve] * 10 + [machine.joe]:
        user.puppet()("emit 1")
    assert "Warning" not in machine.root("stop").stderr
    assert len(os.listdir(output / "ust/pid")) == 400 // 64 + 1
    assert numbers_by_user(output, Trace) == {machine.eve.uid: [0] * (10 - 400 // 64)}


def test_classes_of_one_user_leave_room_for_the_others(machine):
    eve, log = machine.eve, machine.base / "log"
    machine.start(stderr=log.open("w"))
    assert not is_answered(eve, plan_request(["a:b"] * 16385))
    batches = ([f"p{batch}:{'e' * 200}{n}" for n in range(16000)] for batch in range(8))
    assert [is_answered(eve, plan_request(names)) for names in batches] == [True] * 4 + [False] * 4
    for _ in range(50):
        assert not is_answered(eve, plan_request(["one:more" + "e" * 200]))
    assert is_answered(machine.joe, plan_request(["one:more"]))
    lines = log.read_text().splitlines()
    assert f"user {eve.uid} have described too many" in lines[1] and len(lines) == 17
    assert_traced_whole(machine, machine.joe, machine.root.start_session())


def test_app_that_gives_up_is_called_back_on_its_own_users_board(machine):
    eve, joe = machine.eve, machine.joe
    machine.start()
    for user in eve, joe:
        user.emit(1)
    before = {user: (user.folder / "board").read_bytes() for user in (eve, joe, machine.root)}
    eve.connect("apps").close()
    for user in eve, machine.root:
        wait_until(lambda: (user.folder / "board").read_bytes() != before[user])
    assert (joe.folder / "board").read_bytes() == before[joe]


def test_false_count_of_missed_events_cannot_hide_a_true_one(machine):
    machine.start()
    machine.root.start_session()
    assert is_answered(machine.joe, plan_request([], unplanned=5))
    assert is_answered(machine.eve, plan_request([], unplanned=2**64 - 5))
    assert "Warning" in machine.root("stop").stderr


def test_users_daemon_answers_no_other_user(machine):
    machine.joe.start_daemon()
    (machine.joe.folder / "apps").chmod(0o666)
    machine.root.folder.symlink_to(machine.joe.folder)
    os.lchown(machine.root.folder, 0, 0)
    assert is_answered(machine.joe, plan_request(["a:b"]))
    assert not is_answered(machine.eve, plan_request(["a:b"]))


def test_member_has_a_share_of_connections(machine):
    machine.start()
    clients = [machine.ada.connect("control") for _ in range(65)]
    assert b"already has 64 requests" in clients[-1].recv(999)
    machine.bob("create", "s")


def test_member_has_a_share_of_triggers(machine):
    machine.start()
    machine.ada("add-trigger", "--name=t", "--condition=event-rule-matches", "--type=user",
                "--name=a:b", "--action=notify")
    machine.ada("create", "s")
    machine.ada("save", "s", "--output-path=.")
    path = machine.ada.files / "s.lttng"
    before, trigger, after = re.split("(<trigger>.*</trigger>)", path.read_text(), flags=re.S)
    many = "".join(trigger.replace(">t<", f">t{n}<") for n in range(8192))
    path.write_text(before + many + after)
    done = machine.ada("load", "--force", f"--input-path={path}", status=1)
    assert "at most 8,192 triggers" in done.stderr
    machine.root("load", "--force", f"--input-path={path}")


def test_member_has_a_share_of_memory(machine):
    machine.start()
    machine.ada("create", "s")
    errors = (machine.ada("enable-channel", "-u", "--subbuf-size=128M", "--num-subbuf=4", f"c{n}",
                          status=None).stderr for n in range(1000))
    assert f"user {machine.ada.uid} would take" in next(filter(re.compile("Error").match, errors))
    machine.bob.start_session(name="bobs")


def test_fifo_in_a_members_trace_keeps_nobody_waiting(machine):
    ada = machine.ada
    machine.start()
    output = ada.start_session()
    folder = output / f"ust/uid/{ada.uid}/64-bit"
    ada.run("mkdir", "-p", folder)
    ada.run("mkfifo", *(folder / f"c_{cpu}" for cpu in range(os.cpu_count())))
    ada.emit(1)
    assert str(folder) in ada("stop", status=None).stderr
    assert_traced_whole(machine, machine.joe, machine.root.start_session(name="roots"))


def ask(user, body):
    client = user.connect("control")
    client.sendall(b"SLGC" + struct.pack("II", 1, len(body)) + body)
    return client.recv(999)


def test_member_has_a_share_of_listeners_and_sessions(machine):
    machine.start()
    listen = b"command\0listen\0\0"
    create = b"command\0create-session\0session\0name\0%d\0\0\0"
    for number in range(64):
        assert b"error" not in ask(machine.ada, listen) + ask(machine.ada, create % number)
    assert b"at most 64" in ask(machine.ada, listen)
    assert b"at most 64" in ask(machine.ada, create % 64)
    assert b"error" not in ask(machine.bob, listen) + ask(machine.bob, create % 64)
