"""What the kernel refuses or skips is told as it is, and leaves nothing behind."""

import os
import re
import shutil
import subprocess
from itertools import islice
from pathlib import Path

import pytest
from harness import APPS, PATIENCE, SILLAGE, run
from kernel_sessions import KernelTrace, do, finish, start, start_caller
from kernel_tracing import needs_kernel, needs_uprobes, programs_of
from scraping import samples
from triggering import add, count_in


@pytest.fixture(scope="module")
def saboteur(tmp_path_factory):
    library = tmp_path_factory.mktemp("saboteur") / "saboteur.so"
    run("gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, APPS / "saboteur.c")
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def breaking(sillage):
    return {"BREAK_PROGRAMS": "1", "TMPDIR": str(sillage.home)}


def assert_is_our_bug(said, folder):
    assert "the kernel's verifier rejects the program for " in said
    log = Path(re.search(r"This is a bug in Sillage: please report it, with the log in (.*)",
                         said)[1])
    assert log.parent == folder and "R9 !read_ok" in log.read_text()


def descriptors(process):
    """Those of the kernel's objects and of probed files: clients' sockets come and go."""
    found = []
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        try:
            found.append(os.readlink(link))
        except FileNotFoundError:
            continue
    return sorted(name for name in found if re.search("bpf|perf_event|btf|caller$", name))


@needs_kernel
def test_recorder_reports_a_rejected_program_and_runs_nothing(sillage, saboteur):
    said = sillage("record", "--syscall=openat", "touch", "ran", status=1,
                   env={**saboteur, **breaking(sillage)}).stderr
    assert_is_our_bug(said, sillage.home)
    assert not (sillage.home / "ran").exists()


@needs_uprobes
def test_daemon_reports_a_rejected_program_and_keeps_nothing_of_it(sillage, saboteur, app):
    daemon = sillage.start_daemon(env={**saboteur, **breaking(sillage)})
    program = app("caller")
    caller = start_caller(sillage, program)
    output = start(sillage, caller, "enable-channel -k channel0")
    mine = f"--filter=$ctx.vpid == {caller.pid}"
    trigger = ["add-trigger", "--condition=event-rule-matches", "--type=kernel:uprobe",
               f"--location={program}:probed", mine, "--action=notify"]
    probe = ["enable-event", "-k", f"--userspace-probe={program}:probed", "p"]
    # The first trigger makes the buffers of all notices, which stay.
    assert_is_our_bug(sillage(*trigger, status=1).stderr, sillage.home)
    held, before = descriptors(daemon), sillage("status").stdout
    for command in trigger, probe, ["enable-event", "-k", "--syscall", "lseek", "-c", "channel0"]:
        assert_is_our_bug(sillage(*command, status=1).stderr, sillage.home)
        assert descriptors(daemon) == held and not programs_of(daemon)
    assert sillage("status").stdout == before and not sillage("list-triggers").stdout

    do(sillage, "stop", " ".join(probe))
    assert_is_our_bug(sillage("start", status=1).stderr, sillage.home)
    assert not programs_of(daemon) and not finish(sillage, output).lines
    assert not [name for name in descriptors(daemon) if name.endswith("caller")]
    daemon.terminate()
    assert daemon.wait(PATIENCE) == 0


@needs_uprobes
def test_skipped_events_are_lost_only_where_all_were_wanted(sillage, saboteur, app):
    mark, program = sillage.home / "skip", shutil.copy(app("caller"), sillage.home)
    sillage.start_daemon(env={**saboteur, "SKIP_MARK": str(mark)})
    probe = f"enable-event -k --userspace-probe={program}:probed"
    do(sillage, f"create s --output={sillage.output}", "enable-channel -k all",
       "enable-channel -k some", f"{probe} -c all p", f"{probe} -c some --filter='ip > 0' p",
       "add-map-channel --type=kernel m", "start")
    add(sillage, f"--name=t --condition=event-rule-matches --type=kernel:uprobe --location="
        f"{program}:probed --action=notify {count_in('k').replace('-t user', '-t kernel')}")
    start_caller(sillage, program)("call 1")
    mark.touch()
    assert re.findall(r"(\w+ channel `\w+`) of session `s` (.*? 7) ", sillage("stop").stderr) == [
        ("kernel channel `all`", "lost 7"), ("kernel channel `some`", "may have missed up to 7"),
        ("map channel `m`", "may have missed up to 7")]
    assert KernelTrace(sillage.output).lost == 7
    assert len(re.findall("Skipped by the kernel, at most: +7", sillage("status").stdout)) == 2
    assert "errors: none\n    skipped by the kernel: up to 7\n" in sillage("list-triggers").stdout
    watch = sillage.spawn(SILLAGE, "watch", stderr=subprocess.STDOUT)
    assert any("may have missed up to 7" in line for line in islice(watch.stdout, 12))
    text = sillage("export-maps", "--format=prometheus").stdout
    assert samples(text, "map_missed_increments_total", "channel") == {"m": 0}
    assert samples(text, "map_skipped_events_total", "channel") == {"m": 7}
    assert not do(sillage, "clear", "status").stderr


@needs_kernel
def test_recorder_does_not_call_skipped_events_lost(sillage, saboteur):
    mark = sillage.home / "skip"
    said = sillage("record", "-o", sillage.output, "--syscall=exit_group", "touch", mark,
                   env={**saboteur, "SKIP_MARK": str(mark)}).stderr
    assert "none known to be lost" in said and "may have missed up to " in said
    assert KernelTrace(sillage.output).lost == 0
