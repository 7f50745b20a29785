"""D on the kernel's probes, and on programs that have no tracepoints."""

import errno
import os
import re
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest
from harness import APPS, Puppet, run, wait_until
from kernel_tracing import needs_kernel, needs_kprobes, needs_uprobes
from script_targets import COUNT, Running, command, counts

pytestmark = needs_kernel
OURS = "pid == $target"


def lines(text):
    return text.strip().split("\n")


def waiting(sillage, program):
    puppet = Puppet(sillage.spawn(program))
    puppet("parents 0")
    return puppet


def test_system_calls_are_those_that_strace_sees(d, sillage, plain):
    words = plain, "parents 70", "open /nowhere"
    seen = counts(d.output(f"syscall:::entry /{OURS}/ {{ @[probefunc] = count(); }}",
                           *command(*words)))
    assert seen == Counter(re.findall(r"^(\w+)\(", sillage.run("strace", *words).stderr, re.M))
    assert seen["getppid"] == 70


def test_a_failed_call_returns_minus_one_and_errno(d, plain):
    program = f"""
        syscall::openat:entry /{OURS}/ {{ self->path = arg1; }}
        syscall::openat:return /self->path && copyinstr(self->path) == "/nowhere"/ {{
            printf("%d %d %d\\n", arg0, arg1, errno); }}
        syscall::lseek:return /{OURS}/ {{ printf("%d %d\\n", arg0, errno); }}"""
    assert lines(d.output(program, *command(plain, "open /nowhere", f"open {plain}"))) == [
        f"-1 -1 {errno.ENOENT}", "3 0"]


def test_descriptors_and_the_current_folder_have_paths(d, sillage, plain):
    program = f"""syscall::lseek:return /{OURS}/ {{
        printf("%s %s %d %s", fds[3].fi_pathname, fds[3].fi_name, fds[3].fi_offset, cwd); }}"""
    assert d.output(program, *command(plain, "open /proc/version")) == \
        f"/proc/version version 3 {sillage.home}"


def test_the_current_process_and_thread_are_translated(d, plain):
    program = f"""syscall::getppid:entry /{OURS}/ {{
        printf("%d %d %d %s|%s|%c", curpsinfo->pr_pid == pid, curpsinfo->pr_ppid == $pid,
               curlwpsinfo->pr_lwpid == tid, curpsinfo->pr_fname, curpsinfo->pr_psargs,
               curlwpsinfo->pr_sname); }}"""
    arguments = f"{plain} parents 1"[:79]
    assert d.output(program, *command(plain, "parents 1")) == f"1 1 1 plain|{arguments}|R"


def test_the_life_of_a_process(d, plain):
    program = f"""
        proc:::create /{OURS}/ {{ child = args[0]->pr_pid; printf("create\\n"); }}
        proc:::start, proc:::exec-success /child && pid == child/ {{
            printf("%s %s\\n", probename, execname); }}
        proc:::exec /child && pid == child/ {{ printf("exec %s\\n", args[0]); }}
        proc:::exec-failure /child && pid == child/ {{ printf("failure %d\\n", args[0]); }}
        proc:::exit /child && pid == child/ {{ printf("exit %d\\n", args[0] == CLD_EXITED); }}"""
    assert lines(d.output(program, *command(plain, "spawn /bin/true"))) == [
        "create", "start plain", "exec /nowhere", f"failure {errno.ENOENT}", "exec /bin/true",
        "exec-success true", "exit 1"]


def test_threads_and_signals(d, plain):
    program = f"""
        proc:::lwp-*, proc:::exit /{OURS}/ {{ @[probename] = count(); }}
        proc:::signal-send, proc:::signal-discard /{OURS} && args[1]->pr_pid == pid/ {{
            @[probename] = count(); }}"""
    assert counts(d.output(program, *command(plain, "locks 1", "signals"))) == {
        "lwp-create": 3, "lwp-start": 3, "lwp-exit": 4, "exit": 1, "signal-send": 2,
        "signal-discard": 1}
    assert d.output(f"proc:::signal-handle /{OURS}/ {{ trace(args[0]); }}",
                    *command(plain, "signals")) == str(signal.SIGUSR1.value)


def test_a_thread_that_sleeps_leaves_the_cpu_and_comes_back(d, plain):
    program = f"""
        syscall::clock_nanosleep:entry /{OURS}/ {{ self->naps = 1; }}
        syscall::clock_nanosleep:return {{ self->naps = 0; }}
        sched:::sleep, sched:::preempt, sched:::off-cpu, sched:::on-cpu /self->naps/ {{
            @[probename] = count(); }}
        sched:::wakeup /args[1]->pr_pid == $target/ {{ @[probename] = count(); }}"""
    seen = counts(d.output(program, *command(plain, "naps 10")))
    assert 0 < seen["sleep"] <= 10 and seen["wakeup"] > 0
    assert seen["on-cpu"] == seen["off-cpu"] == seen["sleep"] + seen.get("preempt", 0)


def test_a_write_to_a_disk(d, sillage, plain):
    device = os.stat(sillage.home).st_dev
    block = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}")
    if not (block / "mq").exists() and not (block / "partition").exists():
        pytest.skip("the test's folder is not on a plain disk")
    disk = block.resolve().parent if (block / "partition").exists() else block.resolve()
    program = f"""
        io:::start /{OURS} && args[0]->b_flags & B_WRITE && args[0]->b_bcount == 8192/ {{
            started[arg0] = 1; }}
        io:::done /started[arg0]/ {{ started[arg0] = 0; trace(args[1]->dev_statname); }}"""
    assert d.output(program, *command(plain, "write file")) == disk.name


def test_kernel_tracepoints_have_typed_arguments(d, plain):
    program = f"""
        sdt:signal::signal_deliver /{OURS}/ {{ printf("%d\\n", sig); }}
        sched:::sched_process_exec /{OURS}/ {{ printf("%s\\n", args[0]); }}
        rawtp:::sched_process_exit /{OURS}/ {{ printf("%s\\n", args[0]->comm); }}"""
    assert lines(d.output(program, *command(plain, "signals"))) == [
        str(plain), str(signal.SIGUSR1.value), "plain"]


def test_kernel_stacks_and_symbols_have_names(d, plain):
    program = f"sched:::sleep /{OURS}/ {{ stack(); sym((uintptr_t)&`schedule); }}"
    text = d.output(program, *command(plain, "naps 10"))
    assert re.search(r"vmlinux`\w*nanosleep\S*\+0x", text)
    assert re.search(r"vmlinux`schedule\s", text)


@needs_kprobes
def test_kernel_functions(d, plain):
    program = f"""
        fbt::do_sys_openat2:entry /{OURS}/ {{ self->ours = !(args[2]->flags & {os.O_CLOEXEC}); }}
        fbt::do_sys_openat2:return /self->ours/ {{ trace(args[1]); }}"""
    assert d.output(program, *command(plain, "open /nowhere")) == str(-errno.ENOENT)


@needs_uprobes
def test_functions_of_a_command_and_of_its_libraries(d, plain):
    program = """
        pid$target:a.out:weigh:entry { @["first"] = sum(arg0); @["last"] = sum(arg7); }
        pid$target::weigh:return { @["result"] = sum(arg1); }
        pid$target:libc:getppid:entry { @[probemod] = sum(1); }"""
    assert counts(d.output(program, *command(plain, "call 10", "parents 4"))) == {
        "first": 45, "last": 80, "result": 395, "libc.so.6": 4}


@needs_uprobes
def test_exceptions_pass_through_return_probes(d, sillage):
    run("g++", "-O1", "-o", sillage.home / "throwing", APPS / "script/throwing.cpp")
    done = d("-n", "pid$target:a.out:may_throw:return { @[arg1] = count(); }", "-c", "./throwing")
    assert counts(done.stdout) == {"100": 1, "102": 1} and "has exited" in done.stderr


@needs_uprobes
def test_user_stacks_have_names_after_the_process_has_ended(d, plain):
    text = d.output("pid$target::weigh:return { @[ustack(3)] = count(); }",
                    *command(plain, "call 1"))
    assert re.findall(r"plain`(\w+)", text)[-1] == "main" and "plain`obey+" in text


@needs_uprobes
def test_the_functions_of_a_library_that_is_loaded_later(d, sillage, plain):
    target = waiting(sillage, plain)
    script = Running(d, 'pid$target:libm:cbrt:entry { printf("%s\\n", probefunc); exit(0); }', "-Z",
                     "-p", target.pid)
    wait_until(lambda: target("cbrt 27") == 3 and script.process.poll() is not None)
    assert script.wait() == "cbrt"


@needs_uprobes
@pytest.mark.parametrize("description", ["plain$target:::job-done", "plain*:::job__done"])
def test_usdt_notes(d, plain, description):
    assert counts(d.output(f"{description} {{ @[strlen(copyinstr(arg1))] = sum(arg0); }}",
                           *command(plain, "note 5"))) == {"5": -10}


@needs_uprobes
def test_usdt_notes_of_a_file_in_use_need_no_target(d, sillage, plain):
    copy = shutil.copy(plain, sillage.home / f"plain-{os.getpid()}")
    first = waiting(sillage, copy)
    script = Running(d, f"plain:{copy.name}::job-done {COUNT}")
    first("note 2")
    waiting(sillage, copy)("note 3")
    assert script.end() == "5"


@needs_uprobes
def test_nothing_stays_in_a_process_when_the_script_is_killed(d, sillage, plain):
    target, other = waiting(sillage, plain), waiting(sillage, plain)
    script = Running(d, f"plain$target:::job-done, pid$target::weigh: {COUNT}", "-p", target.pid)
    assert (target("note 1"), other("note 1")) == (1, 0)
    script.process.kill()
    wait_until(lambda: target("note 1") == 0)
    assert target("call 10") == 395


@needs_uprobes
def test_locks_of_a_running_process(d, sillage, plain):
    target = waiting(sillage, plain)
    mutex = target("locks 0")
    program = f"""
        pthread$target:::mutex_acquired /mutex == {mutex}/ {{ @[probename] = count(); }}
        plockstat$target:::mutex-acquire, plockstat$target:::mutex-release /arg0 == {mutex}/ {{
            @[probename] = count(); }}
        plockstat$target:::rw-acquire /arg1/ {{ @[probename] = count(); }}"""
    script = Running(d, program, "-p", target.pid)
    target("locks 50")
    target.finish()
    assert counts(script.wait()) == {"mutex_acquired": 150, "mutex-acquire": 150,
                                     "mutex-release": 150, "rw-acquire": 3}


@needs_uprobes
def test_sleeps_and_failures_of_locks(d, plain):
    program = r"""
        plockstat$target:::mutex-block*, plockstat$target:::mutex-sp*, plockstat$target:::*-error,
        plockstat$target:::rw-block*, plockstat$target:::rw-release {
            @[probename, usym(arg0), arg1, arg2] = count(); }
        END { printa("%s %A %d %d %@d\n", @); }"""
    output = d.output(program, *command(plain, "locks 0", "share", "hand", "contend"))
    # The threads of "locks" may or may not meet.
    assert {line for line in lines(output) if not re.match(r"rw-block\S* \S+ 1 ", line)} == {
        "mutex-block plain`mutex 0 0 2", "mutex-blocked plain`mutex 1 0 1",
        "mutex-blocked plain`mutex 0 0 1", f"mutex-error plain`mutex {errno.ETIMEDOUT} 0 1",
        "rw-release plain`rwlock 1 0 3", "rw-release plain`rwlock 0 0 1",
        "rw-block plain`rwlock 0 0 1", "rw-blocked plain`rwlock 0 0 1",
        f"rw-error plain`rwlock 0 {errno.ETIMEDOUT} 1", f"rw-error plain`rwlock 1 {errno.EBUSY} 1",
        f"rw-error plain`rwlock 1 {errno.ETIMEDOUT} 1"}
    assert "rw-blocked plain`rwlock 1 0 1" in lines(output)


@needs_uprobes
def test_a_mutex_is_held_at_its_probes_and_callers_are_named(d, plain):
    program = r"""
        plockstat$target:::mutex-acquire, plockstat$target:::mutex-release,
        plockstat$target:::mutex-block { @[usym(arg0), ufunc(ucaller), probename,
                                           *(int *)copyin(arg0, 4) || probename == "mutex-block"] =
            count(); }
        END { printa("%A %A %s %d\n", @); }"""
    output = d.output(program, *command(plain, "hand"))
    assert sorted(line for line in lines(output) if line.startswith("plain`mutex")) == [
        f"plain`mutex plain`{caller} mutex-{name} 1" for caller, name in [
            ("hand_over", "acquire"), ("hand_over", "release"), ("take_mutex", "acquire"),
            ("take_mutex", "block"), ("take_mutex", "release")]]


@needs_uprobes
def test_spins_can_be_enabled_and_never_fire(d, plain):
    program = "plockstat$target:::mutex-spin, plockstat$target:::mutex-spun { trace(arg0); }"
    assert d.output(program, *command(plain, "contend")) == ""


@needs_uprobes
def test_variables_have_names_after_the_process_has_ended(d, plain):
    program = r"""
        pid$target::weigh:entry { @[uaddr(arg0), uaddr(arg1), uaddr(arg2), usym(arg3), usym(arg4)] =
            count(); }
        END { printa("%A %A %A %A %A", @); }"""
    *names, local = d.output(program, *command(plain, "show")).split()
    assert names == ["plain`constant", "plain`plain_job__done_semaphore", "plain`zeros+0x7d00",
                     "libc.so.6`_IO_2_1_stdout_"]
    assert re.fullmatch("0x[0-9a-f]+", local)


@needs_uprobes
def test_tracepoints_share_thread_variables_with_system_calls(d, app):
    program = """
        test:::tick { self->last = n; }
        syscall::write:entry /self->last/ { @[self->last] = count(); }"""
    assert d.output(program, *command(app("puppet"), "emit 5", "emit 8")).split()[2:] == [
        "4", "1", "7", "1"]


@needs_uprobes
@pytest.mark.parametrize("description, cause", [
    ("syscall::opn:entry", "the name that strace gives it"),
    ("pid$target:libnone::entry", "has no module libnone"),
    ("pid$target::absent:entry", "may be stripped"),
    ("pid$target:libc:strlen:entry", "only chooses a function"),
    ("pid$target:libc:_setjmp:return", "uses its return address"),
])
def test_a_description_that_matches_nothing_is_explained(d, plain, description, cause):
    assert cause in d("-n", description, *command(plain, "call 1"), status=1).stderr
