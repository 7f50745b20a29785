"""D on the tracepoints of programs that the script does not start."""

import signal

from harness import freeze, thaw
from kernel_tracing import needs_uprobes
from script_targets import COUNT, Running, command, counts, script_of
from users import needs_root

TICKS = f"test:::tick {COUNT}"


def started(puppet):
    """Its classes are published once it answers."""
    puppet("emit 1")
    return puppet


def test_running_programs_and_later_ones_are_reached(each_engine, puppet):
    first = started(puppet())
    script = Running(each_engine, TICKS)
    first("emit 5")
    puppet()("emit 7")
    assert script.end() == "12"
    assert first("descriptors") == 3


def test_a_process_is_traced_alone_until_it_ends(each_engine, puppet):
    target, other = started(puppet()), started(puppet())
    script = Running(each_engine, TICKS, "-p", target.pid)
    target("emit 5")
    other("emit 7")
    target.finish()
    assert script.wait() == "5"


def test_another_instance_is_not_reached(d, sillage, puppet):
    stranger = started(puppet(env={"SILLAGE_HOME": str(sillage.home / "other")}))
    script = Running(d, TICKS, "-Z")
    stranger("emit 5")
    puppet()("emit 2")
    assert script.end() == "2"


def test_eight_scripts_run_at_once(d, puppet):
    program = started(puppet())
    scripts = [Running(d, f"test:::tick /n < {number + 1}/ {COUNT}") for number in range(8)]
    assert "8 scripts are already tracing" in d("-n", TICKS, status=1).stderr
    program("emit 10")
    assert [script.end() for script in scripts] == [str(number + 1) for number in range(8)]


def test_the_clauses_of_a_killed_script_stop_running(d, puppet):
    program = started(puppet())
    script = Running(d, f"test:::tick /n == 99/ {{ raise({signal.SIGKILL:d}); }}", "-w")
    program("emit 1")
    script.process.kill()
    script.process.wait()
    program("emit 100")
    successor = Running(d, TICKS)
    program("emit 100")
    assert successor.end() == "100"
    program.finish()


def test_a_frozen_script_holds_nobody_and_learns_what_it_missed(d, impatient, puppet):
    program = started(puppet())
    script = Running(d, TICKS)
    freeze(script.process)
    program("emit 10")
    program.finish()
    thaw(script.process)
    script.process.send_signal(signal.SIGTERM)
    assert script.wait() == ""
    assert "10 firings" in script.warnings


@needs_root
def test_a_user_reaches_only_that_users_programs(machine):
    ada, bob = started(machine.ada.puppet()), started(machine.bob.puppet())
    script = Running(script_of(machine.ada), TICKS)
    ada("emit 3")
    bob("emit 4")
    machine.root.emit(5)
    assert script.end() == "3"
    assert "another user's" in script_of(machine.ada)("-n", TICKS, "-p", bob.pid, status=1).stderr


@needs_root
def test_root_reaches_one_process_of_another_user_on_our_engine(machine):
    ada, bob = started(machine.ada.puppet()), started(machine.bob.puppet())
    script = Running(script_of(machine.root, "-xengine=user"), TICKS, "-p", ada.pid)
    ada("emit 3")
    bob("emit 4")
    assert script.end() == "3"


@needs_uprobes
def test_root_reaches_every_user_through_the_kernel(machine):
    ada = started(machine.ada.puppet())
    script = Running(script_of(machine.root), "test:::tick { @[uid] = count(); }")
    ada("emit 3")
    machine.bob.emit(4)
    machine.root.emit(5)
    assert counts(script.end()) == {"64001": 3, "64002": 4, "0": 5}


@needs_root
def test_a_child_that_becomes_another_user_gets_no_state(machine):
    puppet = machine.app("puppet")
    done = script_of(machine.root)("-qZ", "-n", TICKS, *command(puppet, "become 64001", "fork 5"))
    assert done.stdout.split()[2:] == []
    assert "has become user 64001" in done.stderr


@needs_uprobes
def test_the_kernels_engine_follows_a_child_that_becomes_another_user(machine):
    script = script_of(machine.root, "-xengine=kernel")
    words = machine.app("puppet"), "become 64001", "fork 5"
    assert script.output(TICKS, *command(*words)).split()[2:] == ["5"]
