"""What is particular to a build for aarch64. The rest is in the usual end-to-end tests."""

import pytest
from harness import APPS, PATIENCE, PREFIX, ROOT, SILLAGE, Instance, Puppet, compile_app, run

STAGE = (PREFIX / "lib").resolve().parent


@pytest.fixture
def sillage(tmp_path):
    instance = Instance(tmp_path)
    yield instance
    instance.close()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return compile_app(tmp_path_factory.mktemp("shop") / "shop", ROOT / "examples/shop.c")


def test_all_is_built_for_aarch64_with_its_manual(sillage, shop):
    for file in STAGE / "bin/sillage", f"{shop}.aarch64", *STAGE.glob("lib/*.so"):
        assert "AArch64" in run("readelf", "--file-header", file).stdout
    for name in sillage("--list-commands").stdout.split():
        assert (STAGE / f"share/man/man1/sillage-{name}.1").stat().st_size


def test_threads_are_recorded_and_filtered(sillage, shop):
    trace = sillage.record(shop, options=["-e", "shop:order_begin", "-f", "id >= 100"])
    assert sorted(trace.integers("id")) == list(range(100, 2000)) and not trace.lost


def test_d_script_aggregates_the_events_of_a_running_program(sillage):
    puppet = Puppet(sillage.spawn(compile_app(sillage.home / "puppet", "-D_GNU_SOURCE",
                                              APPS / "puppet.c")))
    puppet("emit 0")
    script = sillage.spawn(SILLAGE, "script", "-q", "-p", puppet.pid, "-n", r"""
        BEGIN { printf("ready\n"); }
        test:::tick /args->n < 1000/ { @n[probename] = count(); @sum = sum(args->n); }
        END { printa("%s %@d", @n); printa(" %@d", @sum); }""")
    assert script.stdout.readline() == "ready\n"
    puppet("emit 2000")
    puppet.finish()
    assert script.communicate(timeout=PATIENCE)[0].split() == [
        "tick", "1000", str(sum(range(1000)))]


@pytest.mark.parametrize("words", [
    ["record", "--syscall=*", "true"], ["record", "--kernel=sched_switch", "true"],
    ["record", "--usdt=libc.so.6:libc:setjmp", "true"],
    ["record", "--function=libc.so.6:getpid", "true"], ["record", "-p", "PID"],
    ["locks", "-p", "PID"], ["script", "-n", "syscall::read:entry", "-c", "true"],
    ["script", "-xengine=kernel", "-n", "BEGIN { exit(0); }"],
    ["script", "-n", "BEGIN { ustack(); exit(0); }"],
    ["script", "-n", "BEGIN { trace(ucaller); exit(0); }"],
])
def test_what_takes_x86_64_is_refused_by_name(sillage, words):
    pid = sillage.spawn("cat").pid
    done = sillage(*(pid if word == "PID" else word for word in words), status=1)
    assert "is only for x86-64" in done.stderr


def test_kernel_domain_is_refused_by_name(sillage):
    sillage.start_daemon()
    sillage("create", "s")
    for words in ["list", "--kernel"], ["enable-event", "--kernel", "sched_switch"]:
        assert "kernel tracing is only for x86-64" in sillage(*words, status=1).stderr
