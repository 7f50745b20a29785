"""For tests of `record` that go through the kernel."""

import json
import subprocess
from pathlib import Path

from harness import PATIENCE, SILLAGE


def events_in(sillage, *options):
    """Each event of the trace, with its contexts and fields beside its `name`."""
    lines = sillage("export", "--format=jsonl", *options, sillage.output).stdout.splitlines()
    return [{**event["context"], **event["fields"], "name": event["event"]}
            for event in map(json.loads, lines)]


def attach(sillage, process, *arguments):
    """Starts `sillage ARGUMENTS -p PID`, and returns it once it sees the process."""
    recorder = sillage.spawn(SILLAGE, *arguments, "-p", process.pid, stderr=subprocess.PIPE)
    said = recorder.stderr.readline()
    assert said.startswith(f"Attached to process {process.pid},"), said + recorder.stderr.read()
    return recorder


def finish(process):
    """Closes its input, and returns its output and errors once it has succeeded."""
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    return output, errors


def ask(process, line=""):
    print(line, file=process.stdin, flush=True)
    return process.stdout.readline().strip()


def peek(process, address, size):
    with Path(f"/proc/{process.pid}/mem").open("rb", buffering=0) as memory:
        memory.seek(address)
        return memory.read(size)
