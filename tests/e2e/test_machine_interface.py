"""`--mi xml` and `--mi json`."""

import json
import os
import shlex

import pytest
from saving import AWKWARD, ON_EVENT, counting, leaves, make_counting_session, parse

pytestmark = pytest.mark.usefixtures("daemon")

SESSION = "sessions/session"
DOMAIN = f"{SESSION}/domains/domain"
CHANNEL = f"{DOMAIN}/channels/channel"
RESULT = "rotation_schedule_results/rotation_schedule_result/rotation_schedule"
ACTION = "trigger/action/action_list/action"
SNAPSHOT = "snapshot_action/output"

# Commands in turn, each with the texts at some paths under <output>.
STORY = [
    ("version", {"version/major": "2", "version/minor": "16"}),
    ("list", {SESSION: ""}),
    ("create s --output=t --trace-format=ctf-2",
     {"session/path": "HOME/t", "session/trace_format": "CTF_2", "session/enabled": "false"}),
    ("enable-channel -u c,d --subbuf-size=5000 --overwrite",
     {"channels/channel/name": "c d", "channels/channel/attributes/subbuffer_size": "8192 8192"}),
    ("disable-channel -u d", {"channels/channel/enabled": "false"}),
    ("enable-channel -u d", {"channels/channel/attributes/overwrite_mode": "OVERWRITE"}),
    ("enable-event -u -c c test:*,x* -x x1 --loglevel=DEBUG -f n<9",
     {"events/event/loglevel": "TRACE_DEBUG TRACE_DEBUG", "events/event/success": "true true"}),
    ("disable-event -u -c c x*", {"channel/name": "c", "channel/events/event/name": "x*"}),
    ("add-context -u -t vpid,perf:thread:cs",
     {"contexts/context/type": "VPID", "contexts/context/perf/config": "3"}),
    ("add-context --list", {"contexts/context[type='NET_NS']/symbol": "net_ns"}),
    ("track -u --vuid=USER --vgid=root,77",
     {".//vuid/type/id": "USER", ".//vgid/type/name": "root"}),
    ("track -u --vgid --all", {".//vgid/type/all": "true"}),
    ("untrack -u --vuid=7", {".//vuid/type/id": "7"}),
    ("enable-rotation --timer=1h --size=1G",
     {f"{RESULT}/periodic/time_us": "3600000000", f"{RESULT}/size_threshold/bytes": "1073741824"}),
    ("disable-rotation --timer", {f"{RESULT}/*/*": "3600000000"}),
    ("add-map-channel --type=user m", {"*": ""}),
    (f"add-trigger --name=t {' '.join(ON_EVENT + counting())}",
     {"trigger/owner_uid": "USER", f"{ACTION}/*/key_template": "{event_name}"}),
    ("start", {f"{SESSION}/enabled": "true"}),
    ("emit 3", None),
    ("show-maps --non-init-values",
     {".//row/key": "test:tick", ".//row/value": "3",
      "show-maps/per_channel_map_table/map_groups/*/type": "user-per-user shared"}),
    ("show-maps --per=cpu --cpu-id=0 --key=test:tick",
     {".//per_part_map_table/part_id": "0", ".//per_owner_map_table/rows/row/value": "0"}),
    ("export-maps --format=csv", {}),
    ("list s", {f"{CHANNEL}/events/event/enabled": "true false", f"{DOMAIN}/type": "UST",
                f"{CHANNEL}/events/event/filter_expression": "n<9 n<9",
                f"{DOMAIN}/map_channels/*/max_key_count": "4096", ".//vuid/type/id": "USER"}),
    ("list s --domain", {f"{DOMAIN}/buffer_type": "PER_UID", CHANNEL: ""}),
    ("status --channel=d", {f"{CHANNEL}/name": "d", f"{DOMAIN}/map_channels": ""}),
    ("list -u --fields", {".//event[name='test:tick']/event_fields/*/type": "INTEGER"}),
    ("list-triggers", {f"triggers/{ACTION}/error_query_results/*/*/value": "0"}),
    ("regenerate statedump", {"regenerate_action/name": "statedump"}),
    ("rotate", {"rotation/state": "COMPLETED"}),
    ("stop", {f"{SESSION}/enabled": "false"}),
    ("clear", {f"{SESSION}/name": "s"}),
    ("save s -f -o saved", {"save/session/name": "s", "save/path": "saved"}),
    ("remove-trigger t", {f"{ACTION}/*/channel_name": "m"}),
    ("load s -i saved --override-name=z --override-url=u", {"load/overrides/*": "z u"}),
    ("remove-trigger t", {f"{ACTION}/*/session_name": "z"}),
    ("create n --snapshot", {"session/snapshot_mode": "1"}),
    ("snapshot del-output 1", {f"{SNAPSHOT}/snapshot/*": "1 n"}),
    ("snapshot add-output -n x -m 1M p", {f"{SNAPSHOT}/snapshot/*": "2 x HOME/p n 1048576"}),
    ("snapshot list-output", {f"{SNAPSHOT}/session/snapshots/snapshot/ctrl_url": "HOME/p"}),
    ("enable-event -u -a", {"events/event/name": "*"}),
    ("start", {f"{SESSION}/name": "n"}),
    ("snapshot record q", {"snapshot_action/name": "record", f"{SNAPSHOT}/*/*": "HOME/q"}),
    ("set-session z", {f"{SESSION}/name": "z"}),
    ("destroy --all", {f"{SESSION}/name": "n z s"}),
]


def tell_story(sillage, app, syntax):
    """Yields each command's document, and what is expected of it."""
    def fill(text):
        return text.replace("HOME", str(sillage.home)).replace("USER", str(os.geteuid()))

    for command, expected in STORY:
        if expected is None:
            app(command)
        else:
            yield (sillage("--mi", syntax, *shlex.split(fill(command))).stdout,
                   {path: fill(texts) for path, texts in expected.items()})


def json_values(value):
    if isinstance(value, dict):
        value = [value[key] for key in value if key not in ("schemaVersion", "has_overflow")]
    if isinstance(value, list):
        return [text for item in value for text in json_values(item)]
    return [value if isinstance(value, str) else json.dumps(value)]


def test_every_command_reports_and_both_syntaxes_agree(sillage, puppet):
    app = puppet("taskset", "-c", "0")
    app("emit 1")
    reports = []
    for text, expected in tell_story(sillage, app, "xml"):
        root = parse(text)
        found = {path: " ".join(element.text or "?" for element in root.findall(f"output/{path}"))
                 for path in expected}
        assert found == expected
        is_listing = root.findtext("name") in ("list", "list-trigger", "version")
        assert root.findtext("success") == (None if is_listing else "true")
        reports.append([text for path, text in leaves(root) if text])

    def steady(texts):
        return [text for text in texts if text and "/archives/" not in text]

    for (text, _), report in zip(tell_story(sillage, app, "JSON"), reports, strict=True):
        assert steady(json_values(json.loads(text))) == steady(report)


def test_json_has_arrays_numbers_and_booleans(sillage, puppet):
    def output(*command):
        return json.loads(sillage("--mi=json", *command).stdout)["output"]

    assert output("list") == {"sessions": []}
    make_counting_session(sillage)
    sillage("start")
    puppet()("emit 2")
    [session] = output("status")["sessions"]
    [channel] = session["domains"][0]["channels"]
    assert (session["enabled"], channel["attributes"]["subbuffer_count"]) == (True, 4)
    assert channel["events"] == [{"name": "test:*", "type": "TRACEPOINT", "enabled": True,
                                  "filter_expression": "n >= 0", "exclusions": []}]
    [table] = output("show-maps", "--non-init-values")["show-maps"]
    assert table["per_channel_map_table"]["rows"] == [
        {"key": "test:tick", "value": 2, "has_overflow": False}]
    assert output("export-maps") == {"export-maps": {"output": sillage("export-maps").stdout}}


def test_losses_are_reported(sillage, puppet):
    sillage.start_session("--subbuf-size=4k", "--num-subbuf=2", "--read-timer=1h", pattern="test:*")
    puppet("taskset", "-c", "0")("emit 5000")
    warning = sillage("stop").stderr
    lost = int(parse(sillage("--mi=xml", "status").stdout).findtext(".//discarded_events"))
    assert lost > 0 and f"{lost:,}" in warning


@pytest.mark.parametrize("command, status, output", [
    ("start nope", 1, {"sessions": []}), ("list nope", 1, {}), ("rotate nope", 1, {}),
    ("snapshot record -s nope", 1, {"snapshot_action": {"name": "record", "output": {}}}),
    ("save nope", 23, {"save": {"session": {"name": "nope"}, "path": ""}}),
])
def test_a_failure_is_a_whole_document_too(sillage, command, status, output):
    done = sillage("--mi=json", *command.split(), status=status)
    assert "no session named `nope`" in done.stderr
    assert json.loads(done.stdout) == {"schemaVersion": "4.3", "name": command.split()[0],
                                       "output": output, "success": False}
    text = sillage("--mi=xml", *command.split(), status=status).stdout
    assert parse(text).findtext("success") == "false"


def test_users_text_stays_text(sillage):
    keys = [*AWKWARD, "\x1b[2J"]
    sillage("create", "s", "--output=caf\udce9")
    sillage("add-trigger", *ON_EVENT, *(word for key in keys for word in counting(key)))
    root = parse(sillage("--mi=xml", "list-triggers").stdout)
    assert [key.text for key in root.iter("key_template")] == [*AWKWARD, "\ufffd[2J"]
    [trigger] = json.loads(sillage("--mi=json", "list-triggers").stdout)["output"]["triggers"]
    assert [action["action_increment_map_value"]["key_template"]
            for action in trigger["action"]["action_list"]] == keys
    for syntax in "xml", "json":
        assert "/caf\ufffd" in sillage("--mi", syntax, "list").stdout


def test_commands_without_a_document_say_so(sillage):
    assert "not supported by `stats`" in sillage("--mi=xml", "stats", ".", status=1).stderr
    done = sillage("--mi=xml", "help")
    assert "does not apply" in done.stderr and done.stdout.startswith("Usage")
