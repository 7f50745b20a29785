"""The five handlers, each provoked for real."""

import os
import re
import signal
from itertools import accumulate

import pytest
from consuming import COUNT, DIFEXPR, PRINTF, SUM
from harness import wait_until

KEY, VALUE, FORMAT, LAST = 1, 2, 4, 8
(PRINCIPAL, AGGREGATION, DYNAMIC, _, _, SPECULATIVE, BUSY, UNAVAILABLE, STACK_STRINGS,
 DOUBLE_ERROR) = range(10)
BAD_ADDRESS, DIVISION, SCRATCH, LIBRARY = 1, 4, 5, 1000
UNSET, ALL_CPUS = -2, -1
OKAY, STOPPED = 1, 4
FIRINGS = 2000
CPU = max(os.sched_getaffinity(0))


def pinned():
    os.sched_setaffinity(0, [CPU])


def pieces(told):
    return [(piece.text, piece.flags, piece.action) for piece in told("buffered")]


def test_buffered_gets_a_call_for_each_record(consume):
    told = consume("-xquiet", 'BEGIN { printf("%d-%s\\n", 1, "a"); x = 2; trace(x); exit(0); }')
    assert pieces(told) == [("1-a\n", 0, PRINTF), ("2", 0, DIFEXPR)] and not told.others
    assert {(piece.probe, piece.aggregation) for piece in told("buffered")} == {("BEGIN", None)}


def test_buffered_gets_each_piece_of_a_formatted_aggregation(consume):
    told = consume("""BEGIN { @a["k", 7] = count(); @b["k", 7] = sum(5);
                      printa("[%s %d] %@d/%@d\\n", @a, @b); printa("%s%@d", @b); exit(0); }""")
    assert pieces(told) == [
        ("[", FORMAT, -1), ("k", KEY, DIFEXPR), (" ", FORMAT, -1), ("7", KEY, DIFEXPR),
        ("] ", FORMAT, -1), ("1", VALUE, COUNT), ("/", FORMAT, -1), ("5", VALUE, SUM),
        ("\n", FORMAT | LAST, -1), ("k", KEY, DIFEXPR), ("5", VALUE | LAST, SUM)]
    assert [piece.aggregation for piece in told("buffered") if piece.flags & VALUE] == list("abb")


def test_buffered_gets_each_piece_of_the_aggregations_left_at_the_end(consume):
    assert pieces(consume("BEGIN { @a[7] = count(); exit(0); }")) == [
        (f" {7:8}", KEY, DIFEXPR), (f" {1:16}", VALUE, COUNT), ("\n", FORMAT | LAST, -1)]


def count_drops(told, kind, noun, detail="", cpu=ALL_CPUS):
    drops = told("drop")
    assert drops and {(drop.kind, drop.cpu) for drop in drops} == {(kind, cpu)}
    assert [drop.total for drop in drops] == list(accumulate(drop.drops for drop in drops))
    assert [drop.message for drop in drops] == [
        f"{drop.drops} {noun}{'s' * (drop.drops > 1)}{detail}\n" for drop in drops]
    return drops[-1].total


@pytest.fixture
def flood(consume, app):
    """Runs a program while test:::tick fires with 1, 2 and so on, all on one CPU."""
    return lambda *arguments: consume(*arguments, app("puppet"), f"emit {FIRINGS} 1",
                                      preexec_fn=pinned)


def test_principal_drops_are_exact(flood):
    told = flood("-xbufsize=4k", 'test:::tick { printf("%d", arg0); }')
    drops = count_drops(told, PRINCIPAL, "drop", f" on CPU {CPU}", CPU)
    assert drops + len(told("buffered")) == FIRINGS


def test_aggregation_drops_are_exact(flood):
    told = flood("-xaggsize=4k", "-wplain", "test:::tick { @[arg0] = count(); }")
    drops = count_drops(told, AGGREGATION, "aggregation drop", f" on CPU {CPU}", CPU)
    assert drops + len(told("row")) == FIRINGS


def test_dynamic_drops_are_exact(flood):
    told = flood("-xdynvarsize=4k", """test:::tick { seen[arg0] = 1; }
                 test:::tick /seen[arg0]/ { @kept = count(); }""")
    assert count_drops(told, DYNAMIC, "dynamic variable drop") + int(told.text) == FIRINGS


def test_speculative_drops_are_exact(flood):
    told = flood("-xspecsize=1k", """BEGIN { s = speculation(); } END { commit(s); }
                 test:::tick { speculate(s); printf("%d", arg0); }""")
    assert count_drops(told, SPECULATIVE, "speculative drop") + len(told("buffered")) == FIRINGS


def test_speculations_that_are_not_to_be_had_are_counted(flood):
    told = flood("-xnspec=3", "test:::tick /speculation()/ { @granted = count(); }")
    assert int(told.text) == 3
    assert count_drops(told, UNAVAILABLE, "failed speculation",
                       " (no speculative buffer available)") == FIRINGS - 3


def test_speculations_that_are_still_being_committed_are_counted_as_busy(consume, app):
    """It takes a thread that asks while another commits, so the race is run until that happens."""
    def race():
        told = consume("-xbufpolicy=ring", "-xbufsize=16k", """
            test:::tick { self->s = speculation(); @granted = sum(self->s != 0); }
            test:::tick /self->s/ { speculate(self->s); tracemem(alloca(2048), 2048); }
            test:::tick /self->s/ { commit(self->s); }""", app("puppet"), "threads 4 20000")
        totals = {drop.kind: drop.total for drop in told("drop")}
        granted = int(told.text.split()[-1])
        assert granted + totals.get(BUSY, 0) + totals.get(UNAVAILABLE, 0) == 40000
        return [drop for drop in told("drop") if drop.kind == BUSY]

    assert wait_until(race)[0].message.endswith(" (available buffer(s) still busy)\n")


def test_stack_string_overflows_are_counted(flood):
    told = flood("test:::tick /arg0 <= 3/ { ustack(4, 1); }")
    assert count_drops(told, STACK_STRINGS, "jstack()/ustack() string table overflow") == 3


def test_errors_in_error_are_counted(flood):
    told = flood("test:::tick /arg0 <= 3/ { trace(1 / (arg0 * 0)); } ERROR { *(int *)8 = 1; }")
    assert count_drops(told, DOUBLE_ERROR, "error", " in ERROR probe enabling") == 3
    assert [error.fault for error in told("err")] == [DIVISION] * 3


def test_totals_run_on_from_one_report_to_the_next(consume):
    told = consume("-xstatusrate=1ms", "-xdroptags", """BEGIN { speculation(); speculation(); }
                   tick-2ms { speculation(); } tick-2ms /++n == 20/ { exit(0); }""")
    assert told("drop")[-1].total == sum(drop.drops for drop in told("drop")) == 21
    assert all(drop.message.startswith("[DTRACEDROP_SPECUNAVAIL] ") for drop in told("drop"))


@pytest.mark.parametrize("clause, action, fault, address, cause", [
    ("{ trace(1); trace(*(int *)24); }", 2, BAD_ADDRESS, 24, "invalid address (0x18) in action #2"),
    ("{ trace(copyinstr(16)); }", 1, BAD_ADDRESS, 16, "invalid address (0x10) in action #1"),
    ("/1 / (arg0 - 5)/ { trace(1); }", 0, DIVISION, 0, "divide-by-zero in predicate"),
    ("{ alloca(arg0 << 28); }", 1, SCRATCH, 0, "out of scratch space in action #1")])
def test_a_fault_is_described_and_spares_the_program(consume, app, clause, action, fault, address,
                                                     cause):
    told = consume(f"BEGIN {{}} test:::tick {clause} test:::tick {{ @ = count(); }}",
                   app("puppet"), "emit 1 5", "emit 1 5", preexec_fn=pinned)
    assert len(told("err")) == int(told.text) == 2 and told("proc")[-1].status == 0
    for error in told("err"):
        assert (error.epid, error.probe, error.cpu, error.action, error.fault, error.address) == (
            2, "tick", CPU, action, fault, address)
        assert error.offset >= 0 and error.message == (
            f"error on enabled probe ID 2 (ID {error.id}: test:::tick): {cause} "
            f"at DIF offset {error.offset}\n")


@pytest.mark.parametrize("ending, status", [("exit 3", 3 << 8), ("kill -TERM $$", signal.SIGTERM)])
def test_the_end_of_a_process_is_told(consume, ending, status):
    told = consume('BEGIN { printf("%d", $target); }', "sh", "-c", ending)
    last = told("proc")[-1]
    assert (last.message, last.pid, last.status) == (None, int(told.text), status)
    assert getattr(last, "signal", None) == ("SIGTERM" if status == signal.SIGTERM else None)
    assert all(event.message for event in told("proc")[:-1])


def test_exec_and_the_dynamic_linker_are_told(consume):
    told = consume("BEGIN {}", "sh", "-c", "exec /usr/bin/python3 -S -c 'import _ctypes'")
    messages = "\n".join(event.message for event in told("proc")[:-1])
    assert re.search(r"exec.*python", messages) and "_ctypes" in messages


def test_setopt_is_told_with_the_old_and_the_new_value(consume):
    told = consume("""BEGIN { setopt("quiet"); setopt("aggrate", "5ms"); setopt("quiet", "no");
                      setopt("bufsize", "1m"); exit(0); }""")
    assert [(change.option, change.old, change.new, change.probe) for change in told("setopt")] == [
        ("quiet", UNSET, 1, "BEGIN"), ("aggrate", 10**9, 5 * 10**6, "BEGIN"),
        ("quiet", 1, UNSET, "BEGIN")]
    [error] = told("err")
    assert (error.fault, error.action) == (LIBRARY, -1) and error.message.endswith(
        'couldn\'t set option "bufsize" to "1m": Operation illegal when tracing is active\n')


PROVOCATIONS = {"buffered": "trace(1);", "drop": "speculation(); speculation();",
                "err": "trace(*(int *)0);", "setopt": 'setopt("quiet");'}


@pytest.mark.parametrize("handler, message", [
    ("buffered", "Abort explicitly directed"), ("drop", "Abort due to drop"),
    ("err", "Abort due to error"), ("setopt", "Abort explicitly directed")])
def test_a_handler_that_aborts_stops_the_program(consume, handler, message):
    told = consume("-a", handler, f"BEGIN {{ {PROVOCATIONS[handler]} }}", status=1)
    assert [event.event for event in told.events] == [handler, "failure"]
    assert (told.events[1].call, told.events[1].message, told.events[1].status) == (
        "work", message, STOPPED)


@pytest.mark.parametrize("handler, statement, message", [
    ("buffered", PROVOCATIONS["buffered"], "Attempt to buffer output without handler"),
    ("drop", PROVOCATIONS["drop"], "Abort due to drop"),
    ("err", 'setopt("colour");', "Abort due to error")])
def test_with_no_handler_the_work_fails(consume, handler, statement, message):
    [failure] = consume("-n", handler, f"BEGIN {{ {statement} }}", status=1).events
    assert (failure.call, failure.message, failure.status) == ("work", message, OKAY)


@pytest.mark.parametrize("handler, text", [("err", "!       2"), ("setopt", "2")])
def test_with_no_handler_a_fault_or_a_setopt_takes_its_course(consume, handler, text):
    told = consume("-n", handler, f"""BEGIN {{ {PROVOCATIONS[handler]} }}
                   ERROR {{ printf("!"); }} BEGIN {{ trace(2); exit(0); }}""")
    assert told.text.split() == text.split() and not told(handler)
