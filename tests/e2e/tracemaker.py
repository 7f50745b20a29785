"""Makes small CTF 2 traces with exactly the names, values and times that a test wants."""

import json
import struct

EPOCH = 1_700_000_000_123_456_789


class Type:
    """A field class, and the function that encodes its values."""

    def __init__(self, encode, kind, **properties):
        self.encode = encode
        self.json = {"type": kind, **{k.replace("_", "-"): v for k, v in properties.items()}}


def number(code, kind, **properties):
    layout = struct.Struct("<" + code)
    return Type(layout.pack, f"fixed-length-{kind}", length=8 * layout.size, alignment=8,
                byte_order="little-endian", **properties)


def unsigned(**properties):
    return number("Q", "unsigned-integer", **properties)


def structure(members):
    def encode(values):
        return b"".join(type.encode(v) for type, v in zip(members.values(), values, strict=True))

    return Type(encode, "structure", member_classes=[
        {"name": name, "field-class": type.json} for name, type in members.items()])


def array(element, length):
    return Type(lambda values: b"".join(map(element.encode, values)), "static-length-array",
                length=length, element_field_class=element.json)


def blob(length, media_type="application/octet-stream"):
    return Type(bytes, "static-length-blob", length=length, media_type=media_type)


def optional(type, flag):
    return Type(lambda value: b"" if value is None else type.encode(value), "optional",
                selector_field_location={"path": [flag]}, field_class=type.json)


def variant(selector, *options):
    """Its values are (index, value)."""
    return Type(lambda value: options[value[0]].encode(value[1]), "variant",
                selector_field_location={"path": [selector]},
                options=[{"name": f"o{i}", "selector-field-ranges": [[i, i]], "field-class": o.json}
                         for i, o in enumerate(options)])


U64 = unsigned()
S64 = number("q", "signed-integer")
F32 = number("f", "floating-point-number")
F64 = number("d", "floating-point-number")
BOOL = number("?", "boolean")
TEXT = Type(lambda text: text.encode(errors="surrogateescape") + b"\0", "null-terminated-string")

EVENT_HEADER = structure({"id": unsigned(roles=["event-record-class-id"]),
                          "time": unsigned(roles=["default-clock-timestamp"])})
PACKET_HEADER = structure({"magic": number("I", "unsigned-integer", roles=["packet-magic-number"]),
                           "stream": unsigned(roles=["data-stream-id"])})
PACKET_CONTEXT = structure({
    "size": unsigned(roles=["packet-total-length"]),
    "begin": unsigned(roles=["default-clock-timestamp"]),
    "end": unsigned(roles=["packet-end-default-clock-timestamp"]),
    "discarded": unsigned(roles=["discarded-event-record-counter-snapshot"]),
    "cpu_id": U64,
})


class TraceMaker:
    """Times are nanoseconds after EPOCH. By default each event comes 1 ns after the last."""

    def __init__(self, folder, context=(), host="box"):
        self.folder, self.host = folder, host
        self.context = structure(dict(context))
        self.classes = []
        self.streams = {}
        self.time = -1

    def declare(self, name, fields=()):
        """Adds an event class, and returns the function that fires it."""
        payload, index = structure(dict(fields)), len(self.classes)
        self.classes.append({"type": "event-record-class", "id": index, "name": name,
                             "payload-field-class": payload.json})

        def fire(*values, time=None, cpu=0, context=()):
            self.time = self.time + 1 if time is None else time
            record = EVENT_HEADER.encode((index, EPOCH + self.time))
            record += self.context.encode(context) + payload.encode(values)
            self.streams.setdefault(cpu, []).append((EPOCH + self.time, record))

        return fire

    def metadata(self):
        fragments = [
            {"type": "preamble", "version": 2},
            {"type": "trace-class", "environment": {"hostname": self.host},
             "packet-header-field-class": PACKET_HEADER.json},
            {"type": "clock-class", "id": "c", "frequency": 10**9, "origin": "unix-epoch"},
            {"type": "data-stream-class", "default-clock-class-id": "c",
             "packet-context-field-class": PACKET_CONTEXT.json,
             "event-record-header-field-class": EVENT_HEADER.json,
             "event-record-common-context-field-class": self.context.json},
            *self.classes,
        ]
        return "".join(f"\x1e{json.dumps(fragment)}\n" for fragment in fragments)

    def write(self, lost=0):
        """Writes the trace, with `lost` events discarded in each stream, and returns its folder."""
        self.folder.mkdir(parents=True)
        (self.folder / "metadata").write_text(self.metadata())
        for cpu, events in self.streams.items():
            first, last = events[0][0], events[-1][0]
            records = b"".join(record for _, record in events)
            (self.folder / f"stream_{cpu}").write_bytes(
                packet(cpu, first, last, 0, records) + packet(cpu, last, last, lost, b""))
        return self.folder


def packet(cpu, begin, end, discarded, records):
    header = PACKET_HEADER.encode((0xC1FC1FC1, cpu))
    size = len(header) + len(PACKET_CONTEXT.encode([0] * 5)) + len(records)
    return header + PACKET_CONTEXT.encode((8 * size, begin, end, discarded, cpu)) + records


def one_class(folder, name, fields, rows):
    """A trace with an event for each row of values."""
    maker = TraceMaker(folder)
    fire = maker.declare(name, fields)
    for row in rows:
        fire(*row)
    return maker.write()
