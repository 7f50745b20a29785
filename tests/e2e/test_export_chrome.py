"""`sillage export --format=chrome`."""

import itertools
import json
import random
from decimal import Decimal

import pytest
from tracemaker import EPOCH, S64, TEXT, U64, TraceMaker, one_class

THREAD = {"vpid": S64, "vtid": S64, "procname": TEXT}


class Timeline:
    def __init__(self, sillage, *traces):
        text = sillage("export", "--format=chrome", *traces).stdout
        self.document = json.loads(text, parse_float=Decimal)
        self.records = self.document["traceEvents"]
        self.threads = {(record["pid"], record["tid"]): record["args"]["name"]
                        for record in self.of("M") if record["name"] == "thread_name"}

    def of(self, phase):
        return [record for record in self.records if record["ph"] == phase]

    def times(self, phase):
        """(name, start, end) in nanoseconds."""
        return sorted((r["name"], r["ts"] * 1000, (r["ts"] + r.get("dur", 0)) * 1000)
                      for r in self.of(phase))

    def tracks(self):
        return [self.threads[record["pid"], record["tid"]] for record in self.of("I")]


def play(sillage, tmp_path, names):
    """The timeline of one event a nanosecond."""
    maker = TraceMaker(tmp_path / "t")
    events = {name: maker.declare(name) for name in dict.fromkeys(names)}
    for name in names:
        events[name]()
    return Timeline(sillage, maker.write())


@pytest.mark.parametrize("begin, end, span", [
    ("app:work_entry", "app:work_exit", "app:work"),
    ("app:work_begin", "app:work_end", "app:work"),
    ("app:begin", "app:end", "app"),
    ("syscall_entry_read", "syscall_exit_read", "syscall_read"),
    ("syscall_entry_rt_exit", "syscall_exit_rt_exit", "syscall_rt_exit"),
    ("compat_syscall_entry_read", "compat_syscall_exit_read", "compat_syscall_read"),
])
def test_pairs_become_nested_spans(sillage, tmp_path, begin, end, span):
    timeline = play(sillage, tmp_path, [begin, begin, "tick", end, end])
    assert timeline.times("X") == [(span, 0, 4), (span, 1, 3)]
    assert timeline.times("I") == [("tick", 2, 2)]


def test_unmatched_halves_are_instants_and_disturb_nothing(sillage, tmp_path):
    timeline = play(sillage, tmp_path, ["a_end", "a_begin", "b_begin", "a_exit", "a_end"])
    assert timeline.times("X") == [("a", 1, 4)]
    assert timeline.times("I") == [("a_end", 0, 0), ("a_exit", 3, 3), ("b_begin", 2, 2)]


def test_a_span_that_outlives_its_parent_keeps_its_length(sillage, tmp_path):
    timeline = play(sillage, tmp_path, ["a_begin", "b_begin", "a_end", "b_end"])
    assert timeline.times("X") == [("a", 0, 2)]
    assert timeline.times("b") + timeline.times("e") == [("b", 1, 1), ("b", 3, 3)]
    assert timeline.of("b")[0]["id"] == timeline.of("e")[0]["id"]


@pytest.mark.parametrize("seed", range(3))
def test_in_any_order_spans_nest_and_every_event_shows_once(sillage, tmp_path, seed):
    halves = [f"{stem}_{half}" for stem in "abc" for half in ("begin", "end")]
    timeline = play(sillage, tmp_path, random.Random(seed).choices(halves, k=400))
    spans = [times[1:] for times in timeline.times("X")]
    points = [times[1] for phase in "Ibe" for times in timeline.times(phase)]
    assert sorted(points + [time for span in spans for time in span]) == list(range(400))
    for outer, inner in itertools.combinations(sorted(spans), 2):
        assert inner[0] > outer[1] or inner[1] < outer[1]


def test_the_oldest_beginnings_are_given_up_when_too_many_are_open(sillage, tmp_path):
    maker = TraceMaker(tmp_path / "t")
    begin, end = maker.declare("a_begin", {"pad": TEXT}), maker.declare("a_end")
    for _ in range(30):
        begin("x" * 2**20)
    for _ in range(30):
        end()
    timeline = Timeline(sillage, maker.write())
    assert ("a", 29, 30) in timeline.times("X") and ("a_begin", 0, 0) in timeline.times("I")
    assert 2 * len(timeline.of("X")) + len(timeline.of("I")) == 60


def test_a_span_follows_its_thread_across_cpus(sillage, tmp_path):
    maker = TraceMaker(tmp_path / "t", THREAD)
    begin, end = maker.declare("a_begin", {"n": U64}), maker.declare("a_end", {"n": U64})
    begin(1, cpu=0, context=(10, 10, "main"))
    begin(2, cpu=0, context=(10, 11, "worker"))
    end(3, cpu=1, context=(10, 10, "main"))
    end(4, cpu=1, context=(10, 11, "renamed"))
    timeline = Timeline(sillage, maker.write())
    assert [(r["tid"], r["args"]["n"], r["args"]["(end)"]["n"]) for r in timeline.of("X")] == [
        (10, 1, 3), (11, 2, 4)]
    assert timeline.threads == {(10, 10): "main", (10, 11): "renamed"}


def test_events_without_a_thread_go_to_their_cpu(sillage, tmp_path):
    maker = TraceMaker(tmp_path / "t", {"pid": S64, "tid": S64})
    tick = maker.declare("tick")
    tick(cpu=0, context=(0, 0))
    tick(cpu=1, context=(0, 0))
    tick(cpu=1, context=(1, 1))
    assert Timeline(sillage, maker.write()).tracks() == ["CPU 0", "CPU 1", "thread 1"]


def test_threads_of_two_hosts_stay_apart(sillage, tmp_path):
    for host in "ab":
        maker = TraceMaker(tmp_path / "t" / host, THREAD, host)
        maker.declare("tick")(time=ord(host), context=(7, 7, host))
        maker.write()
    timeline = Timeline(sillage, tmp_path / "t")
    assert timeline.tracks() == ["a", "b 7"]
    assert len({record["pid"] for record in timeline.of("I")}) == 2


def test_javascript_loses_no_digit(sillage, tmp_path):
    maker = TraceMaker(tmp_path / "t")
    fire = maker.declare("e", {"u": U64, "s": S64})
    day = 86_400 * 10**9
    fire(2**53 - 1, 1 - 2**53, time=5)
    fire(2**53 + 1, -2**63, time=day + 6)
    timeline = Timeline(sillage, maker.write())
    assert [(round(float(r["ts"]) * 1000), r["args"]["u"], r["args"]["s"])
            for r in timeline.of("I")] == [
        (0, 2**53 - 1, 1 - 2**53), (day + 1, str(2**53 + 1), str(-2**63))]
    assert timeline.document["otherData"]["start_time_ns"] == str(EPOCH + 5)


def test_an_empty_trace_is_still_a_document(sillage, tmp_path):
    assert Timeline(sillage, one_class(tmp_path / "t", "e", {}, [])).records == []
