"""`record --usdt` on Debian's own programs. Copies are probed, which no other process maps."""

import re
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from attaching import ask, attach, events_in, finish, peek
from counting import counts
from harness import SILLAGE, run, wait_until
from kernel_tracing import needs_uprobes

pytestmark = needs_uprobes
PYTHON = Path("/usr/bin/python3.11")
POSTGRES = next(Path("/usr/lib/postgresql").glob("*/bin/postgres"), None)
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
COLLECTOR = """
import gc, sys
gc.disable()
print(flush=True)
for line in sys.stdin:
    gc.collect(int(line))
    print("done", flush=True)
"""
THROWER = """
#include <cstdio>
#include <typeinfo>
int main()
{
    printf("%lu\\n", (unsigned long)&typeid(int));
    for (int i = 0; i < 3; i++)
        try { throw i; } catch (int) { }
}
"""


def start_collector(sillage, python):
    process = sillage.spawn(python, "-I", "-S", "-c", COLLECTOR)
    process.stdout.readline()
    return process


@pytest.mark.skipif(not PYTHON.exists(), reason=f"there is no {PYTHON}")
@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
def test_semaphore_of_python_is_raised_only_while_attached(sillage, end):
    python = shutil.copy(PYTHON, sillage.home)
    notes = run("readelf", "--notes", python).stdout
    place, semaphore = (int(text, 16) for text in re.search(
        r"Name: gc__start\n *Location: (\w+), .*Semaphore: (\w+)", notes).groups())
    process, other = start_collector(sillage, python), start_collector(sillage, python)

    def state(of):
        return peek(of, semaphore, 2), peek(of, place, 1)

    idle = (b"\0\0", b"\x90")
    assert state(process) == idle and ask(process, 0) == "done"
    recorder = attach(sillage, process, "record", "-o", sillage.output,
                      "--usdt=python3.11:python:gc__start")
    assert (state(process), state(other)) == ((b"\1\0", b"\xcc"), idle)
    assert [ask(process, 2), ask(other, 0), ask(process, 1)] == ["done"] * 3
    recorder.send_signal(end)
    if end == signal.SIGINT:
        finish(recorder)
        assert state(process) == idle
        assert [(event["name"], event["arg0"]) for event in events_in(sillage)] == [
            ("python:gc__start", 2), ("python:gc__start", 1)]
    wait_until(lambda: state(process) == idle)
    assert ask(process, 0) == "done"


def test_exceptions_of_libstdcxx_are_recorded_in_children_too(sillage):
    library = run("g++", "-print-file-name=libstdc++.so.6").stdout.strip()
    shutil.copy(library, sillage.home / "libstdc++.so.6")
    run("g++", "-x", "c++", "-o", sillage.home / "thrower", "-", input=THROWER)
    done = sillage("record", "-o", sillage.output, "--usdt=./libstdc++.so.6:libstdcxx:throw",
                   "--usdt=./libstdc++.so.6:libstdcxx:catch", "sh", "-c",
                   "LD_LIBRARY_PATH=. ./thrower; true")
    assert [(event["name"], event["arg1"]) for event in events_in(sillage)] == [
        (f"libstdcxx:{name}", int(done.stdout)) for name in ("throw", "catch") * 3]


@pytest.mark.skipif(not POSTGRES, reason="PostgreSQL is not installed")
def test_queries_of_postgresql_are_counted(sillage):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.chown(folder, NOBODY["user"])
        # The server finds its other files from where it is.
        copy = folder / POSTGRES.relative_to("/usr")
        copy.parent.mkdir(parents=True)
        shutil.copy(POSTGRES, copy)
        (folder / "share").symlink_to("/usr/share")
        (copy.parents[1] / "lib").symlink_to(POSTGRES.parents[1] / "lib")
        run(POSTGRES.with_name("initdb"), "--no-sync", "--no-locale", "data", cwd=folder, **NOBODY)
        said = sillage.run(
            SILLAGE, "record", "--count", f"--usdt={copy}:postgresql:query__start",
            f"--usdt={copy}:postgresql:transaction__abort", "setpriv", "--reuid=65534",
            "--regid=65534", "--clear-groups", copy, "--single", "-F", "-D", "data", "postgres",
            cwd=folder, input="select 1\nselect 2\nselect 1 / 0\n").stderr
    assert counts(said) == {"postgresql:query__start": 3, "postgresql:transaction__abort": 1}
