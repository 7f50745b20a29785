"""`sillage export --format=sqlite`, read back with the sqlite3 program and Python's module."""

import math
import sqlite3

import pytest
from tracemaker import (BOOL, EPOCH, F64, S64, TEXT, U64, TraceMaker, array, blob, one_class,
                        optional, unsigned)


@pytest.fixture
def export(sillage, tmp_path):
    """Exports a trace, and returns a function that runs queries."""
    def run(trace):
        sillage("export", "--format=sqlite", "-o", "out.db", trace)
        assert sillage.run("sqlite3", "out.db", "PRAGMA integrity_check").stdout == "ok\n"
        database = sqlite3.connect(tmp_path / "out.db")
        return lambda sql, *values: database.execute(sql, values).fetchall()

    return run


def columns(query, table):
    return query("SELECT name, type FROM pragma_table_info(?)", table)[3:]


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def test_each_event_name_gets_a_typed_table(export, tmp_path):
    maker = TraceMaker(tmp_path / "t")
    maker.declare("app:silent")
    maker.declare("app:all", {
        "u": U64, "s": S64, "r": F64, "t": TEXT, "empty": TEXT, "b": blob(2), "none": blob(0),
        "a": array(S64, 2), "e": unsigned(mappings={"ON": [[1, 1]]}), "on": BOOL,
        "o": optional(F64, "on"),
    })(2**63 - 1, -2**63, 0.1, "007", "", b"\0\1", b"", [1, -2], 1, False, None, cpu=2)
    query = export(maker.write())
    assert columns(query, "app:all") == [
        ("u", "INTEGER"), ("s", "INTEGER"), ("r", "REAL"), ("t", "TEXT"), ("empty", "TEXT"),
        ("b", "BLOB"), ("none", "BLOB"), ("a", "TEXT"), ("e", "INTEGER"), ("e_label", "TEXT"),
        ("on", "INTEGER"), ("o", "REAL"), ("cpu_id", "INTEGER")]
    assert query('SELECT * FROM "app:all"') == [
        (1, EPOCH, "box", 2**63 - 1, -2**63, 0.1, "007", "", b"\0\1", b"", "[1,-2]", 1, "ON", 0,
         None, 2)]
    assert query('SELECT * FROM "app:silent"') == []


def test_unsigned_values_above_int64_stay_exact(sillage, export, tmp_path):
    values = [1, 2**63 - 1, 2**63, 2**64 - 2, 2**64 - 1]
    query = export(one_class(tmp_path / "t", "e", {"v": U64}, zip(values)))
    shown = sillage.run("sqlite3", "out.db", "VACUUM; SELECT v FROM e ORDER BY length(v), v").stdout
    assert shown.split() == [str(value) for value in values]
    assert query("SELECT event_number FROM e WHERE v = 1 OR v = ?", str(2**64 - 1)) == [(1,), (5,)]


def test_nan_infinities_and_invalid_text_can_be_read(export, tmp_path):
    rows = [(math.nan, "a\udcff"), (math.inf, "'); DROP TABLE e; --"), (-math.inf, "")]
    query = export(one_class(tmp_path / "t", "e", {"v": F64, "t": TEXT}, rows))
    assert query("SELECT v, t FROM e") == [("NaN", "a\ufffd"), *rows[1:]]


def test_any_event_name_gets_a_table_of_its_own(export, tmp_path):
    names = ["select", "Foo", "foo", "foo_2", "sqlite_master", "SQLite", "sqlite", "sillage_tables",
             'x"; DROP TABLE "Foo"; --', "it's %s", "日本"]
    maker = TraceMaker(tmp_path / "t")
    for n, name in enumerate(names):
        maker.declare(name, {"n": U64})(n)
    query = export(maker.write())
    tables = dict(query("SELECT event, name FROM sillage_tables"))
    for n, name in enumerate(names):
        assert query(f"SELECT n FROM {quoted(tables[name])}") == [(n,)]
    assert (tables["Foo"], tables["foo"], tables["foo_2"]) == ("Foo", "foo_3", "foo_2")


def test_any_field_name_gets_a_column_of_its_own(export, tmp_path):
    names = ["order", "ID", "id", "time_ns", 'a" TEXT); --', "cpu_id", "rowid"]
    query = export(one_class(tmp_path / "t", "e", dict.fromkeys(names, U64), [range(1, 8)]))
    assert [name for name, _ in columns(query, "e")] == [
        "order", "ID", "id_2", "time_ns_2", 'a" TEXT); --', "cpu_id", "rowid", "context_cpu_id"]
    assert query("SELECT * FROM e") == [(1, EPOCH, "box", *range(1, 8), 0)]


def test_classes_of_one_name_share_a_table(export, tmp_path):
    maker = TraceMaker(tmp_path / "t")
    old = maker.declare("e", {"n": U64, "v": U64})
    new = maker.declare("e", {"v": TEXT, "n": S64})
    old(1, 2)
    new("3", -4)
    old(5, 6)
    assert export(maker.write())("SELECT n, v, v_2 FROM e") == [
        (1, 2, None), (-4, None, "3"), (5, 6, None)]


def test_too_many_fields_are_refused_by_name(sillage, tmp_path):
    trace = one_class(tmp_path / "t", "wide", {f"f{i}": U64 for i in range(33_000)}, [])
    done = sillage("export", "--format=sqlite", "-o", "out.db", trace, status=1)
    assert "`wide` has more fields" in done.stderr and not (tmp_path / "out.db").exists()


@pytest.mark.parametrize("name", [":memory:", "file:x?mode=memory"])
def test_the_output_is_always_a_file_name(sillage, tmp_path, name):
    sillage("export", "--format=sqlite", "-o", name, one_class(tmp_path / "t", "e", {}, [()]))
    assert sillage.run("sqlite3", tmp_path / name, "SELECT count(*) FROM e").stdout == "1\n"
