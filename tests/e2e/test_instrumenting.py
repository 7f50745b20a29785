"""What each macro records, as C and C++, with each compiler."""

import re

import pytest
from harness import APPS, compile_app, pkg_config, run

SOURCES = APPS / "instrumenting"
STRICT = ["-pedantic", "-Wshadow", "-Wundef", "-Wcast-qual", f"-I{SOURCES}"]
SHRINK = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections,--as-needed"]


def builds(c_standard):
    """Between them, the ways of building that move or drop code and data."""
    return pytest.mark.parametrize("compiler, flags", [
        ("gcc", [f"-std={c_standard}", "-O3", "-flto", *SHRINK]),
        ("clang", [f"-std={c_standard}", "-O0", "-fno-pie", "-no-pie"]),
        ("g++", ["-std=c++11", "-O0", "-xc++"]),
        ("clang++", ["-std=c++11", *SHRINK, "-xc++"]),
    ], ids=["gcc", "clang", "g++", "clang++"])


def build(sillage, compiler, flags, *names, **options):
    sources = [SOURCES / name for name in names]
    return compile_app(sillage.home / "app", *STRICT, *flags, *sources, "-xnone",
                       compiler=compiler, **options)


def events(trace):
    """(name, payload) of each event, with the elements of arrays unnumbered."""
    return [(name, re.sub(r"\[\d+\] = ", "", payload))
            for name, payload in zip(trace.names, trace.payloads)]


def metadata(sillage):
    return "".join(path.read_text() for path in sillage.output.rglob("metadata"))


def levels(sillage):
    found = re.findall(r'name = "(\w+:\w+)";[^}]*?loglevel = (\d+);', metadata(sillage))
    return {name: int(level) for name, level in found}


@builds("c11")
def test_one_line_events_infer_their_fields(sillage, compiler, flags):
    trace = sillage.record(build(sillage, compiler, flags, "one_line.c"))
    assert events(trace) == [
        ("shop:open", ""),
        ("shop:order", 'id = 200, price = 12.5, customer = "Ada"'),
        ("shop:integers", f"a = -8, b = 65535, c = {-2**63}, d = {2**64 - 1}, paid = 1, "
         "way = -1, change = -2, flags = 4095, cents = 1250"),
        ("shop:reals", "single = 0.5, extended = 2.25"),
        ("shop:strings", 'literal = "é", missing = "(null)"'),
        ("shop:addresses", "pointer = 0x1000, mask = 0xFF, text = 0x0"),
        ("shop:arrays", "_sizes_length = 3, sizes = [ -1, 2, 3 ], _weights_length = 2, "
         "weights = [ 0.5, 1.5 ], _none_length = 0, none = [ ]"),
        ("shop:bytes", '_word_length = 3, word = "abc", _photo_length = 2, '
         "photo = [ 0xFF, 0xD8 ], after = 7"),
        ("shop:wide", ", ".join(f"{name}{i} = {i}" for name in "abcdefgh" for i in range(4))),
        ("shop:late", "evaluations = 1"),
    ]
    assert (levels(sillage)["shop:order"], levels(sillage)["shop:late"]) == (13, 4)
    assert "image/jpeg" in metadata(sillage)


def test_fields_are_evaluated_only_while_their_event_is_traced(sillage, app):
    program = app("instrumenting/one_line")
    assert sillage.run(program).stdout == "0 0 0\n"
    for pattern, output in ("shop:order", "0 0 0\n"), ("shop:late", "1 1 0\n"):
        done = sillage("record", "-o", sillage.home / pattern, "-e", pattern, "--", program)
        assert done.stdout == output


@pytest.mark.parametrize("compiler, flags", [("gcc", []), ("clang++", ["-xc++"])])
def test_disabled_build_needs_no_library(sillage, compiler, flags):
    program = build(sillage, compiler, ["-DSILLAGE_DISABLE", *flags], "one_line.c", link=False)
    assert sillage.run(program).stdout == "0 0 0\n"
    assert "sillage" not in run("nm", "--just-symbols", program).stdout


@pytest.mark.parametrize("compiler, flags", [("g++", ["-flto"]), ("clang++", ["-O0"])])
def test_one_line_events_work_wherever_cxx_puts_code(sillage, compiler, flags):
    flags = ["-std=c++17", *flags, *SHRINK]
    library = compile_app(sillage.home / "library.so", *flags, "-shared", "-fPIC",
                          SOURCES / "one_line_library.cpp", compiler=compiler)
    program = build(sillage, compiler, flags, "one_line_main.cpp", library)
    assert events(sillage.record(program)) == [
        ("cxx:constructed", ""),
        ("cxx:in_inline", "from = 1"),
        ("cxx:in_template", "value = 1"),
        ("cxx:in_template", 'value = "Ada"'),
        ("cxx:in_inline", "from = 2"),
        ("cxx:in_template", "value = 2"),
        ("cxx:in_member", "count = 3, limit = 9"),
        ("cxx:in_lambda", 'name = "Ada", shade = 4'),
        ("cxx:temporaries", f'text = "{"x" * 20}Ada", odd = 2'),
        ("cxx:view", '_part_length = 2, part = "Ad", after = 1'),
        ("cxx:in_generic_lambda", "outer = 5, inner = 0.5"),
        ("cxx:destroyed", ""),
    ]


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("statement, message", [
    ("sillage_trace(a, b, point)", "must be an integer, enum, float, pointer or string"),
    ("sillage_trace(a, b, sillage_array(all, &point, 1))", "takes integers, floats or pointers"),
    ("sillage_trace(a, b, sillage_hex(half, 0.5))", "takes an integer or a pointer"),
    ("sillage_trace(a, b, (twice, 1), (twice, 2))", "field_twice"),
    ("sillage_log(15, a, b)", "a log level is from 0 to 14"),
    (f"sillage_trace(a, b{''.join(f', (f{i}, 0)' for i in range(33))})", "at most 32 fields"),
], ids=["type", "element", "hex", "name", "level", "count"])
def test_misuse_is_a_compile_error_that_says_why(language, statement, message):
    source = f"#include <sillage/trace.h>\nstruct xy {{ int x, y; }} point;\n" \
             f"void f(void) {{ {statement}; }}"
    done = run("gcc", "-fsyntax-only", *pkg_config("--cflags", "sillage"), "-x", language, "-",
               input=source, status=1)
    assert message in re.search(r"error: .*", done.stderr)[0]


@builds("c99")
def test_lttng_field_macros_record_their_values(sillage, compiler, flags):
    program = build(sillage, compiler, flags, "fields.c", "borrower.c")
    assert sillage.run(program).stdout == "0 0\n"
    assert events(sillage.record(program)) == [
        ("fields:none", ""),
        ("fields:scalars", "narrow = -3, pointer = 0x10, port = 443, port_hex = 0x1BB, "
         'single = 1.5, real = 1.5, text = "hello", flag = 1'),
        ("fields:arrays", "plain = [ 10, 11 ], hex = [ 0xA ], net = [ 443 ], "
         'net_hex = [ 0x1BB ], text = "abc"'),
        ("fields:sequences", "_plain_length = 2, plain = [ 10, 11 ], _hex_length = 1, "
         "hex = [ 0xA ], _net_length = 1, net = [ 443 ], _net_hex_length = 1, "
         'net_hex = [ 0x1BB ], _text_length = 2, text = "ab"'),
        ("fields:blobs", "fixed = [ 0x1, 0x2 ], _variable_length = 1, variable = [ 0x1 ]"),
        ("fields:enter", 'state = ( "zero" : container = 0 )'),
        ("fields:enter", 'state = ( "failed" : container = -1 )'),
        ("fields:leave", 'state = ( "busy" : container = 15 )'),
        ("borrower:moved", 'state = ( "twenty" : container = 20 )'),
        ("fields:ten", 'sum = 45, once = "yes"'),
    ]
    assert (levels(sillage)["fields:none"], levels(sillage)["fields:scalars"]) == (13, 4)
    assert "urn:model" in metadata(sillage) and "image/png" in metadata(sillage)


@builds("c99")
def test_messages_are_recorded_whole(sillage, compiler, flags):
    def message(text):
        return f'_msg_length = {len(text)}, msg = "{text}"'

    def logged(level, call, function, text):
        line = source.read_text().partition(call)[0].count("\n") + 1
        return (f"lttng_ust_tracelog:LTTNG_UST_TRACEPOINT_LOGLEVEL_{level}",
                f'line = {line}, file = "{source}", func = "{function}", {message(text)}')

    source, tracef = SOURCES / "messages.c", "lttng_ust_tracef:event"
    assert events(sillage.record(build(sillage, compiler, flags, source))) == [
        (tracef, message("plain")),
        logged("DEBUG_UNIT", "tracelog(TRACE", "main", "answer 42"),
        (tracef, message("0.5")),
        logged("EMERG", "vtracelog(", "forward", "0.5"),
        *[(tracef, message(f"{i:{width}}")) for i, width in enumerate([511, 512, 20000])],
        (tracef, message("[cannot format] %ls")),
    ]
    assert levels(sillage)[tracef] == 14
    assert levels(sillage)["lttng_ust_tracelog:LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_UNIT"] == 11
