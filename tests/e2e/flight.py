"""What the tests of the flight recorder share."""

import os
import re
import subprocess

from harness import SILLAGE, run

FIRST_CPU, LAST_CPU = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
PINNED = ("taskset", "-c", FIRST_CPU)
# With these, the buffers themselves lose nothing.
PATIENT = ("--subbuf-size=4k", "--blocking-timeout=inf")
WAITS = {"LTTNG_UST_ALLOW_BLOCKING": "1"}


class Reading:
    """The events and the losses in traces, on which Babeltrace and `sillage view` must agree."""

    def __init__(self, *paths, lost_earlier=False):
        peer, ours = run("babeltrace2", *paths), run(SILLAGE, "view", *paths)
        self.count = peer.stdout.count("\n")
        self.numbers = numbers_in(peer.stdout)
        self.lost = self.losses_in(peer.stderr)
        self.warnings = ours.stderr
        assert sorted(numbers_in(ours.stdout)) == sorted(self.numbers)
        assert self.losses_in(ours.stderr) == self.lost
        assert not re.search(r"discarded \d+ packet", peer.stderr + ours.stderr)
        assert lost_earlier or "may have discarded" not in peer.stderr

    @staticmethod
    def losses_in(text):
        return sum(map(int, re.findall(r"[Tt]racer discarded (\d+) event", text)))

    def is_newest_of(self, count):
        """Whether these are the last of `count` numbered events, and the rest are counted."""
        return self.numbers == list(range(self.lost, count))

    @property
    def has_no_gap(self):
        return self.numbers == list(range(self.numbers[0], self.numbers[-1] + 1))


def numbers_in(text):
    return [int(number) for number in re.findall(r"\bn = (\d+)", text)]


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def size_of(folder):
    return sum(path.stat().st_size for path in files_in(folder))


def disk_usage(folder):
    """What `du` counts: whole blocks, and folders too."""
    return int(subprocess.check_output(["du", "-s", "-B1", folder]).split()[0])


def place_in(message):
    """The path that ends the first line of a command's output."""
    return message.split("\n")[0].split()[-1]
