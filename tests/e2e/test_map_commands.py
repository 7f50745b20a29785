"""Adding map channels, and showing, listing and exporting their counters."""

import csv
import io
import json
import os
import pwd
import re
import shlex
import unicodedata

import pytest
from counting import AWKWARD_KEYS, ON_EVENT, ROUND, cells, counts, increment, literal
from counting import start_counting
from harness import PREFIX, Puppet, wait_until

CPUS = sorted(os.sched_getaffinity(0))

TABLE = """\
Recording session `s`:
User space map channel `m`:
┏━━━━━━━━━━━━━━━━━┯━━━━━━━━┯━━━━━━━━━━━┓
┃       Key       │ Value  │ Overflow? ┃
┣━━━━━━━━━━━━━━━━━┿━━━━━━━━┿━━━━━━━━━━━┫
┃ myapp:cache_hit │ 12,000 │           ┃
┃ myapp:error     │   4000 │           ┃
┃ myapp:request   │ 12,000 │           ┃
┃ myapp:upload    │ 12,000 │           ┃
┗━━━━━━━━━━━━━━━━━┷━━━━━━━━┷━━━━━━━━━━━┛
"""

LISTING = """\
  > Domain User space <1 event record channel> <2 map channels>
    > Process filter: Allow all

    + Map channel `m`
      > Buffer configuration: One map of counters per CPU, per process
      > Dead process policy:  Discard
      > Key type:             String
      > Max. key count:       20,000
      > Update policy:        Per event rule match
      > Value type:           32-bit signed integer
"""


def tables(sillage, *options):
    """The counts of each table of `show-maps`, by what its heading says after `channel`."""
    found = sillage("show-maps", *options).stdout.split("\n\n")
    return {re.search(r"map channel (.*):\n", text)[1]: counts(text)
            for text in found if text != "Nothing to show!\n"}


def query(sillage, statement):
    """Feeds the SQL export to sqlite3, and returns the rows of a statement."""
    script = sillage("export-maps", text=False, errors=None).stdout + statement.encode()
    done = sillage.run("sqlite3", "-bail", "-json", input=script, text=False, errors=None)
    return json.loads(done.stdout or "[]")


def width(line):
    return sum(0 if unicodedata.combining(character)
               else 1 + (unicodedata.east_asian_width(character) == "W") for character in line)


@pytest.fixture
def crowd(sillage, daemon, app):
    """A per-process channel `m` and a per-user `u`, after 1 round in a process that has ended
    and 10 and 100 in two that run, on the first and the last CPU. Returns the pids of those."""
    start_counting(sillage, "--buffer-ownership=process")
    sillage("add-map-channel", "-t", "user", "u")
    sillage("add-trigger", *ON_EVENT, "--name=myapp:*", *increment("{event_name}", "u"))
    sillage.run("taskset", "-c", CPUS[0], app("myapp"), 1)
    wait_until(lambda: tables(sillage, "-c", "m", "--shared") == {"`m`": ROUND})
    running = [Puppet(sillage.spawn("taskset", "-c", cpu, app("myapp")))
               for cpu in (CPUS[0], CPUS[-1])]
    running[0]("10")
    running[1]("100")
    return [process.pid for process in running]


def test_table_has_lttngs_layout_and_is_ascii_outside_utf8(sillage, daemon, app):
    start_counting(sillage)
    assert sillage("show-maps").stdout == "Nothing to show!\n"
    sillage.run(app("myapp"), 4000)
    assert sillage("show-maps").stdout == TABLE
    plain = TABLE.translate(str.maketrans("┏┯┓┣┿┫┗┷┛━┃│", "+++++++++-||"))
    assert sillage("show-maps", env={"LC_ALL": "C"}).stdout == plain
    assert sillage("show-maps", env={"LTTNG_NO_UTF_8": "1"}).stdout == plain


def test_selections_and_levels_add_up(sillage, crowd):
    def errors(*options):
        found = tables(sillage, "--key=myapp:error", *options)
        return [(title, table["myapp:error"]) for title, table in found.items()]

    user = pwd.getpwuid(os.geteuid())
    first, second = (f"`m`, process ID {pid} (`myapp`) (64-bit int. values)" for pid in crowd)
    ours = f"`u`, user ID {user.pw_uid} (`{user.pw_name}`) (64-bit int. values)"
    assert errors() == errors("--type=kernel", "--type=user") == [("`m`", 111), ("`u`", 111)]
    assert dict(errors("--per=owner")) == {first: 10, second: 100, "`m`, shared counters": 1,
                                           ours: 111, "`u`, shared counters": 0}
    assert errors("-c", "u", "--channel=u") == [("`u`", 111)]
    assert errors("--all-pids") == [("`m`", 110)]
    assert errors(f"--pid={crowd[0]}", "--shared") == [("`m`", 11), ("`u`", 0)]
    assert errors("--shared", "--non-init-values") == [("`m`", 1)]
    for option in ("--all-uids", f"--uid={user.pw_uid}", f"--uid={user.pw_name}"):
        assert errors(option, "--per=owner") == [(ours, 111)]
    assert errors("--per=cpu", f"--pid={crowd[1]}", "--non-init-values") == [
        (f"{second}, CPU {CPUS[-1]}", 100)]
    assert errors("--per=part", "--all-uids", f"--cpu-id={CPUS[0]}") == [
        (f"{ours}, CPU {CPUS[0]}", 11 if CPUS[1:] else 111)]
    assert errors("-c", "m", "--part-id=99999") == [("`m`", 1)]
    for options in (["--system"], ["--type=kernel"], ["--pid=1"], ["--all-uids", "--cpu-id=99999"]):
        assert errors(*options) == []


def test_rows_are_selected_sorted_and_limited(sillage, daemon, app):
    def keys(*options):
        return [key.split(":")[1] for key in tables(sillage, *options)["`m`"]]

    start_counting(sillage)
    sillage.run(app("myapp"), 1)
    assert keys("--sort-order=desc") == ["upload", "request", "error", "cache_hit"]
    assert keys("--sort-by=value") == ["error", "cache_hit", "request", "upload"]
    assert keys("--sort-by=value", "--sort-order=desc", "--limit=2") == ["cache_hit", "request"]
    assert keys("--key-glob=*:*r*", "--key=myapp:upload") == ["error", "request", "upload"]
    assert tables(sillage, "--key=myapp:*") == {}


def test_exports_agree_with_each_other_and_with_the_table(sillage, crowd):
    def as_cells(row):
        return {name: "" if value is None else str(value + 0 if value in (0, 1) else value)
                for name, value in row.items()}

    rows = json.loads(sillage("export-maps", "--format=json").stdout)
    assert sorted(query(sillage, "SELECT * FROM vmap;"), key=lambda row: rows.index(row)) == rows
    sheet = csv.DictReader(io.StringIO(sillage("export-maps", "-f", "csv").stdout))
    assert list(sheet) == [as_cells(row) for row in rows]
    assert {"channel_name": "m", "channel_type": "user", "group_type": "user-per-process",
            "owner_id": crowd[1], "owner_name": "myapp", "value_type": "signed-int-64",
            "part_id": CPUS[-1], "key": "myapp:request", "value": 300,
            "has_overflow": False} in rows
    assert query(sillage, "SELECT channel_name c, SUM(value) n, COUNT(DISTINCT key) k FROM vmap "
                 "GROUP BY 1;") == [{"c": "m", "n": 1110, "k": 4}, {"c": "u", "n": 1110, "k": 4}]
    assert query(sillage, "SELECT DISTINCT owner_id, owner_name, part_id FROM vmap "
                 "WHERE group_type = 'shared';") == [
        {"owner_id": None, "owner_name": None, "part_id": None}]
    assert query(sillage, "PRAGMA foreign_key_check;") == []


def test_session_without_maps_exports_empty_tables(sillage, daemon):
    sillage("create", "s", "--no-output")
    assert query(sillage, "SELECT COUNT(*) n FROM vmap;") == [{"n": 0}]
    assert sillage("export-maps", "--format=sql").stdout == sillage("export-maps").stdout
    assert json.loads(sillage("export-maps", "--format=json").stdout) == []
    assert sillage("export-maps", "--format=csv").stdout.count("\n") == 1
    with open("/dev/full", "w") as full:
        assert "No space left" in sillage("export-maps", stdout=full, status=1).stderr


def test_awkward_keys_stay_text_in_every_output(sillage, daemon, app):
    start_counting(sillage, keys=map(literal, AWKWARD_KEYS), pattern="myapp:error")
    sillage.run(app("myapp"), 2)

    stored = query(sillage, "SELECT key, typeof(key) t, SUM(value) n FROM vmap GROUP BY key;")
    assert {row["key"]: (row["t"], row["n"]) for row in stored} == dict.fromkeys(
        AWKWARD_KEYS, ("text", 2))
    rows = json.loads(sillage("export-maps", "--format=json").stdout)
    assert {row["key"] for row in rows} == set(AWKWARD_KEYS)
    sheet = sillage("export-maps", "--format=csv", text=False, errors=None).stdout.decode()
    assert {row["key"] for row in csv.DictReader(io.StringIO(sheet, newline=""))} == {
        "'" + key if key.startswith("=") else key for key in AWKWARD_KEYS}

    for command in (["show-maps"], ["watch", "-n1", "-i10ms"]):
        for locale in ("C.UTF-8", "C"):
            text = sillage(*command, env={"LC_ALL": locale}).stdout
            box = [line for line in text.split("\n") if line[:1] in set("┏┣┗┃+|")]
            assert len(box) == len(AWKWARD_KEYS) + 4 and len(set(map(width, box))) == 1
            assert "\x1b" not in text and text.isascii() == (locale == "C")
            assert {"{braces}", "two\\u000alines", "\\u00e9t\\u00e9" if locale == "C" else "été"
                    } <= {row[0] for row in cells(text)}
    listed = sillage("list-triggers").stdout
    assert "\x1b" not in listed and "`two\\u000alines`" in listed and "`{{braces}}`" in listed


def test_process_name_cut_inside_a_character_exports_as_valid_text(sillage, daemon, app):
    start_counting(sillage, "--buffer-ownership=process")
    program = sillage.home / ("'" + "é" * 6 + "日")
    program.symlink_to(app("myapp"))
    Puppet(sillage.spawn(program))("1")
    name = "'" + "é" * 6 + "\ufffd"
    assert query(sillage, "SELECT MAX(owner_name) n FROM vmap;") == [{"n": name}]
    assert f"(`{name}`)" in sillage("show-maps", "--per=owner").stdout


def test_listing_shows_map_channels_and_can_show_one_alone(sillage, daemon):
    def names(*command):
        return re.findall(r"(Map|record) channel `(.*)`", sillage(*command).stdout)

    sillage.start_session()
    assert "`channel0`" in sillage("add-map-channel", "--type=user").stdout
    sillage("add-map-channel", "-t", "user", "-s", "s", "m", "--value-type=signed-int-32",
            "--max-key-count=20000", "--buffer-ownership=process", "--dead-process-policy=drop",
            "--update-policy=per-rule-match")
    assert sillage("list", "s", "--map-channel=m", env={"LC_ALL": "C"}).stdout.endswith(LISTING)
    assert names("status") == [("record", "c"), ("Map", "channel0"), ("Map", "m")]
    assert names("status", "--channel=c") == [("record", "c")]
    assert names("status", "--channel=c", "--map-channel=m") == [("record", "c"), ("Map", "m")]


def test_full_map_says_so_wherever_it_is_read(sillage, daemon, app):
    start_counting(sillage, "--max-key-count=2")
    sillage.run(app("myapp"), 10)
    shown = sillage("show-maps")
    missed = 100 - sum(counts(shown.stdout).values())
    assert len(counts(shown.stdout)) == 2
    for done in (shown, sillage("export-maps"), sillage("status"), sillage("stop")):
        assert f"`m` of session `s` is full at 2 keys, and missed {missed} incr" in done.stderr
    assert re.search(rf"`m` ❬Full❭.*Missed increments: +{missed}\n", sillage("status").stdout, re.S)
    assert f"`m` is full; not counted: {missed}\n" in sillage("watch", "-n1", "-i10ms").stdout


def test_commands_of_lttngs_own_manual_run_under_its_name(sillage, daemon, app):
    def shell(script):
        path = f"{PREFIX}/lib/sillage/dropin/bin:{os.environ['PATH']}"
        return sillage.run("bash", "-eo", "pipefail", "-c", script, env={"PATH": path}).stdout

    shell("""lttng create my-session --no-output
        lttng add-map-channel --type=user --buffer-ownership=process my-counters
        lttng add-trigger --condition=event-rule-matches --type=user --name='*' \
            --action=incr-map-value --session=my-session --channel=my-counters --type=user \
            --key='{event_name}:count'
        lttng start""")
    process = Puppet(sillage.spawn(app("myapp")))
    process("5")
    top = shell(f"lttng show-maps --channel=my-counters --per=owner --pid={process.pid} "
                "--sort-by=value --sort-order=desc --limit=1")
    assert counts(top) == {"myapp:cache_hit:count": 15}
    assert shell("""{ lttng export-maps; echo "SELECT owner_name, ROUND(100.0 *
        SUM(CASE WHEN key LIKE '%:error:%' THEN value END) / SUM(value), 1) FROM vmap
        WHERE group_type = 'user-per-process' GROUP BY owner_id;"; } | sqlite3 :memory:
        """) == "myapp|10.0\n"


MISTAKES = [
    ("add-map-channel n", "Add `--type=user`"),
    ("add-map-channel --type=kernel --buffer-ownership=user n", "goes with `--type=user`"),
    ("add-map-channel --type=user m", "`m`"),
    ("add-map-channel --type=user n o", "unexpected argument `o`"),
    ("add-map-channel --type=user ''", "cannot be empty"),
    ("add-map-channel --type=user -s nope", "no session named `nope`"),
    ("add-map-channel --type=user --max-key-count=0", "from 1 to 16,777,216 keys, not 0"),
    ("add-map-channel --type=user --max-key-count=-1", "`-1` is not a whole number"),
    ("add-map-channel --type=user --value-type=float", "`signed-int-32` or `signed-int-64`"),
    ("add-map-channel --type=user --update-policy=x", "`per-event` or `per-rule-match`"),
    ("add-map-channel --type=user --dead-process-policy=drop", "`--buffer-ownership=process`"),
    ("show-maps --channel=nope", "`nope`"),
    ("show-maps --session=nope", "no session named `nope`"),
    ("show-maps m", "unexpected argument `m`"),
    ("show-maps --per=thread", "`channel`, `owner`, `cpu` or `part`"),
    ("show-maps --type=jul", "`user` or `kernel`"),
    ("show-maps --limit=0", "`--limit` must be at least 1"),
    ("show-maps --uid=nobody-here", "no such user"),
    ("show-maps --pid=1 --all-pids", "cannot be used together"),
    ("show-maps --uid=0 --all-uids", "cannot be used together"),
    ("show-maps --cpu-id=x", "`x` is not a whole number"),
    ("show-maps --sort-by=rate", "`key` or `value`"),
    ("export-maps --format=xml", "`csv` or `prometheus`"),
    ("export-maps -s nope", "no session named `nope`"),
    ("watch --interval=2", "its unit, from 10ms"),
    ("watch --iterations=0", "at least 1"),
    ("watch -c nope", "`nope`"),
    ("status --map-channel=nope", "no map channel `nope`"),
    ("list --map-channel=m", "needs the name of a session"),
]


def test_mistakes_name_their_cause_and_change_nothing(sillage, daemon):
    start_counting(sillage)
    before = sillage("status").stdout
    for line, cause in MISTAKES:
        done = sillage(*shlex.split(line), status=1)
        assert done.stderr.startswith("Error: ") and cause in done.stderr, line
        assert done.stdout == "", line
    assert sillage("status").stdout == before
