"""`view` finds traces, merges their streams, selects events and shows them."""

import os
import pty
import random
import re
import resource
import signal
import subprocess

import ctf_samples as ctf
import pytest
from ctf_samples import EPOCH, note, packet, tick, write_trace
from harness import PATIENCE, SILLAGE, Trace

SECOND = 10**9


def numbers(text):
    return [int(number) for number in re.findall(r"\bn = (\d+)", text)]


def one_a_second(first, last, **options):
    """Packets of one event each, whose `n` is its second."""
    return b"".join(packet(n * SECOND, (n + 1) * SECOND - 1, tick(n * SECOND, n), sequence=n,
                           **options) for n in range(first, last + 1))


@pytest.fixture
def seconds(sillage):
    return write_trace(sillage.output, stream=one_a_second(0, 9))


@pytest.fixture
def busy(sillage):
    """Three streams of many packets, whose short timestamps wrap and often coincide."""
    chance, streams = random.Random(1), {}
    for cpu in range(3):
        time, packets = 0, []
        for sequence in range(20):
            begin, records = time, []
            for n in range(chance.randrange(100)):
                step = chance.choice([0, 1, 30, 130, 2000]) * 10**6
                time += step
                records.append(note(time, b"x" * (n + 1)) if n % 7 == 0 else
                               tick(time, n, compact=step < 2**27))
            packets.append(packet(begin, time, *records, cpu=cpu, sequence=sequence,
                                  padding=chance.randrange(9)))
        streams[f"chan_{cpu}"] = b"".join(packets)
    return write_trace(sillage.output, **streams)


@pytest.mark.parametrize("options", [
    "", "--clock-seconds", "--clock-cycles", "--clock-date", "--clock-gmt", "--no-delta",
    "--begin=23:14:00.5 --end=23:15", f"--begin={EPOCH + 100}.25", "--clock-gmt --end=22:14:30"])
def test_output_is_that_of_babeltrace(sillage, busy, options):
    zone = {"TZ": "CET-1"}
    expected = sillage.run("babeltrace2", *options.split(), busy, env=zone).stdout
    assert expected.count("\n") > 100
    assert sillage("view", *options.split(), busy, env=zone).stdout == expected


def test_traces_under_several_paths_are_merged_and_read_once(sillage):
    other = ctf.TIMED_METADATA.replace('"00010203', '"ff010203')
    write_trace(sillage.home / "a/deep/er", stream=packet(0, 9, tick(1, 1), tick(3, 3)))
    write_trace(sillage.home / "b", other, stream=packet(0, 9, tick(2, 2)), empty=b"")
    (sillage.home / "a/deep/loop").symlink_to("..")
    (sillage.home / "b/.hidden").write_text("not a stream")
    assert numbers(sillage("view", "a", "--trace-path=b", "a/deep").stdout) == [1, 2, 3]


def test_rings_chunks_and_overlapping_snapshots_make_one_stream(sillage):
    older = ctf.TIMED_METADATA[:ctf.TIMED_METADATA.index('event { name = "app:note"')]
    write_trace(sillage.output / "1", older, chan_0=one_a_second(4, 5), chan_1=one_a_second(2, 3))
    write_trace(sillage.output / "2", chan_0=one_a_second(3, 7))
    done = sillage("view", sillage.output)
    assert numbers(done.stdout) == [2, 3, 4, 5, 6, 7]
    assert done.stdout == Trace(sillage.output).text
    assert done.stderr == ""


def test_more_streams_than_descriptors(sillage):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    write_trace(sillage.output, **{
        f"chan_{cpu}": packet(0, 999, tick(cpu, cpu), note(cpu, b"x" * 60000),
                              tick(300 + cpu, 300 + cpu), cpu=cpu) for cpu in range(300)})
    assert numbers(sillage("view", sillage.output, preexec_fn=lower_limit).stdout) == [*range(600)]


def test_losses_go_to_standard_error(sillage):
    trace = write_trace(sillage.output, s=packet(0, 10, tick(1, 1), sequence=4, discarded=2)
                        + packet(10, 20, tick(11, 2), sequence=5, discarded=9)
                        + packet(30, 40, sequence=7, discarded=9))
    done = sillage("view", trace)
    assert numbers(done.stdout) == [1, 2]
    assert done.stderr.replace("22:13:20.0000000", "").splitlines() == [
        f"Warning: the tracer had discarded 2 events before [10] in {trace}/s",
        f"Warning: the tracer discarded 7 events between [10] and [20] in {trace}/s",
        f"Warning: the tracer discarded 1 packet between [20] and [30] in {trace}/s"]
    assert sillage("view", f"--begin={EPOCH + 1}", trace).stderr == ""


@pytest.mark.parametrize("begin, end", [
    ("22:13:23", "22:13:25"), ("2023-11-14 22:13:22.000000001", "2023-11-14T22:13:25.999"),
    (f"{EPOCH + 3}", f"{EPOCH + 5}.5"), ("[22:13:23.000000000]", " 22:13:25 ")])
def test_begin_and_end_are_included(sillage, seconds, begin, end):
    assert numbers(sillage("view", "--begin", begin, "--end", end, seconds).stdout) == [3, 4, 5]


def test_a_time_of_day_may_be_past_midnight(sillage):
    trace = write_trace(sillage.output, stream=one_a_second(6398, 6402))
    done = sillage("view", "--begin=23:59:59", "--end=00:00:01", trace)
    assert numbers(done.stdout) == [6399, 6400, 6401]


def test_packets_outside_the_selection_are_not_decoded(sillage):
    garbage = b"\xff" * 50
    trace = write_trace(sillage.output, stream=packet(0, 9, garbage) + one_a_second(1, 3)
                        + packet(4 * SECOND, 5 * SECOND, garbage, sequence=4))
    sillage("view", trace, status=1)
    assert numbers(sillage("view", "--begin=22:13:21", "--end=22:13:22", trace).stdout) == [1, 2]


def test_seeking_keeps_events_of_packets_with_faulty_ends(sillage):
    old_lttng = ctf.TIMED_METADATA.replace(
        "env {", 'env { tracer_name = "lttng-ust"; tracer_major = 2; tracer_minor = 10;')
    trace = write_trace(sillage.output, old_lttng, late=packet(0, 9, tick(12, 1)),
                        unclosed=packet(5, 0, tick(5 * SECOND, 2), cpu=1))
    assert numbers(sillage("view", "--begin=22:13:20.000000011", trace).stdout) == [1, 2]
    assert numbers(sillage("view", "--begin=22:13:24", trace).stdout) == [2]


def test_patterns_and_limit_select_events(sillage, busy):
    lines = sillage("view", "--no-delta", busy).stdout.splitlines()
    notes = [line for line in lines if "app:note" in line]
    assert sillage("view", "--no-delta", "-e", "*:n*", busy).stdout.splitlines() == notes
    assert sillage("view", "--no-delta", "-e", "*:note, *:tick", busy).stdout.splitlines() == lines
    assert "empty name" in sillage("view", "-e", "*:note,", busy, status=1).stderr
    done = sillage("view", "--no-delta", "-e", "*:note", "-e", "*:tick", "-e", "typo", "--limit=9",
                   busy)
    assert done.stdout.splitlines() == lines[:9]
    assert done.stderr == "Warning: no event of the trace is named like `typo`\n"


def test_verbose_labels_all_six_scopes(sillage):
    trace = write_trace(sillage.output, ctf.TIMED_CTF2, stream=ctf.TIMED_CTF2_DATA)
    assert sillage("view", "--verbose", "--limit=1", trace).stdout.split(" e: ")[1] == (
        f"packet header = {{ magic = 3254525889, uuid = {{ {ctf.UUID.hex(' ')} }}, kind = 3, "
        "stream = 0 }, packet context = { packet-total-length = 368, packet-content-length = 360, "
        "default-clock-timestamp = 250, packet-end-default-clock-timestamp = 300, "
        "packet-sequence-number = 0, discarded-event-record-counter-snapshot = 0 }, "
        "event header = { id = 300, time = 254 }, stream event context = { thread = 9 }, "
        "event context = { n = 1 }, payload = { b = { aa } }\n")


def test_verbose_marks_absent_scopes_and_keeps_times(sillage, busy):
    plain, verbose = (sillage("view", *options, busy).stdout.splitlines()
                      for options in ((), ("-v",)))
    assert [line[:50] for line in verbose] == [line[:50] for line in plain]
    assert "stream event context = <none>, event context = <none>, payload = {" in verbose[0]


@pytest.mark.parametrize("arguments, message", [
    (["./missing"], "cannot read ./missing: No such file or directory"),
    (["empty"], "there is no trace under empty"),
    (["trace", "empty"], "there is no trace under empty"),
    (["trace/metadata"], "trace/metadata is not a folder"),
    (["--begin=noon", "trace"], "`--begin`: `noon` is not a time"),
    (["--end=22:13.5", "trace"], "`--end`: `22:13.5` is not a time"),
    (["--begin=22:14", "--end=22:13", "trace"], "`--begin` is later than `--end`"),
    (["--begin=1", "untimed"], "`--begin` needs times"),
    (["--limit=-1", "trace"], "`--limit`"),
    (["--follow", "--end=1", "trace"], "cannot go together"),
    (["--viewer=cat", "--limit=1", "trace"], "`--viewer` and `--limit` cannot go together"),
    (["--viewer= ", "trace"], "`--viewer` names no program"),
    (["--viewer=./absent -x", "trace"], "cannot run `./absent`: No such file")])
def test_mistakes_are_named(sillage, seconds, arguments, message):
    (sillage.home / "empty").mkdir()
    write_trace(sillage.home / "untimed", ctf.tsdl("u8 a;"), stream=b"\0")
    done = sillage("view", *arguments, status=1)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_full_disk_is_an_error_but_a_closed_pipe_is_not(sillage, seconds):
    with open("/dev/full", "w") as full:
        assert "No space left" in sillage("view", seconds, stdout=full, status=1).stderr
    reading, writing = os.pipe()
    os.close(reading)
    assert sillage("view", seconds, stdout=writing).stderr == ""
    os.close(writing)


def on_terminal(sillage, *arguments, **env):
    controller, terminal = pty.openpty()
    sillage(*arguments, stdout=terminal, env={"TERM": "xterm", "NO_COLOR": "", **env})
    os.write(terminal, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(controller, 4096)
    os.close(controller)
    os.close(terminal)
    return shown[:-1].decode().replace("\r\n", "\n")


def test_colour_and_pager_are_for_terminals(sillage, seconds):
    arguments, pager = ("view", "--limit=1", seconds), "sed s/^/paged:/"
    plain = sillage(*arguments, env={"PAGER": pager}).stdout
    shown = on_terminal(sillage, *arguments, PAGER=pager)
    assert "\033[" in shown and re.sub("\033\\[.*?m", "", shown) == f"paged:{plain}"
    assert on_terminal(sillage, *arguments, "--no-pager", PAGER=pager, NO_COLOR="1") == plain
    assert on_terminal(sillage, *arguments, "--color=never", PAGER="") == plain
    assert f"paged:{sillage(*arguments, '--color=always').stdout}" == shown


def test_a_trace_cannot_control_the_terminal(sillage):
    attack = "\033]0;x\a\u009b2J"
    text = ctf.field("null-terminated-string")
    metadata = ctf.ctf2(ctf.field("trace-class", environment={"hostname": attack}),
                        **{attack: ctf.structure(**{attack: text})})
    trace = write_trace(sillage.output, metadata, stream=f"{attack}©\0".encode())
    shown = on_terminal(sillage, "view", "--color=never", trace, PAGER="")
    assert shown.rstrip().isprintable()
    assert r'"\e]0;x\a\xc2\x9b2J©"' in shown


class Follower:
    def __init__(self, sillage, *options):
        sillage.output.mkdir(exist_ok=True)
        self.process = sillage.spawn(SILLAGE, "view", "--follow", *options, sillage.output,
                                     stderr=subprocess.PIPE)

    def next_payload(self):
        signal.alarm(PATIENCE)
        line = self.process.stdout.readline()
        signal.alarm(0)
        return line.rsplit("{ ", 1)[1].removesuffix(" }\n")

    def finish(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.communicate(timeout=PATIENCE) == ("", "")
        assert self.process.returncode == 0


def append(path, content):
    with open(path, "ab") as file:
        file.write(content)


def test_following_finds_new_traces_streams_classes_and_packets(sillage):
    follower = Follower(sillage)
    older = ctf.TIMED_METADATA[:ctf.TIMED_METADATA.index('event { name = "app:note"')]
    third = packet(20, 29, tick(21, 3), note(22, b"new"), sequence=1)
    trace = write_trace(sillage.output / "ust", older, a=packet(0, 9, tick(1, 1)) + third[:-9])
    assert follower.next_payload() == "n = 1"
    append(trace / "b", packet(10, 19, tick(11, 2), cpu=1))
    assert follower.next_payload() == "n = 2"
    append(trace / "a", third[-9:])
    assert follower.next_payload() == "n = 3"
    append(trace / "metadata", ctf.TIMED_METADATA[len(older):].encode())
    assert follower.next_payload() == 'text = "new"'
    follower.finish()


def test_following_reads_only_what_the_index_lists(sillage):
    first, draft, final = (packet(10 * i, 10 * i + 9, tick(10 * i, n), sequence=i)
                           for i, n in ((0, 1), (1, 666), (1, 2)))
    trace = write_trace(sillage.output, a=first + draft)
    index = ctf.write_index(trace / "a", ctf.index_entry(0, first))
    follower = Follower(sillage, "--limit=2")
    assert follower.next_payload() == "n = 1"
    with open(trace / "a", "r+b") as file:
        file.write(first + final)
    append(index, ctf.index_entry(len(first), final))
    assert follower.next_payload() == "n = 2"
    assert follower.process.wait(PATIENCE) == 0


def test_following_goes_through_rotations_and_file_rings(sillage):
    write_trace(sillage.output / "chunk", a=one_a_second(0, 0))
    follower = Follower(sillage)
    assert follower.next_payload() == "n = 0"
    (sillage.output / "chunk").rename(sillage.output / "archived")
    trace = write_trace(sillage.output / "next", a=one_a_second(1, 1))
    assert follower.next_payload() == "n = 1"
    (trace / "a").write_bytes(one_a_second(2, 2))
    assert follower.next_payload() == "n = 2"
    follower.finish()
