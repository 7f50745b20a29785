#!/usr/bin/python3
"""usage: embed_routines.py [OBJECT...] OUT.c

Turns the eBPF objects of src/druntime into the table of dtrace/engine/kernel/compiled.h. A call,
or the address of a function, becomes that function's number in the table.
"""
import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path

SYMBOL_TABLE, RELOCATIONS = 2, 9
FUNCTION = 2
CALL, LOAD_WIDE = 0x85, 0x18
PSEUDO_CALL, PSEUDO_FUNCTION = 1, 4
INSTRUCTION = struct.Struct("<BBhi")
ROUTINE_SECTION = "routine"


@dataclass
class Function:
    arguments: int = 0  # none for a loop's step, and for what the linker writes
    code: bytes = b""
    callees: dict[int, str] = field(default_factory=dict)  # by instruction


def read_object(path: Path) -> dict[str, Function]:
    image = path.read_bytes()
    start, count, names_index = struct.unpack_from("<Q12xHH", image, 0x28)
    headers = [struct.unpack_from("<II16xQQII", image, start + 64 * i) for i in range(count)]
    sections = [image[offset:offset + size] for _, _, offset, size, _, _ in headers]

    def text(table: int, offset: int) -> str:
        return sections[table][offset:].split(b"\0", 1)[0].decode()

    table = next(i for i, header in enumerate(headers) if header[1] == SYMBOL_TABLE)
    symbols = [(text(headers[table][4], name), info & 0xf, *rest)
               for name, info, *rest in struct.iter_unpack("<IBxHQQ", sections[table])]
    functions: dict[str, Function] = {}
    places: dict[tuple[int, int], str] = {}
    for name, kind, section, value, size in symbols:
        if kind != FUNCTION:
            continue
        arguments = text(names_index, headers[section][0]).partition(ROUTINE_SECTION)[2]
        name = name if arguments else f"{path.stem}:{name}"
        functions[name] = Function(int(arguments or 0), sections[section][value:value + size])
        places[section, value] = name

    relocations = {(header[5], offset): symbols[symbol]
                   for header, content in zip(headers, sections) if header[1] == RELOCATIONS
                   for offset, symbol in struct.iter_unpack("<Q4xI", content)}
    for (section, value), name in places.items():
        decoded = INSTRUCTION.iter_unpack(functions[name].code)
        for i, (code, registers, _, number) in enumerate(decoded):
            symbol = relocations.get((section, value + 8 * i))
            if symbol and code == CALL and symbol[0]:
                functions[name].callees[i] = symbol[0]
            elif symbol and code == LOAD_WIDE and (symbol[2], symbol[3] + number) in places:
                functions[name].callees[i] = places[symbol[2], symbol[3] + number]
            elif symbol or (code == CALL and registers):
                sys.exit(f"{path}: {name} uses data, or a function that is not a ROUTINE")
    return functions


def instructions(function: Function, numbers: dict[str, int]) -> str:
    lines = []
    for i, (code, registers, offset, number) in enumerate(INSTRUCTION.iter_unpack(function.code)):
        source = registers >> 4
        if i in function.callees:
            source = PSEUDO_CALL if code == CALL else PSEUDO_FUNCTION
            number = numbers[function.callees[i]]
        lines.append(f"\t{{ {code}, {registers & 0xf}, {source}, {offset}, {number} }},\n")
    return "".join(lines)


def main() -> None:
    functions: dict[str, Function] = {}
    for path in sys.argv[1:-1]:
        functions |= read_object(Path(path))
    for function in list(functions.values()):
        for callee in function.callees.values():
            functions.setdefault(callee, Function())
    numbers = {name: number for number, name in enumerate(functions)}
    code, rows, first = "", "", 0
    for name, function in functions.items():
        count = len(function.code) // INSTRUCTION.size
        code += instructions(function, numbers)
        rows += f'\t{{ "{name}", {function.arguments}, {first}, {count} }},\n'
        first += count
    Path(sys.argv[-1]).write_text(
        '#include "dtrace/engine/kernel/compiled.h"\n\n'
        f"const struct bpf_insn compiled_code[] = {{\n{code}}};\n"
        f"const struct compiled_function compiled_functions[] = {{\n{rows}}};\n"
        f"const size_t compiled_function_count = {len(functions)};\n")


if __name__ == "__main__":
    main()
