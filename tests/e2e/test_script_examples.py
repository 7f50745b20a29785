"""The scripts of examples/d, each against strace, a recording or a known count."""

import errno
import re
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest
from harness import Trace, compile_app, run
from kernel_tracing import needs_kernel, needs_uprobes
from script_targets import command, counts

EXAMPLES = Path(__file__).parents[2] / "examples"
BUCKET = re.compile(r"^ *(-?\d+) \|[@ ]+ (\d+) *$", re.M)


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return compile_app(tmp_path_factory.mktemp("shop") / "shop", EXAMPLES / "shop.c")


@pytest.fixture
def example(d):
    def run_example(name, *words):
        done = d("-s", EXAMPLES / f"d/{name}.d", "-o", "said", *command(*words))
        assert done.stderr == ""
        return (d.instance.home / "said").read_text()
    return run_example


def rows(text):
    return [line.split() for line in text.splitlines() if line.strip()]


def total(histograms):
    return sum(int(count) for _, count in BUCKET.findall(histograms))


def missed_items(sillage, shop):
    sillage.record(shop, options=["--event=shop:cache_miss"])
    return Trace(sillage.output).integers("item")


def strace(sillage, *words):
    return sillage.run("strace", "-f", "-qq", "-e", "signal=none", *words).stderr


def test_every_example_is_tested():
    tested = set(re.findall(r'example\("([\w-]+)"', Path(__file__).read_text()))
    assert tested == {path.stem for path in (EXAMPLES / "d").iterdir()}


def test_latency(example, shop):
    said = example("latency", shop)
    assert total(said) == 2000
    assert set(re.findall(r"^  ([a-z]+) *$", said, re.M)) == {
        "bakery", "florist", "garage", "library"}


def test_failures(example, sillage, shop):
    stories = re.findall(r"order \d+, for the \w+: missed item (\d+), paid ([\d.]+)\n",
                         example("failures", shop))
    assert sorted(int(item) for item, _ in stories) == sorted(missed_items(sillage, shop))
    assert all(round(float(price) * 100) == 199 + 50 * int(item) for item, price in stories)


def test_lock_waits(example, plain):
    (_, waited, longest, _), = [row for row in rows(example("lock-waits", plain, "locks 700"))
                                if row[-1] == "2100"]
    assert 0 < int(longest) < int(waited)


@needs_kernel
def test_calls_by_program_and_their_times(example, sillage, plain):
    seen = Counter(re.findall(r"^(\w+)\(", strace(sillage, plain, "parents 70"), re.M))
    assert counts(example("calls-by-program", plain, "parents 70"))["plain"] == seen.total()
    (sillage.home / "said").unlink()
    timed = {call: int(count)
             for call, _, count in rows(example("call-times", plain, "parents 70"))[1:]}
    assert timed == seen - Counter(["exit_group"])


@needs_kernel
def test_call_errors(example, plain):
    assert ["plain", "openat", str(errno.ENOTDIR), "2"] in rows(
        example("call-errors", plain, "open /dev/null/a", "open /dev/null/b"))


@needs_kernel
def test_opens(example, sillage, plain):
    words = plain, "open /nowhere", "open /proc/version"
    assert [(row[4], row[2]) for row in rows(example("opens", *words))[1:]] == re.findall(
        r'^openat\(AT_FDCWD, "(.*)", .* = (-?\d+)', strace(sillage, *words), re.M)


@needs_kernel
def test_new_processes(example, plain):
    parent, child = rows(example("new-processes", plain, "spawn /bin/true"))[1:]
    assert child[1:] == [parent[0], "child", "one", "two"]


@needs_kernel
def test_signals(example, plain):
    assert re.search(rf"^plain \((\d+)\) sends {signal.SIGUSR1:d} to plain \(\1\)$",
                     example("signals", plain, "signals"), re.M)


COPY = "dd", "if=/dev/zero", "of=copy", "bs=100", "count=30", "status=none"


@needs_kernel
def test_read_latency(example, sillage):
    assert total(example("read-latency", *COPY)) == len(
        re.findall(r"^(read|pread64)\(", strace(sillage, *COPY), re.M))


@needs_kernel
def test_bytes_by_file(example, sillage):
    said = rows(example("bytes-by-file", *COPY))
    assert ["3000", "read", "/dev/zero"] in said
    assert ["3000", "write", str(sillage.home / "copy")] in said


@needs_kernel
def test_disk_latency(example, sillage, plain):
    if not run("findmnt", "-no", "SOURCE", "-T", sillage.home).stdout.startswith("/dev/"):
        pytest.skip("the tests' folder is not on a disk")
    said = example("disk-latency", plain, "write block")
    assert total(said[said.index("write"):]) >= 1


@needs_kernel
def test_off_cpu(example, plain):
    (asleep, times), = [row[2:] for row in rows(example("off-cpu", plain, "naps 20"))
                        if row[:2] == ["plain", "clock_nanosleep"]]
    # A nap can be over before its thread has left the CPU.
    assert 10 <= int(times) <= 20 and int(asleep) > 10000


@needs_kernel
def test_profile(example, plain):
    stacks = example("profile", plain, "call 100000000").strip().splitlines()
    assert all(re.fullmatch(r"\S+(;\S+)+ \d+", stack) for stack in stacks)
    assert any(re.match(r"plain;.*plain`main;plain`obey;.*plain`(call|weigh) ", stack)
               for stack in stacks)


@needs_uprobes
def test_allocations(example, tmp_path):
    source = tmp_path / "allocator.c"
    source.write_text("#include <stdlib.h>\n"
                      "int main(void) { for (int i = 0; i < 9; i++) malloc(5000); }")
    run("gcc", "-w", "-fno-builtin", "-o", tmp_path / "allocator", source)
    assert ("4096", "9") in BUCKET.findall(example("allocations", tmp_path / "allocator"))


@needs_uprobes
def test_python_calls(example, tmp_path):
    if "function__return" not in run("readelf", "--notes", sys.executable).stdout:
        pytest.skip(f"{sys.executable} has no USDT notes")
    (tmp_path / "app.py").write_text("def work(): pass\nfor _ in range(1234): work()\n")
    said = example("python-calls", sys.executable, "-IS", tmp_path / "app.py")
    assert ["1234", "app.py:work"] in rows(said)


@needs_uprobes
def test_request_calls(example, sillage, shop):
    sleeps = [int(row[2]) for row in rows(example("request-calls", shop))
              if row[1] == "clock_nanosleep"]
    assert len(sleeps) == 4 and sum(sleeps) == len(missed_items(sillage, shop))
