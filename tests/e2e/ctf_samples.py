"""Small traces written by hand, with what each must print. They also seed the fuzzers."""

import json
import struct
from typing import NamedTuple

EPOCH = 1700000000  # 2023-11-14 22:13:20 UTC
UUID = bytes(range(16))
PREAMBLE = {"type": "preamble", "version": 2, "uuid": list(UUID)}

ALIASES = "".join(
    f"typealias integer {{ size = {bits}; align = 8; signed = {signed}; }} := {name}{bits};\n"
    for bits in (8, 16, 32, 64) for name, signed in (("u", "false"), ("s", "true")))

# The layout of LTTng's traces. Event 0 is `app:tick` and event 1 is `app:note`.
TIMED_METADATA = f"""/* CTF 1.8 */
{ALIASES}
trace {{
    major = 1; minor = 8; byte_order = le; uuid = "00010203-0405-0607-0809-0a0b0c0d0e0f";
    packet.header := struct {{ u32 magic; u8 uuid[16]; u32 stream_id; u64 stream_instance_id; }};
}};
env {{ hostname = "box"; }};
clock {{ name = "monotonic"; freq = 1000000000; offset_s = {EPOCH}; }};
typealias integer {{ size = 27; align = 1; map = clock.monotonic.value; }} := short_time;
typealias integer {{ size = 64; align = 8; map = clock.monotonic.value; }} := long_time;
stream {{
    id = 0;
    packet.context := struct {{
        long_time timestamp_begin, timestamp_end;
        u64 content_size, packet_size, packet_seq_num, events_discarded;
        u32 cpu_id;
    }};
    event.header := struct {{
        enum : integer {{ size = 5; }} {{ compact = 0 ... 30, extended = 31 }} id;
        variant <id> {{
            struct {{ short_time timestamp; }} compact;
            struct {{ u32 id; long_time timestamp; }} extended;
        }} v;
    }} align(8);
}};
event {{ name = "app:tick"; id = 0; stream_id = 0; fields := struct {{ u32 _n; }}; }};
event {{ name = "app:note"; id = 1; stream_id = 0; fields := struct {{ string _text; }}; }};
"""
PACKET_HEAD_SIZE = 84


def record(time, class_id, payload, compact=False):
    if compact:
        return struct.pack("<I", (time << 5 | class_id) & 0xffffffff) + payload
    return struct.pack("<BIQ", 31, class_id, time) + payload


def tick(time, n, **options):
    return record(time, 0, struct.pack("<I", n), **options)


def note(time, text):
    return record(time, 1, text + b"\0")


def packet(begin, end, *records, cpu=0, sequence=0, discarded=0, padding=0):
    content = b"".join(records)
    bits = 8 * (PACKET_HEAD_SIZE + len(content))
    return struct.pack("<I16sIQQQQQQQI", 0xc1fc1fc1, UUID, 0, cpu, begin, end, bits,
                       bits + 8 * padding, sequence, discarded, cpu) + content + bytes(padding)


def index_entry(offset, content):
    return struct.pack(">QQ", offset, 8 * len(content)).ljust(72, b"\0")


def write_index(stream, *entries):
    index = stream.parent / f"index/{stream.name}.idx"
    index.parent.mkdir(exist_ok=True)
    index.write_bytes(struct.pack(">4I", 0xc1f1dcc1, 1, 1, 72) + b"".join(entries))
    return index


def write_trace(folder, metadata=TIMED_METADATA, **streams):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata").write_bytes(metadata.encode() if isinstance(metadata, str) else metadata)
    for name, content in streams.items():
        (folder / name).write_bytes(content)
    return folder


def in_packets(text, order="<", major=1):
    """Metadata as LTTng writes it, in pieces of 100 bytes with some padding."""
    header = struct.Struct(f"{order}I16sIIIBBBBB{'3xI' if major == 2 else ''}")
    pieces = [text.encode()[at:at + 100] for at in range(0, len(text.encode()), 100)]
    return b"".join(
        header.pack(0x75d11d57, UUID, 0, 8 * (header.size + len(piece)),
                    8 * (header.size + len(piece) + 3), 0, 0, 0, major, 8 if major == 1 else 0,
                    *[8 * header.size][:major - 1]) + piece + b"pad" for piece in pieces)


def tsdl(fields, order="le", before=""):
    return (f"/* CTF 1.8 */\ntrace {{ major = 1; minor = 8; byte_order = {order}; }};\n{ALIASES}"
            f"{before}\nevent {{ name = e; fields := struct {{ {fields} }}; }};\n")


def fragments(*objects):
    return "".join(f"\x1e{json.dumps(each, indent=1)}\n"
                   for each in (PREAMBLE, *objects))


def field(kind, **properties):
    return {"type": kind, **{name.replace("_", "-"): value for name, value in properties.items()}}


def fixed(kind, length, order="little", **properties):
    return field(f"fixed-length-{kind}", length=length, byte_order=f"{order}-endian", **properties)


def structure(**members):
    return field("structure", member_classes=[{"name": name, "field-class": member}
                                              for name, member in members.items()])


def option(low, high, member):
    return {"selector-field-ranges": [[low, high]], "field-class": member}


def at(*path, **origin):
    return {"path": path, **origin}


def ctf2(*before, **members):
    return fragments(*before, field("data-stream-class"),
                     field("event-record-class", name="e",
                           payload_field_class=structure(**members)))


class Sample(NamedTuple):
    metadata: str
    data: bytes
    payloads: list


U8 = fixed("unsigned-integer", 8)
BIT_FIELDS = ("integer { size = 3; } a; integer { size = 9; signed = true; } b;"
              "integer { size = 64; align = 1; } c; integer { size = 4; } d;")
BIT_VALUES = ["a = 5, b = -2, c = 9223372036854775809, d = 9"]
REAL = "floating_point {{ exp_dig = {}; mant_dig = {}; align = 8; {} }}".format

# Babeltrace 2.0 reads these too, and must agree.
COMMON = {
    "little-endian bit fields": Sample(
        tsdl(BIT_FIELDS),
        (5 | 510 << 3 | (2**63 + 1) << 12 | 9 << 76).to_bytes(10, "little"), BIT_VALUES),
    "big-endian bit fields": Sample(
        tsdl(BIT_FIELDS, "be"),
        (5 << 77 | 510 << 68 | (2**63 + 1) << 4 | 9).to_bytes(10, "big"), BIT_VALUES),
    "bases": Sample(
        tsdl("integer { size = 8; base = 2; } a; integer { size = 8; base = oct; signed = 1; } b;"
             "integer { size = 16; base = x; signed = true; } c;"
             "integer { size = 16; byte_order = network; } d;"),
        b"\x05\xff\xfe\xff\x01\x02", ["a = 0b00000101, b = 0777, c = 0xFFFE, d = 258"]),
    "reals": Sample(
        tsdl(f"{REAL(8, 24, '')} a; {REAL(11, 53, 'byte_order = be;')} b; {REAL(11, 53, '')} c;"),
        struct.pack("<f", 0.1) + struct.pack(">d", -1234567.0) + struct.pack("<d", float("inf")),
        ["a = 0.1, b = -1.23457e+06, c = inf"]),
    "alignment": Sample(
        tsdl("u8 a; struct { u8 b; integer { size = 16; align = 32; } c; } s; string t;"
             "integer { size = 8; align = 16; } d[2];"),
        b"\1...\2...\3\0ab\0.\4.\5",
        ['a = 1, s = { b = 2, c = 3 }, t = "ab", d = [ [0] = 4, [1] = 5 ]']),
    "escapes": Sample(
        tsdl("string s;"), "\a\x1b\x01\x7f\n\"'?\\é\0".encode(),
        [r's = "\a\e\x01\x7f\n\"\'\?\\é"']),
    "text arrays": Sample(
        tsdl("letter a[4]; u8 n; letter b[n];",
             before="typealias integer { size = 8; encoding = UTF8; } := letter;"),
        b"ab\0c\2xy", ['a = "ab", n = 2, b = "xy"']),
    "nested arrays": Sample(
        tsdl("u8 n; s8 grid[2][n]; struct { u8 k; string names[k]; } rows[n];"),
        b"\2\1\2\3\xff\0\2a\0b\0",
        ["n = 2, grid = [ [0] = [ [0] = 1, [1] = 2 ], [1] = [ [0] = 3, [1] = -1 ] ], rows = [ "
         '[0] = { k = 0, names = [ ] }, [1] = { k = 2, names = [ [0] = "a", [1] = "b" ] } ]']),
    "enumerations": Sample(
        tsdl('enum : s8 { A = -2 ... 0, B, "c d" = 5, A = 9 } e;'), b"\xff\1\5\x09\7",
        ['e = ( "A" : container = -1 )', 'e = ( "B" : container = 1 )',
         'e = ( "c d" : container = 5 )', 'e = ( "A" : container = 9 )',
         "e = ( <unknown> : container = 7 )"]),
    "named types": Sample(
        tsdl("enum kind k; variant choice <k> v; unsigned long n; struct pair p; duo d;",
             before="typealias integer { size = 8; } := unsigned long; typedef u8 duo[2];"
                    "enum kind : u8 { one, two }; variant choice { u16 one; string two; };"
                    "struct pair { u8 x, y; };"),
        b"\1hi\0\7\1\2\3\4",
        ['k = ( "two" : container = 1 ), v = { "hi" }, n = 7, p = { x = 1, y = 2 }, '
         "d = [ [0] = 3, [1] = 4 ]"]),
    "paths": Sample(
        tsdl("struct { u8 n; } s; struct { u8 a[s.n]; } t; u8 b[event.fields.s.n];"),
        b"\1\5\6", ["s = { n = 1 }, t = { a = [ [0] = 5 ] }, b = [ [0] = 6 ]"]),
    "blob comments": Sample(
        tsdl('/* sillage:blob "a\\052/b" */ integer { size = 8; base = 16; } _b[2];\n'
             "// static length BLOB field with `image/png` media type\n"
             "integer { size = 8; base = 16; } _c[1];"),
        b"\xfe\0\x10", ["b = [ [0] = 0xFE, [1] = 0x0 ], c = [ [0] = 0x10 ]"]),
}

SAMPLES = COMMON | {
    "overlapping labels": Sample(
        tsdl("enum : u8 { A = 0 ... 5, B = 3 } e;"), b"\3",
        ['e = ( { "A", "B" } : container = 3 )']),
    "underscore on the option only": Sample(
        tsdl("enum : u8 { a, b } k; variant <k> { u8 _a; string _b; } v;"), b"\0\7",
        ['k = ( "a" : container = 0 ), v = { 7 }']),
    "length seen from a typedef": Sample(
        tsdl("u8 n; typedef u8 row[n]; struct { u8 n; row a; u8 b[n]; } s;"), b"\1\0\7",
        ["n = 1, s = { n = 0, a = [ [0] = 7 ], b = [ ] }"]),
    "length known only where a typedef is used": Sample(
        tsdl("u8 n; row a;", before="typedef u8 row[n];"), b"\1\7", ["n = 1, a = [ [0] = 7 ]"]),
    "C bit fields": Sample(
        tsdl("u16 a:12; u16 b:5; u16 c:11;"), struct.pack("<HH", 0xf123, 7 | 2 << 5),
        ["a = 291, b = 7, c = 2"]),
    "length from the environment": Sample(
        tsdl("u8 a[env.n];", before="env { n = 2; };"), b"\1\2", ["a = [ [0] = 1, [1] = 2 ]"]),
    "booleans, bit maps and bit order": Sample(
        ctf2(a=fixed("boolean", 3), b=fixed("bit-array", 5),
             c=fixed("bit-map", 8, flags={"z": [[0, 0]], "y": [[1, 2]], "x": [[6, 7]]}),
             d=fixed("unsigned-integer", 8, bit_order="last-to-first"),
             e=fixed("floating-point-number", 16, "big")),
        b"\xfa\x81\x03\xc1\x00",
        ['a = true, b = 0x1F, c = 0x81 { "x", "z" }, d = 192, e = -2.5']),
    "variable-length integers": Sample(
        ctf2(u=field("variable-length-unsigned-integer"),
             s=field("variable-length-signed-integer", mappings={"low": [[-2**63, -1]]})),
        b"\xe5\x8e\x26\xc0\xbb\x78" + b"\xff" * 9 + b"\1" + b"\x80" * 9 + b"\x7f",
        ['u = 624485, s = ( "low" : container = -123456 )',
         f'u = {2**64 - 1}, s = ( "low" : container = {-2**63} )']),
    "wide strings": Sample(
        ctf2(a=field("null-terminated-string", encoding="utf-16le"),
             b=field("static-length-string", length=12, encoding="utf-32be"), n=U8,
             c=field("dynamic-length-string", length_field_location=at("n"), encoding="utf-16be")),
        "Āa😀\0".encode("utf-16le") + "é\0x".encode("utf-32be") + b"\4\xd8\0\0z",
        ['a = "Āa😀", b = "é", n = 4, c = "\ufffdz"']),
    "blobs and aliases": Sample(
        ctf2(field("field-class-alias", name="byte", field_class=U8),
             a=field("static-length-blob", length=2), n="byte",
             b=field("dynamic-length-blob", length_field_location=at("n"), media_type="a/b")),
        b"\xab\1\0", ["a = { ab 01 }, n = 0, b = { }"]),
    "optionals": Sample(
        ctf2(on=fixed("boolean", 8), n=U8,
             a=field("optional", selector_field_location=at("on"), field_class=U8),
             b=field("optional", selector_field_location=at("n"), field_class=U8,
                     selector_field_ranges=[[2, 3]])),
        b"\1\1\7\0\3\x08",
        ["on = true, n = 1, a = { 7 }, b = <none>", "on = false, n = 3, a = <none>, b = { 8 }"]),
    "length inside a variant": Sample(
        ctf2(k=U8,
             v=field("variant", selector_field_location=at("k"), options=[
                 option(0, 0, structure(n=U8)),
                 option(1, 9, structure(n=fixed("unsigned-integer", 16, "big")))]),
             s=structure(a=field("dynamic-length-array", element_field_class=U8,
                                 length_field_location=at(None, "v", "n"))),
             t=field("dynamic-length-string",
                     length_field_location=at("v", "n", origin="event-record-payload"))),
        b"\0\1\5x\4\0\2\6\7yz",
        ['k = 0, v = { { n = 1 } }, s = { a = [ [0] = 5 ] }, t = "x"',
         'k = 4, v = { { n = 2 } }, s = { a = [ [0] = 6, [1] = 7 ] }, t = "yz"']),
}

# Every role, a slow clock, and a header that no shortcut applies to.
TIMED_CTF2 = fragments(
    field("trace-class", uid="one", environment={"hostname": "box", "procname": "app", "vpid": 7},
          packet_header_field_class=structure(
              magic=fixed("unsigned-integer", 32, roles=["packet-magic-number"]),
              uuid=field("static-length-blob", length=16, roles=["metadata-stream-uuid"]),
              kind={**U8, "roles": ["data-stream-class-id"]},
              stream={**U8, "roles": ["data-stream-id"]})),
    field("clock-class", id="slow", frequency=1000,
          offset_from_origin={"seconds": EPOCH, "cycles": 1500}),
    field("data-stream-class", id=3, default_clock_class_id="slow",
          packet_context_field_class=structure(**{
              role: fixed("unsigned-integer", 16, roles=[role]) for role in (
                  "packet-total-length", "packet-content-length", "default-clock-timestamp",
                  "packet-end-default-clock-timestamp", "packet-sequence-number",
                  "discarded-event-record-counter-snapshot")}),
          event_record_header_field_class=structure(
              id=field("variable-length-unsigned-integer", roles=["event-record-class-id"]),
              time={**U8, "roles": ["default-clock-timestamp"]}),
          event_record_common_context_field_class=structure(thread=U8)),
    field("event-record-class", id=300, data_stream_class_id=3, name="e",
          specific_context_field_class=structure(n=U8),
          payload_field_class=structure(b=field(
              "dynamic-length-blob",
              length_field_location=at("n", origin="event-record-specific-context")))))
TIMED_CTF2_DATA = (struct.pack("<I16sBB6H", 0xc1fc1fc1, UUID, 3, 0, 368, 360, 250, 300, 0, 0)
                   + b"\xac\2\xfe\x09\1\xaa" + b"\xac\2\x04\x09\0" + b".")
