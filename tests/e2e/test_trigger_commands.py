"""Adding, listing, removing and listening to triggers, and giving filters to commands."""

import json
import os
import re
import shlex
import subprocess

from harness import PATIENCE, SILLAGE, Trace, wait_until
from triggering import EVENT, add

COUNT = "--action=incr-map-value --session=s --type=user --channel=m"
USAGE = "--condition=channel-buffer-usage-ge --session=s --channel=c --domain=user"

TRIGGERS = [
    f"--name=a {EVENT} --name=myapp:* --exclude-name=myapp:a -x myapp:b --log-level=INFO.. "
    "--filter='status >= 500' --capture=path --capture='$ctx.vpid' --capture='payload[ 2 ]' "
    "--capture='$app.server:cur_user' --action=notify --rate-policy=every:10",
    "--condition event-rule-matches -t user:tracepoint -n myapp:error -l TRACE_ERR "
    "--action=stop-session s --rate-policy=once-after:3 --action rotate-session t --name=b "
    "--action=start-session --rate-policy=every:2 u",
    f"--name=c {USAGE} --threshold-ratio=0.75 --action=snapshot-session s --name=crash "
    "--max-size=1M --url=file:///snapshots --action=snapshot-session t",
    "--name=d --condition=channel-buffer-usage-le -s s -c c -d user -t 512k --action=notify",
    "--name=e --condition=session-consumed-size-ge -s s -t 100M --action=notify",
    "--name=f --condition=session-rotation-starts --session=s --action=notify",
    "--name=g --condition=session-rotation-finishes -s s "
    "--action=incr-map-value -s s -c m -t user -k rotations",
]

# Without the lines that give the owner, and those that say there are no errors.
LISTING = """\
- name: a
  condition: event rule matches
    rule: myapp:* (type: user tracepoint, filter: status >= 500, log level at least INFO, \
exclusions: myapp:a,myapp:b)
    captures:
      - path
      - $ctx.vpid
      - payload[2]
      - $app.server:cur_user
  actions:
    notify, rate policy: every 10 occurrences
- name: b
  condition: event rule matches
    rule: myapp:error (type: user tracepoint, log level is ERR)
  actions:
    stop session `s`, rate policy: once after 3 occurrences
    rotate session `t`
    start session `u`, rate policy: every 2 occurrences
- name: c
  condition: buffer usage high
    session name: s
    event record channel name: c
    domain: user space
    threshold (ratio): 0.75
  actions:
    snapshot session `s`, path: /snapshots, name: crash, max size: 1048576
    snapshot session `t`
- name: d
  condition: buffer usage low
    session name: s
    event record channel name: c
    domain: user space
    threshold (bytes): 524288
  actions:
    notify
- name: e
  condition: session consumed size
    session name: s
    threshold: 104857600 bytes
  actions:
    notify
- name: f
  condition: session rotation ongoing
    session name: s
  actions:
    notify
- name: g
  condition: session rotation completed
    session name: s
  actions:
    increment value of map `m` of session `s` (channel type: user space), key template: `rotations`
"""


def listen(sillage, *arguments):
    """Starts `listen`, and returns it once it is ready."""
    process = sillage.spawn(SILLAGE, "listen", *arguments, stderr=subprocess.PIPE)
    assert process.stderr.readline().startswith("Listening")
    return process


def lines_of(listener):
    assert listener.wait(PATIENCE) == 0
    return listener.stdout.read().splitlines()


def test_every_condition_and_action_is_listed_as_it_was_given(sillage, daemon):
    for line in reversed(TRIGGERS):
        add(sillage, line)
    listed = sillage("list-triggers").stdout
    assert re.sub(r" +(owner uid: \d+|errors: none)\n", "", listed) == LISTING


def test_trigger_is_named_listed_and_removed(sillage, daemon):
    assert add(sillage, f"{EVENT} -l .. --action=notify").stdout == "Added trigger `trigger0`.\n"
    assert sillage("list-triggers").stdout == f"""\
- name: trigger0
  owner uid: {os.geteuid()}
  condition: event rule matches
    rule: * (type: user tracepoint)
    errors: none
  actions:
    notify
      errors: none
  errors: none
"""
    assert sillage("remove-trigger", "trigger0").stdout == "Removed trigger `trigger0`.\n"
    assert sillage("list-triggers").stdout == ""


def test_only_root_acts_for_another_owner(sillage, daemon):
    done = add(sillage, f"--name=t {EVENT} --action=notify --owner-uid=54321", status=None)
    if os.geteuid():
        assert done.returncode == 1 and "root" in done.stderr
        return
    assert "owner uid: 54321" in sillage("list-triggers").stdout
    sillage("remove-trigger", "t", status=1)
    sillage("remove-trigger", "t", "--owner-uid=54321")


def test_missing_target_is_a_warning_and_failed_action_is_listed(sillage, daemon, app):
    assert re.match("Warning: .*`s`", add(sillage, f"{EVENT} {COUNT} --key=k").stderr)
    sillage("create", "empty", "--no-output")
    add(sillage, f"{EVENT} --name=myapp:error --action=start-session empty")
    sillage.run(app("myapp"), 2)
    wait_until(lambda: re.search(r"`empty`\n +errors:\n +total execution failures: 2\n"
                                 r" +last failure: .*channel", sillage("list-triggers").stdout))


def test_listen_prints_captured_values_for_people_and_for_programs(sillage, daemon, app):
    text = listen(sillage, "--limit=3")
    add(sillage, f"--name=up {EVENT} --name=myapp:upload --filter='share > 0.3' --capture=payload "
        "--capture='payload[1]' --capture=steps --capture=share --capture=nope --action=notify")
    add(sillage, f"--name=err {EVENT} --name=myapp:error --capture=code --capture=msg "
        "--action=notify")
    add(sillage, f"--name=twin {EVENT} --name=myapp:error --capture=code --capture=msg "
        "--action=notify")
    named = listen(sillage, "-fjsonl", "--limit=2", "up", "twin")
    sillage.run(app("myapp"), 1)

    assert sorted(re.sub(r"^\[[\d:.]{12}\] ", "", line) for line in lines_of(text)) == [
        r'err: event = "myapp:error", code = 500, msg = "\"é\"\n\u001b[2J"',
        r'twin: event = "myapp:error", code = 500, msg = "\"é\"\n\u001b[2J"',
        'up: event = "myapp:upload", payload = <FFD8FFE000104A46>, payload[1] = 216, '
        'steps = [-1, 2], share = 0.5, nope = unavailable']
    found = {item["trigger"]: item for item in map(json.loads, lines_of(named))}
    assert found["twin"]["captures"] == {"code": 500, "msg": '"é"\n\x1b[2J'}
    assert found["up"].pop("received_ns") > 0 and found["up"] == {
        "trigger": "up", "condition": "event-rule-matches", "event": "myapp:upload",
        "captures": {"payload": "FFD8FFE000104A46", "payload[1]": 216, "steps": [-1, 2],
                     "share": 0.5, "nope": None}}


def test_listen_hears_of_sessions_and_ends_with_the_daemon(sillage, daemon, app):
    sillage.start_session("--subbuf-size=4k", "--monitor-timer=10ms")
    add(sillage, "--condition=session-consumed-size-ge -s s -t 4k --action=notify")
    listener = listen(sillage, "--format=jsonl")
    sillage.run(app("myapp"), 100)
    heard = json.loads(listener.stdout.readline())
    assert heard["session"] == "s" and heard["consumed_size"] >= 4096
    daemon.terminate()
    assert listener.wait(PATIENCE) == 1 and "daemon" in listener.stderr.read()


def test_rule_with_a_filter_is_listed_and_applied(sillage, daemon, app):
    trace = sillage.start_session(pattern="none")
    sillage("enable-event", "-u", "-c", "c", "myapp:*", "--filter=status >= 500 || id == 0")
    assert "Filter: `status >= 500 || id == 0`" in sillage("status").stdout
    sillage.run(app("myapp"), 1)
    warned = sillage("enable-event", "-u", "-c", "c", "myapp:*", "-f", "stauts == 1").stderr
    assert re.match("Warning: .*no field `stauts`", warned)
    sillage("stop")
    assert Trace(trace).integers("id") == [0, 2]


def test_bad_filter_has_a_caret_under_its_fault_in_every_command(sillage, daemon):
    sillage("create", "s", "--no-output")
    for command, rest in ("enable-event -u -a", ""), (f"add-trigger {EVENT}", "--action=notify"):
        done = sillage(*command.split(), "--filter=id + 1 == 2", *rest.split(), status=1)
        assert done.stderr == ("Error: the arithmetic operator `+` is not supported\n"
                               "       id + 1 == 2\n"
                               "          ^\n")
    assert "Event rule" not in sillage("status").stdout


MISTAKES = [
    ("", "needs a `--condition`"),
    (EVENT, "needs an `--action`"),
    (f"--name=t {EVENT} --action=notify", "`t`"),
    (f"{EVENT} {EVENT} --action=notify", "only one `--condition`"),
    (f"--type=user {EVENT} --action=notify", "`--type` goes after"),
    (f"oops {EVENT} --action=notify", "unexpected argument `oops`"),
    ("--condition=full-moon --action=notify", "expecting `event-rule-matches`"),
    ("--condition=event-rule-matches --action=notify", "needs `--type=TYPE`"),
    *((f"--condition=event-rule-matches --type={kind} --action=notify",
       f"`--type={kind}` is not supported")
      for kind in ("python", "jul", "log4j2:logging")),
    (f"{EVENT} --name=a --name=b --action=notify", "`--name` twice"),
    (f"{EVENT} --log-level=LOUD.. --action=notify", "`LOUD` is not a log level"),
    (f"{EVENT} --capture=a+b --action=notify", "^"),
    (f"{EVENT} --location=f --action=notify", "`--location` does not go with `--type=user`"),
    ("--condition=event-rule-matches --type=kprobe --action=notify", "needs `--location"),
    ("--condition=event-rule-matches --type=uprobe --action=notify", "`kernel:uprobe`"),
    (f"{EVENT} --action=incr-map-value -s s -c m -t kernel -k k", "counted in a user map"),
    (f"{EVENT} --action=explode", "expecting `notify`"),
    (f"{EVENT} --action=notify --filter=1", "`notify` has no option `--filter`"),
    (f"{EVENT} --action=notify s", "unexpected argument `s`"),
    (f"{EVENT} --action=notify --rate-policy=every:0", "at least 1"),
    (f"{EVENT} --action=notify --rate-policy=often", "`every:COUNT` or `once-after:COUNT`"),
    (f"{EVENT} --action=stop-session --action=start-session s t", "needs the name of a session"),
    (f"{EVENT} --action=snapshot-session s --url=http://host", "is not supported"),
    (f"{EVENT} --action=snapshot-session s --url=/a --path=/b", "cannot be used together"),
    (f"{EVENT} {COUNT}", "needs `--key=TEMPLATE`"),
    (f"{EVENT} {COUNT} --key=", "cannot be empty"),
    (f"{EVENT} {COUNT} --key={{nope}}", "no placeholder `{nope}`"),
    (f"{EVENT} {COUNT} --key={{event_name", "unmatched `{`"),
    (f"{EVENT} {COUNT} --key=k --rate-policy=every:2", "no option `--rate-policy`"),
    (f"--condition=session-rotation-starts -s s {COUNT} --key={{event_name}}", "needs an event"),
    ("--condition=session-rotation-starts --action=notify", "needs `--session=SESSION`"),
    ("--condition=session-consumed-size-ge -s s --action=notify", "needs `--threshold-size"),
    (f"{USAGE} --action=notify", "`--threshold-ratio` or `--threshold-size`"),
    (f"{USAGE} -r 0.5 -t 1k --action=notify", "cannot be used together"),
    (f"{USAGE} -r 75% --action=notify", "such as 0.75"),
    (f"{USAGE} -r 1.5 --action=notify", "from 0 to 1"),
    (f"{USAGE} -r nan --action=notify", "from 0 to 1"),
    (f"{USAGE} --type=1k --action=notify", "no option `--type`"),
]

OTHER_MISTAKES = [
    ("remove-trigger nope", "`nope`"),
    ("remove-trigger", "name of the trigger is missing"),
    ("list-triggers t", "unexpected argument `t`"),
    ("listen nope", "no trigger named `nope`"),
    ("listen t", "has no `notify` action"),
    ("listen --format=xml", "`text` or `jsonl`"),
]


def test_mistakes_name_their_cause_and_change_nothing(sillage, daemon):
    add(sillage, f"--name=t {EVENT} --action=stop-session s")
    before = sillage("list-triggers").stdout
    additions = [(f"add-trigger {line}", cause) for line, cause in MISTAKES]
    for line, cause in additions + OTHER_MISTAKES:
        done = sillage(*shlex.split(line), status=1)
        assert done.stderr.startswith("Error: ") and cause in done.stderr, line
        assert done.stdout == "", line
    assert sillage("list-triggers").stdout == before
