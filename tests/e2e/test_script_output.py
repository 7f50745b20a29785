"""What D programs print."""

import ctypes
import random
import re
import statistics
from textwrap import dedent

import pytest

HEADING = "           value  ------------- Distribution ------------- count    "


def c_format(form, value):
    out = ctypes.create_string_buffer(200)
    ctypes.CDLL(None).snprintf(out, 200, form.encode(), value)
    return out.value.decode()


def test_printf_agrees_with_the_c_library(each_engine):
    pick = random.Random(9)
    statements, expected = [], []
    for _ in range(200):
        letter = pick.choice("dioxXus")
        flags = "".join(pick.sample("-" if letter == "s" else "-+ 0#", pick.randrange(2)))
        form = "%" + flags + pick.choice(["", "3", "24"]) + pick.choice(["", ".1", ".2", ".12"])
        number = pick.choice([0, -1, pick.getrandbits(8), pick.getrandbits(63) - 2**62])
        operand = '"some text"' if letter == "s" else f"{number}ll"
        statements.append(f'printf("{form}{letter}|", {operand});')
        expected.append(c_format(form + "s", b"some text") if letter == "s" else
                        c_format(form + "ll" + letter, ctypes.c_longlong(number)))
    assert each_engine.begin("".join(statements)).split("|")[:-1] == expected


@pytest.mark.parametrize("arguments, text", [
    ('"%d %d %i %x %u", (char)-1, -1u, -1u, (short)-1, -1', "-1 4294967295 -1 ffff 4294967295"),
    ('"[%*d|%-*d|%*.*s]%%", 4, 1, 3, 2, -4, 2, "abc"', "[   1|2  |ab  ]%"),
    ('"%.0s %.*d", "whole", 0, 0', "whole 0"),
    ('"%c%3c %C %S %lc", 65, 66, 10, "a\\t\\"\\001", 0xe9', 'A  B \\n a\\t\\"\\001 é'),
    ('"%Y|%T", 1234567890123456789ll, 0ll', "2009 Feb 13 23:31:30|Thu, 01 Jan 1970 00:00:00 UTC"),
    ('"%p %#p %?x %a %A", (void *)255, 255, 1, 16, 32', "ff 0xff                1 0x10 0x20")])
def test_conversions_of_d(d, arguments, text):
    assert d.begin(f"printf({arguments});", "-c", "true") == text


def test_trace_goes_by_the_type(d):
    lines = d("-n", """struct { char a, b; } pair; BEGIN { trace((char)-1); trace((uint16_t)-1);
              trace(-3); trace(-1ull); trace("é"); pair.a = 'x'; trace(pair); exit(0); }""").stdout
    assert lines.split(":BEGIN ")[1] == (
        "  -1 65535       -3 18446744073709551615  é" + " " * 31 + "\n"
        "             0  1  2  3  4  5  6  7  8  9  a  b  c  d  e  f  0123456789abcdef\n"
        "         0: 78 00                                            x.\n\n\n")


def test_tracemem_and_rawbytes_dump_memory(each_engine):
    lines = each_engine.begin('s = "0123456789abcdef\\001z"; tracemem(s, 32, 18);').splitlines()
    assert lines[2:] == [
        "         0: 30 31 32 33 34 35 36 37 38 39 61 62 63 64 65 66  0123456789abcdef",
        "        10: 01 7a                                            .z"]
    assert "0: 61 00 00 00  " in each_engine.begin('trace("a");', "-xrawbytes", "-xstrsize=4")


def test_print_shows_each_member(d):
    assert d.output("""enum mood { CALM, WILD }; struct inner { char *p; short list[2]; };
        struct outer { int n; char name[4]; enum mood mood; struct inner in; uint32_t bits : 3; } o;
        BEGIN { o.n = 26; o.name[0] = 'a'; o.mood = WILD; o.in.list[1] = 2; o.bits = 5;
                print(o); exit(0); }""") == dedent("""\
        struct outer {
            int n = 0x1a
            char [4] name = [ "a" ]
            enum mood mood = WILD
            struct inner in = {
                char *p = 0
                short [2] list = [ 0, 0x2 ]
            }
            uint32_t bits :3 = 0x5
        }""")


def test_aggregations_that_no_printa_has_printed_come_last(each_engine):
    assert each_engine.begin("""@a["x", -1] = sum(5); @a["y", 2] = sum(-3); @b = max(1);
                                printa("%@d\\n", @b);""") == (
        f"1\n\n  {'y':50} {2:8} {-3:16}\n  {'x':50} {-1:8} {5:16}")


def test_each_function_agrees_with_python(each_engine):
    numbers = [random.Random(seed).randrange(-10**12, 10**13) for seed in range(12)]
    functions = ["count", "sum", "min", "max", "avg", "stddev"]
    clauses = "".join(f"BEGIN {{ @{name} = {name}({'' if name == 'count' else number}); }}"
                      for number in numbers for name in functions)
    *exact, deviation = map(int, each_engine.output(clauses + "BEGIN { exit(0); }").split())
    assert exact == [12, sum(numbers), min(numbers), max(numbers), sum(numbers) // 12]
    assert abs(deviation - statistics.pstdev(numbers)) < 3


def bars(*rows):
    return "\n".join(["", "", HEADING, *(f"{label:>16} {bar:41} {count:<9}"
                                         for label, bar, count in rows), ""])


@pytest.mark.parametrize("statements, expected", [
    ("@ = quantize(5); @ = quantize(-1, 3);",
     bars((-2, "|", 0), (-1, "|" + "@" * 30, 3), (0, "|", 0), (1, "|", 0), (2, "|", 0),
          (4, "|" + "@" * 10, 1), (8, "|", 0))),
    ("@ = quantize(1, -1); @ = quantize(2, 3);",
     bars((0, " " * 20 + "|", 0), (1, " " * 15 + "@@@@@|", -1), (2, " " * 20 + "|" + "@" * 15, 3),
          (4, " " * 20 + "|", 0))),
    ("@ = lquantize(-7, 0, 20, 10); @ = lquantize(20, 0, 20, 10);",
     bars(("< 0", "|" + "@" * 20, 1), (0, "|", 0), (10, "|", 0), (">= 20", "|" + "@" * 20, 1))),
    ("@ = llquantize(97, 10, 0, 2, 20); @ = llquantize(160, 10, 0, 2, 20);",
     bars((90, "|", 0), (95, "|" + "@" * 20, 1), (100, "|", 0), (150, "|" + "@" * 20, 1),
          (200, "|", 0))),
    ('@ = quantize(1, 20); @ = quantize(2, 10); normalize(@, 10); setopt("aggzoom");',
     bars((0, "|", 0), (1, "|" + "@" * 38, 2), (2, "|" + "@" * 19, 1), (4, "|", 0))),
    ("@ = quantize(100); clear(@);", bars((-1, "|", 0), (0, "|", 0), (1, "|", 0)))])
def test_histograms(d, statements, expected):
    assert d.begin(statements) == expected


def test_agghist_and_aggpack_draw_a_line_for_each_key(d):
    assert d.begin('@["a"] = sum(1); @["b"] = sum(3);', "-xagghist").splitlines()[2:] == [
        "              key  ------------- Distribution ------------- count    ",
        f"                a |{'@' * 10:40} 1        ",
        f"                b |{'@' * 30:40} 3        "]
    assert d.begin("@[1] = quantize(2); @[2] = quantize(8); @[2] = quantize(4, 6);", "-xaggpack",
                   "-xencoding=utf8").splitlines()[2:] == [
        "      key  min .-----. max  | count", "        1    1 : █   : 16   | 1",
        "        2    1 :  ▇▂ : 16   | 7"]


FOUR_KEYS = '@["b", 1] = sum(30); @["a", 3] = sum(20); @["c", -2] = sum(10); @["a", 0] = sum(20);'


@pytest.mark.parametrize("options, then, expected", [
    ("", "", "c10 a20 a20 b30"), ("aggsortrev", "", "b30 a20 a20 c10"),
    ("aggsortkey", "", "a20 a20 b30 c10"), ("aggsortkey aggsortkeypos=1", "", "c10 a20 b30 a20"),
    ("", "trunc(@, 1);", "b30"), ("", "trunc(@, -2);", "c10 a20"), ("", "trunc(@);", ""),
    ("", "normalize(@, 10);", "c1 a2 a2 b3"), ("", "clear(@);", "a0 a0 b0 c0"),
    ("", "normalize(@, 10); denormalize(@);", "c10 a20 a20 b30")])
def test_sorting_and_changing_an_aggregation(d, options, then, expected):
    assert d.begin(f'{FOUR_KEYS} {then} printa("%s%@d ", @);',
                   *(f"-x{option}" for option in options.split())).strip() == expected


def test_printa_joins_aggregations(each_engine):
    assert each_engine.begin("""@a["x"] = sum(2); @a["y"] = sum(1); @b["z"] = avg(7);
        @b["x"] = avg(-5); printa("%s %@d %@d %@d,", @a, @b, @a);""") == (
        "z 0 7 0,y 1 0 1,x 2 -5 2,")


def test_printing_and_clearing_at_intervals_loses_nothing(each_engine, app):
    each_engine.output("""test:::tick { @sum = count(); @least = min(arg0); }
        tick-1ms, END { printa("%@d %@d\\n", @sum, @least); }
        tick-1ms, END { clear(@sum); clear(@least); }""",
                       "-xswitchrate=1ms", "-ocounts", "-c", f"{app('puppet')} 'emit 20000 1'")
    lines = (each_engine.instance.home / "counts").read_text().splitlines()
    rows = [tuple(map(int, line.split())) for line in lines if line]
    assert sum(count for count, _ in rows) == 20000
    assert sum(least > 0 for _, least in rows) >= sum(count > 1 for count, _ in rows)


def test_many_keys_are_all_printed_in_order(d, app):
    text = d.output('test:::tick { @[arg0] = sum(-arg0); } END { printa("%d %@d\\n", @); }',
                    "-c", f"{app('puppet')} 'emit 100000 1'")
    assert text.splitlines()[1:] == [f"{n} {-n}" for n in range(100000, 0, -1)]


def test_stacks_and_symbols_have_names(each_engine, app):
    text = each_engine.output("""test:::tick { ustack(1);
                                 @[ufunc(ucaller), umod(ucaller)] = count(); }
                                 END { printa("%A %A %@d\\n", @); }""",
                              "-xstackindent=2", "-c", f"{app('puppet')} 'emit 1 1'")
    assert "\n  puppet`tick+0x" in text and text.endswith(" puppet 1\n") and "puppet`" in text


def test_a_stack_is_folded_from_its_outermost_frame(d, app):
    text = d.output('test:::tick { @[ustack()] = count(); } END { printa("%#k %@d\\n", @); }',
                    "-c", f"{app('puppet')} 'emit 3 1'")
    assert re.fullmatch(r"\d+\npuppet`_start;[^ +\n]*;puppet`main;[^ +\n]*puppet`tick 3\n", text)


def test_output_goes_where_freopen_says(d, sillage):
    assert d.begin("""printf("a"); freopen("file%d", 1); printf("lost"); ftruncate(); printf("b");
                      freopen(""); system("echo %s", "c"); printf("d");""", "-w") == "ac\nd"
    assert (sillage.home / "file1").read_text() == "b"
    assert "couldn't freopen() \"no/file\": No such file" in d(
        "-wn", 'BEGIN { freopen("no/file"); exit(0); }').stderr
