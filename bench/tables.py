"""How long it takes to show and to export the counters of a large map channel."""

from functools import partial
from pathlib import Path
from typing import Iterator

from reading import cost_of
from report import Row, medians
from tracers import Tracer, output_of

RUNS = 3
EVENTS = 250
ACTIONS = 100  # of a trigger, each with a key for every event
SMALL, LARGE = 100_000, 1_000_000
# Ten times the keys, and room for the caches and for a noisy machine.
MOST_GROWTH = 15

COMMANDS = [
    ["show-maps"],
    ["show-maps", "--sort-by=value", "--limit=10"],
    ["export-maps"],
    ["export-maps", "--format=json"],
    ["export-maps", "--format=csv"],
]


def build_program(ours: Tracer, scratch: Path) -> Path:
    """It fires its nth event n times, so that the values differ."""
    sites = "".join(f"for (int i = 0; i <= {n}; i++) sillage_trace(bench, event_{n});\n"
                    for n in range(EVENTS))
    source, program = scratch / "events.c", scratch / "events"
    source.write_text(f"#include <sillage/trace.h>\nint main(void) {{\n{sites}}}\n")
    output_of("gcc", "-o", program, source, *ours.flags)
    return program


def fill(ours: Tracer, program: Path, had: int, wanted: int) -> None:
    for first in range(had // EVENTS, wanted // EVENTS, ACTIONS):
        actions = [word for n in range(first, first + ACTIONS) for word in (
            "--action=incr-map-value", "--session=tables", "--channel=m", "--type=user",
            f"--key={{event_name}}:{n * 7919 % 10007}")]
        ours.control("add-trigger", "--name=fill", "--condition=event-rule-matches", "--type=user",
                     "--name=bench:*", *actions)
        output_of(program, env=ours.env)
        ours.control("remove-trigger", "fill")
    rows = ours.control("show-maps", "--non-init-values").count("bench:")
    if rows != wanted:
        raise SystemExit(f"the map channel has counted {rows} keys of {wanted}")


def seconds(ours: Tracer, command: list[str]) -> float:
    home = f"SILLAGE_HOME={ours.env['SILLAGE_HOME']}"
    return cost_of("env", home, ours.client, *command).seconds


def measure(tracers: list[Tracer], scratch: Path) -> Iterator[Row]:
    ours = tracers[0]
    program = build_program(ours, scratch)
    trials = [partial(seconds, ours, command) for command in COMMANDS]
    ours.control("create", "tables", "--no-output")
    ours.control("add-map-channel", "--type=user", f"--max-key-count={LARGE}", "m")
    ours.control("start")
    fill(ours, program, 0, SMALL)
    small = medians(RUNS, *trials)
    fill(ours, program, SMALL, LARGE)
    large = medians(RUNS, *trials)
    ours.control("destroy")
    for command, short, long in zip(COMMANDS, small, large):
        yield Row(" ".join(command), "ms", short * 1000, None, "100,000 keys in 1 s", short < 1)
        yield Row("  with 1,000,000 keys", "ms", long * 1000, None,
                  f"{long / short:.1f} times as long, at most {MOST_GROWTH}",
                  long <= short * MOST_GROWTH)
