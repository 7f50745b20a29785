"""Several users in one private instance. They are only numbers: no account or group is made."""

import os
import shutil
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import PATIENCE, PREFIX, Instance, Puppet, wait_until

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as other users")
GROUP = 64100


class User(Instance):
    """The instance as one user sees it."""

    def __init__(self, machine, uid, *groups):
        super().__init__(machine.home)
        self.machine, self.uid = machine, uid
        self.processes = machine.processes
        self.identity = {"user": uid, "group": uid, "extra_groups": groups}
        self.env["LD_LIBRARY_PATH"] = str(machine.programs)
        self.program = [machine.programs / "sillage", f"--group={GROUP}"]
        self.folder = machine.home / f".sillage-{uid}"
        self.files = machine.base / f"user-{uid}"
        self.files.mkdir(0o700, exist_ok=True)
        os.chown(self.files, uid, uid)

    def __call__(self, *arguments, **options):
        return self.run(*self.program, *arguments, **options)

    def run(self, *command, **options):
        return super().run(*command, **{"cwd": self.files, **self.identity, **options})

    def spawn(self, *command, **options):
        return super().spawn(*command, **{"cwd": self.files, **self.identity, **options})

    def start_daemon(self, *options, before=(), **spawn_options):
        daemon = self.spawn(*before, self.program[0], "daemon", "--pidfile=pid", *options,
                            **spawn_options)
        wait_until((self.files / "pid").exists)
        self.machine.daemons.append(daemon)
        return daemon

    def start_session(self, *channel_options, name="s", pattern="test:*", create=None):
        output = self.files / name
        self("--no-sessiond", "create", name, *(create or [f"--output={output}"]))
        self("enable-channel", "-u", *channel_options, "c")
        self("enable-event", "-u", "-c", "c", pattern)
        self("start")
        return output

    def puppet(self, *before):
        return Puppet(self.spawn(*before, self.machine.app("puppet")))

    def emit(self, count, first=0):
        self.run(self.machine.app("puppet"), f"emit {count} {first}")

    @contextmanager
    def acting(self):
        """Makes the test itself this user, as the other end of a socket sees it."""
        os.setegid(GROUP if GROUP in self.identity["extra_groups"] else self.uid)
        os.seteuid(self.uid)
        try:
            yield
        finally:
            os.seteuid(0)
            os.setegid(0)

    def connect(self, name):
        """A connection to one of the sockets of root's daemon."""
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(PATIENCE)
        self.machine.sockets.append(client)
        with self.acting():
            client.connect(str(self.machine.root.folder / name))
        return client


class Machine:
    """A home that all may write to, root, two members of the tracing group, and two others."""

    def __init__(self, base, build):
        self.base, self.build = base, build
        self.home, self.programs = base / "home", base / "programs"
        self.processes, self.daemons, self.sockets = [], [], []
        for folder, mode in (base, 0o755), (self.home, 0o1777), (self.programs, 0o755):
            folder.mkdir(exist_ok=True)
            folder.chmod(mode)
        # The build may be where only root can go.
        for path in PREFIX / "bin/sillage", PREFIX / "lib/libsillage.so.0":
            self.publish(path)
        self.root = User(self, 0)
        self.ada, self.bob = User(self, 64001, GROUP), User(self, 64002, 7, GROUP)
        self.eve, self.joe = User(self, 64003), User(self, 64004)

    def publish(self, path):
        copy = self.programs / path.name
        if not copy.exists():
            shutil.copyfile(path, copy)
            copy.chmod(0o755)
        return copy

    def app(self, name):
        return self.publish(self.build(name))

    def start(self, **options):
        self.daemon = self.root.start_daemon(f"--group={GROUP}", **options)


@pytest.fixture
def machine(app):
    """Every daemon that the test has not waited for must end cleanly."""
    with tempfile.TemporaryDirectory() as base:
        made = Machine(Path(base), app)
        try:
            yield made
            for daemon in made.daemons:
                if daemon.returncode is None:
                    daemon.terminate()
                    assert daemon.wait(PATIENCE) == 0
        finally:
            made.root.close()
            for client in made.sockets:
                client.close()


def numbers_by_user(trace_folder, read):
    return {int(folder.name): read(folder).integers("n")
            for folder in (trace_folder / "ust/uid").iterdir()}
