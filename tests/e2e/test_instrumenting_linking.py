"""Sites find their provider however the two are linked, loaded and unloaded."""

import os
import re
import shlex

import pytest
from harness import APPS, PREFIX, SANITIZE, compile_app, run

SOURCES = APPS / "instrumenting"
WALKER, SITES, PROVIDER = (SOURCES / f"{name}.c"
                           for name in ("walker", "step_sites", "step_provider"))
DROPIN = PREFIX / "lib/sillage/dropin"
DYNAMIC = "-DTRACEPOINT_PROBE_DYNAMIC_LINKAGE"
LIBRARY = ["-shared", "-fPIC"]
# AddressSanitizer wants to be loaded before any preloaded library.
PRELOADING = {"ASAN_OPTIONS": "verify_asan_link_order=0"}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Builds a file of a given name once."""
    folder = tmp_path_factory.mktemp("linking")

    def build_once(name, *arguments, **options):
        if not (folder / name).exists():
            compile_app(folder / name, f"-I{SOURCES}", *arguments, **options)
        return folder / name

    return build_once


def provider(build, origin):
    """A library that provides walk:step, and writes `origin` in each event."""
    return build(f"provider-{origin}.so", *LIBRARY, f"-DORIGIN={origin}", PROVIDER)


def unlinked_walker(build):
    return build("unlinked", DYNAMIC, WALKER, SITES, "-Wl,--gc-sections", "-ldl", link=False)


def steps(sillage, *command, **options):
    """"label/origin" for each event."""
    text = sillage.record(*command, **options).text
    return ["/".join(step) for step in re.findall(r'label = "(\w+)", origin = (\d+)', text)]


def test_provider_is_pulled_from_an_archive(sillage, build):
    archive = sillage.home / "provider.a"
    run("ar", "rc", archive, build("provider.o", "-c", PROVIDER, link=False))
    program = build("archived", WALKER, SITES, archive)
    assert steps(sillage, program, "a") == ["first/0", "a/0", "last/0"]


def test_program_links_only_its_provider(sillage, build):
    program = build("linked", WALKER, SITES, "-flto", "-Wl,--as-needed,--gc-sections",
                    provider(build, 1), link=False)
    assert steps(sillage, program, "a") == ["first/1", "a/1", "last/1"]


def test_missing_provider_is_a_link_error(build):
    with pytest.raises(AssertionError, match="undefined reference to .sillage_ust_provider_walk"):
        build("orphan", WALKER, SITES)


def test_program_runs_without_provider_or_library(sillage, build):
    program = unlinked_walker(build)
    assert "sillage" not in run("readelf", "--dynamic", program).stdout
    sillage.run(program, "a")


def test_provider_is_preloaded(sillage, build):
    command = "env", f"LD_PRELOAD={provider(build, 1)}", unlinked_walker(build), "a"
    assert steps(sillage, *command, env=PRELOADING) == ["first/1", "a/1", "last/1"]


def test_provider_is_loaded_unloaded_and_reloaded(sillage, build):
    one = provider(build, 1)
    script = "a", f"+{one}", "b", f"-{one}", "c", f"+{one}", "d"
    assert steps(sillage, unlinked_walker(build), *script) == ["b/1", "d/1", "last/1"]


def test_site_moves_to_the_provider_that_is_left(sillage, build):
    one, two = provider(build, 1), provider(build, 2)
    script = f"+{one}", f"+{two}", "a", f"-{one}", "b", f"-{two}", "c"
    assert steps(sillage, unlinked_walker(build), *script) == ["a/1", "b/2"]


def test_site_with_another_signature_stays_idle(sillage, build):
    other = build("other.so", *LIBRARY, "-DLABEL_TYPE=long", PROVIDER)
    script = f"+{other}", "a", f"+{provider(build, 1)}", "b"
    assert steps(sillage, unlinked_walker(build), *script) == ["b/1", "last/1"]


def test_c_site_finds_a_cxx_provider(sillage, build):
    library = build("cxx.so", *LIBRARY, "-xc++", PROVIDER, "-xnone", compiler="g++")
    assert steps(sillage, unlinked_walker(build), f"+{library}", "a") == ["a/0", "last/0"]


def test_library_of_sites_comes_and_goes_around_its_provider(sillage, build):
    sites, one = build("sites.so", *LIBRARY, DYNAMIC, SITES, link=False), provider(build, 1)
    script = f"+{sites}", f"+{one}", f"@{sites}", f"-{sites}", f"+{sites}", f"-{sites}", f"-{one}"
    assert steps(sillage, build("bare", WALKER, link=False), *script) == [
        "called/1", "last/1", "first/1", "last/1"]


def test_each_library_uses_its_own_copy_of_a_provider(sillage, build):
    one, two = (build(f"whole-{origin}.so", *LIBRARY, f"-DORIGIN={origin}", SITES, PROVIDER)
                for origin in (1, 2))
    script = f"+{one}", f"+{two}", f"@{one}", f"@{two}", f"-{one}", f"@{two}"
    assert steps(sillage, build("bare", WALKER, link=False), *script) == [
        "first/1", "first/2", "called/1", "called/2", "last/1", "called/2", "last/2"]


def test_site_shared_by_two_objects_outlives_one_of_them(sillage, build):
    library = build("whole-1.so", *LIBRARY, "-DORIGIN=1", SITES, PROVIDER)
    sillage.env["ASAN_OPTIONS"] = "detect_odr_violation=0"  # two definitions are the point
    program = build("exporting", "-rdynamic", WALKER, SITES, PROVIDER)
    assert steps(sillage, program, f"+{library}", f"-{library}", "a") == [
        "first/0", "first/1", "last/1", "a/0", "last/0"]


def test_cxx_library_of_one_line_events_can_be_unloaded(sillage, build):
    plugin = build("plugin.so", *LIBRARY, SOURCES / "plugin.cpp", compiler="g++")
    script = [f"+{plugin}", f"@{plugin}", f"-{plugin}"] * 2
    assert steps(sillage, build("bare", WALKER, link=False), *script) == ["called/5"] * 2


@pytest.mark.parametrize("through", ["pkg-config", "paths"])
def test_build_that_asks_for_lttng_gets_the_drop_in(sillage, through):
    if through == "paths":
        flags = [f"-I{DROPIN}/include", f"-L{DROPIN}/lib", f"-Wl,-rpath,{DROPIN}/lib",
                 "-llttng-ust", "-llttng-ust-common", "-ldl"]
    else:
        environment = {**os.environ, "PKG_CONFIG_PATH": str(DROPIN / "lib/pkgconfig")}
        flags = shlex.split(
            run("pkg-config", "--cflags", "--libs", "lttng-ust", env=environment).stdout)
    flags += [f"-fsanitize={SANITIZE}"] if SANITIZE else []
    run("gcc", "-o", sillage.home / "app", f"-I{SOURCES}", WALKER, SITES, PROVIDER, *flags)
    command = "env", f"LD_PRELOAD={DROPIN}/lib/liblttng-ust-fork.so", sillage.home / "app"
    assert steps(sillage, *command, env=PRELOADING) == ["first/0", "last/0"]
    assert not (PREFIX / "include/lttng").exists()
