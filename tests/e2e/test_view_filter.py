"""`--filter` selects the events of a trace by their fields."""

import json
import re

import pytest
from tracemaker import (BOOL, F32, S64, TEXT, U64, TraceMaker, array, blob, one_class, optional,
                        structure, variant)


def numbers(done):
    return [int(number) for number in re.findall(r"\bn = (\d+)", done.stdout)]


@pytest.fixture
def trace(sillage):
    maker = TraceMaker(sillage.output, context={"vtid": S64, "_app_my_state": U64})
    request = maker.declare("web:request", {
        "n": U64, "path": TEXT, "load": F32, "key": blob(2), "a.b": S64,
        "users": array(structure({"id": S64, "name": TEXT}), 2),
        "has": BOOL, "extra": optional(U64, "has"), "tag": U64, "any": variant("tag", S64, TEXT)})
    other = maker.declare("web:other", {"path": U64, "n": U64})
    request(0, "/a.ico", 0.5, b"\xff\0", -1, [(1, "x"), (2, "ada")], False, None, 0, (0, 7),
            context=(10, 0))
    request(1, "/", 1.5, b"\0\xff", 5, [(3, "y"), (4, "bob")], True, 9, 1, (1, "7"),
            context=(11, 1), cpu=1)
    other(3, 2, context=(10, 0))
    request(3, "", -2, b"\0\0", 0, [(0, ""), (0, "")], True, 0, 0, (0, 8), context=(12, 0))
    return maker.write()


@pytest.mark.parametrize("expression, expected", [
    ("1", [0, 1, 2, 3]), ("0", []), ("n >= 1 && n != 2", [1, 3]), ("load < 1", [0, 3]),
    ('path == "*.ico"', [0]), ('path == ""', [3]), ("path == 3", [2]), ("a.b < 0", [0]),
    ("key[0] == 0xff", [0]), ('users[1].name == "b*" || users[0]->id == 1', [0, 1]),
    ("has", [1, 3]), ("extra != 9", [3]), ("any >= 7", [0, 3]), ('any == "7"', [1]),
    ("$ctx.vtid == 10", [0, 2]), ("$ctx.cpu_id == 1", [1]), ("$app.my:state", [1]),
    ("1 || load", [0, 1, 3]),
])
def test_filter_reaches_every_kind_of_field(sillage, trace, expression, expected):
    done = sillage("view", "--filter", expression, trace)
    assert (numbers(done), done.stderr) == (expected, "")


def test_filter_comes_before_the_limit_in_every_command(sillage, trace):
    selection = ["--filter=n > 0", "--limit=2", "-e", "web:request", trace]
    assert numbers(sillage("view", *selection)) == [1, 3]
    lines = sillage("export", "--format=jsonl", *selection).stdout.splitlines()
    assert [json.loads(line)["fields"]["n"] for line in lines] == [1, 3]
    for options in selection, ["--filter=load > 0", trace]:
        assert re.search(r"^web:request +2 ", sillage("stats", *options).stdout, re.MULTILINE)


@pytest.mark.parametrize("expression, cause", [
    ("n && laod > 1", "none has the field `laod`"), ("vtid", "none has the field `vtid`"),
    ('load == "a"', "`load` (a float) cannot be compared with a string"),
    ("users[0].age", "no field `users[0].age`"), ("1 || key[2]", "no field `key`"),
])
def test_filter_that_suits_no_event_says_why(sillage, trace, expression, cause):
    done = sillage("view", "--filter", expression, trace)
    assert cause in done.stderr and not done.stdout


def test_wrong_filter_is_refused(sillage, trace):
    assert re.search(r"n \+ 1\n +\^", sillage("view", "--filter=n + 1", trace, status=1).stderr)
    assert "twice" in sillage("view", "--filter=1", "--filter=0", trace, status=1).stderr


@pytest.mark.parametrize("trace_format", ["ctf-1.8", "ctf-2"])
def test_index_past_a_sequence_fails_only_if_evaluated(sillage, app, trace_format):
    sillage("record", "-o", sillage.output, f"--trace-format={trace_format}", "--",
            app("instrumenting/one_line"))
    for expression, count in [
            ("_none_length == 0 || none[0] == 1", 1), ("none[0] == 1 || _none_length == 0", 0),
            ("sizes[0] == -1 && sizes[2] == 3 || sizes[3]", 1), ("weights[1] == 1.5", 1),
            ('photo[1] == 0xd8 && word == "abc"', 1)]:
        done = sillage("view", "--filter", expression, sillage.output)
        assert (done.stdout.count("\n"), done.stderr) == (count, "")


def test_filter_follows_variants_through_many_combinations(sillage):
    bits = range(9)
    fields = {"n": U64}
    for bit in bits:
        fields |= {f"t{bit}": U64, f"v{bit}": variant(f"t{bit}", S64, F32)}
    rows = [[n, *(value for bit in bits for value in (n >> bit & 1, (n >> bit & 1, n % 3)))]
            for n in [*range(512), *range(512)]]
    done = sillage("view", "--filter", " && ".join(f"v{bit} == 1" for bit in bits),
                   one_class(sillage.output, "e", fields, rows))
    assert numbers(done) == 2 * list(range(1, 512, 3))
