import os
import signal
from pathlib import Path

import pytest
from harness import PREFIX, Instance, compile_app
from scraping import free_port  # noqa: F401


@pytest.fixture(scope="session")
def web(tmp_path_factory):
    return compile_app(tmp_path_factory.mktemp("apps") / "web", Path(__file__).with_name("web.c"))


@pytest.fixture
def host(tmp_path):
    """Makes a private instance with `sillage` in its PATH. What it starts ends with the test."""
    made = []

    def make(name):
        made.append(Instance(tmp_path / name))
        made[-1].home.mkdir()
        made[-1].env["PATH"] = f"{tmp_path}/bin:{PREFIX}/bin:{os.environ['PATH']}"
        return made[-1]

    yield make
    for instance in made:
        instance.close()
        if (instance.home / "pid").exists():
            os.kill(int((instance.home / "pid").read_text()), signal.SIGTERM)
