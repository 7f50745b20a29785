"""The help, the manual pages and the systemd unit, as they are installed."""

import os
import re
import shlex
import signal

import pytest
from harness import PREFIX, SILLAGE, run, wait_until
from manual import calls_in, check_options

PAGES = PREFIX / "share/man/man1"
UNIT = PREFIX / "lib/systemd/system/sillage.service"


@pytest.fixture(scope="module")
def helps():
    """The help of each command; the program's own is under the empty name."""
    names = run(SILLAGE, "--list-commands").stdout.split()
    return {name: run(SILLAGE, *name.split(), "--help").stdout for name in ["", *names]}


def page_of(name):
    return PAGES / f"sillage-{name}.1".replace("-.", ".")


def squeezed(text):
    return re.sub(r"[\s`]", "", text)


def test_every_command_has_an_example_that_it_parses(helps):
    for name, text in helps.items():
        example = re.search(r"\nExample:\n(  .*(?:\n  .*)*)", text)[1].replace("\\\n", "")
        calls = [words for line in example.splitlines() for words in calls_in(line, "sillage")]
        assert any(name in words or not name for words in calls), example
        for words in calls:
            check_options(words)


def test_every_command_has_a_page_with_all_of_its_help(helps):
    assert sorted(PAGES.glob("*.1")) == sorted(map(page_of, helps))
    for name, text in helps.items():
        done = run("groff", "-man", "-k", "-ww", "-Tutf8", "-P-cbou", "-rLL=2000n", page_of(name))
        assert not done.stderr
        page = squeezed(done.stdout)
        if name:
            for part in re.split(r"^(?:Usage:|Options:|Example:|$)", text, flags=re.MULTILINE):
                assert squeezed(part) in page, name
        else:
            assert all(f"sillage-{other}(1)" in page for other in helps if other)


@pytest.mark.parametrize("words, title", [
    (["--man"], "sillage"), (["help", "--man"], "sillage"), (["stop", "--man"], "sillage-stop"),
    (["help", "stop", "--man"], "sillage-stop"), (["--man", "stop"], "sillage-stop"),
])
def test_man_option_shows_the_page(sillage, words, title):
    assert sillage(*words).stdout.startswith(f"{title}(1) ")


def test_man_finds_the_installed_pages(sillage):
    found = sillage.run("man", "-w", "sillage-record", env={"MANPATH": str(PAGES.parent)})
    assert found.stdout == f"{page_of('record')}\n"


def test_man_option_names_a_viewer_that_is_missing(sillage):
    done = sillage("stop", "--man", env={"LTTNG_MAN_BIN_PATH": "/no/man"}, status=1)
    assert "cannot run `/no/man`: No such file" in done.stderr


def test_help_before_a_command_describes_it(sillage, helps):
    assert sillage("--help", "stop").stdout == helps["stop"]
    assert "`stpo` is not a command" in sillage("--man", "stpo", status=1).stderr


def test_systemd_accepts_the_unit(sillage):
    done = sillage.run("systemd-analyze", "verify", "--recursive-errors=no", UNIT,
                       env={"MANPATH": str(PAGES.parent)})
    assert UNIT.name not in done.stdout + done.stderr


def test_command_of_the_unit_returns_with_a_daemon_ready_and_its_pid_written(sillage):
    settings = dict(re.findall(r"^(\w+)=(.*)", UNIT.read_text().replace("/run/sillage", "."),
                               re.MULTILINE))
    sillage.run(*shlex.split(settings["ExecStart"]), stdout=None, stderr=None)
    pidfile = sillage.home / settings["PIDFile"]
    pid = int(pidfile.read_text())
    try:
        sillage("--no-sessiond", "create", "s")
    finally:
        os.kill(pid, signal.SIGTERM)
    wait_until(lambda: not pidfile.exists())
