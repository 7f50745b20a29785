"""What the tests of counting and of triggers' actions share."""

import json
import os
import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path

from harness import SILLAGE, wait_until

EVENT = "--condition=event-rule-matches --type=user"
TICK = f"{EVENT} --name=test:tick"


def add(sillage, line, **options):
    return sillage("add-trigger", *shlex.split(line), **options)


def count_in(key, channel="m", session="s"):
    return f"--action=incr-map-value -s {session} -c {channel} -t user -k {shlex.quote(key)}"


def entries(sillage, channel="m", session="s"):
    rows = json.loads(sillage("export-maps", "--format=json", "--session", session).stdout)
    return [row for row in rows if row["channel_name"] == channel]


def totals(sillage, channel="m", session="s", **wanted):
    """The keys that are not zero, summed over the entries that have the wanted columns."""
    sums = Counter()
    for row in entries(sillage, channel, session):
        if wanted.items() <= row.items():
            sums[row["key"]] += row["value"]
    return {key: value for key, value in sums.items() if value}


def is_active(sillage, session="s"):
    return re.search("^[●*] ", sillage("list", session).stdout, re.MULTILINE) is not None


class Listener:
    """A running `sillage listen`; calling it gives the next notification."""

    def __init__(self, sillage, *arguments):
        self.process = sillage.spawn(SILLAGE, "listen", "--format=jsonl", *arguments,
                                     stderr=subprocess.PIPE)
        assert self.process.stderr.readline().startswith("Listening")

    def __call__(self):
        return json.loads(self.process.stdout.readline())

    def until(self, trigger):
        """Those that come before the next one of that trigger."""
        heard = []
        while (notification := self())["trigger"] != trigger:
            heard.append(notification)
        return heard


def shared_files(daemon, name):
    """The daemon's files of that name that apps map, as paths through which to play a bad app."""
    def is_wanted(path):
        try:
            return os.readlink(path).startswith(f"/memfd:sillage-{name}")
        except FileNotFoundError:
            return False

    return [path for path in Path(f"/proc/{daemon.pid}/fd").iterdir() if is_wanted(path)]


def shared_file(daemon, name):
    """The only one. While the daemon sends a file to an app, it has two descriptors of it."""
    return wait_until(lambda: len(paths := shared_files(daemon, name)) == 1 and paths[0])


def overwrite(path, offset, data):
    with open(path, "r+b", buffering=0) as file:
        os.pwrite(file.fileno(), data, offset)
