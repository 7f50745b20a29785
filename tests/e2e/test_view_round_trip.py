"""Random event classes and values, recorded by a real program, are read back unchanged."""

import random
import struct
from typing import NamedTuple

import pytest
from harness import Trace, compile_app

CLASSES, EVENTS = 12, 150
# Names that TSDL reserves or that its underscores could confuse.
NAMES = ["a", "b2", "_c", "__d", "event", "align", "string", "trace", "id", "timestamp", "X"]
CHARACTERS = "az 09{}[],=é€😀\\\"'?\t\n\x01\x7f"
ESCAPES = str.maketrans({**{sign: "\\" + sign for sign in "\\\"'?"},
                         "\t": "\\t", "\n": "\\n", "\x01": "\\x01", "\x7f": "\\x7f"})
LABELS = {"low": (-100, -1), "a \"b\"": (0, 0), "high": (7, 90)}


class Field(NamedTuple):
    """`draw()` gives the C arguments of a value, and the text for it by trace format."""

    parameters: list
    macro: str
    draw: object


def same(arguments, text):
    return arguments, {"ctf-1.8": text, "ctf-2": text}


def c_bytes(data):
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'


def listed(texts):
    return "[" + ",".join(f" [{i}] = {text}" for i, text in enumerate(texts)) + " ]"


class Integers:
    def __init__(self, chance, suffixes):
        self.chance = chance
        self.bits, self.signed = chance.choice([8, 16, 32, 64]), chance.random() < 0.5
        self.suffix = chance.choice(suffixes)
        self.type = f"{'' if self.signed else 'u'}int{self.bits}_t"

    def draw(self):
        top = 1 << self.bits
        raw = self.chance.choice([0, top - 1, top // 2, top // 2 - 1, self.chance.randrange(top),
                                  self.chance.randrange(100)])
        order = "big" if "network" in self.suffix else "little"
        stored = int.from_bytes(raw.to_bytes(self.bits // 8, order), "little")
        value = raw - top if self.signed and raw >= top // 2 else raw
        return f"({self.type}){stored}ULL", f"0x{raw:X}" if "hex" in self.suffix else str(value)


def integer(chance, name, x):
    kind = Integers(chance, ["", "_hex", "_network", "_network_hex"])

    def draw():
        source, text = kind.draw()
        return same([source], f"{name} = {text}")

    return Field([kind.type], f"integer{kind.suffix}({kind.type}, {name}, {x}0)", draw)


def real(chance, name, x):
    c_type, code = chance.choice([("float", "f"), ("double", "d")])

    def draw():
        value = chance.choice([0, 1, -1]) * chance.random() * 10.0 ** chance.randint(-30, 30)
        value, = struct.unpack(code, struct.pack(code, value))
        return same([value.hex()], f"{name} = {value:g}")

    return Field([c_type], f"float({c_type}, {name}, {x}0)", draw)


def string(chance, name, x):
    def draw():
        # Never empty: Babeltrace 2.0 then prints what the field held in an earlier event.
        text = "".join(chance.choices(CHARACTERS, k=chance.choice([1, 5, 300])))
        return same([c_bytes(text.encode())], f'{name} = "{text.translate(ESCAPES)}"')

    return Field(["const char *"], f"string({name}, {x}0)", draw)


def enumeration(chance, name, x):
    def draw():
        value = chance.choice([0, chance.randint(-128, 127)])
        label = next((f'"{label.translate(ESCAPES)}"' for label, (low, high) in LABELS.items()
                      if low <= value <= high), "<unknown>")
        return same([str(value)], f"{name} = ( {label} : container = {value} )")

    return Field(["int"], f"enum(random, labels, int8_t, {name}, {x}0)", draw)


def numbers(chance, name, x):
    kind, length = Integers(chance, ["", "_hex", "_network"]), chance.choice([None, 1, 5])

    def draw():
        count = length or chance.randrange(4)
        sources, texts = zip(*(kind.draw() for _ in range(count + 1)))
        before = "" if length else f"_{name}_length = {count}, "
        return same([f"((const {kind.type}[]){{ {', '.join(sources)} }})", str(count)],
                    f"{before}{name} = {listed(texts[:count])}")

    macro = (f"array{kind.suffix}({kind.type}, {name}, {x}0, {length})" if length else
             f"sequence{kind.suffix}({kind.type}, {name}, {x}0, uint16_t, {x}1)")
    return Field([f"const {kind.type} *", "int"], f"{macro} lttng_ust_field_unused({x}1)", draw)


def blob(chance, name, x):
    length = chance.choice([None, 3])

    def draw():
        data = chance.randbytes(length or chance.choice([0, 1, 200]))
        before = ("" if length else f"_{name}_length = {len(data)}, ") + f"{name} = "
        return [c_bytes(data), str(len(data))], {
            "ctf-1.8": before + listed(f"0x{byte:X}" for byte in data),
            "ctf-2": before + "{ " + "".join(f"{byte:02x} " for byte in data) + "}"}

    macro = (f'fixed_length_blob({name}, {x}0, {length}, "*/*")' if length else
             f'variable_length_blob({name}, {x}0, uint32_t, {x}1, "image/png")')
    return Field(["const void *", "int"], f"{macro} lttng_ust_field_unused({x}1)", draw)


KINDS = [integer, integer, real, string, enumeration, numbers, blob]


def declaration(number, fields):
    parameters = ", ".join(f"{c_type}, x{i}_{k}" for i, field in enumerate(fields)
                           for k, c_type in enumerate(field.parameters))
    macros = " ".join(f"lttng_ust_field_{field.macro}" for field in fields)
    return (f"LTTNG_UST_TRACEPOINT_EVENT(random, e{number}, LTTNG_UST_TP_ARGS({parameters}),\n"
            f"    LTTNG_UST_TP_FIELDS({macros}))\n")


def provider(classes):
    labels = " ".join(f"lttng_ust_field_enum_range({c_bytes(label.encode())}, {low}, {high})"
                      for label, (low, high) in LABELS.items())
    return f"""#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER random
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "random.h"
#if !defined(RANDOM_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define RANDOM_H
#include <lttng/tracepoint.h>
LTTNG_UST_TRACEPOINT_ENUM(random, labels, LTTNG_UST_TP_ENUM_VALUES({labels}))
{"".join(declaration(number, fields) for number, fields in enumerate(classes))}
#endif
#include <lttng/tracepoint-event.h>
"""


@pytest.fixture(scope="module", params=[1, 2])
def program(request, tmp_path_factory):
    """A program, and for each event that it fires, its name and its payload by format."""
    chance, folder = random.Random(request.param), tmp_path_factory.mktemp("random")
    classes = [[chance.choice(KINDS)(chance, name, f"x{i}_")
                for i, name in enumerate(chance.sample(NAMES, chance.randint(1, 5)))]
               for _ in range(CLASSES)]
    calls, events = [], []
    for number in chance.choices(range(CLASSES), k=EVENTS):
        arguments, texts = zip(*(field.draw() for field in classes[number]))
        calls.append(f"lttng_ust_tracepoint(random, e{number}, {', '.join(sum(arguments, []))});\n")
        events.append((f"random:e{number}", texts))
    (folder / "random.h").write_text(provider(classes))
    (folder / "random.c").write_text(
        "#include <stdint.h>\n#define LTTNG_UST_TRACEPOINT_CREATE_PROBES\n"
        '#define LTTNG_UST_TRACEPOINT_DEFINE\n#include "random.h"\n'
        f"int main(void)\n{{\n{''.join(calls)}}}\n")
    return compile_app(folder / "random", "-O0", f"-I{folder}", folder / "random.c"), events


@pytest.mark.parametrize("trace_format", ["ctf-1.8", "ctf-2"])
def test_random_events_come_back_as_they_were_fired(sillage, program, trace_format):
    executable, events = program
    sillage("record", "-o", sillage.output, f"--trace-format={trace_format}", "--", executable)
    text = sillage("view", sillage.output).stdout
    lines = text.split("\n")[:-1]
    assert len(lines) == len(events)
    for line, (name, texts) in zip(lines, events):
        payload = ", ".join(each[trace_format] for each in texts)
        assert f" {name}: " in line
        assert line.endswith(f", {{ {payload} }}")
    if trace_format == "ctf-1.8":
        assert text == Trace(sillage.output).text
