"""How fast traces are read, beside Babeltrace, and how time and memory grow with their size."""

import struct
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Iterator, NamedTuple

from report import Row, at_most_a_share, medians
from tracers import Tracer

RUNS = 3
EVENTS = 5_000_000
MOST_MEMORY = 64  # MiB
PACKET_EVENTS = 2500

# LTTng's layout for one integer field.
METADATA = """/* CTF 1.8 */
typealias integer { size = 16; } := u16;
typealias integer { size = 32; } := u32;
typealias integer { size = 64; } := u64;
trace {
    major = 1; minor = 8; byte_order = le;
    packet.header := struct { u32 magic; u64 stream_instance_id; };
};
stream {
    packet.context := struct { u64 timestamp_begin, timestamp_end, packet_size; u32 cpu_id; };
    event.header := struct {
        enum : u16 { compact = 0 ... 65534, extended = 65535 } id;
        variant <id> {
            struct { u32 timestamp; } compact;
            struct { u32 id; u64 timestamp; } extended;
        } v;
    };
};
event { name = "bench:tick"; fields := struct { u32 n; }; };
"""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float  # resident at the peak, which is more than the heap


def cost_of(*command: str | Path) -> Cost:
    """A child of Python itself would start with Python's peak of memory."""
    start = time.perf_counter()
    done = subprocess.run(["time", "--format=%M", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=True)
    return Cost(time.perf_counter() - start, int(done.stderr) / 1024)


def write_trace(folder: Path, streams: int, events: int) -> None:
    """All streams have the same times, so the merge changes stream at every event."""
    head = struct.Struct("<IQQQQI")
    records = b"".join(struct.pack("<HII", 0, 1000 * n, n) for n in range(PACKET_EVENTS))
    (folder / "metadata").write_text(METADATA)
    for stream in range(streams):
        with open(folder / f"chan_{stream}", "wb") as file:
            for packet in range(events // streams // PACKET_EVENTS):
                file.write(head.pack(0xc1fc1fc1, stream, packet << 32, (packet + 1) << 32,
                                     8 * (head.size + len(records)), stream) + records)


def costs_at(sillage: Path, scratch: Path, streams: int, events: int) -> dict[str, Cost]:
    """The median cost of each command, with its time for one event."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        write_trace(Path(folder), streams, events)
        costs = {command: sorted(cost_of(sillage, command, folder) for _ in range(RUNS))[RUNS // 2]
                 for command in ("view", "stats")}
    return {command: cost._replace(seconds=cost.seconds / events)
            for command, cost in costs.items()}


def growth(size: str, small: dict[str, Cost], large: dict[str, Cost]) -> list[Row]:
    rows = []
    for command, cost in large.items():
        slowdown = cost.seconds / small[command].seconds
        rows += [Row(f"{command}, {size}: time per event", "x", slowdown, None,
                     "at most 2 x that at a tenth of the size", slowdown <= 2),
                 Row(f"{command}, {size}: peak memory", "MiB", cost.mebibytes, None,
                     f"under {MOST_MEMORY} MiB", cost.mebibytes < MOST_MEMORY)]
    return rows


def measure(tracers: list[Tracer], scratch: Path) -> Iterator[Row]:
    sillage, lttng = tracers[0].client, tracers[1]
    with lttng.session("--subbuf-size=1M", "--num-subbuf=128"):
        lttng.fire("numbers", EVENTS // 2 - 1, 2)
    lttng.check_recorded(EVENTS)
    view, printing, stats, decoding = medians(
        RUNS,
        lambda: cost_of(sillage, "view", lttng.trace).seconds,
        lambda: cost_of("babeltrace2", lttng.trace).seconds,
        lambda: cost_of(sillage, "stats", lttng.trace).seconds,
        lambda: cost_of("babeltrace2", "-o", "dummy", lttng.trace).seconds)
    yield at_most_a_share("view, 5 million events written by LTTng", "s", view, printing, 10)
    yield at_most_a_share("stats, beside `-o dummy`", "ms", 1000 * stats, 1000 * decoding, 20)


def measure_growth(tracers: list[Tracer], scratch: Path) -> Iterator[Row]:
    costs = partial(costs_at, tracers[0].client, scratch)
    yield from growth("50 million events", costs(2, EVENTS), costs(2, 10 * EVENTS))
    yield from growth("2,000 streams", costs(200, EVENTS // 10), costs(2000, EVENTS))
