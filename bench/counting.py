"""What counting and filtering cost the traced program.

Debian's LTTng has no maps, so the peer of every row is its filter that rejects the event.
"""

import json
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Iterator

from report import Row, at_most_a_share, medians
from tracers import Tracer

RUNS = 21
EVENTS = 10_000_000
PEER_EVENTS = 2_000_000
OTHER_TRIGGERS = 1000
NOISE = 1.25
# The first term always holds, so both are worked out.
REJECTING = "count >= 0 && status == 500"
# One that takes compiled code, since a term is not a plain comparison.
REJECTING_BITS = "count >= 0 && status & 256"
ON_EVENT = ("--condition=event-rule-matches", "--type=user")
INCREMENT = ("--action=incr-map-value", "--session=bench", "--channel=m", "--type=user",
             "--key={event_name}")


@contextmanager
def triggers(tracer: Tracer, patterns: list[str], *options: str) -> Iterator[None]:
    for pattern in patterns:
        tracer.control("add-trigger", f"--name={pattern}", *ON_EVENT, f"--name={pattern}",
                       *options, *INCREMENT)
    yield
    for pattern in patterns:
        tracer.control("remove-trigger", pattern)


def counted(tracer: Tracer) -> int:
    entries = json.loads(tracer.control("export-maps", "--format=json"))
    return sum(entry["value"] for entry in entries)


def counting_cost(tracer: Tracer, threads: int = 1, expression: str = "") -> float:
    tracer.control("create", "bench", "--no-output")
    tracer.control("add-map-channel", "--type=user", "m")
    with triggers(tracer, ["bench:*"], *([f"--filter={expression}"] if expression else [])):
        tracer.control("start")
        cost = tracer.fire("numbers", EVENTS, threads)
    expected = 0 if expression in (REJECTING, REJECTING_BITS) else (EVENTS + 1) * threads
    if counted(tracer) != expected:
        raise SystemExit(f"sillage counted {counted(tracer)} events of {expected}")
    tracer.control("destroy")
    return cost


def rejecting_cost(tracer: Tracer, count: int, threads: int = 1) -> float:
    with tracer.session(rule=("--filter", REJECTING)):
        cost = tracer.fire("numbers", count, threads)
    tracer.check_recorded(0)
    return cost


def measure(tracers: list[Tracer], scratch: Path) -> Iterator[Row]:
    ours, lttng = tracers
    trials = {
        "counting, 1 thread": partial(counting_cost, ours),
        "two-term filter that rejects, in a channel": partial(rejecting_cost, ours, EVENTS),
        "two-term filter that rejects, in a trigger": partial(counting_cost, ours, 1, REJECTING),
        "two-term filter that rejects, in compiled code":
            partial(counting_cost, ours, 1, REJECTING_BITS),
    }
    baseline = partial(rejecting_cost, lttng, PEER_EVENTS)
    passing = partial(counting_cost, ours, 1, "count >= 0 && status < 500")
    peer, filtered, *costs = medians(RUNS, baseline, passing, *trials.values())
    for name, cost in zip(trials, costs):
        yield at_most_a_share(name, "ns", cost, peer, 8)
    yield Row("counting what a two-term filter accepts", "ns", filtered, peer)
    shares = [cost / peer for cost in costs]
    # Two CPUs may be halves of one core, which slows both tracers.
    peer, count = medians(RUNS, partial(rejecting_cost, lttng, PEER_EVENTS, 2),
                          partial(counting_cost, ours, 2))
    yield at_most_a_share("counting, 2 threads", "ns", count, peer, 8)

    with triggers(ours, [f"other:event{n}{'*' * (n % 2)}" for n in range(OTHER_TRIGGERS)]):
        peer, count, reject = medians(RUNS, baseline, partial(counting_cost, ours),
                                      partial(rejecting_cost, ours, EVENTS))
    for name, cost, share in ("counting", count, shares[0]), ("rejecting", reject, shares[1]):
        yield Row(f"{name}, with 1,000 other triggers", "ns", cost, peer,
                  "the same ratio as with none", cost / peer <= share * NOISE)
