"""`sillage doctor`: each cause of an empty trace is named, and its remedy works."""

import os
import re
import resource
import shlex
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from counting import ON_EVENT, increment, start_counting
from harness import SANITIZE, SILLAGE, Instance, Puppet, Trace, freeze, run, thaw, wait_until
from users import needs_root


class Report:
    def __init__(self, sillage, *arguments, before=None):
        done = (sillage.run(*before, SILLAGE, "doctor", *arguments, status=None) if before
                else sillage("doctor", *arguments, status=None))
        self.text = done.stdout
        found = re.findall(r"^(\w+): +(.*(?:\n {9}.*)*)", done.stdout, re.MULTILINE)
        self.problems, self.notes = (
            [text.replace("\n" + " " * 9, "\n") for kind, text in found if kind == wanted]
            for wanted in ("Problem", "Note"))
        assert (done.returncode, done.stderr) == (4 if self.problems else 0, "")
        assert all("\n" in text for text in self.problems), "a problem has no remedy"

    @property
    def problem(self):
        assert len(self.problems) == 1, self.text
        return self.problems[0]

    def has_note(self, text):
        return any(text in note for note in self.notes)


def cure(sillage, *arguments, finding):
    """Checks the only problem, runs its remedy as it was printed, and finds none left."""
    said, remedy = Report(sillage, *arguments).problem.split("\n")
    assert finding in said
    sillage.run("sh", "-ec", f'sillage() {{ {shlex.quote(str(SILLAGE))} "$@"; }}; {remedy}')
    assert Report(sillage, *arguments).problems == []


def ready(app):
    app("emit 0")
    return app


@pytest.fixture
def app_pid(puppet):
    return ready(puppet()).pid


@pytest.fixture
def elsewhere(sillage):
    other = Instance(sillage.home / "b")
    other.home.mkdir()
    yield other
    other.close()


def need(*command):
    if run(*command, "true", status=None).returncode:
        pytest.skip(f"{command} is not allowed here")


def test_healthy_session_has_no_problem(sillage, daemon, app_pid):
    sillage.start_session(pattern="test:*,lttng_ust_statedump:*")
    for arguments in [], [app_pid]:
        report = Report(sillage, *arguments)
        assert "Found no problem" in report.text and f"as process {daemon.pid}" in report.text
        assert report.has_note("`sillage stop s` or `sillage rotate s` writes them")


def test_no_daemon_is_found_and_none_is_started(sillage):
    assert Report(sillage).problem.startswith(
        f"no daemon is running for user {os.geteuid()} in {sillage.home}\n`sillage create`")
    assert list(sillage.home.iterdir()) == []


@pytest.mark.skipif(bool(SANITIZE), reason="LeakSanitizer does not work under strace")
def test_process_is_only_read(sillage, daemon, app_pid):
    sillage.start_session()
    log = sillage.home / "calls"
    Report(sillage, app_pid, before=["strace", "-fo", log])
    calls = log.read_text()
    assert f'"/proc/{app_pid}/maps", O_RDONLY' in calls
    assert not re.findall(r"\b(?:ptrace|t?g?kill|pidfd_\w+|process_vm_\w+|clone3?|fork)\(|O_RDWR"
                          r"|O_WRONLY", calls)


def test_killed_daemon_is_no_daemon(sillage, daemon):
    daemon.kill()
    daemon.wait()
    assert "no daemon is running" in Report(sillage).problem


def test_stopped_daemon(sillage, daemon):
    freeze(daemon)
    assert f"is stopped\n`kill -CONT {daemon.pid}`" in Report(sillage).problem


def test_daemon_that_does_not_answer(sillage):
    folder = sillage.home / f".sillage-{os.geteuid()}"
    folder.mkdir(0o700)
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(str(folder / "control"))
        mute.listen()
        assert "does not answer" in Report(sillage, "--timeout=20ms").problem


def test_daemon_of_another_version(sillage):
    folder = sillage.home / f".sillage-{os.geteuid()}"
    folder.mkdir(0o700)
    with socket.socket(socket.AF_UNIX) as newer, ThreadPoolExecutor() as pool:
        newer.bind(str(folder / "control"))
        newer.listen()
        report = pool.submit(Report, sillage)
        for _ in range(2):
            with newer.accept()[0] as client:
                client.recv(4096)
                client.sendall(struct.pack("4sII", b"SLGC", 99, 0))
        assert re.search("refuses this command: .*99", report.result().problem)


def test_folder_that_others_can_write_to(sillage):
    folder = sillage.home / f".sillage-{os.geteuid()}"
    folder.mkdir()
    folder.chmod(0o777)
    assert f"{folder} is not a folder that you alone can write to" in Report(sillage).problem


def test_daemon_in_another_home_is_pointed_out(sillage, elsewhere):
    elsewhere.start_daemon()
    assert f"reach it with SILLAGE_HOME={elsewhere.home}." in Report(sillage).notes[0]


@needs_root
def test_daemons_of_other_users_are_pointed_out(machine):
    machine.start()
    machine.joe.start_daemon()
    report = Report(machine.eve)
    assert "no daemon is running for user 64003" in report.problem
    assert report.has_note("root has a daemon here") and report.has_note("user 64004 has a daemon")


@needs_root
def test_process_of_another_user(machine):
    machine.eve.start_daemon()
    assert ("is user 64004's, and a daemon of user 64003 traces only"
            in Report(machine.eve, ready(machine.joe.puppet()).pid).problem)


@needs_root
def test_roots_daemon_reaches_every_user(machine):
    machine.start()
    pid = ready(machine.joe.puppet()).pid
    machine.ada.start_session(pattern="test:tikc")
    for user in machine.ada, machine.root:
        assert "The nearest: `test:tick`" in Report(user, pid).problem
    assert Report(machine.ada, pid).has_note("you may not read the memory map")


@needs_root
def test_process_that_could_not_make_its_folder(machine):
    machine.home.chmod(0o755)
    pid = ready(machine.joe.puppet()).pid
    machine.start()
    assert "could not make its folder" in Report(machine.root, pid).problem


@needs_root
def test_process_that_gave_up_being_root(machine):
    machine.eve.start_daemon()
    app = machine.root.puppet("setpriv", "--regid=64003", "--clear-groups")
    assert app("become 64003") == 0
    report = Report(machine.eve, app.pid)
    assert report.has_note("you may not read the memory map")
    assert report.has_note("If it started as root, only root's daemon traces it")


@needs_root
def test_process_that_follows_root_alone(machine):
    machine.start()
    machine.home.chmod(0o755)
    pid = ready(machine.eve.puppet()).pid
    machine.home.chmod(0o1777)
    machine.eve.spawn(*machine.eve.program, "daemon")
    wait_until(lambda: machine.eve("list", status=None).returncode == 0)
    assert "follows only root's daemon" in Report(machine.eve, pid).problem


def test_seccomp_filter_is_noted(sillage, daemon, app):
    sillage.start_session()
    confined = sillage.spawn(app("confined"), *range(100))
    wait_until(lambda: "Seccomp:\t2" in Path(f"/proc/{confined.pid}/status").read_text())
    assert Report(sillage, confined.pid).has_note("has a seccomp filter")


def test_process_in_another_home(sillage, daemon, elsewhere, app):
    pid = ready(Puppet(elsewhere.spawn(app("puppet"), env={"SILLAGE_HOME": "."}))).pid
    problem = Report(sillage, pid).problem
    assert "has another home" in problem
    assert f"commands with SILLAGE_HOME={elsewhere.home}," in problem


def test_home_by_another_name_is_the_same(sillage, daemon, puppet):
    (sillage.home / "link").symlink_to(".")
    pid = ready(puppet(env={"SILLAGE_HOME": f"{sillage.home}/link/"})).pid
    sillage.start_session()
    assert Report(sillage, pid).problems == []


@needs_root
def test_container_that_cannot_see_the_daemon(sillage, daemon, puppet):
    need("unshare", "--mount")
    sillage.start_session()
    hidden = ready(puppet("unshare", "--mount", "sh", "-c",
                          'mount -t tmpfs none "$SILLAGE_HOME" && exec "$0"'))
    problem = Report(sillage, hidden.pid).problem
    assert "is in a container that cannot see the daemon" in problem

    source = re.search(r"docker run -v (\S+):/run/sillage/.sillage-0:ro", problem)[1]
    (sillage.home / "run/.sillage-0").mkdir(parents=True)
    mended = ready(puppet("unshare", "--mount", "sh", "-c",
                          f'mount --bind -o ro {source} run/.sillage-0 && exec "$0"',
                          env={"SILLAGE_HOME": f"{sillage.home}/run"}))
    report = Report(sillage, mended.pid)
    assert report.problems == [] and report.has_note("cannot be listed")
    mended("emit 2")
    sillage("stop")
    assert Trace(sillage.home / "trace-s").integers("n") == [0, 1]


def test_process_whose_folder_was_removed(sillage, app_pid):
    run("rm", "-r", sillage.home / f".sillage-{os.geteuid()}")
    sillage.start_daemon()
    assert "was removed, so it hears no daemon\nRestart it" in Report(sillage, app_pid).problem


def started_cat(sillage, **options):
    cat = sillage.spawn("cat", **options)
    assert Puppet(cat)("1") == 1
    return cat.pid


def test_process_without_tracepoints(sillage, daemon):
    assert "(cat) has no tracepoints" in Report(sillage, started_cat(sillage)).problem


def test_process_that_uses_lttngs_library(sillage, daemon):
    library = sillage.home / "liblttng-ust.so.1"
    run("gcc", "-shared", "-o", library, "-xc", "/dev/null")
    pid = started_cat(sillage, env={"LD_PRELOAD": str(library)})
    assert "uses LTTng's own library" in Report(sillage, pid).problem


def test_stopped_process_stays_stopped(sillage, daemon, puppet):
    sillage.start_session()
    app = ready(puppet())
    freeze(app.process)
    for _ in range(2):
        assert "is stopped, so it fires nothing" in Report(sillage, app.pid).problem


def test_process_under_a_recorder_needs_no_daemon(sillage, app):
    recorder = sillage.spawn(SILLAGE, "record", "-o", "t", "--", "sh", "-c", 'echo $$; exec "$0"',
                             app("puppet"), stderr=subprocess.DEVNULL)
    recorded = Puppet(recorder)
    pid = recorded.answer()
    ready(recorded)
    report = Report(sillage, pid)
    assert report.problems == [] and report.has_note("was started by `sillage record`")
    recorded.finish()


def test_no_session(sillage, daemon, app_pid):
    cure(sillage, app_pid, finding="you have no session")


def test_session_that_is_not_started(sillage, daemon, app_pid):
    sillage("create", "it's $(odd)")
    sillage("enable-event", "-u", "test:*")
    cure(sillage, finding="session `it's $(odd)` was never started")
    sillage("stop")
    cure(sillage, finding="is stopped")


def test_session_with_nothing_enabled(sillage, daemon, app_pid):
    sillage.start_session()
    sillage("disable-channel", "-u", "c")
    cure(sillage, finding="channel `c` of session `s` is disabled")
    sillage("disable-event", "-u", "-c", "c", "*")
    assert "has no enabled rule" in Report(sillage).problem
    sillage("destroy")
    sillage("create", "empty")
    assert any("has no rule\nsillage enable-event" in text for text in Report(sillage).problems)


def test_sessions_that_write_no_trace(sillage, daemon, app_pid):
    for name, option in ("none", "--no-output"), ("flight", "--snapshot"):
        sillage("create", name, option)
        sillage("enable-event", "-u", "test:*")
        sillage("start")
    report = Report(sillage)
    assert "session `none` has no output" in report.problem
    assert report.has_note("session `flight` writes only snapshots")


def test_tracker_that_leaves_the_process_out(sillage, daemon, app_pid):
    sillage.start_session()
    sillage("track", "-u", f"--vpid={daemon.pid}")
    cure(sillage, app_pid, finding=f"does not track the vpid of process {app_pid}")
    sillage("untrack", "-u", "--vuid", "--all")
    cure(sillage, finding="tracks no vuid")


def test_no_program_has_tracepoints(sillage, daemon):
    sillage.start_session()
    assert "no program with tracepoints is known" in Report(sillage).problem


def test_rule_that_matches_nothing_gets_the_nearest_names(sillage, daemon, app):
    sillage.run(app("myapp"), "1")
    meant = {"myapp:reqest": "request", "MyApp:Error": "error", "upload": "upload",
             "myap:cache*": "cache_hit", "myapp_request": "request", "*:uplaod": "upload"}
    sillage.start_session(pattern=",".join([*meant, "myapp:error"]))
    said = r"rule `(.*)` of channel `c` of session `s` matches no known event\n.*?`myapp:(\w+)`"
    assert dict(re.search(said, text).groups() for text in Report(sillage).problems) == meant


def test_rule_for_another_program_is_a_problem_only_alone(sillage, daemon, app, app_pid):
    sillage.run(app("myapp"), "1")
    sillage.start_session(pattern="myapp:*")
    assert Report(sillage).problems == []
    sillage("add-map-channel", "--type=user", "m")
    sillage("add-trigger", *ON_EVENT, "--name=test:*", *increment("k"))
    assert f"matches no event of process {app_pid}" in Report(sillage, app_pid).problem
    sillage("enable-event", "-u", "-c", "c", "test:tick")
    report = Report(sillage, app_pid)
    assert report.problems == [] and report.has_note("the rule `myapp:*`")


@pytest.mark.parametrize("rule, said", [
    (["myapp:request", "--loglevel=ERR"], "`myapp:request` has the level TRACE_INFO"),
    (["myapp:req*", "--exclude=myapp:request"], "Exclude less, to take `myapp:request`"),
    (["myapp:request", "--filter=staus == 500"], "can pass the filter"),
], ids=["level", "exclusion", "filter"])
def test_rule_whose_condition_is_in_the_way(sillage, daemon, app, rule, said):
    sillage.run(app("myapp"), "1")
    sillage("create", "s")
    sillage("enable-event", "-u", *rule)
    sillage("start")
    assert said in Report(sillage).problem


def test_triggers_and_map_channels(sillage, daemon, app):
    start_counting(sillage, "--max-key-count=2")
    sillage("add-map-channel", "--type=user", "idle")
    sillage("add-trigger", "--name=t", *ON_EVENT, "--name=myapp:eror", "--action=notify")
    sillage.run(app("myapp"), "1")
    unfed, full, typo = Report(sillage).problems
    assert "no trigger counts in map channel `idle`" in unfed
    assert "`m` of session `s` is full" in full and "`--max-key-count` above 2" in full
    assert "of trigger `t` matches no known event\nThe nearest: `myapp:error`" in typo


@pytest.mark.parametrize("mode", ["--discard", "--overwrite"])
def test_buffers_of_the_size_given_hold_the_burst(sillage, daemon, puppet, mode):
    app = puppet("taskset", "-c", min(os.sched_getaffinity(0)))

    def burst(name, *options):
        output = sillage.start_session(mode, *options, name=name, pattern="test:tick")
        app("emit 1")
        freeze(daemon)
        app("emit 20000")
        thaw(daemon)
        sillage("stop")
        sillage("start")
        return output

    burst("small", "--subbuf-size=4k", "--num-subbuf=2")
    problem = Report(sillage).problem
    assert "its buffers, of 8.00 KiB for each CPU, are too small" in problem
    options = re.search("again with `(.*)`", problem)[1].split()
    assert options == ["--subbuf-size=128k", "--num-subbuf=4"]
    sillage("destroy")
    assert len(Trace(burst("large", *options)).lines) == 20001
    assert Report(sillage).problems == []


def test_event_that_is_too_large(sillage, daemon, puppet):
    sillage.start_session("--subbuf-size=4k")
    puppet()("blob 5000")
    assert re.search("lost 1 event too large.*\n.*: 8k at least", Report(sillage).problem)


def test_trace_that_cannot_be_written(sillage, daemon, puppet):
    sillage.start_session()
    app = ready(puppet())
    app("emit 1")
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (16384, 16384))
    app("emit 5000")
    sillage("stop")
    assert any("is incomplete" in text and "File too large" in text
               for text in Report(sillage).problems)


def test_program_that_gave_up_on_the_daemon(sillage, impatient, daemon, puppet):
    sillage.start_session()
    freeze(daemon)
    app = puppet()
    app("emit 3")
    thaw(daemon)
    wait_until(lambda: app("emit 1") >= 0 and "may have missed" in sillage("status").stderr)
    assert "could not reach the daemon in time" in Report(sillage).problem


@needs_root
def test_missing_privileges_are_a_problem_only_for_the_kernel(machine):
    said = "cannot trace the kernel: kernel tracing takes privileges"
    assert Report(machine.eve).has_note(f"you {said}")
    machine.eve.start_daemon()
    problem = Report(machine.eve, "--kernel").problems[-1]
    assert f"the daemon {said}" in problem and "CAP_BPF and CAP_PERFMON" in problem


def test_daemon_that_refuses_the_kernel(sillage):
    sillage.start_daemon("--no-kernel")
    assert "--no-kernel" in Report(sillage, "--kernel").problems[-1]


@pytest.fixture
def kernel(sillage):
    if "you can trace the kernel" not in Report(sillage).text:
        pytest.skip("the kernel cannot be traced here")


@pytest.mark.parametrize("hidden, option", [
    ("/sys/kernel/btf", "CONFIG_DEBUG_INFO_BTF"),
    ("/sys/bus/event_source/devices", "CONFIG_UPROBE_EVENTS"),
], ids=["types", "probes"])
def test_missing_kernel_feature(sillage, kernel, hidden, option):
    need("unshare", "--mount")
    without = ["unshare", "--mount", "sh", "-c", f'mount -t tmpfs none {hidden} && exec "$@"', "-"]
    assert option in Report(sillage, "--kernel", before=without).problems[-1]


def test_kernel_rule_that_matches_nothing(sillage, kernel, daemon):
    sillage("create", "s")
    sillage("enable-event", "-k", "sched_swich,sched_wakeup")
    sillage("enable-event", "-k", "--syscall", "opnat,read")
    _, tracepoint, call = Report(sillage).problems
    assert "matches no tracepoint of this kernel\nThe nearest: `sched_switch`" in tracepoint
    assert "matches no system call\nThe nearest: `openat`" in call


def test_kernel_session_needs_no_tracepoints_but_must_track(sillage, kernel, daemon):
    pid = started_cat(sillage)
    sillage("create", "s")
    sillage("track", "-k", f"--pid={daemon.pid}")
    sillage("enable-event", "-k", "--syscall", "getppid")
    sillage("start")
    cure(sillage, pid, finding=f"does not track the pid of process {pid}")


def test_wrong_operands_are_refused(sillage):
    for operand in "myapp", "0", "99999999999":
        assert "is not a process id" in sillage("doctor", operand, status=1).stderr
    assert "there is no process 5000000" in sillage("doctor", "5000000", status=1).stderr
    ended = sillage.spawn("true")
    os.waitid(os.P_PID, ended.pid, os.WEXITED | os.WNOWAIT)
    assert "has ended" in sillage("doctor", ended.pid, status=1).stderr
