"""`save` and `load`."""

import json
import resource
from random import Random

import pytest
from harness import Trace
from saving import (AWKWARD, ON_EVENT, clear_daemon, configure_at_random, counting,
                    make_counting_session, names_in, parse, settings)

pytestmark = pytest.mark.usefixtures("daemon")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def counters(sillage):
    rows = json.loads(sillage("export-maps", "--format=json").stdout)
    return {row["key"]: row["value"] for row in rows if row["value"]}


@pytest.mark.parametrize("seed", range(16))
def test_any_configuration_comes_back_the_same(sillage, seed):
    configure_at_random(sillage, Random(seed))
    before = settings(sillage)
    sillage("save", "-o", "first")
    clear_daemon(sillage)
    sillage("load", "-i", "first")
    sillage("save", "-o", "second")
    assert settings(sillage) == before
    assert contents(sillage.home / "second") == contents(sillage.home / "first")


def test_a_started_session_records_and_counts_once_loaded(sillage, puppet):
    make_counting_session(sillage)
    sillage("start")
    saved = sillage.home / ".lttng/sessions/s.lttng"
    assert sillage("save").stdout == f"Saved {saved}\n"
    clear_daemon(sillage)
    assert sillage("load", "s").stdout == "Loaded session `s`.\n"
    puppet("taskset", "-c", "0")("emit 3")
    assert counters(sillage) == {"test:tick": 3}
    sillage("stop")
    assert Trace(sillage.home / "trace-s").integers("n") == [0, 1, 2]


def test_keys_stay_text(sillage):
    sillage("create", "s")
    sillage("add-trigger", *ON_EVENT, *(word for key in AWKWARD for word in counting(key)))
    before = settings(sillage)
    sillage("save", "-o", ".")
    root = parse((sillage.home / "s.lttng").read_text())
    assert [key.text for key in root.iter("key_template")] == AWKWARD
    clear_daemon(sillage)
    sillage("load", "-i", "s.lttng")
    assert settings(sillage) == before


@pytest.mark.parametrize("text", ["\x1b[2J", "caf\udce9"])
def test_text_that_xml_cannot_hold_is_refused(sillage, text):
    sillage("create", "fine")
    sillage("create", "s", f"--output={text}")
    assert "XML cannot hold the path" in sillage("save", "-o", "saved", status=86).stderr
    assert not list(sillage.home.glob("saved/*"))


def test_overwriting_takes_force(sillage):
    sillage("create", "s")
    sillage("save", "-o", "saved")
    before = contents(sillage.home / "saved")
    sillage("enable-event", "-u", "-a")
    sillage("create", "other")
    assert "`--force`" in sillage("save", "-o", "saved", status=85).stderr
    assert contents(sillage.home / "saved") == before
    sillage("save", "--force", "s", "-o", "saved")
    assert b"channel0" in contents(sillage.home / "saved")["s.lttng"]


def test_a_save_that_runs_out_of_room_changes_no_file(sillage):
    sillage("create", "big")
    sillage("create", "small")
    sillage("save", "-o", "saved")
    before = contents(sillage.home / "saved")
    sillage("enable-event", "-u", "-s", "big", ",".join(f"p:e{n}" for n in range(100)))
    sillage("enable-event", "-u", "-s", "small", "-a")
    done = sillage("save", "-f", "-o", "saved", status=86, restore_signals=False,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert "big.lttng: File too large" in done.stderr
    assert contents(sillage.home / "saved") == before


def test_triggers_can_be_left_out_on_either_side(sillage):
    make_counting_session(sillage)
    sillage("save", "-o", "with")
    sillage("save", "-o", "without", "--no-triggers")
    clear_daemon(sillage)
    for options, triggers in ((["without"], []), (["with", "--no-triggers"], []),
                              (["with"], ["count"]), (["with"], ["count"])):
        sillage("load", "--force", "-i", *options)
        assert names_in(sillage, "list-triggers") == triggers


def test_a_trigger_that_differs_fails_the_whole_load(sillage):
    make_counting_session(sillage)
    sillage("add-trigger", "--name=another", *ON_EVENT, "--action=notify")
    sillage("save")
    clear_daemon(sillage)
    sillage("add-trigger", "--name=count", *ON_EVENT, "--action=notify")
    before = settings(sillage)
    assert "already a trigger named `count`" in sillage("load", status=1).stderr
    assert settings(sillage) == before


@pytest.mark.parametrize("old, new, cause", [
    ("trace-z", "file/trace", "Not a directory"),
    ("trace-z", "trace-s", "already writes to"),
    ("<subbuffer_count>4", "<subbuffer_count>4096", "over half of the"),
])
def test_a_late_failure_leaves_running_sessions_alone(sillage, puppet, old, new, cause):
    make_counting_session(sillage)
    sillage("start")
    sillage("create", "z", "--output=trace-z")
    channel_count = 1000 if "subbuffer" in old else 1
    sillage("enable-channel", "-u", ",".join(f"c{n}" for n in range(channel_count)))
    sillage("add-trigger", "--name=new", *ON_EVENT, "--action=notify")
    sillage("save", "-o", ".")
    sillage("destroy")
    sillage("remove-trigger", "new")
    sillage("set-session", "s")
    (sillage.home / "file").touch()
    saved = sillage.home / "z.lttng"
    saved.write_text(saved.read_text().replace(old, new))
    app = puppet("taskset", "-c", "0")
    app("emit 2")
    before = settings(sillage)
    assert cause in sillage("load", "--force", "-i", ".", status=1).stderr
    assert settings(sillage) == before
    app("emit 1 2")
    assert counters(sillage) == {"test:tick": 3}
    sillage("stop")
    assert Trace(sillage.home / "trace-s").integers("n") == [0, 1, 2]


def test_force_replaces_a_session_and_warns_of_its_trace(sillage, puppet):
    make_counting_session(sillage)
    sillage("start")
    sillage("save")
    app = puppet("taskset", "-c", "0")
    app("emit 2")
    assert "`--force`" in sillage("load", status=28).stderr
    assert "replaces the trace in" in sillage("load", "--force").stderr
    app("emit 1 2")
    assert counters(sillage) == {"test:tick": 1}
    sillage("destroy")
    assert Trace(sillage.home / "trace-s").integers("n") == [2]


def test_a_new_name_retargets_the_triggers(sillage, puppet):
    make_counting_session(sillage)
    sillage("add-trigger", "--name=turn", "--condition=session-rotation-starts", "--session=s",
            "--action=stop-session", "s", "--action=start-session", "other")
    before = settings(sillage)
    sillage("save")
    clear_daemon(sillage)
    sillage("load", "s", "--override-name=t", "--override-url=file://elsewhere")
    assert settings(sillage) == before.replace("`s`", "`t`").replace("name: s\n", "name: t\n") \
        .replace("trace-s", "elsewhere")
    sillage("start")
    puppet("taskset", "-c", "0")("emit 2")
    assert counters(sillage) == {"test:tick": 2}


def test_sessions_never_share_a_folder(sillage):
    sillage("create", "a", "--output=out")
    sillage("create", "b", "--snapshot")
    sillage("save")
    assert f"{sillage.home}/out-copy" in sillage("load", "a", "--override-name=copy").stderr
    sillage("load", "--force", "--override-url=all")
    assert f"`{sillage.home}/all/a`" in sillage("list", "a").stdout
    assert f": {sillage.home}/all/b" in sillage("snapshot", "list-output", "-s", "b").stdout


def test_a_session_is_found_in_any_file_and_only_its_file_matters(sillage):
    make_counting_session(sillage)
    sillage("save", "-o", "saved")
    clear_daemon(sillage)
    (sillage.home / "saved/notes.txt").write_text("not XML")
    (sillage.home / "saved/a.lttng").write_text("not XML")
    assert "saved/a.lttng:1: " in sillage("load", "-i", "saved", status=87).stderr
    sillage("load", "s", "-i", "saved")
    (sillage.home / "saved/s.lttng").rename(sillage.home / "saved/a.lttng")
    sillage("load", "s", "-f", "-i", "saved")
    assert names_in(sillage, "list") == ["s"]


@pytest.mark.parametrize("command, status, cause", [
    ("save nope", 23, "no session named `nope`"),
    ("save s --all", 1, "unexpected argument `s`"),
    ("save -o s.lttng", 86, "is not a folder"),
    ("load nope", 89, "no session named `nope` is saved in"),
    ("load nope -i s.lttng", 89, "no session named `nope` is saved in s.lttng"),
    ("load -i nowhere", 89, "nowhere: No such file"),
    ("load -i s.lttng --override-name=t", 1, "needs the name of the session"),
    ("load s -i . --override-name=a/b", 1, "cannot hold `/`"),
    ("load s -i . -f --override-url=http://localhost", 1, "only `file://`"),
])
def test_mistakes_name_their_cause(sillage, command, status, cause):
    sillage("create", "s")
    sillage("save", "-o", ".")
    before = settings(sillage)
    assert cause in sillage(*command.split(), status=status).stderr
    assert settings(sillage) == before
