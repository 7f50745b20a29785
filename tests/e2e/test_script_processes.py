"""A script's targets: how they are held and watched, and the names of addresses."""

import re
import signal
import subprocess
from pathlib import Path

import pytest
from consuming import build_consumer
from harness import PATIENCE, Puppet, wait_until
from kernel_tracing import needs_kernel
from script_targets import command

# LeakSanitizer does not work under ptrace().
WITHOUT_PERF = ["strace", "-o", "/dev/null", "-E", "ASAN_OPTIONS=detect_leaks=0",
                "-e", "inject=perf_event_open:error=EACCES"]


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def test_a_held_command_ends_with_a_script_that_is_killed(d, sillage):
    script = d.spawn("-s", "-", *command("touch", "ran"))
    children = Path(f"/proc/{script.pid}/task/{script.pid}/children")
    held = wait_until(children.read_text).strip()
    wait_until(lambda: state(held) == "T")
    script.kill()
    wait_until(lambda: state(held) == "Z")
    assert not (sillage.home / "ran").exists()


def test_a_command_gets_no_descriptor_or_blocked_signal_of_the_script(d, sillage):
    words = "sh", "-c", "ls /proc/$$/fd; grep -E 'SigBlk|SigIgn|TracerPid' /proc/self/status"
    assert d.output("test:::tick {}", "-Z", *command(*words)) == sillage.run(*words).stdout


def test_a_file_that_cannot_be_executed_is_named(d, sillage):
    (sillage.home / "junk").write_text("junk")
    (sillage.home / "junk").chmod(0o755)
    assert "./junk: Exec format error" in d("-q", "-n", "BEGIN {}", "-c", "./junk").stderr


def test_the_end_of_a_running_process_is_told(d, sillage, plain):
    target = Puppet(sillage.spawn(plain))
    script = d.spawn("-n", "BEGIN", "-p", target.pid, stderr=subprocess.PIPE)
    script.stdout.readline()
    target.process.send_signal(signal.SIGTERM)
    assert f"pid {target.pid} terminated by SIGTERM" in script.communicate(timeout=PATIENCE)[1]


@pytest.mark.parametrize("before", [[], WITHOUT_PERF], ids=["perf", "proc"])
def test_execs_and_libraries_are_told(d, sillage, plain, before):
    script = sillage.spawn(*before, *d.command, "-qv", "-n", "BEGIN {}",
                           *command("sh", "-c", f"exec {plain}"), stderr=subprocess.PIPE)
    assert script.stderr.readline().endswith(": exec'd plain\n")
    script.stdin.write("cbrt 8\n")
    script.stdin.flush()
    assert re.search(r": loaded /\S+/libm\.so\.6$", script.stderr.readline())
    assert script.communicate(timeout=PATIENCE)[1] == ""


@pytest.mark.parametrize("before", [[], WITHOUT_PERF], ids=["perf", "proc"])
def test_compiled_clauses_are_no_library(d, sillage, app, before):
    done = sillage.run(*before, *d.command, "-qv", "-n", "test:::tick { @ = count(); }",
                       *command(app("puppet"), "emit 100000"))
    assert done.stdout.split()[-1] == "100000"
    assert "memfd" not in done.stderr


def test_the_zone_and_the_cpu_are_known_on_each_engine(each_engine):
    assert each_engine.begin(
        'printf("%s %d %d", zonename, curcpu->cpu_id == cpu, curcpu->cpu_pset);') == "global 1 0"


@needs_kernel
def test_symbols_are_looked_up(sillage):
    program = build_consumer(sillage.home, "symbols")
    address = re.search(r"(\w+) T schedule\n", Path("/proc/kallsyms").read_text())[1]
    *found, missing = sillage.run(program).stdout.splitlines()
    assert found == [f"{address} vmlinux schedule 1", "vmlinux`schedule+0x1", "symbols`main+0x2"]
    assert "symbol" in missing
