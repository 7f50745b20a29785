"""What the tests of D's providers share: commands to trace, and scripts that run beside them."""

import shlex
import signal
import subprocess

import pytest
from harness import APPS, PATIENCE, run
from scripting import Script

COUNT = '{ @ = count(); } END { printa("%@d", @); }'


def command(*words):
    return "-c", shlex.join(map(str, words))


def counts(text):
    """An aggregation with one key, as it is printed by default."""
    return {key: int(value) for key, value in map(str.split, filter(None, text.split("\n")))}


def script_of(user, *options):
    script = Script(user, *options)
    script.command[0] = user.machine.programs / "sillage"
    return script


class Running:
    """A quiet script, once its probes are in place."""

    def __init__(self, script, program, *arguments):
        self.process = script.spawn("-q", "-n", f'BEGIN {{ printf("ready\\n"); }} {program}',
                                    *arguments, stderr=subprocess.PIPE)
        assert self.line() == "ready", self.process.stderr.read()

    def line(self):
        return self.process.stdout.readline().removesuffix("\n")

    def wait(self):
        """The rest of its output. What it has complained of is in `warnings`."""
        output, self.warnings = self.process.stdout.read(), self.process.stderr.read()
        assert self.process.wait(PATIENCE) == 0, self.warnings
        return output.strip()

    def end(self):
        self.process.send_signal(signal.SIGTERM)
        output = self.wait()
        assert self.warnings == ""
        return output


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """A program that knows nothing of Sillage, or of sanitizers."""
    program = tmp_path_factory.mktemp("plain") / "plain"
    run("gcc", "-O1", "-fno-omit-frame-pointer", "-D_GNU_SOURCE", "-pthread", "-o", program,
        APPS / "script/plain.c")
    return program
