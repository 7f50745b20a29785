import signal

import pytest
from consuming import consume, consumer  # noqa: F401
from harness import APPS, PATIENCE, Instance, Puppet, compile_app
from script_targets import plain  # noqa: F401
from scripting import d, each_engine, engine  # noqa: F401
from kernel_sessions import caller  # noqa: F401
from scraping import free_port  # noqa: F401
from users import machine  # noqa: F401


def pytest_configure():
    """A shell's background job ignores SIGINT, and so would every program that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def deadline():
    """Fails a test that waits for ever, as on a pipe that nobody writes to."""
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the test did not end"))
    signal.alarm(2 * PATIENCE)
    yield
    signal.alarm(0)


@pytest.fixture
def sillage(tmp_path):
    """A private instance; calling it runs the `sillage` program there."""
    instance = Instance(tmp_path)
    yield instance
    instance.close()


@pytest.fixture
def impatient(sillage):
    """Apps wait for the daemon no longer than they do by default."""
    del sillage.env["LTTNG_UST_REGISTER_TIMEOUT"]


@pytest.fixture
def daemon(sillage):
    """The instance's daemon, which must end cleanly unless the test has waited for it."""
    process = sillage.start_daemon()
    yield process
    if process.returncode is None:
        # In this order: a later SIGCONT would cancel the stop that LeakSanitizer waits for at exit.
        process.send_signal(signal.SIGCONT)
        process.terminate()
        assert process.wait(PATIENCE) == 0


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """Builds tests/apps/NAME.c once, and returns the program."""
    folder = tmp_path_factory.mktemp("apps")

    def build(name):
        program = folder / name.replace("/", "-")
        if not program.exists():
            compile_app(program, "-D_GNU_SOURCE", f"-I{(APPS / name).parent}", APPS / f"{name}.c")
        return program

    return build


@pytest.fixture
def puppet(sillage, app):
    """Starts a program that fires events when it is told to."""
    return lambda *before, **options: Puppet(sillage.spawn(*before, app("puppet"), **options))


@pytest.fixture(params=["rseq", "lanes"])
def ring_kind(request, sillage):
    """Runs a test on the CPUs' own rings, then as on a system without rseq."""
    if request.param == "lanes":
        sillage.env["GLIBC_TUNABLES"] = "glibc.pthread.rseq=0"
    return request.param
