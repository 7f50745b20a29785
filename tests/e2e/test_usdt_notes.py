"""USDT tools see our tracepoints, with no session."""

import re
import struct

import pytest
from harness import APPS, Puppet, Trace, compile_app, run
from kernel_tracing import needs_uprobes

SOURCES = [APPS / "instrumenting" / name for name in ("noted.c", "noted_elsewhere.c")]
SHRINK = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
BUILDS = {
    "gcc": ["-flto", *SHRINK],
    "clang": ["-O0", "-fno-pie", "-no-pie"],
    "g++": ["-xc++", "-std=c++11", "-O0", "-masm=intel"],
    "clang++": ["-xc++", *SHRINK],
}


@pytest.fixture(scope="module")
def noted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("noted")

    def build(compiler):
        program = folder / compiler.replace("+", "x")
        if not program.exists():
            compile_app(program, "-pedantic", *BUILDS[compiler], *SOURCES, "-xnone",
                        compiler=compiler)
        return program

    return build


def bits(real):
    return struct.unpack("q", struct.pack("d", real))[0]


@pytest.mark.parametrize("compiler", BUILDS)
def test_notes_of_one_name_share_a_semaphore(noted, compiler):
    notes = re.findall(r"Provider: (.*)\n.*Name: (.*)\n.*Semaphore: (\w+)\n.*Arguments: ?(.*)",
                       run("readelf", "--notes", noted(compiler)).stdout)
    found = sorted((f"{provider}:{name}", re.sub(r"%\w+", "R", arguments))
                   for provider, name, _, arguments in notes)
    assert found == [
        ("my-shop:open", ""),
        *2 * [("shop:order", "-4@0(R) -1@4(R) 8@5(R) 8@13(R) 4@21(R) 8@25(R)")],
        ("shop:wide", " ".join(f"-8@{8 * i}(R)" for i in range(12))),
        *2 * [("walk:leap", "-8@R 8@R 8@R 8@R")],
    ]
    assert len({note[:3] for note in notes}) == len({note[2] for note in notes}) == 4


@needs_uprobes
@pytest.mark.parametrize("compiler", BUILDS)
def test_bpftrace_reads_the_fields_while_it_is_attached(sillage, noted, compiler):
    program = Puppet(sillage.spawn(noted(compiler)))
    assert program("fire") == 0
    bpftrace = sillage.spawn("bpftrace", "-q", "-B", "line", "-p", program.pid, "-e", f"""
        usdt:{noted(compiler)}:shop:order {{
            printf("%d %d %lld %s %d %d\\n", arg0, arg1, arg2, str(arg3), arg4, *(int16 *)arg5);
        }}
        usdt:{noted(compiler)}:walk:leap {{
            printf("%d %s %lld %d\\n", arg0, str(arg1), arg2, *(int32 *)(arg3 + 4));
        }}
        interval:ms:10 /!@told/ {{ @told = 1; printf("attached\\n"); }}""")
    assert bpftrace.stdout.readline() == "attached\n"
    assert program("fire") == 4
    assert sorted(bpftrace.stdout.readline().strip() for _ in range(4)) == [
        f"-2 far {bits(0.5)} 4", f"-4 near {bits(2.0)} 9",
        f"1 -3 {bits(0.5)} Ada 2 5", f"3 4 {bits(2.0)} Bob 1 7"]
    bpftrace.kill()
    bpftrace.wait()
    assert program("fire") == 0


@needs_uprobes
def test_a_kernel_channel_reads_the_fields_as_the_library_records_them(sillage, daemon, noted):
    program = Puppet(sillage.spawn(noted("gcc")))
    sillage("create", f"--output={sillage.output}")
    sillage("track", "-k", f"--vpid={program.pid}")
    sillage("enable-event", "-k", f"--userspace-probe=sdt:{noted('gcc')}:shop:order", "noted")
    sillage("start")
    assert program("fire") == 2
    sillage("enable-event", "-u", "shop:order")
    assert program("fire") == 2
    sillage("disable-event", "-u", "shop:order")
    assert program("fire") == 2
    sillage("destroy")
    assert program("fire") == 0
    trace = Trace(sillage.output)
    assert (trace.integers("arg0"), trace.integers("arg1")) == (3 * [1, 2], 3 * [-3, 4])
    assert trace.integers("change") == [-3, 4]


@pytest.mark.parametrize("level, changes", [("--loglevel=WARNING", [4]),
                                            ("--loglevel-only=DEBUG_LINE", [-3])])
def test_lines_of_one_name_keep_their_own_levels(sillage, daemon, noted, level, changes):
    sillage("create", f"--output={sillage.output}")
    sillage("enable-event", "-u", "shop:order", level)
    sillage("start")
    sillage.run(noted("gcc"), input="fire\n")
    sillage("destroy")
    assert Trace(sillage.output).integers("change") == changes
