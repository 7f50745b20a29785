"""Apps in namespaces of their own, and under a seccomp filter."""

import re
import signal
from pathlib import Path

import pytest
from harness import PATIENCE, ROOT, SANITIZE, Puppet, Trace, freeze, run, thaw, wait_until
from users import needs_root, numbers_by_user

NEW_PIDS = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]


@pytest.fixture
def namespaces():
    if run(*NEW_PIDS, "true", status=None).returncode:
        pytest.skip("namespaces cannot be made here")


def container(machine, source, target, *inside, option="ro"):
    """A process with its own pids, network and home, where one folder of the host is mounted."""
    home = machine.base / "inside"
    home.mkdir(exist_ok=True)
    script = (f'mount -t tmpfs -o mode=755 none "$0" && mkdir -p "$0/{target}" && '
              f'mount --bind -o {option} {source} "$0/{target}" && '
              'export SILLAGE_HOME=$0 && exec "$@"')
    return machine.root.puppet(*NEW_PIDS, "--net", "--ipc", "sh", "-c", script, home, *inside)


def as_user(uid):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


@needs_root
@pytest.mark.parametrize("uid, inside", [(0, []), (64003, []), (64003, ["unshare", "-r"])],
                         ids=["root", "user", "user-namespace"])
def test_app_in_a_container_follows_roots_daemon(namespaces, machine, uid, inside):
    root = machine.root
    if run(*as_user(uid), *inside, "true", status=None).returncode:
        pytest.skip("users cannot make user namespaces here")
    machine.start()
    app = container(machine, root.folder, ".sillage-0", *as_user(uid), *inside)
    app("emit 1 99")
    root("create", "s", "--output=s")
    root("enable-event", "-u", "test:*")
    root("add-context", "-u", "--type=vpid")
    root("start")
    app("emit 3")
    root("stop")
    app("emit 1 99")
    assert numbers_by_user(root.files / "s", Trace) == {uid: [0, 1, 2]}
    assert Trace(root.files / "s").integers("vpid") == [1, 1, 1]


@needs_root
def test_app_in_a_container_that_shares_the_home_is_listed(namespaces, machine):
    machine.start()
    app = container(machine, machine.home, ".", *as_user(64003), option="rw")
    app("emit 1")
    assert "`test:tick`" in machine.root("list", "-u").stdout


@needs_root
def test_app_whose_clock_is_ahead_pushes_nobody_out_of_a_capped_channel(namespaces, machine):
    root, eve, joe = machine.root, machine.eve, machine.joe
    ahead = ["unshare", "--time", "--monotonic=100000", "--fork", "--kill-child"]
    if run(*ahead, "true", status=None).returncode:
        pytest.skip("time namespaces cannot be made here")
    machine.start()
    output = root.start_session("--subbuf-size=16k", "--num-subbuf=256", "--max-disk-size=2M",
                                create=["--clock=monotonic", f"--output={root.files}/s"])
    root.run(*ahead, *as_user(eve.uid), machine.app("puppet"), "emit 250000")
    root("stop")
    assert "Overwritten event records" in root("status").stdout
    root("start")
    joe.emit(30000)
    root("stop")
    assert Trace(output / f"ust/uid/{joe.uid}").integers("n") == list(range(30000))


def count_by_process(sillage):
    sillage("--no-sessiond", "create", "s", "--no-output")
    sillage("add-map-channel", "-t", "user", "--buffer-ownership=process",
            "--dead-process-policy=drop", "m")
    sillage("add-trigger", "--condition=event-rule-matches", "--type=user", "--name=test:tick",
            "--action=incr-map-value", "--session=s", "--channel=m", "--type=user", "--key=ticks")
    sillage("start")


@needs_root
@pytest.mark.skipif(tuple(map(int, re.findall(r"\d+", run("uname", "-r").stdout)[:2])) < (6, 5),
                    reason="sockets give a pidfd since Linux 6.5")
def test_daemon_in_a_container_sees_the_exit_of_an_app_outside(namespaces, machine):
    root = machine.root
    root.start_daemon(before=NEW_PIDS)
    machine.daemons.clear()  # `unshare` passes no signal on, but its death kills the daemon.
    count_by_process(root)
    app = root.puppet()
    app("emit 4321")
    assert re.search("4,?321", root("show-maps").stdout)
    app.finish()
    wait_until(lambda: not re.search("4,?321", root("show-maps").stdout))


@pytest.mark.usefixtures("impatient")
def test_app_that_ended_before_its_answer_keeps_no_buffer(sillage, daemon, app):
    sillage.start_session("--buffers-pid")
    freeze(daemon)
    sillage.run(app("puppet"), "emit 7")
    thaw(daemon)
    wait_until(lambda: " 7 " in sillage("status").stderr)
    assert "sillage-rings" not in Path(f"/proc/{daemon.pid}/maps").read_text()


def documented_calls():
    """The rows of the table in the manual, each a set of names."""
    section = (ROOT / "docs/users.md").read_text().split("## Seccomp")[1]
    rows = re.findall(r"^\| (.*?) \| (`.*) \|$", section, re.M)
    return {when: set(re.findall(r"`(\w+)`", calls)) for when, calls in rows}


def confined(sillage, app, calls):
    source = "#include <sys/syscall.h>\n" + " ".join(f"SYS_{name}" for name in calls)
    numbers = run("gcc", "-E", "-P", "-", input=source + " SYS_readv SYS_writev SYS_exit_group")
    process = sillage.spawn(app("confined"), *numbers.stdout.split(),
                            env={"LTTNG_UST_ALLOW_BLOCKING": "1"})
    return Puppet(process)


def fire(puppet):
    puppet.process.stdin.write("x")
    puppet.process.stdin.flush()
    return puppet.process.stdout.read(1) == "x"


@pytest.mark.skipif(bool(SANITIZE), reason="the sanitizers make system calls of their own")
class TestSeccomp:
    BASIC = "Always"

    @pytest.mark.parametrize("extra, words", [
        (None, ["enable-event", "-u", "test:*", "-c", "c", "--filter=n >= 0"]),
        ("Contexts", ["add-context", "-u", "-tprocname", "-tvuid", "-tvgid", "-tpid_ns",
                      "-tperf:thread:page-fault", "-tperf:thread:task-clock"]),
        ("The state dump", ["enable-event", "-u", "-c", "c", "lttng_ust_statedump:*"]),
    ])
    @pytest.mark.usefixtures("impatient")
    def test_documented_calls_are_enough(self, sillage, app, ring_kind, extra, words):
        rows = documented_calls()
        puppet = confined(sillage, app, rows[self.BASIC] | rows.get(extra, set()))
        assert fire(puppet)
        daemon = sillage.start_daemon()
        for name in "ab":
            sillage("create", name, f"--output={name}")
            sillage("enable-channel", "-u", "--subbuf-size=4k", "--blocking-timeout=inf", "c")
            sillage("enable-event", "-u", "-c", "c", "test:*", "--filter=n < 0")
            sillage(*words)
            sillage("enable-event", "-u", "-c", "c", "test:*", "--filter=n > -1")
            sillage("start")
            assert fire(puppet)
            sillage("destroy")
            assert Trace(sillage.home / name).integers("n") == list(range(2000))
        freeze(daemon)
        assert fire(puppet)
        puppet.finish()

    def test_filter_that_lacks_a_call_is_fatal(self, sillage, daemon, app):
        puppet = confined(sillage, app, documented_calls()[self.BASIC] - {"connect"})
        assert not fire(puppet) and puppet.process.wait(PATIENCE) == -signal.SIGSYS

    def test_strace_sees_only_documented_calls_from_the_start(self, sillage, daemon, app):
        """What a program without the library calls is not the library's."""
        def calls_of(*command):
            log = sillage.run("strace", "-f", *command).stderr
            return set(re.findall(r"^(?:\[pid +\d+\] )?(\w+)\(", log, re.M))

        sillage.start_session(pattern="test:*")
        rows = documented_calls()
        seen = calls_of(app("puppet"), "emit 10") - calls_of("echo") - {"execve"}
        assert {"connect", "linkat"} <= seen <= rows[self.BASIC] | rows["As a provider is loaded"]
