"""Everything at once, while programs and clients are killed and stopped at random."""

import json
import os
import random
import re
import shutil
import signal
import statistics
import struct
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from harness import PATIENCE, SILLAGE, Instance, compile_app, run

SECONDS = int(os.environ.get("SOAK_SECONDS", 600))
SEED = int(os.environ.get("SOAK_SEED", 1))
WORKERS, CLIENTS = 4, 3
FOREVER = 10**9

SETUP = """
    create flight --snapshot --output=snapshots
    enable-channel -u --buffer-ownership=process each
    enable-event -u -c each soak:*
    start
    create stream --output=stream
    enable-channel -u --subbuf-size=4k --num-subbuf=8 small
    enable-event -u -c small soak:*
    add-context -u -c small -t vpid
    add-map-channel --type=user counters
    add-trigger --condition=event-rule-matches --type=user --name=soak:* \
        --action=incr-map-value --session=stream --channel=counters --type=user \
        --key={event_name}
    enable-rotation --timer=5s
    start"""
COUNTING = """
    BEGIN { printf("ready\\n"); }
    soak:::step { @steps = count(); @texts[copyinstr(arg1)] = count(); self->n = arg0; }
    soak:::step { self->n = 0; }
    tick-1s { trunc(@texts); }
    END { trunc(@texts); printa("%@d\\n", @steps); }"""
# Each errand is commands in a row. They may fail, since another may have been killed half way.
ERRANDS = [
    ["snapshot record --session=flight"],
    ["rotate stream"],
    ["show-maps --session=stream", "export-maps --session=stream", "list stream", "list -u"],
    ["create brief --no-output", "enable-event -u -s brief soak:* --filter=n>9",
     "start brief", "destroy brief"],
    ["add-trigger --name=tell --condition=event-rule-matches --type=user --name=soak:step"
     " --filter=n==5 --capture=text --action=notify", "remove-trigger tell"],
    ["save flight --force --output-path=saved", "doctor"],
    ["script -qZ -n soak:::step{@[arg0&7]=quantize(arg0);trace(arg0)}tick-300ms{exit(0)}"],
]


class Soak:
    def __init__(self, instance, program):
        self.instance, self.program = instance, program
        self.chance = random.Random(SEED)
        self.workers = {}  # their books
        self.clients = {}  # the rest of their errands
        self.stopped = {}  # when they go on
        self.killed = set()
        self.begun = self.done = 0
        self.deeds = Counter()

    def start_worker(self, bursts):
        self.deeds["programs"] += 1
        book = self.instance.home / f"book-{self.deeds['programs']}"
        book.write_bytes(bytes(32))
        worker = self.start(self.program, book, bursts)
        self.workers[worker] = book
        return worker

    def start(self, *command):
        return self.instance.spawn(*command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.DEVNULL)

    def start_client(self, errand):
        if errand:
            self.deeds["commands"] += 1
            self.clients[self.start(SILLAGE, "--no-sessiond", *errand[0].split())] = errand[1:]

    def reap(self):
        for process in [*self.workers, *self.clients]:
            if process.poll() is None:
                continue
            self.instance.processes.remove(process)
            self.stopped.pop(process, None)
            was_killed = process in self.killed and process.returncode == -signal.SIGKILL
            self.killed.discard(process)
            if process in self.clients:
                assert was_killed or process.returncode >= 0, f"{process.args} crashed"
                self.start_client(self.clients.pop(process))
                continue
            assert was_killed or process.returncode == 0, "a program was harmed"
            book = self.workers.pop(process)
            counts = struct.unpack("4Q", book.read_bytes())
            self.begun += sum(counts[0::2])
            self.done += sum(counts[1::2])
            book.unlink()

    def kill(self, process):
        self.killed.add(process)
        process.kill()

    def disturb(self, lasting):
        """The lasting processes are stopped, but never killed."""
        victim = self.chance.choice([*self.workers, *self.clients, *lasting])
        if victim not in lasting and self.chance.random() < 0.5:
            self.deeds["kills"] += 1
            self.kill(victim)
        elif victim not in self.stopped:
            self.deeds["stops"] += 1
            victim.send_signal(signal.SIGSTOP)
            self.stopped[victim] = time.monotonic() + self.chance.random()

    def resume(self, now):
        for process in [process for process, until in self.stopped.items() if until <= now]:
            process.send_signal(signal.SIGCONT)
            del self.stopped[process]

    def step(self, lasting):
        self.resume(time.monotonic())
        self.reap()
        while len(self.workers) < WORKERS:
            self.start_worker(self.chance.choice([1, 1, 3, 40]))
        if len(self.clients) < CLIENTS and self.chance.random() < 0.2:
            self.start_client(self.chance.choice(ERRANDS))
        time.sleep(self.chance.random() / 50)
        if self.chance.random() < 0.1:
            self.disturb(lasting)

    def finish(self):
        self.resume(float("inf"))
        for worker in self.workers:
            self.kill(worker)
        while self.workers or self.clients:
            next(iter({**self.workers, **self.clients})).wait(PATIENCE)
            self.reap()


def footprint(process):
    folder = Path(f"/proc/{process.pid}")
    sizes = re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", (folder / "status").read_text())
    return {"KiB": sum(map(int, sizes)), "mappings": (folder / "maps").read_text().count("\n"),
            "descriptors": len(os.listdir(folder / "fd"))}


def check_flat(name, samples):
    """The last quarter against the second, when every buffer has been used."""
    quarter = len(samples) // 4
    for measure, slack in {"KiB": 1024, "mappings": 16, "descriptors": 8}.items():
        before, after = (statistics.median(sample[measure] for sample in part)
                         for part in (samples[quarter:2 * quarter], samples[-quarter:]))
        print(f"{name}: {before:.0f}, then {after:.0f} {measure}")
        assert after <= before * 1.1 + slack


def read(trace):
    """Events and losses, as Babeltrace counts them."""
    done = run("bash", "-o", "pipefail", "-c", 'babeltrace2 "$0" | grep -c soak:step', trace,
               timeout=None)
    assert "may have discarded" not in done.stderr
    return int(done.stdout), sum(map(int, re.findall(r"discarded (\d+) event", done.stderr)))


def check_snapshots(home):
    folders = [folder for folder in home.glob("snapshots/snapshot-*")
               if any(folder.rglob("metadata"))]
    if folders:
        run("babeltrace2", "--output-format=dummy", *folders)
    for folder in folders:
        shutil.rmtree(folder)
    return len(folders)


@pytest.fixture
def sillage(tmp_path):
    instance = Instance(tmp_path)
    yield instance
    instance.close()


def test_books_balance_traces_are_readable_and_memory_is_flat(sillage):
    worker = compile_app(sillage.home / "worker", Path(__file__).with_name("worker.c"))
    soak = Soak(sillage, worker)
    daemon = sillage.start_daemon()
    for line in SETUP.strip().splitlines():
        sillage(*line.split())
    with open(sillage.home / "complaints", "w") as complaints:
        script = sillage.spawn(SILLAGE, "script", "-qZn", COUNTING, stderr=complaints)
    assert script.stdout.readline() == "ready\n"
    watched = {"daemon": daemon, "script": script, "program": soak.start_worker(FOREVER)}
    samples = {name: [] for name in watched}

    start = time.monotonic()
    for second in range(1, SECONDS + 1):
        while time.monotonic() < start + second:
            soak.step([script, watched["program"]])
        for name, process in watched.items():
            samples[name].append(footprint(process))
        soak.deeds["snapshots"] += check_snapshots(sillage.home)
    soak.finish()

    sillage("stop", "stream")
    counters = json.loads(sillage("export-maps", "--session=stream", "--format=json").stdout)
    counted = sum(row["value"] for row in counters)
    sillage("destroy", "--all")
    script.terminate()
    aggregated = int(script.stdout.read())
    assert script.wait(PATIENCE) == 0
    complained = (sillage.home / "complaints").read_text()
    missed = sum(map(int, re.findall(r"(\d+) (?:\w+ )*drops?", complained)))
    recorded, lost = read(sillage.home / "stream")

    print(f"\n{dict(soak.deeds)}, {len(list(sillage.home.glob('stream/archives/*')))} archives")
    print(f"fired {soak.done} to {soak.begun}: recorded {recorded} + lost {lost}; "
          f"counted {counted}; aggregated {aggregated} + missed {missed}")
    for total in recorded + lost, counted, aggregated + missed:
        assert soak.done <= total <= soak.begun
    assert soak.deeds["snapshots"] and daemon.poll() is None
    for name in watched:
        check_flat(name, samples[name])
    shutil.rmtree(sillage.home / "stream")
