"""Sillage and LTTng behind one interface, each with a private daemon and the same program."""

import os
import re
import shlex
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

SOURCES = Path(__file__).parent


def output_of(*command: object, env: dict[str, str] | None = None) -> str:
    done = subprocess.run([str(word) for word in command], env=env, text=True,
                          capture_output=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def build(program: Path, *arguments: object) -> Path:
    output_of("gcc", "-O2", "-D_GNU_SOURCE", "-pthread", f"-I{SOURCES}", "-o", program,
              SOURCES / "fire.c", *arguments)
    return program


def count_events(trace: Path) -> tuple[int, int]:
    """How many events Babeltrace finds, and how many reports of a loss."""
    text = output_of("babeltrace2", trace, "-c", "sink.utils.counter", "-p", "step=+0")
    counts = {name: int(count) for count, name in re.findall(r"(\d+) (.*) messages?", text)}
    return counts["Event"], counts["Discarded event"] + counts["Discarded packet"]


class Tracer:
    def __init__(self, home: Path, client: Path, daemon: list[str], flags: list[str]) -> None:
        home.mkdir()
        self.trace = home / "trace"
        self.client = client
        self.flags = flags
        self.env = {**os.environ, "HOME": str(home), "LTTNG_HOME": str(home),
                    "SILLAGE_HOME": str(home)}
        self.program = build(home / "fire", SOURCES / "provider.c", *flags)
        self.daemon = subprocess.Popen(daemon, env=self.env, stderr=subprocess.DEVNULL)
        while subprocess.run([client, "--no-sessiond", "list"], env=self.env,
                             capture_output=True).returncode:
            if self.daemon.poll() is not None:
                raise SystemExit(f"{daemon[0]} did not start")
            time.sleep(0.01)

    def close(self) -> None:
        self.daemon.terminate()
        self.daemon.wait()

    def control(self, *arguments: object) -> str:
        return output_of(self.client, "--no-sessiond", *arguments, env=self.env)

    def fire(self, *arguments: object) -> float:
        return float(output_of(self.program, *arguments, env=self.env))

    @contextmanager
    def session(self, *channel_options: str, rule: tuple[str, ...] = (),
                contexts: tuple[str, ...] = ()) -> Iterator[None]:
        """Records to `self.trace`, which is whole once the block ends."""
        shutil.rmtree(self.trace, ignore_errors=True)
        self.control("create", "bench", f"--output={self.trace}")
        self.control("enable-channel", "-u", *channel_options, "c")
        for context in contexts:
            self.control("add-context", "-u", "-t", context)
        self.control("enable-event", "-u", "-c", "c", "bench:*", *rule)
        self.control("start")
        try:
            yield
        finally:
            self.control("destroy")

    def check_recorded(self, expected: int) -> None:
        """Dropping events must not pass for speed."""
        events, losses = count_events(self.trace)
        if (events, losses) != (expected, 0):
            raise SystemExit(f"{self.client.name} recorded {events} events of {expected}")

    def memory_mib(self) -> float:
        """The resident memory of the daemon and its children, shared buffers aside."""
        pids = [self.daemon.pid, *output_of("sh", "-c", f"pgrep -P {self.daemon.pid}; :").split()]
        status = "".join(Path(f"/proc/{pid}/status").read_text() for pid in pids)
        return sum(map(int, re.findall(r"Rss(?:Anon|File):\s*(\d+)", status))) / 1024


def start_sillage(home: Path, prefix: Path) -> Tracer:
    program = prefix / "bin/sillage"
    flags = output_of("pkg-config", "--define-prefix", "--cflags", "--libs",
                      prefix / "lib/pkgconfig/sillage.pc")
    return Tracer(home, program, [str(program), "daemon"], ["-DHAS_BLOBS", *shlex.split(flags)])


def start_lttng(home: Path) -> Tracer:
    flags = output_of("pkg-config", "--cflags", "--libs", "lttng-ust")
    return Tracer(home, Path("/usr/bin/lttng"), ["/usr/bin/lttng-sessiond", "--no-kernel"],
                  shlex.split(flags))
