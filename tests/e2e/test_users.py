"""Root's daemon beside those of other users, and the tracing group."""

import grp
import os
import re
import stat
import subprocess

import pytest
from harness import PATIENCE, Trace, wait_until
from users import GROUP, User, needs_root, numbers_by_user

pytestmark = needs_root


def sessions_of(user, *options):
    return sorted(re.findall("session `(.*?)`", user(*options, "list").stdout))


def assert_all_belong_to(user, folder):
    paths = [folder, *folder.rglob("*")]
    assert len(paths) > 3
    for path in paths:
        status = path.lstat()
        assert (status.st_uid, status.st_gid) == (user.uid, user.uid), path
        assert not status.st_mode & stat.S_IRWXO, path


def test_root_traces_every_user_beside_their_own_daemons(machine):
    root, eve, joe = machine.root, machine.eve, machine.joe
    early = eve.puppet()
    early("emit 1 99")
    machine.start()
    eve.start_daemon()
    everybodys, own = root.start_session(), eve.start_session()
    early("emit 2 10")
    joe.emit(2, 20)
    root.emit(2, 30)
    root("destroy")
    early("emit 1 12")
    eve("destroy")
    assert numbers_by_user(everybodys, Trace) == {eve.uid: [10, 11], joe.uid: [20, 21], 0: [30, 31]}
    assert numbers_by_user(own, Trace) == {eve.uid: [10, 11, 12]}


def test_user_without_a_folder_is_traced_whatever_the_umask_of_the_daemon(machine):
    machine.home.chmod(0o755)
    machine.start(umask=0o077)
    app = machine.eve.puppet()
    app("emit 1 99")
    output = machine.root.start_session()
    app("emit 2")
    machine.root("destroy")
    assert numbers_by_user(output, Trace) == {machine.eve.uid: [0, 1]}


def test_member_reaches_roots_daemon_first_and_others_never(machine):
    root, ada, eve = machine.root, machine.ada, machine.eve
    ada.start_daemon()
    ada("create", "own")
    machine.start()
    ada("--no-sessiond", "create", "shared")
    assert sessions_of(ada) == sessions_of(root) == ["shared"]
    assert sessions_of(ada, f"--group={GROUP + 1}") == ["own"]
    assert "no daemon" in eve("list", status=1).stderr
    with pytest.raises(PermissionError):
        eve.connect("control")
    (root.folder / "control").chmod(0o666)
    assert f"members of group {GROUP}".encode() in eve.connect("control").recv(999)
    machine.daemon.kill()
    machine.daemon.wait()
    assert sessions_of(ada) == ["own"]


def test_group_is_tracing_by_default(machine):
    groups = [group.gr_gid for group in grp.getgrall() if group.gr_name == "tracing"]
    if not groups:
        pytest.skip("this machine has no group `tracing`")
    machine.root.start_daemon()
    User(machine, 64005, *groups).run(machine.programs / "sillage", "-n", "create", "s")
    assert sessions_of(machine.root) == ["s"]
    assert "no daemon" in machine.ada("list", status=1).stderr


@pytest.mark.parametrize("words", [["--group=no-such", "list"], ["daemon", "--group=no-such"]])
def test_unknown_group_is_named(machine, words):
    assert "there is no group `no-such`" in machine.root(*words, status=1).stderr


def test_session_is_for_its_owner_and_root(machine):
    root, ada, bob = machine.root, machine.ada, machine.bob
    machine.start()
    output = ada.start_session(name="adas")
    bob("create", "bobs")
    assert [sessions_of(user) for user in (ada, bob, root)] == [["adas"], ["bobs"],
                                                                ["adas", "bobs"]]
    for words in (["list", "adas"], ["stop", "adas"], ["destroy", "adas"], ["rotate", "adas"],
                  ["clear", "adas"], ["show-maps", "-s", "adas"],
                  ["disable-event", "-u", "-a", "-c", "c", "-s", "adas"]):
        assert "session `adas` is another user's" in bob(*words, status=1).stderr
    assert "another user has a session named `adas`" in bob("create", "adas", status=1).stderr
    assert "adas`" not in bob("create", "x", f"--output={output}", status=1).stderr
    bob("destroy", "--all")
    machine.eve.emit(3)
    ada("stop")
    assert Trace(output).integers("n") == [0, 1, 2]
    root("destroy", "adas")


def test_triggers_are_for_their_owner_and_root(machine):
    root, ada, bob = machine.root, machine.ada, machine.bob
    machine.start()
    ada.start_session(name="adas")
    on_tick = ["--condition=event-rule-matches", "--type=user", "--name=test:tick"]
    ada("add-trigger", "--name=t", *on_tick, "--action=notify")
    done = bob("add-trigger", "--name=t", *on_tick, "--action=stop-session", "adas")
    assert "is another user's" in done.stderr
    assert "stop session" not in ada("list-triggers").stdout
    assert root("list-triggers").stdout.count("name: t\n") == 2
    assert "only root" in bob("remove-trigger", f"--owner-uid={ada.uid}", "t", status=1).stderr
    machine.eve.emit(1)
    wait_until(lambda: "is another user's" in bob("list-triggers").stdout)
    ada("stop")


def test_notifications_are_for_the_triggers_owner_and_root(machine):
    root, ada, bob = machine.root, machine.ada, machine.bob
    machine.start()
    for user, name in (ada, "adas"), (bob, "bobs"):
        user("add-trigger", f"--name={name}", "--condition=event-rule-matches", "--type=user",
             "--name=test:tick", "--action=notify")
    listeners = [user.spawn(*user.program, "listen", "--limit=4", stderr=subprocess.PIPE)
                 for user in (ada, bob, root)]
    for listener in listeners:
        assert listener.stderr.readline().startswith("Listening")
    machine.eve.emit(4)
    heard = [set(re.findall("adas|bobs", listener.stdout.read())) for listener in listeners]
    assert heard == [{"adas"}, {"bobs"}, {"adas", "bobs"}]


def test_member_saves_its_own_sessions_and_loads_with_its_own_rights(machine):
    root, ada, bob = machine.root, machine.ada, machine.bob
    machine.start()
    root.start_session(name="roots")
    output = ada.start_session(name="adas")
    ada("save", "--all", "--output-path=.")
    assert [path.name for path in ada.files.glob("*.lttng")] == ["adas.lttng"]
    load = ["load", "--force", f"--input-path={machine.publish(ada.files / 'adas.lttng')}"]
    assert "is another user's" in bob(*load, status=1).stderr
    assert "is another user's" in ada(*load, "adas", "--override-name=roots", status=1).stderr
    ada("destroy")
    assert "Permission denied" in bob(*load, status=1).stderr
    ada(*load)
    machine.eve.emit(1)
    ada("destroy", "adas")
    assert_all_belong_to(ada, output)


def test_files_are_the_owners_whoever_asks_for_them(machine):
    root, ada = machine.root, machine.ada
    machine.start()
    output = ada.start_session("--tracefile-size=4k", "--tracefile-count=2", "--subbuf-size=4k")
    ada.start_session(name="ring", create=["--snapshot", f"--output={ada.files}/snapshots"])
    for user in machine.eve, root:
        user.emit(2000)
    root("rotate", "s")
    root("snapshot", "record", "-s", "ring")
    root("add-trigger", "--condition=event-rule-matches", "--type=user", "--name=test:tick",
         "--action=rotate-session", "s")
    machine.joe.emit(1)
    wait_until(lambda: len(list(output.glob("archives/*"))) == 2)
    machine.daemon.terminate()
    assert machine.daemon.wait(PATIENCE) == 0
    assert_all_belong_to(ada, output)
    assert_all_belong_to(ada, ada.files / "snapshots")
    assert len(Trace(ada.files / "snapshots").lines) == 4000


def test_owner_has_the_rights_of_its_groups_and_no_more(machine):
    ada, bob = machine.ada, machine.bob
    machine.start()
    team = machine.base / "team"
    team.mkdir()
    team.chmod(0o770)
    os.chown(team, 0, 7)
    for option in "--output", "--shm-path":
        assert "Permission denied" in ada("create", f"{option}={team}/a", status=1).stderr
    ada.start_session(name="ring", create=["--snapshot"])
    for user in ada, machine.root:
        done = user("snapshot", "record", "-s", "ring", f"{team}/a", status=1)
        assert "Permission denied" in done.stderr
    bob.start_session(create=[f"--output={team}/b"])
    machine.eve.emit(1)
    bob("destroy")
    assert os.listdir(team) == ["b"] and Trace(team).integers("n") == [0]


def test_link_in_a_trace_leads_nowhere_that_its_owner_cannot_go(machine):
    ada, closed = machine.ada, machine.root.files
    machine.start()
    (closed / "uid").mkdir()
    (closed / "uid/kept").touch()
    output = ada.start_session()
    ada.run("ln", "-s", closed, output / "ust")
    machine.eve.emit(1)
    assert "Permission denied" in ada("stop", status=None).stderr
    ada("clear", status=None)
    assert sorted(path.name for path in closed.rglob("*")) == ["kept", "pid", "uid"]


def test_members_buffers_on_disk_are_only_those_of_its_own_apps(machine):
    ada, eve = machine.ada, machine.eve
    machine.start()
    shm = ada.files / "shm"
    output = ada.start_session("--subbuf-size=4k",
                               create=[f"--shm-path={shm}", f"--output={ada.files}/s"])
    other = eve.puppet()
    other("emit 1")
    ada.emit(1, 7)
    assert_all_belong_to(ada, shm)
    assert os.listdir(shm / "ust/uid") == [str(ada.uid)]
    for path in shm.rglob("c.*"):
        ada.run("truncate", "--size=0", path)
    other("emit 1 1")
    ada("destroy")
    assert Trace(output / f"ust/uid/{eve.uid}").integers("n") == [0, 1]


def test_root_and_members_list_every_users_apps(machine):
    root, eve = machine.root, machine.eve
    machine.start()
    eve.start_daemon()
    apps = [user.puppet() for user in (eve, machine.joe, root)]
    for app in apps:
        app("emit 1")
    for user, seen in (root, apps), (machine.ada, apps), (eve, apps[:1]):
        listing = user("list", "-u").stdout
        assert re.findall(r"Process (\d+): `.*puppet`", listing) == [str(app.pid) for app in seen]
        assert listing.count("`test:tick`") == len(seen)


def test_huge_description_is_left_out_of_the_list_with_a_warning(machine):
    machine.start()
    apps = [user.puppet() for user in (machine.eve, machine.joe)]
    for app in apps:
        app("emit 1")
    for path in machine.eve.folder.glob("classes-*"):
        os.truncate(path, 1 << 30)
    done = machine.root("list", "-u")
    assert f"process {apps[0].pid} cannot be listed" in done.stderr
    assert done.stdout.count("`test:tick`") == 1


def test_roots_folder_cannot_be_taken_by_whoever_comes_first(machine):
    machine.eve.run("mkdir", machine.root.folder)
    assert "no daemon" in machine.ada("list", status=1).stderr
    machine.start()
    output = machine.ada.start_session()
    machine.joe.emit(1)
    machine.ada("destroy")
    assert Trace(output).integers("n") == [0]
