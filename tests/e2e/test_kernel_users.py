"""Who may trace the kernel."""

import os
import shutil
from pathlib import Path

from kernel_sessions import KernelTrace, do, start_caller
from kernel_tracing import needs_kernel, needs_uprobes
from users import needs_root

KERNEL_COMMANDS = [
    "enable-event -k sched_switch", "enable-channel -k c", "add-context -k -t pid", "list -k",
    "list -k --syscall", "track -k --pid=1", "add-map-channel --type=kernel m",
    "add-trigger --condition=event-rule-matches --type=syscall --name=acct --action=notify",
]


def assert_refused(user, message):
    before = do(user, "create s --no-output", "enable-event -u test:tick", "status").stdout
    for command in KERNEL_COMMANDS:
        done = user(*command.split(), status=None)
        assert done.returncode and message in done.stderr, command
    assert user("status").stdout == before and not user("list-triggers").stdout
    user("start")


def test_daemon_can_be_kept_out_of_the_kernel(sillage):
    sillage.start_daemon("--no-kernel")
    assert_refused(sillage, "started with `--no-kernel`")


@needs_root
def test_outsider_is_told_how_to_get_the_privileges(machine):
    machine.start()
    machine.eve.start_daemon()
    assert_refused(machine.eve, "member of the tracing group")


@needs_kernel
def test_member_traces_the_kernel_into_files_of_its_own(machine):
    machine.start()
    ada = machine.ada
    caller = start_caller(machine.root, machine.app("caller"))
    do(ada, f"create s --output={ada.files}/s", f"track -k --vpid={caller.pid}",
       "enable-event -k --syscall lseek", "enable-event -k sched_process_fork,lttng_statedump_*",
       "add-map-channel --type=kernel m", "start",
       "add-trigger --condition=event-rule-matches --type=syscall:entry --name=lseek "
       f"--filter='$ctx.vpid == {caller.pid}' --action=notify "
       "--action=incr-map-value -s s -c m -t kernel -k seeks")
    caller("seek 3")
    assert '"seeks",3,' in do(ada, "export-maps --format=csv").stdout
    ada("destroy")
    trace = KernelTrace(ada.files / "s")
    assert trace.offsets == [0, 1, 2] and len(trace.of("lttng_statedump_process_state")) == 1
    assert {path.stat().st_uid for path in (ada.files / "s").rglob("*")} == {ada.uid}


@needs_uprobes
def test_member_probes_only_files_that_it_can_read(machine):
    machine.start()
    program = shutil.copy(machine.app("caller"), machine.programs / "private")
    os.chmod(program, 0o700)
    do(machine.ada, "create s --no-output", "untrack -k --pid --all")
    commands = [f"enable-event -k --userspace-probe={program}:probed p",
                "add-trigger --condition=event-rule-matches --type=kernel:uprobe "
                f"--location={program}:probed --action=notify"]
    for command in commands:
        assert "Permission denied" in machine.ada(*command.split(), status=1).stderr
    os.chmod(program, 0o755)
    do(machine.ada, *commands, "start")


@needs_uprobes
def test_member_does_not_reach_a_file_through_the_daemons_descriptors(machine):
    machine.start()
    daemon, ada, public = machine.daemon, machine.ada, machine.app("caller")
    hidden = shutil.copy(public, machine.eve.files / "hidden")
    do(machine.root, "create r --no-output", f"enable-event -k --userspace-probe={hidden}:probed p")
    do(ada, "create s --no-output", f"enable-event -k --userspace-probe={public}:probed p",
       f"save s --output-path={ada.files}", "destroy s")
    held, = (link.name for link in Path(f"/proc/{daemon.pid}/fd").iterdir()
             if link.resolve() == Path(hidden))
    saved = ada.files / "s.lttng"
    saved.write_text(saved.read_text().replace(str(public), f"/proc/self/fd/{held}"))
    assert f"cannot open /proc/self/fd/{held}" in ada("load", "-i", saved, status=1).stderr


@needs_kernel
def test_two_capabilities_are_enough_for_system_calls(machine):
    eve, wanted = machine.eve, "+bpf,+perfmon"
    eve.start_daemon(before=["setpriv", f"--reuid={eve.uid}", "--keep-groups",
                             f"--inh-caps={wanted}", f"--ambient-caps={wanted}"], user=0)
    caller = start_caller(eve, machine.app("caller"))
    do(eve, f"create s --output={eve.files}/s", f"track -k --vpid={caller.pid}",
       "enable-event -k --syscall lseek", "start")
    caller("seek 3")
    eve("destroy")
    assert KernelTrace(eve.files / "s").offsets == [0, 1, 2]
