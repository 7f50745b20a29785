"""`sillage export`: JSON Lines, CSV, BLOBs, and what all formats share."""

import contextlib
import csv
import io
import json
import math
import os
import pty
import resource
import signal
import subprocess

import pytest
from harness import SILLAGE
from tracemaker import (BOOL, EPOCH, F32, F64, S64, TEXT, U64, TraceMaker, array, blob, one_class,
                        optional, structure, unsigned, variant)

TEXT_FORMATS = ["jsonl", "csv", "chrome"]
AWKWARD = ['a "b", c', "two\nlines\r\n", "back\\slash", "\x1b[2J\x07\x7f\x9b", "été 日本 😀", ""]


@pytest.fixture
def trace(tmp_path):
    return one_class(tmp_path / "t", "app:e", {"n": U64, "data": blob(2)},
                     [(n, b"ab") for n in range(3)])


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def jsonl(sillage, *arguments, **options):
    text = sillage("export", "--format=jsonl", *arguments, errors="strict", **options).stdout
    return [json.loads(line, parse_constant=refuse) for line in text.split("\n")[:-1]]


def table(sillage, *arguments):
    data = sillage("export", "--format=csv", *arguments, text=False, errors=None).stdout
    return list(csv.reader(io.StringIO(data.decode(), newline=""), strict=True))


def on_terminal(sillage, streams, *arguments):
    """What a terminal receives from the named streams of a command."""
    ours, theirs = pty.openpty()
    process = sillage.spawn(SILLAGE, *arguments, **{"stdout": subprocess.DEVNULL,
                                                    **dict.fromkeys(streams, theirs)})
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while chunk := terminal.read(65536):
            shown += chunk
    assert process.wait() == 0
    return shown.decode()


def test_jsonl_holds_every_kind_of_field(sillage, tmp_path):
    maker = TraceMaker(tmp_path / "t", {"vtid": S64})
    maker.declare("app:all", {
        "big": U64, "low": S64, "ratio": F64, "single": F32, "on": BOOL, "text": TEXT,
        "state": unsigned(mappings={"A": [[0, 5]], "B": [[5, 9]]}), "data": blob(2),
        "point": structure({"x": S64, "ys": array(U64, 2)}), "some": optional(U64, "on"),
        "tag": U64, "either": variant("tag", U64, TEXT),
    })(2**64 - 1, -2**63, 0.1 + 0.2, 0.1, False, "hi", 5, b"\0\xff", (-1, [2, 3]), None, 1,
       (1, "x"), cpu=3, context=[42])
    assert jsonl(sillage, maker.write()) == [{
        "time_ns": EPOCH, "event": "app:all", "origin": "box",
        "context": {"vtid": 42, "cpu_id": 3},
        "fields": {"big": 2**64 - 1, "low": -2**63, "ratio": 0.1 + 0.2, "single": 0.1, "on": False,
                   "text": "hi", "state": {"value": 5, "label": "A|B"}, "data": "00FF",
                   "point": {"x": -1, "ys": [2, 3]}, "some": None, "tag": 1, "either": "x"},
    }]


def test_jsonl_is_valid_whatever_the_floats(sillage, tmp_path):
    values = [math.nan, math.inf, -math.inf, -0.0, 5e-324, 1.7976931348623157e308, 3.0]
    trace = one_class(tmp_path / "t", "e", {"v": F64}, zip(values))
    assert repr([event["fields"]["v"] for event in jsonl(sillage, trace)]) == repr(
        ["NaN", "Infinity", "-Infinity", *values[3:]])


def test_jsonl_keeps_text_and_repairs_invalid_utf8(sillage, tmp_path):
    name = 'e"\\\n'
    trace = one_class(tmp_path / "t", name, {name: TEXT}, zip([*AWKWARD, "a\udcffb\udce2\udc82"]))
    events = jsonl(sillage, trace)
    assert [event["fields"][name] for event in events] == [*AWKWARD, "a\ufffdb\ufffd"]
    assert events[0]["event"] == name


def test_streams_are_merged_and_selected(sillage, tmp_path):
    maker = TraceMaker(tmp_path / "t")
    keep, drop = maker.declare("app:keep", {"n": U64}), maker.declare("app:drop", {"other": U64})
    for n in range(10):
        keep(n, cpu=n % 3)
        drop(n)
    options = (maker.write(), "-e", "*keep", "--limit=7")
    assert [event["fields"]["n"] for event in jsonl(sillage, *options)] == list(range(7))
    assert table(sillage, *options)[0] == ["time_ns", "event", "origin", "n", "cpu_id"]


def test_csv_has_one_column_for_each_field_name(sillage, tmp_path):
    maker = TraceMaker(tmp_path / "t")
    maker.declare("a", {"n": U64, "event": TEXT, "list": array(S64, 2)})(2**64 - 1, "x", [1, -2])
    maker.declare("b", {"cpu_id": S64, "n": F64, "e": unsigned(mappings={"ON": [[1, 1]]})})(
        -7, -0.5, 1)
    assert table(sillage, maker.write()) == [
        ["time_ns", "event", "origin", "n", "event_2", "list", "context_cpu_id", "cpu_id", "e",
         "e_label"],
        [str(EPOCH), "a", "box", str(2**64 - 1), "x", "[1,-2]", "0", "", "", ""],
        [str(EPOCH + 1), "b", "box", "-0.5", "", "", "0", "-7", "1", "ON"],
    ]


def test_csv_keeps_awkward_text(sillage, tmp_path):
    trace = one_class(tmp_path / "t", "e", {"v": TEXT}, zip([*AWKWARD, "'tis"]))
    assert [row[3] for row in table(sillage, trace)[1:]] == [*AWKWARD, "'tis"]


def test_csv_text_never_becomes_a_formula(sillage, tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "'=1"]
    fields = {"@v": TEXT, "n": S64, "t": U64, "w": variant("t", S64)}
    trace = one_class(tmp_path / "t", "=e", fields, [(text, -5, 0, (0, -6)) for text in formulas])
    header, *rows = table(sillage, trace)
    assert header[3] == "'@v"
    assert [row[1:7] for row in rows] == [
        ["'=e", "box", "'" + text, "-5", "0", "-6"] for text in formulas]


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_a_terminal_gets_no_control_character(sillage, tmp_path, format):
    trace = one_class(tmp_path / "t", "e\x1b]0;x\x07", {"v": TEXT}, zip(AWKWARD))
    shown = on_terminal(sillage, ["stdout"], "export", "--format", format, trace)
    assert shown.replace("\r\n", "").isprintable()
    assert "\\u009b" in shown and "été 日本 😀" in shown


@pytest.mark.parametrize("command", [["stats"], ["export", "--format=csv"]])
def test_progress_shows_only_on_a_terminal(sillage, tmp_path, command):
    trace = one_class(tmp_path / "t", "e", {}, [()] * 10_000)
    *_, line, blank, end = on_terminal(sillage, ["stderr"], *command, trace).split("\r")
    assert "% of" in line and len(blank) >= len(line) and blank.strip() == end == ""
    assert sillage(*command, trace).stderr == ""


@pytest.mark.parametrize("format", [*TEXT_FORMATS, "sqlite"])
def test_an_existing_file_is_replaced_only_by_force(sillage, tmp_path, trace, format):
    output = tmp_path / "out"
    output.write_text("precious" * 10_000)
    command = ("export", "--format", format, "-o", output, trace)
    assert "already exists" in sillage(*command, status=1).stderr
    assert output.read_text() == "precious" * 10_000
    sillage(*command, "--force")
    assert b"app:e" in output.read_bytes() and b"precious" not in output.read_bytes()


@pytest.mark.parametrize("format", [*TEXT_FORMATS, "sqlite", "blobs"])
def test_a_failed_write_is_an_error_and_leaves_no_file(sillage, tmp_path, trace, format):
    def allow_one_byte():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))

    folder = tmp_path / "outputs"
    folder.mkdir()
    done = sillage("export", "--format", format, "-o", folder / "out", trace, status=1,
                   preexec_fn=allow_one_byte)
    assert f"cannot write {folder}/out" in done.stderr
    assert not [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("options, message", [
    ([], "must be one of jsonl, csv, sqlite, chrome, blobs"),
    (["--format=xml"], "must be one of jsonl"),
    (["--format=sqlite"], "needs `--output=FILE`"),
    (["--format=blobs"], "needs `--output=FOLDER`"),
    (["--format=sqlite", "-o", "."], "not a regular file"),
    (["--format=csv", "-o", "no/such"], "No such file"),
])
def test_bad_options_are_explained(sillage, trace, options, message):
    assert message in sillage("export", *options, trace, status=1).stderr


def test_a_trace_cut_short_is_exported_up_to_the_cut(sillage, tmp_path, trace):
    stream = trace / "stream_0"
    stream.write_bytes(stream.read_bytes()[:-60])
    done = sillage("export", "--format=jsonl", "-o", "out", trace, status=1)
    assert "stream_0" in done.stderr
    assert len((tmp_path / "out").read_text().splitlines()) == 2


def test_blobs_become_files_with_the_extension_of_their_type(sillage, tmp_path):
    trace = one_class(tmp_path / "t", "app:up", {
        "icon": blob(3, "image/png"), "notes": array(blob(1, "Text/Plain; charset=utf-8"), 2),
        "inner": structure({"odd": blob(1, "x/../../y"), "none": blob(0)}),
    }, [(b"\x89P\0", [b"a", b"b"], (b"c", b""))])
    sillage("export", "--format=blobs", "-o", "new/folder", trace)
    assert {path.name: path.read_bytes() for path in (tmp_path / "new/folder").iterdir()} == {
        f"00000001-{EPOCH}-app_up-icon.png": b"\x89P\0",
        f"00000002-{EPOCH}-app_up-notes.txt": b"a",
        f"00000003-{EPOCH}-app_up-notes.txt": b"b",
        f"00000004-{EPOCH}-app_up-odd.bin": b"c",
        f"00000005-{EPOCH}-app_up-none.bin": b"",
    }


def test_blob_names_stay_inside_the_folder(sillage, tmp_path):
    trace = one_class(tmp_path / "t", "/../../é\x1b" + "x" * 300, {"../" * 100: blob(1)}, [[b"a"]])
    sillage("export", "--format=blobs", "-o", "out", trace)
    [path] = (tmp_path / "out").iterdir()
    assert path.read_bytes() == b"a" and "-_______é_xxx" in path.name


def test_blobs_replace_a_file_only_by_force_and_never_through_a_link(sillage, tmp_path, trace):
    target, link = tmp_path / "target", tmp_path / f"00000001-{EPOCH}-app_e-data.bin"
    target.write_text("precious")
    link.symlink_to(target)
    command = ("export", "--format=blobs", "-o", tmp_path, trace)
    assert "already exists" in sillage(*command, status=1).stderr
    sillage(*command, "--force")
    assert (target.read_text(), link.read_text()) == ("precious", "ab")


def test_a_trace_without_blobs_gets_a_warning(sillage, tmp_path):
    trace = one_class(tmp_path / "t", "e", {"n": U64}, [[1]])
    assert "none of the events" in sillage("export", "--format=blobs", "-o", "out", trace).stderr
