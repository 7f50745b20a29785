"""Sessions that trace, in the kernel, only a running tests/apps/caller.c."""

import re
import shlex

import pytest
from flight import PINNED
from harness import Puppet, Trace


@pytest.fixture
def caller(sillage, daemon, app):
    """It stays on one CPU, and has finished starting."""
    return start_caller(sillage, app("caller"))


def start_caller(sillage, program):
    started = Puppet(sillage.spawn(*PINNED, program))
    started("seek 0")
    return started


def do(sillage, *lines):
    """Runs commands, and returns how the last one went."""
    return [sillage(*shlex.split(line)) for line in lines][-1]


def start(sillage, caller, *lines, create=None, name="s"):
    """Starts a session that these commands have set up, and returns the folder of its trace."""
    output = sillage.home / f"trace-{name}"
    sillage("create", name, *(create or []), f"--output={output}")
    do(sillage, f"track -k --vpid={caller.pid}", *lines, "start")
    return output


class KernelTrace(Trace):
    @property
    def names(self):
        return [re.search(r"\) \S+ (\S+): ", line)[1] for line in self.lines]

    def of(self, name):
        return [line for line in self.lines if f" {name}: " in line]

    @property
    def offsets(self):
        return self.integers("offset")


def finish(sillage, output, name="s"):
    sillage("destroy", name)
    return KernelTrace(output)
