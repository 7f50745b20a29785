"""One shell script, run with Debian's LTTng 2.13 and with the drop-in folder first on PATH."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import PREFIX, run
from saving import leaves, names_in, parse, settings

SCRIPT = Path(__file__).with_name("lttng_script.sh")
NOBODY = 65534

# What LTTng 2.16 has added.
NEWER = ("trace_format", "watchdog_timer_interval", "allocation_policy", "preallocation_policy",
         "data_stream_info_sets/sets", "total_memory_usage_bytes")
# Our own words, and a value that `enable-channel` makes up there.
DIFFERENT = ("error_query_result/description", "attributes/live_timer_interval")


def run_script(home, path, **identity):
    environment = {**os.environ, "HOME": str(home), "LTTNG_HOME": str(home), "PATH": path}
    environment.pop("SILLAGE_HOME", None)
    printed = run(shutil.copy(SCRIPT, home), env=environment, cwd=home, **identity).stdout
    documents = {file.name: sorted(
        (where, text.replace(str(home), "HOME")) for where, text in leaves(parse(file.read_text()))
        if not where.endswith(NEWER + DIFFERENT + ("owner_uid",))) for file in home.glob("*.xml")}
    return printed, documents


@pytest.fixture
def peer_home():
    """Root's LTTng daemon is the whole machine's, so root runs the peer as nobody."""
    with tempfile.TemporaryDirectory() as home:
        if os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
        yield Path(home)


def test_a_script_for_lttng_runs_unchanged_and_its_files_load(sillage, daemon, peer_home):
    identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    own_home = sillage.home / "drop-in"
    own_home.mkdir()
    their_output, theirs = run_script(peer_home, "/usr/bin:/bin", **identity)
    our_output, ours = run_script(own_home, f"{PREFIX}/lib/sillage/dropin/bin:/usr/bin:/bin")
    assert our_output.split() == their_output.split() == "box 1 void 0 web 0 no web".split()
    assert ours.keys() == theirs.keys()
    for name in sorted(theirs):
        assert ours[name] == theirs[name], name

    loaded = []
    for home in peer_home, own_home:
        assert sillage("load", "--force", "-i", home / "saved").stderr == ""
        loaded.append(settings(sillage).replace(str(home), "HOME"))
    assert sorted(names_in(sillage, "list")) == ["box", "void", "web"]
    assert loaded[0] == loaded[1]
