"""Builds and runs consumers of libdtrace."""

import json
from types import SimpleNamespace

import pytest
from harness import APPS, compile_app, pkg_config

DIFEXPR, EXIT, PRINTF, PRINTA = 1, 2, 3, 4
COUNT, MIN, MAX, AVG, SUM, STDDEV, QUANTIZE, LQUANTIZE, LLQUANTIZE = range(0x701, 0x70a)


def build_consumer(folder, name):
    return compile_app(folder / name, "-O0", "-D_GNU_SOURCE", APPS / f"dtrace/{name}.c",
                       *pkg_config("--cflags", "--libs", "sillage-dtrace"), link=False)


class Told:
    """What tests/apps/dtrace/consumer.c was told. `told("drop")` gives those events."""

    def __init__(self, output):
        lines = output.splitlines()
        self.events = [SimpleNamespace(**json.loads(line)) for line in lines if line[0] == "{"]
        self.others = [line for line in lines if line[0] != "{"]
        assert all(getattr(event, "has_handle", 1) for event in self.events)

    def __call__(self, kind):
        return [event for event in self.events if event.event == kind]

    @property
    def text(self):
        return "".join(event.text for event in self("buffered"))


@pytest.fixture(scope="session")
def consumer(tmp_path_factory):
    return build_consumer(tmp_path_factory.mktemp("consumer"), "consumer")


@pytest.fixture
def consume(sillage, consumer, engine):
    """Runs the consumer, on each engine in turn."""
    def run(*arguments, **options):
        done = sillage.run(consumer, f"-xengine={engine}", *arguments, **options)
        assert done.stderr == ""
        return Told(done.stdout)

    return run
