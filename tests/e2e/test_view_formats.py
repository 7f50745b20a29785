"""`view` reads every kind of field, and says where metadata or data stops making sense."""

import struct
import subprocess

import ctf_samples as ctf
import pytest
from ctf_samples import ctf2, field, fixed, packet, tick, tsdl, write_trace
from harness import SILLAGE, Trace


@pytest.mark.parametrize("name", ctf.SAMPLES)
def test_fields_are_printed_with_their_values(sillage, name):
    sample = ctf.SAMPLES[name]
    trace = write_trace(sillage.output, sample.metadata, stream=sample.data)
    expected = "".join(f"e: {{ {payload} }}\n" for payload in sample.payloads)
    assert sillage("view", trace).stdout == expected
    if name in ctf.COMMON:
        assert Trace(trace).text == expected


def test_ctf2_roles_give_times_and_classes(sillage):
    trace = write_trace(sillage.output, ctf.TIMED_CTF2, stream=ctf.TIMED_CTF2_DATA)
    assert sillage("view", trace).stdout == (
        "[22:13:21.754000000] (+?.?????????) box:app:(7) e: "
        "{ thread = 9 }, { n = 1 }, { b = { aa } }\n"
        "[22:13:21.760000000] (+0.006000000) box:app:(7) e: "
        "{ thread = 9 }, { n = 0 }, { b = { } }\n")


SAVED_FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\t\n\n")).encode(),
    "little-endian packets": lambda text: ctf.in_packets(text, "<", 1 + ("\x1e" in text)),
    "big-endian packets": lambda text: ctf.in_packets(text, ">", 1 + ("\x1e" in text)),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
@pytest.mark.parametrize("metadata", [tsdl("u8 a;"), ctf2(a=ctf.U8)], ids=["1.8", "2"])
def test_metadata_reads_the_same_however_it_is_saved(sillage, metadata, form):
    trace = write_trace(sillage.output, SAVED_FORMS[form](metadata), stream=b"\7")
    assert sillage("view", trace).stdout == "e: { a = 7 }\n"


def doubling_aliases(count):
    return "typedef u8 t0;" + "".join(f"typedef struct {{ t{i} a, b; }} t{i + 1};"
                                      for i in range(count))


def nested_json(depth):
    return ctf2(a="@").replace('"@"', '{"type": "static-length-array", "length": 1, '
                               '"element-field-class": ' * depth + '"byte"' + "}" * depth)


BAD_METADATA = {
    "syntax": (tsdl("u8 a;\nu8 b c;"), ":13: expecting `;`, found `c`"),
    "unknown type": (tsdl("\n\nu9 a;"), ":14: unknown type `u9`"),
    "later length": (tsdl("\nu8 a[n];\nu8 n;"), ":13: in the event `e`: there is no earlier field"),
    "tag": (tsdl("u8 k; variant <k> { u8 a; } v;"), "the field `k` must be an enumeration"),
    "same name": (tsdl("u8 a; u16 a;"), "two fields are named `a`"),
    "wide integer": (tsdl("integer { size = 65; } a;"), ":12: a number has 65 bits"),
    "alignment": (tsdl("integer { size = 8; align = 3; } a;"), "3 is not a power of two"),
    "clock": (tsdl("integer { size = 8; map = clock.c.value; } a;"), ":12: unknown clock `c`"),
    "UUID": (ctf.TIMED_METADATA.replace("0e0f", "0e0g"), "the `uuid` of the trace is not a UUID"),
    "cut short": (tsdl("u8 a;")[:-8], ":12: expecting `;`, found the end of the file"),
    "cut packet": (ctf.in_packets(tsdl("u8 a;"))[:200], "ends at byte 200, inside a metadata"),
    "empty": ("", ": the metadata is empty"),
    "UTF-16": (tsdl("u8 a;").encode("utf-16"), ": the metadata is not UTF-8 text"),
    "deep structures": (tsdl("struct {" * 100000), ":12: types nest more than 128 deep"),
    "deep arrays": (tsdl("u8 a" + "[1]" * 100000), ":12: types nest more than 128 deep"),
    "alias bomb": (tsdl("t60 a;", before=doubling_aliases(60)), "more than 100000 fields"),
    "JSON syntax": (ctf2(a=ctf.U8).replace('"name": "e",', '"name" "e",'), ":28: invalid JSON"),
    "JSON cut short": (ctf2(a=ctf.U8)[:-9], "the file ends inside a fragment"),
    "JSON without streams": (ctf.fragments(), "ends before any data stream class"),
    "JSON property": (ctf2(a=field("static-length-blob")),
                      ":26: in the event `e`: in `a`: `length` is missing"),
    "JSON alias": (ctf2(a="byte"), "unknown alias `byte`"),
    "JSON depth": (nested_json(100000), "types nest more than 128 deep"),
    "extension": ('\x1e{"type": "preamble", "version": 2, "extensions": {"x.org": {"y": 1}}}',
                  ":1: the trace needs an extension of CTF 2, from `x.org`"),
}


@pytest.mark.parametrize("name", BAD_METADATA)
def test_bad_metadata_is_refused_with_file_line_and_cause(sillage, name):
    metadata, message = BAD_METADATA[name]
    trace = write_trace(sillage.output, metadata, stream=b"\0")
    done = sillage("view", trace, status=1)
    assert done.stderr.startswith(f"Error: {trace}/metadata:")
    assert message in done.stderr
    assert done.stdout == ""


def test_types_may_nest_up_to_the_limit(sillage):
    trace = write_trace(sillage.output, tsdl("struct {" * 126 + "u8 a;" + "} a;" * 126), s=b"\7")
    assert sillage("view", trace).stdout == "e: " + "{ a = " * 127 + "7" + " }" * 127 + "\n"


HUGE = struct.pack("<Q", 2**62)
BAD_DATA = {
    "huge sequence": (tsdl("u64 n; u32 a[n];"), HUGE, "goes past the end of its packet"),
    "huge empty array": (tsdl("u64 n; struct { } a[n];"), HUGE, "more than 1,048,576 values"),
    "option": (tsdl("enum : u8 { a } k; variant <k> { u8 a; } v;"), b"\1\1", "selects no option"),
    "empty record": (tsdl(""), b"\0", "takes no room"),
    "long integer": (ctf2(a=field("variable-length-unsigned-integer")), b"\xff" * 9 + b"\2",
                     "an integer of more than 64 bits"),
    "magic": (ctf.TIMED_METADATA, b"Some notes.\n" * 20, "does not start with CTF's magic number"),
    "sizes": (ctf.TIMED_METADATA, packet(0, 0)[:48] + bytes(36), "has impossible sizes"),
    "UUID": (ctf.TIMED_CTF2, ctf.TIMED_CTF2_DATA.replace(ctf.UUID, bytes(16)), "another trace"),
}


@pytest.mark.parametrize("name", BAD_DATA)
def test_bad_data_is_refused_with_file_offset_and_cause(sillage, name):
    metadata, data, message = BAD_DATA[name]
    trace = write_trace(sillage.output, metadata, stream=data)
    done = sillage("view", trace, status=1)
    assert done.stderr.startswith(f"Error: {trace}/stream: ")
    assert " at byte 0 " in done.stderr and message in done.stderr


def test_records_larger_than_any_buffer_are_whole(sillage):
    text, blob = "long é " * 100000, bytes(range(256)) * 4000
    metadata = ctf2(s=field("null-terminated-string"), n=fixed("unsigned-integer", 32),
                    b=field("dynamic-length-blob", length_field_location=ctf.at("n")))
    data = text.encode() + b"\0" + struct.pack("<I", len(blob)) + blob
    trace = write_trace(sillage.output, metadata, stream=data * 2)
    line = f'e: {{ s = "{text}", n = {len(blob)}, b = {{ {blob.hex(" ")} }} }}\n'
    assert sillage("view", trace).stdout == line * 2


def test_a_trace_cut_anywhere_gives_its_whole_events_and_says_where_it_ends(sillage):
    first = packet(0, 9, tick(1, 0), tick(2, 1), padding=6)
    whole = first + packet(10, 19, tick(11, 2), tick(12, 3), sequence=1)
    size = len(tick(0, 0))
    ends = [start + ctf.PACKET_HEAD_SIZE + size * n for start in (0, len(first)) for n in (1, 2)]
    for cut in sorted({*range(1, len(whole), 13), *ends[:3], *(end - 1 for end in ends)}):
        trace = write_trace(sillage.output, stream=whole[:cut])
        done = sillage("view", trace, status=1)
        assert done.stdout.count("app:tick") == sum(end <= cut for end in ends)
        assert done.stderr == (
            f"Error: {trace}/stream: the file ends at byte {cut}, inside the packet that starts "
            f"at byte {len(first) if cut > len(first) else 0}\n")


@pytest.mark.parametrize("kept", [0, 1])
def test_the_index_reveals_a_cut_between_packets(sillage, kept):
    one = packet(0, 9, tick(1, 0))
    trace = write_trace(sillage.output, s=one * kept)
    ctf.write_index(trace / "s", ctf.index_entry(0, one), ctf.index_entry(len(one), one))
    done = sillage("view", trace, status=1)
    assert done.stdout.count("app:tick") == kept
    assert f"s: the file ends at byte {kept * len(one)}, before its last packets" in done.stderr


def test_damage_costs_only_the_rest_of_its_packet(sillage):
    damaged = packet(0, 9, tick(1, 1), ctf.record(2, 77, b""), tick(3, 0))
    trace = write_trace(sillage.output / "a", s=damaged + packet(10, 19, tick(11, 3), sequence=1),
                        t=packet(0, 9, tick(5, 2), cpu=1))
    write_trace(sillage.output / "b", "trace {")
    done = sillage("view", sillage.output, status=1)
    assert [line[-3] for line in done.stdout.splitlines()] == ["1", "2", "3"]
    assert done.stderr.splitlines() == [
        f"Error: {sillage.output}/b/metadata:1: expecting a name, found the end of the file",
        f"Error: {trace}/s: the event at byte 101 is of a class that the metadata lacks (id 77)"]


@pytest.mark.parametrize("options", [[], ["--verbose"]])
def test_the_time_of_a_damaged_event_still_advances_the_clock(sillage, options):
    metadata = tsdl("u8 a;", before="stream { packet.context := struct { u8 packet_size; };"
                                    "event.header := struct { u8 timestamp; }; };")
    trace = write_trace(sillage.output, metadata, stream=bytes([16, 200, 24, 100, 7]))
    done = sillage("view", "--clock-cycles", *options, trace, status=1)
    assert done.stdout.startswith(f"[{256 + 100:020}] ")


def test_a_file_that_shrinks_while_it_is_read_is_reported(sillage):
    trace = write_trace(sillage.output, stream=packet(0, 9, tick(1, 1) * 200000))
    viewer = sillage.spawn(SILLAGE, "view", trace, stderr=subprocess.PIPE)
    viewer.stdout.readline()  # It now waits on the full pipe, far from the end of the file.
    (trace / "stream").write_bytes(b"")
    assert 0 < viewer.stdout.read().count("{ n = 1 }\n") < 100000
    assert f"{trace}/stream: the file ends at byte" in viewer.stderr.read()
    assert viewer.wait() == 1
