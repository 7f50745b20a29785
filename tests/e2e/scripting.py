"""Runs D programs: `d` on our own engine, and `each_engine` on the kernel's too."""

import pytest
from harness import PREFIX, SILLAGE
from kernel_tracing import needs_kernel

DROPIN = PREFIX / "lib/sillage/dropin"
DTRACE = DROPIN / "bin/dtrace"


class Script:
    """`sillage script` with some options of its own; calling it runs it with more."""

    def __init__(self, instance, *options):
        self.instance = instance
        self.command = [SILLAGE, "script", *options]

    def __call__(self, *arguments, **options):
        return self.instance.run(*self.command, *arguments, **options)

    def spawn(self, *arguments, **options):
        return self.instance.spawn(*self.command, *arguments, **options)

    def output(self, program, *arguments, **options):
        """What a quiet program prints, less the command's last newline. It must not complain."""
        done = self("-q", "-n", program, *arguments, **options)
        assert done.stderr == ""
        return done.stdout.removesuffix("\n")

    def begin(self, statements, *arguments, **options):
        """The same, for statements that run once."""
        return self.output(f"BEGIN {{ {statements} }} BEGIN {{ exit(0); }}", *arguments, **options)


@pytest.fixture(params=["user", pytest.param("kernel", marks=needs_kernel)])
def engine(request):
    """Each value of the option `engine`."""
    return request.param


@pytest.fixture
def d(sillage):
    """On whichever engine the program needs."""
    return Script(sillage)


@pytest.fixture
def each_engine(sillage, engine):
    return Script(sillage, f"-xengine={engine}")
