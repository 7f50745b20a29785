"""Probes on functions and notes, as rules of channels and of triggers."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from harness import PATIENCE, wait_until
from kernel_sessions import do, finish, start, start_caller
from kernel_tracing import needs_kernel, needs_kprobes, needs_uprobes
from triggering import Listener, add

pytestmark = needs_kernel
GETPPID = "__x64_sys_getppid"


@pytest.fixture
def program(sillage, app):
    """A file that no other process runs, since a probe is on all that do."""
    return Path(shutil.copy(app("caller"), sillage.home / "own:caller"))


@pytest.fixture
def caller(sillage, daemon, program):
    return start_caller(sillage, program)


@needs_uprobes
def test_function_and_note_are_recorded(sillage, caller, program):
    output = start(sillage, caller, r"enable-event -k '--userspace-probe=./own\:caller:probed' in",
                   r"enable-event -k '--userspace-probe=sdt:own\:caller:caller:step' step "
                   "--filter='arg0 > 5'")
    escaped = str(program).replace(":", r"\:")
    status = sillage("status", "--no-truncate").stdout
    assert f"elf:{escaped}:probed\n" in status and f"sdt:{escaped}:caller:step\n" in status
    assert caller("call 2 40") == 41
    caller("note 3 5")
    trace = finish(sillage, output)
    assert trace.names == ["in", "in", "step", "step"]
    assert trace.integers("arg0") == [6, 7] and trace.integers("arg1") == [-6, -7]


@needs_uprobes
def test_semaphore_is_raised_only_while_attached(sillage, daemon, caller):
    start(sillage, caller, r"enable-event -k '--userspace-probe=sdt:own\:caller:caller:step' step")
    for command, is_raised in ("stop", 0), ("start", 1), ("disable-event -k step", 0):
        do(sillage, command)
        assert caller("note 1") == is_raised
    do(sillage, r"enable-event -k '--userspace-probe=sdt:own\:caller:caller:step' step")
    assert caller("note 1") == 1
    daemon.send_signal(signal.SIGKILL)
    daemon.wait(PATIENCE)
    wait_until(lambda: caller("note 1") == 0)


@needs_uprobes
def test_missing_symbol_is_refused_before_the_start(sillage, caller):
    sillage("create", "s")
    for place, message in ((r"own\:caller:absent", "has no function `absent`"),
                           (r"sdt:own\:caller:caller:absent", "caller:absent"),
                           ("sh:fopen", "has no function `fopen`"),
                           ("/etc/passwd:f", "not an ELF")):
        done = sillage("enable-event", "-k", f"--userspace-probe={place}", "p", status=1)
        assert message in done.stderr
    assert "Domain" not in sillage("status").stdout


@needs_uprobes
def test_trigger_on_a_note_captures_its_arguments(sillage, caller):
    add(sillage, r"--name=t --condition=event-rule-matches --type=kernel:uprobe -E step "
        r"'--location=sdt:own\:caller:caller:step' --capture=arg1 --action=notify")
    assert re.search(r"rule: step \(type: kernel:uprobe, location type: SDT, location: /.*:step\)",
                     sillage("list-triggers").stdout)
    listener = Listener(sillage)
    caller("note 1 9")
    assert listener()["captures"] == {"arg1": -9}
    sillage("remove-trigger", "t")
    assert caller("note 1") == 0


@needs_kprobes
def test_kernel_function_is_probed(sillage, caller):
    output = start(sillage, caller, f"enable-event -k --probe={GETPPID} hit",
                   f"enable-event -k --function={GETPPID}+0 parent")
    caller("getppid 2")
    do(sillage, "disable-event -k --probe hit")
    caller("getppid 1")
    done = sillage("enable-event", "-k", "--probe=no_such_function", "p", status=1)
    assert "has no function `no_such_function`" in done.stderr
    trace = finish(sillage, output)
    assert sorted(trace.names) == 2 * ["hit"] + 3 * ["parent_entry"] + 3 * ["parent_exit"]
    assert trace.integers("ret") == 3 * [os.getpid()]


@needs_kprobes
def test_trigger_on_a_kernel_function(sillage, caller):
    add(sillage, f"--condition=event-rule-matches --type=kernel:kprobe --location={GETPPID} "
        f"--filter='$ctx.vpid == {caller.pid}' --capture='$ctx.vtid' --action=notify")
    listener = Listener(sillage)
    caller("getppid 1")
    heard = listener()
    assert heard["event"] == GETPPID and heard["captures"] == {"$ctx.vtid": caller.pid}


@pytest.mark.skipif(not needs_kprobes.args[0], reason="this kernel has kprobes")
def test_kernel_without_kprobes_says_so(sillage, daemon):
    sillage("create", "s")
    done = sillage("enable-event", "-k", f"--probe={GETPPID}", "p", status=1)
    assert "no kprobes" in done.stderr and "CONFIG_KPROBE_EVENTS" in done.stderr


@needs_uprobes
def test_start_warns_of_a_file_that_was_replaced(sillage, caller, program, app):
    start(sillage, caller, r"enable-event -k '--userspace-probe=./own\:caller:probed' in")
    assert not do(sillage, "stop", "start").stderr
    program.unlink()
    shutil.copy(app("caller"), program)
    assert f"{program} has been replaced" in do(sillage, "stop", "start").stderr
