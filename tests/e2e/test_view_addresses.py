"""`view` shows the context `ip` as function and line, after the process is gone."""

import re

import pytest
from flight import PINNED
from harness import Trace, compile_app, run

PROGRAM = """#include <dlfcn.h>
#include <sillage/trace.h>

__attribute__((noinline)) static void greet(int n)
{
    sillage_trace(app, greeting, n);
}

int main(int argc, char **argv)
{
    greet(1);
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);

        ((void (*)(void))dlsym(plugin, argv[i] + 2))();
        dlclose(plugin);
    }
}
"""
PLUGIN = """#include <sillage/trace.h>
void NAME(void) { sillage_trace(plugin, work); __asm__ volatile(""); }
"""


def build(sillage, name, source, *flags, **options):
    (sillage.home / f"{name}.c").write_text(source.replace("NAME", name))
    return compile_app(sillage.home / name, sillage.home / f"{name}.c", *flags, **options)


def record(sillage, *command):
    sillage("record", "-o", sillage.output, "--context=ip", "-e", "app:*,plugin:*", *command)


def places(sillage, *options):
    text = sillage("view", "-e", "app:*", "-e", "plugin:*", *options, sillage.output).stdout
    return re.findall(r'debug_info = \{ bin = "(\w*).*?", func = "(\w*).*?", src = "(.*?)"', text)


@pytest.mark.parametrize("compiler, flag", [("gcc", "-pie"), ("gcc", "-no-pie"), ("clang", "-pie")])
def test_address_is_a_function_and_a_line(sillage, compiler, flag):
    record(sillage, build(sillage, "app", PROGRAM, flag, compiler=compiler))
    assert places(sillage) == [("app", "greet", "app.c:6")]
    assert places(sillage, "--no-debug-info") == []
    assert sillage("view", "--no-debug-info", sillage.output).stdout == Trace(sillage.output).text


@pytest.mark.parametrize("patterns", [[], ["-e", "app:greeting"]])
def test_last_moments_keep_their_names_when_the_ring_wraps(sillage, patterns):
    source = PROGRAM.replace("greet(1);", "for (int n = 0; n < 5000; n++) greet(n);")
    done = sillage("record", "-o", sillage.output, "--snapshot", "--subbuf-size=4k", "--context=ip",
                   *patterns, *PINNED, build(sillage, "app", source))
    assert "older events were overwritten" in done.stderr
    assert set(places(sillage)) == {("app", "greet", "app.c:6")}
    assert 'func = "greet' in run("babeltrace2", "--debug-info", sillage.output).stdout


def test_last_moments_have_the_state_dump_once(sillage):
    sillage("record", "-o", sillage.output, "--snapshot", "--context=ip",
            build(sillage, "app", PROGRAM))
    assert Trace(sillage.output).text.count("lttng_ust_statedump:start") == 1


def test_trace_of_another_tracer_is_explained_only_on_request(sillage):
    record(sillage, build(sillage, "app", PROGRAM))
    [metadata] = sillage.output.rglob("metadata")
    metadata.write_text(metadata.read_text().replace("sillage_version", "other_version"))
    assert sillage("view", sillage.output).stdout == Trace(sillage.output).text
    assert places(sillage, "--debug-info") == [("app", "greet", "app.c:6")]


def test_plugins_loaded_in_turn_at_one_address_keep_their_own_names(sillage):
    for name in ("one", "two"):
        build(sillage, name, PLUGIN, "-shared", "-fPIC")
    record(sillage, build(sillage, "app", PROGRAM), "./one", "./two", "./one")
    assert places(sillage)[1:] == [(name, name, f"{name}.c:2") for name in ("one", "two", "one")]


def test_program_that_is_gone_leaves_its_name_and_a_warning(sillage):
    program = build(sillage, "app", PROGRAM)
    record(sillage, program)
    program.unlink()
    assert places(sillage) == [("app", "", "")]
    assert f"{program}: No such file" in sillage("view", sillage.output).stderr
