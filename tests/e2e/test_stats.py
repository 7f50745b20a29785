"""`sillage stats`."""

import math
import random
import re

import pytest
from tracemaker import F64, S64, TEXT, U64, TraceMaker, array, one_class, structure

SECOND = 10**9
PERCENTILES = {"p50": 500, "p90": 900, "p95": 950, "p99": 990, "p99.9": 999}


def row(text, name):
    """The count, rate, size and chart of an event."""
    return re.search(rf"^{name} +(\S+) +(\S+) +(\S+ \S+) ? ?(.*)$", text, re.M).groups()


class Measure:
    def __init__(self, sillage, trace, field="e.v", kind=int):
        def number(text):
            return kind(text.replace(",", ""))

        self.text = sillage("stats", "--field", field, trace).stdout
        self.lines = {name: number(value) for name, value in
                      re.findall(r"^  (min|max|p[\d.]+) +(\S+)$", self.text, re.M)}
        self.histogram = [(number(low), number(high), int(count.replace(",", ""))) for
                          low, high, count in re.findall(r"(\S+) \.\. +(\S+) +(\S+)", self.text)]


def exact_lines(values):
    values = sorted(values)
    return {"min": values[0], "max": values[-1], **{
        name: values[-(-len(values) * share // 1000) - 1] for name, share in PERCENTILES.items()}}


@pytest.fixture
def busy(tmp_path):
    """Ten seconds: `steady` all along, `early` and `late` at the ends, each on its own CPU."""
    maker = TraceMaker(tmp_path / "t")
    late, early = maker.declare("late", {"n": U64}), maker.declare("early")
    steady = [maker.declare("steady"), maker.declare("steady")]
    maker.declare("never")
    for n in range(3):
        late(n, time=10 * SECOND, cpu=0)
    early(time=0, cpu=1)
    for n in range(10_000):
        steady[n % 2](time=n * SECOND // 1000, cpu=2)
    return maker.write(lost=4)


def test_each_name_has_its_count_rate_size_and_chart(sillage, busy):
    text = sillage("stats", busy).stdout
    assert "From 2023-11-14 22:13:20.123456789 to 2023-11-14 22:13:30.123456789 (10.000 s)" in text
    assert row(text, "steady")[:3] == ("10,000", "1,000", "156.25 KiB")
    assert set(row(text, "steady")[3]) <= set("▇█") and len(row(text, "steady")[3]) == 20
    assert row(text, "late") == ("3", "0.3", "72 B", " " * 19 + "█")
    assert row(text, "early") == ("1", "0.1", "16 B", "█")
    assert row(text, "Total")[0] == "10,004"
    assert text.index("steady") < text.index("late") < text.index("early") and "never" not in text


def test_losses_are_shown(sillage, busy):
    assert "Lost: 12 events (0.12%)" in sillage("stats", busy).stdout


def test_decoding_and_skimming_agree(sillage, busy):
    assert sillage("stats", "--field=late.n", busy).stdout.startswith(sillage("stats", busy).stdout)


def test_only_the_selection_is_counted(sillage, busy):
    assert row(sillage("stats", "-e", "la*", busy).stdout, "Total")[:2] == ("3", "-")
    assert row(sillage("stats", "--limit=5", busy).stdout, "Total")[0] == "5"
    assert row(sillage("stats", "--begin=22:13:29.123456789", busy).stdout, "steady")[0] == "1,000"


def test_charts_are_ascii_outside_utf8_locales(sillage, busy):
    text = sillage("stats", "--field=late.n", busy, env={"LC_ALL": "C"}).stdout
    assert text.isascii() and row(text, "early")[3] == "#"


def test_names_cannot_command_the_terminal(sillage, tmp_path):
    trace = one_class(tmp_path / "t", "a\x1b[2J\n\x9bé", {}, [()])
    assert "a\\u001b[2J\\u000a\\u009bé " in sillage("stats", trace).stdout
    assert "\x1b" not in sillage("stats", "--field=x.y", trace, status=1).stderr


def test_an_empty_trace_counts_nothing(sillage, tmp_path):
    trace = one_class(tmp_path / "t", "e", {"v": U64}, [])
    text = sillage("stats", "--field=e.v", trace).stdout
    assert row(text, "Total")[0] == "0" and "e.v: 0 values" in text


@pytest.mark.parametrize("type, draw", [
    (U64, lambda dice: 7),
    (U64, lambda dice: dice.randrange(10)),
    (U64, lambda dice: int(dice.lognormvariate(8, 3))),
    (U64, lambda dice: 2**64 - 1 - dice.randrange(1000)),
    (U64, lambda dice: dice.getrandbits(dice.randrange(65))),
    (S64, lambda dice: dice.randrange(-500, 100)),
    (S64, lambda dice: dice.randrange(-2**63, 2**63)),
])
def test_integer_percentiles_and_histograms_are_exact(sillage, tmp_path, type, draw):
    dice = random.Random(1)
    values = [draw(dice) for _ in range(1234)]
    measure = Measure(sillage, one_class(tmp_path / "t", "e", {"v": type}, zip(values)))
    assert measure.lines == exact_lines(values)
    assert sum(count for *_, count in measure.histogram) == len(values)
    assert len(measure.histogram) >= min(len(set(values)), 5)
    for low, high, count in measure.histogram:
        assert count == sum(low <= value <= high for value in values)


@pytest.mark.parametrize("draw", [
    lambda dice: dice.randrange(-10, 11) / 10,
    lambda dice: dice.gauss(0, 1e-9),
    lambda dice: 10 ** dice.uniform(-300, 300),
    lambda dice: dice.uniform(-1, 1) * 1.7e308,
])
def test_floats_are_measured_without_nan_and_infinities(sillage, tmp_path, draw):
    dice = random.Random(2)
    values = [draw(dice) for _ in range(500)]
    trace = one_class(tmp_path / "t", "e", {"v": F64}, zip([math.nan, *values, -math.inf]))
    measure = Measure(sillage, trace, kind=float)
    assert measure.lines == exact_lines(values)
    assert "500 values, without 2 NaN or infinite" in measure.text
    assert sum(count for *_, count in measure.histogram) == len(values)
    for low, high, count in measure.histogram[:-1]:
        assert count == sum(low <= value < high for value in values)


def test_past_a_million_values_percentiles_are_within_the_stated_bound(sillage, tmp_path):
    dice = random.Random(3)
    values = [dice.randrange(-10**12, 10**10) for _ in range(10_001)]
    trace = one_class(tmp_path / "t", "e", {"v": array(S64, len(values))}, [[values]] * 100)
    measure, exact = Measure(sillage, trace), exact_lines(values * 100)
    assert "1,000,100 values (percentiles and histogram within 0.1%)" in measure.text
    assert measure.lines == pytest.approx(exact, rel=0.001)
    assert (measure.lines["min"], measure.lines["max"]) == (exact["min"], exact["max"])


@pytest.mark.parametrize("field, mean", [
    ("a.b.size.x.y", "-1,234.50"), ("a.b.cpu_id", "0"), ("a*.size.x.y", "-1,234.50")])
def test_fields_may_be_nested_dotted_or_contexts(sillage, tmp_path, field, mean):
    trace = one_class(tmp_path / "t", "a.b", {"size": structure({"pad": TEXT, "x.y": S64})},
                      [[("", -1234)], [("", -1235)]])
    assert re.search(r"mean +(\S+)", Measure(sillage, trace, field).text)[1] == mean


@pytest.mark.parametrize("field, cause, known", [
    ("nope.n", "names no event", "Events: app:e"),
    ("n", "is not of the form EVENT.FIELD", "Events: app:e"),
    ("app:e.nope", "names no field", "Numeric fields: n, point.x, cpu_id"),
    ("app:e.text", "is not a number", "Numeric fields: n, point.x, cpu_id"),
])
def test_a_wrong_field_is_told_what_exists(sillage, tmp_path, field, cause, known):
    fields = {"n": U64, "text": TEXT, "point": structure({"x": F64})}
    trace = one_class(tmp_path / "t", "app:e", fields, [])
    done = sillage("stats", "--field", field, trace, status=1)
    assert f"`{field}` {cause}" in done.stderr and known in done.stderr and not done.stdout
