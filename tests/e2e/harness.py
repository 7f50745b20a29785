"""Drives the installed product, and reads its traces with Babeltrace."""

import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
APPS = ROOT / "tests/apps"
PREFIX = Path(os.environ.get("SILLAGE_PREFIX", ROOT / "build/default/stage"))
SILLAGE = PREFIX / "bin/sillage"
SANITIZE = os.environ.get("SILLAGE_SANITIZE")
PATIENCE = int(os.environ.get("SILLAGE_PATIENCE", 60))


def wait_until(condition):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
    return value


def run(*command, status=0, **options):
    """Runs a command to its end; `status=None` accepts any exit status."""
    options = {"text": True, "errors": "surrogateescape", "timeout": PATIENCE,
               "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    done = subprocess.run([str(word) for word in command], **options)
    assert status in (None, done.returncode), f"{command}: {done.returncode}\n{done.stderr}"
    return done


def pkg_config(*arguments):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig")}
    return shlex.split(run("pkg-config", *arguments, env=environment).stdout)


def compile_app(output, *arguments, compiler="gcc", link=True):
    """Builds an instrumented program or library as a user would."""
    flags = ["-O2", "-g", "-Wall", "-Wextra", "-Werror", "-pthread"]
    if SANITIZE:
        # The library needs gcc's runtime, whichever compiler builds the program.
        runtime = run("gcc", "-print-file-name=libasan.so").stdout.strip()
        flags += [f"-fsanitize={SANITIZE}"] if "clang" not in compiler else []
        flags += [runtime] if "clang" in compiler and "-c" not in arguments else []
    run(compiler, *flags, *pkg_config("--cflags", "sillage"), "-o", output, *arguments,
        *(pkg_config("--libs", "sillage") if link else []))
    return output


class Trace:
    """What babeltrace2 finds in a folder."""

    def __init__(self, path, *options):
        done = run("babeltrace2", *options, path, env={**os.environ, "TZ": "UTC"})
        self.text = done.stdout
        self.lines = done.stdout.split("\n")[:-1]
        self.lost = sum(map(int, re.findall(r"discarded (\d+) event", done.stderr)))
        assert "may have discarded" not in done.stderr

    @property
    def names(self):
        return [re.search(r" (\S+:\S+): ", line)[1] for line in self.lines]

    @property
    def payloads(self):
        """The text of each event's last scope, without its braces."""
        scopes = r"\{ cpu_id = \d+ \}, (?:\{ vpid = \d+, vtid = \d+ \}, )?\{ ?(.*?) ?\}$"
        return [re.search(scopes, line)[1] for line in self.lines]

    def integers(self, field):
        return [int(text, 0) for text in re.findall(rf"\b{field} = (-?\w+)", self.text)]


class Instance:
    """A private SILLAGE_HOME, and the processes that a test starts in it."""

    def __init__(self, home):
        self.home = home
        self.output = home / "trace"
        self.env = {**os.environ, "SILLAGE_HOME": str(home), "TZ": "UTC", "LC_ALL": "C.UTF-8"}
        # On a loaded machine, a daemon may take longer to answer than an app waits by default.
        self.env["LTTNG_UST_REGISTER_TIMEOUT"] = str(PATIENCE * 1000)
        self.processes = []

    def __call__(self, *arguments, **options):
        return self.run(SILLAGE, *arguments, **options)

    def run(self, *command, env=(), **options):
        return run(*command, env={**self.env, **dict(env)}, **{"cwd": self.home, **options})

    def spawn(self, *command, env=(), **options):
        """Starts a process with pipes on its input and output; it ends with the test."""
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True,
                   "cwd": self.home, **options}
        process = subprocess.Popen([str(word) for word in command],
                                   env={**self.env, **dict(env)}, **options)
        self.processes.append(process)
        return process

    def start_daemon(self, *options, **spawn_options):
        """Starts the daemon, and returns it once it takes commands."""
        daemon = self.spawn(SILLAGE, "daemon", *options, **spawn_options)
        wait_until(lambda: self("--no-sessiond", "list", status=None).returncode == 0)
        return daemon

    def start_session(self, *channel_options, name="s", pattern="*", create=()):
        """Records `pattern` on channel `c`, and returns the folder of the trace."""
        output = self.home / f"trace-{name}"
        self("--no-sessiond", "create", name, f"--output={output}", *create)
        self("enable-channel", "-u", *channel_options, "c")
        self("enable-event", "-u", "-c", "c", pattern)
        self("start")
        return output

    def record(self, *command, options=(), **run_options):
        """Runs a command under `sillage record`, and reads the trace."""
        self("record", "-o", self.output, *options, "--", *command, **run_options)
        return Trace(self.output)

    def close(self):
        for process in reversed(self.processes):
            process.kill()
            process.wait()


class Puppet:
    """A running tests/apps/puppet.c; calling it gives an order and returns the answer."""

    def __init__(self, process):
        self.process = process
        self.pid = process.pid

    def tell(self, order):
        print(order, file=self.process.stdin, flush=True)

    def answer(self):
        return int(self.process.stdout.readline())

    def __call__(self, order):
        self.tell(order)
        return self.answer()

    def finish(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0


def freeze(process):
    """Stops a child of the test, and returns once all of its threads have stopped."""
    process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, process.pid, os.WSTOPPED)


def thaw(process):
    process.send_signal(signal.SIGCONT)
