"""The table that `make bench` prints."""

from dataclasses import dataclass
from statistics import median
from typing import Callable


@dataclass
class Row:
    """One figure of ours, beside the peer's from the same run."""

    name: str
    unit: str
    ours: float
    peer: float | None = None
    target: str = ""
    met: bool | None = None


def at_most_a_share(name: str, unit: str, ours: float, peer: float, divisor: int) -> Row:
    return Row(name, unit, ours, peer, f"at most 1/{divisor}", ours * divisor <= peer)


def medians(runs: int, *trials: Callable[[], float]) -> list[float]:
    """Takes turns between the trials, so that a noisy moment falls on all of them."""
    results = [[trial() for trial in trials] for _ in range(runs)]
    return [median(column) for column in zip(*results)]


def figure(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    return f"{value:,.{0 if value >= 1000 else 1 if value >= 10 else 2}f} {unit}"


def print_heading(title: str, peer: str) -> None:
    print(f"\n{title:<50}{'Sillage':>14}{peer:>14}{'ratio':>9}  target", flush=True)


def print_row(row: Row) -> None:
    ratio = ""
    if row.peer and row.ours > 0:
        share = row.ours / row.peer
        ratio = f"1/{1 / share:.1f}" if share < 0.67 else f"{share:.2f}"
    verdict = {None: "", True: ": met", False: ": MISSED"}[row.met]
    print(f"  {row.name:<48}{figure(row.ours, row.unit):>14}{figure(row.peer, row.unit):>14}"
          f"{ratio:>9}  {row.target}{verdict}", flush=True)
