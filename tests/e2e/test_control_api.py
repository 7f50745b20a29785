"""The C API, as programs that were written for liblttng-ctl use it."""

import os
import re
import shlex
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from harness import (APPS, PATIENCE, PREFIX, SILLAGE, Instance, Trace, compile_app, pkg_config,
                     run, wait_until)
from kernel_tracing import needs_kernel, needs_kprobes, needs_uprobes

CLIENT = sorted((APPS / "control").glob("*.c"))
LIBRARY = PREFIX / "lib/libsillage-ctl.so.0"
DROPIN = PREFIX / "lib/sillage/dropin"
NOBODY = 65534
STEPS = {"moved": [1, 2, 3], "events": [3, 4, 5], "trackers": [3, 4], "snapshots": [1, 2, 3, 4],
         "rotation": [3, 4, 5, 6], "saved": [1, 2]}


def build(output, *arguments, **options):
    return compile_app(output, "-D_GNU_SOURCE", *arguments,
                       *pkg_config("--cflags", "--libs", "sillage-ctl"), **options)


def declarations():
    """The count of the parameters of each function in the headers."""
    text = run("gcc", "-E", "-P", *pkg_config("--cflags", "sillage-ctl"), "-xc", "-",
               input="#include <lttng/lttng.h>").stdout
    return {name: 0 if parameters == "void" else parameters.count(",") + 1 for name, parameters
            in re.findall(r"\b((?:lttng|sillage)_\w+)\(\s*([^)]*)\);", text)}


def transcript(instance, program, **options):
    done = instance.run(program, **options)
    for session, numbers in STEPS.items():
        assert Trace(instance.home / session).integers("number") == numbers, session
    assert "procname = " in Trace(instance.home / "events").text
    return done.stdout.replace(str(instance.home), "HOME").splitlines(), done.stderr


def transcript_of_lttng(home):
    """As root, LTTng's daemon would be the whole machine's, so it runs as nobody."""
    identity = {} if os.geteuid() else {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    if identity:
        shutil.chown(home, NOBODY, NOBODY)
    run("gcc", "-D_GNU_SOURCE", f"-I{APPS / 'control'}", "-o", home / "client", *CLIENT,
        "-llttng-ctl", "-llttng-ust", "-ldl")
    with closing(Instance(home)) as lttng:
        lttng.env.update(HOME=str(home), LTTNG_HOME=str(home), LTTNG_UST_REGISTER_TIMEOUT="-1")
        daemon = lttng.spawn("/usr/bin/lttng-sessiond", "--no-kernel", "--quiet", **identity)
        try:
            wait_until(lambda: not lttng.run("/usr/bin/lttng", "--no-sessiond", "list",
                                             status=None, **identity).returncode)
            return transcript(lttng, home / "client", **identity)[0]
        finally:
            daemon.terminate()
            daemon.wait(PATIENCE)


def test_one_client_prints_the_same_with_lttng(sillage, daemon):
    ours, errors = transcript(sillage, build(sillage.home / "client", f"-I{APPS / 'control'}",
                                             *CLIENT))
    assert ours[-1] == "done" and errors == ""
    if any(Path("/var/run/lttng").glob("lttng-ust-sock*")):
        pytest.skip("the machine's own LTTng daemon would trace the client too")
    with tempfile.TemporaryDirectory() as home:
        assert ours == transcript_of_lttng(Path(home))


@pytest.fixture(scope="module")
def newer(tmp_path_factory):
    return build(tmp_path_factory.mktemp("api") / "newer_control",
                 *(APPS / "newer_control").glob("*.c"))


@pytest.mark.parametrize("part", ["maps", "overflow", "settings", "exclusions", "absent",
                                  "threads"])
def test_parts_that_debians_lttng_cannot_check(sillage, daemon, newer, part):
    (sillage.home / "shm").mkdir()
    done = sillage.run(newer, part)
    assert done.stdout == done.stderr == ""


@pytest.mark.parametrize("part, names", [
    pytest.param("events", ["syscall_exit_getppid", "call"], marks=needs_uprobes),
    pytest.param("functions", ["call_entry", "call_exit"], marks=needs_kprobes),
])
def test_kernel_events_are_recorded(sillage, daemon, newer, part, names):
    sillage.run(newer, f"kernel-{part}")
    assert re.findall(r" (syscall_exit_getppid|call\w*): ", Trace(sillage.output).text) == names


@needs_uprobes
def test_kernel_events_are_counted(sillage, daemon, newer):
    sillage.run(newer, "kernel-maps")
    assert re.findall("^- name: (.*)", sillage("list-triggers").stdout, re.MULTILINE) == ["asked"]


@needs_kernel
def test_a_daemon_without_privileges_says_so(sillage, newer):
    sillage.spawn("setpriv", "--bounding-set=-sys_admin,-bpf,-perfmon", SILLAGE, "daemon")
    wait_until(lambda: sillage("--no-sessiond", "list", status=None).returncode == 0)
    assert sillage.run(newer, "kernel-unprivileged").stderr == ""


def test_blobs_are_captured_and_a_reader_learns_of_the_daemons_end(sillage, daemon, newer):
    client = sillage.spawn(newer, "blobs")
    assert client.stdout.readline() == "waiting\n"
    daemon.terminate()
    assert daemon.wait(PATIENCE) == 0 and client.wait(PATIENCE) == 0


def test_library_exports_what_the_headers_declare_and_no_more():
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY).stdout.split()
    endpoints = {f"lttng_session_daemon_{kind}_endpoint" for kind in ["command", "notification"]}
    assert set(symbols) - {"SILLAGE_CTL_1"} == {
        f"{name}@@SILLAGE_CTL_1" for name in declarations().keys() | endpoints}


def test_every_function_takes_zeros_without_a_crash_or_a_word(sillage, daemon):
    calls = [f"{name}({', '.join('0' * count)});" for name, count in declarations().items()]
    source = sillage.home / "zeros.c"
    source.write_text("\n".join(["#include <lttng/lttng.h>", "int main(void) {", *calls,
                                 "return 7; }"]))
    program = build(sillage.home / "zeros", source, "-O0", "-Wno-deprecated-declarations")
    # What the `create` functions return is thrown away.
    done = sillage.run(program, status=7, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert done.stdout == done.stderr == "" and len(calls) > 500


@pytest.mark.parametrize("compiler", ["gcc -std=c99 -xc", "g++ -std=c++11 -xc++",
                                      "clang++ -std=c++20 -xc++"])
def test_drop_in_has_each_of_lttngs_headers_and_its_library(tmp_path, compiler):
    files = run("dpkg", "-L", "liblttng-ctl-dev").stdout
    headers = set(re.findall(r"/(lttng/\S+\.h)$", files, re.MULTILINE))
    assert len(headers) > 50 and [h for h in headers if not (DROPIN / "include" / h).exists()] == []
    flags = shlex.split(run("pkg-config", "--cflags", "lttng-ctl", env={
        **os.environ, "PKG_CONFIG_PATH": str(DROPIN / "lib/pkgconfig")}).stdout)
    run(*compiler.split(), "-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror", *flags, "-",
        "-o", tmp_path / "program", f"-L{DROPIN / 'lib'}", "-llttng-ctl",
        "-Wl,--allow-shlib-undefined",
        input="#include <lttng/action/list.h>\n#include <lttng/lttng.h>\n"
              "int main(void) { return !lttng_action_list_create() + !sillage_ctl_error(); }\n")
    assert "libsillage-ctl.so.0" in run("readelf", "-d", tmp_path / "program").stdout
