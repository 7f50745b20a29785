"""libdtrace, as consumers that were written for illumos use it."""

import os
import re
import shlex
import struct

import pytest
from consuming import (AVG, DIFEXPR, EXIT, LLQUANTIZE, LQUANTIZE, PRINTF, QUANTIZE, STDDEV, SUM,
                       build_consumer)
from harness import PREFIX, pkg_config, run
from scripting import DROPIN


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build_consumer(tmp_path_factory.mktemp("calls"), "calls")


@pytest.mark.parametrize("part", ["handlers", "opening", "options", "probes", "statements",
                                  "callbacks", "refusals", "answers", "joined", "per_cpu"])
def test_what_the_functions_return(sillage, calls, part):
    done = sillage.run(calls, part)
    assert done.stdout == done.stderr == ""


@pytest.fixture(scope="module")
def ported(tmp_path_factory):
    return build_consumer(tmp_path_factory.mktemp("ported"), "ported")


@pytest.mark.parametrize("part, output", [
    ("probe_info", "int64_t\n"), ("driver", ""), ("symbols", "3\npuppet`tick\n"),
    ("every_cpu", ""), ("print", "struct pair {\n    int a = 0\n    int b = 0x2\n}")])
def test_what_ported_consumers_count_on(sillage, ported, app, part, output):
    done = sillage.run(ported, part, app("puppet"), "threads 1 3")
    assert (done.stdout, done.stderr) == (output, "")


def test_update_sees_new_modules_and_keeps_old_names(sillage, ported, tmp_path):
    (tmp_path / "before").write_text("ffffffffc0000000 t early\t[first]\n")
    (tmp_path / "after").write_text("ffffffffc0000000 t late\t[second]\n")
    done = sillage.run(ported, "update", tmp_path / "before", tmp_path / "after")
    assert done.stdout == "first`early second`late\n"


def values(event):
    data = bytes.fromhex(event.data)
    return [data[offset:offset + size] for _, offset, size in event.records]


def words(data):
    return list(struct.unpack(f"{len(data) // 8}q", data))


def test_a_firing_is_laid_out_as_in_dtrace(consume):
    told = consume("-r", "-xstrsize=16", """BEGIN { trace((char)1); trace(2); trace("three");
                   printf("%d %s", 4ll, "five"); @ = count(); exit(6); }""")
    [firing] = told("firing")
    assert (firing.probe, firing.epid, firing.header_epid) == ("BEGIN", 1, 1)
    assert [action for action, _, _ in firing.records] == [DIFEXPR] * 3 + [PRINTF] * 2 + [EXIT]
    expected = [b"\1", struct.pack("i", 2), b"three".ljust(16, b"\0"), struct.pack("q", 4),
                b"five".ljust(16, b"\0"), struct.pack("i", 6)]
    assert values(firing) == expected
    assert all(offset >= 12 and offset % size == 0 for _, offset, size in firing.records
               if size <= 8)
    # The library takes a format's other arguments along with the first.
    assert [bytes.fromhex(record.data) for record in told("record")] == expected[:4] + expected[5:]


def test_firings_come_in_the_order_of_time(consume, app):
    told = consume("-r", "BEGIN, test:::tick, END { trace(0); }", app("puppet"), "threads 4 200")
    firings = told("firing")
    assert [firing.probe for firing in firings] == ["BEGIN"] + ["tick"] * 400 + ["END"]
    assert [firing.time for firing in firings] == sorted(firing.time for firing in firings)


def test_aggregations_are_laid_out_as_in_dtrace(consume):
    rows = consume("-wsorted", "-xstrsize=8", """BEGIN {
        @sum[(short)-2, "key", 3] = sum(7); @avg = avg(4); @avg = avg(6);
        @stddev = stddev(1ll << 40); @ = quantize(5, 2); @linear = lquantize(25, 10, 40, 10);
        @log = llquantize(30, 10, 0, 1, 10); exit(0); }""")("row")
    assert [(row.name, row.variable, row.probe, row.records[-1][0]) for row in rows] == [
        ("sum", 1, "BEGIN", SUM), ("avg", 2, "BEGIN", AVG), ("stddev", 3, "BEGIN", STDDEV),
        ("_", 4, "BEGIN", QUANTIZE), ("linear", 5, "BEGIN", LQUANTIZE),
        ("log", 6, "BEGIN", LLQUANTIZE)]
    assert values(rows[0]) == [struct.pack("q", 1), struct.pack("h", -2), b"key\0\0\0\0\0",
                               struct.pack("i", 3), struct.pack("q", 7)]
    assert [words(values(row)[-1]) for row in rows[1:]] == [
        [2, 10], [1, 1 << 40, 0, 1 << 16], [0] * 66 + [2] + [0] * 60,
        [10 << 48 | 3 << 32 | 10, 0, 0, 1, 0, 0],
        [10 << 48 | 1 << 16 | 10] + [0] * 12 + [1] + [0] * 7]


@pytest.mark.parametrize("engine", ["user"])
@pytest.mark.parametrize("walk, order", [
    ("key", "a1 a2 b1 b2"), ("keyrev", "b2 b1 a2 a1"), ("keyvar", "a1 b1 a2 b2"),
    ("keyvarrev", "b2 a2 b1 a1"), ("val", "a2 a1 b1 b2"), ("valrev", "b2 b1 a1 a2"),
    ("valvar", "b1 a2 b2 a1"), ("valvarrev", "a1 b2 a2 b1"), ("sorted", "a2 a1 b1 b2"),
    ("sorted -xaggsortkey", "a1 a2 b1 b2"), ("sorted -xaggsortrev", "b2 b1 a1 a2")])
def test_each_walk_has_its_order(consume, walk, order):
    rows = consume("-w", *walk.split(), """BEGIN { @a[1] = sum(40); @a[2] = sum(20);
                   @b[1] = sum(10); @b[2] = sum(30); exit(0); }""")("row")
    assert " ".join(f"{row.name}{values(row)[1][0]}" for row in rows) == order


def test_library_exports_what_the_headers_declare_and_no_more():
    text = run("gcc", "-E", "-P", *pkg_config("--cflags", "sillage-dtrace"), "-xc", "-",
               input="#include <dtrace.h>\n#include <libproc.h>").stdout
    declared = set(re.findall(r"^(?!typedef)\w[\w *]*?\b((?:dtrace_|proc_|ctf_|P)\w+)\(", text,
                              re.M))
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols",
                  PREFIX / "lib/libsillage-dtrace.so.0").stdout.split()
    assert set(symbols) - {"SILLAGE_DTRACE_1"} == {
        f"{name}@@SILLAGE_DTRACE_1" for name in declared | {"_dtrace_version"}}


@pytest.mark.parametrize("compiler", ["gcc -std=c99 -xc", "clang++ -std=c++11 -xc++"])
def test_drop_in_has_the_header_and_the_library(tmp_path, compiler):
    flags = shlex.split(run("pkg-config", "--cflags", "dtrace", env={
        **os.environ, "PKG_CONFIG_PATH": str(DROPIN / "lib/pkgconfig")}).stdout)
    for includes in flags, [f"-I{DROPIN / 'include'}"]:
        run(*compiler.split(), "-Wall", "-Wextra", "-Wpedantic", "-Werror", *includes, "-",
            "-o", tmp_path / "program", f"-L{DROPIN / 'lib'}", "-ldtrace",
            "-Wl,--allow-shlib-undefined",
            input="""#include <dtrace.h>
                int main(int argc, char **argv) {
                    dtrace_hdl_t *dtp = dtrace_open(argc, 0, 0);
                    return dtrace_proc_create(dtp, "illumos", argv) ==
                           dtrace_proc_create(dtp, "freebsd", argv, 0, 0);
                }\n""")
    assert "libsillage-dtrace.so.0" in run("readelf", "-d", tmp_path / "program").stdout
