"""The commands that configure sessions: what they do, and how they refuse."""

import re
import shlex

import pytest
from harness import PREFIX, SILLAGE


def rules(sillage, *arguments):
    """Each rule of the current session, after `+` if it is enabled and `x` if not."""
    text = sillage("status", *arguments, env={"LC_ALL": "C"}).stdout
    return [mark + pattern for mark, pattern in re.findall(r"(.) Event rule `(.*)`", text)]


def states(sillage):
    """Whether each session is started."""
    found = re.findall(r"^(.) Recording session `(.*)`", sillage("list").stdout, re.M)
    return {name: mark == "●" for mark, name in found}


def output_of(sillage):
    return re.search(r"Output: +`(.*)`", sillage("status").stdout)[1]


MISTAKES = [
    ("frobnicate", 2, "`frobnicate` is not a command"),
    ("--frob list", 1, "unknown option `--frob`"),
    ("--mi yaml list", 1, "expecting `xml` or `json`"),
    ("-q -v list", 1, "`--quiet` and `--verbose`"),
    ("create s", 1, "already a session named `s`"),
    ("create a/b", 1, "cannot hold `/`"),
    ("create ''", 1, "cannot be empty"),
    ("create t u", 1, "unexpected argument `u`"),
    ("create t --trace-format=ctf-3", 1, "expecting `ctf-1.8` or `ctf-2`"),
    ("create t --clock=wall", 1, "expecting `auto` or `monotonic`"),
    ("create t --output", 1, "`--output` needs a value"),
    ("create t --output=", 1, "cannot be empty"),
    ("create t --output=x --no-output", 1, "cannot be used together"),
    ("create t --output=./trace-s/", 1, "session `s` already writes to"),
    ("create t --output=.sillagerc/x", 1, ".sillagerc"),
    ("create t --output=.sillagerc", 1, "is not a folder"),
    ("create t --live=0", 1, "the delay of `--live` cannot be 0"),
    ("create t --set-url=http://localhost", 1, "`http://localhost` is not supported"),
    ("enable-channel d", 1, "`--userspace`"),
    ("enable-channel -u", 1, "name of the channel is missing"),
    ("enable-channel -k -u d", 1, "cannot be used together"),
    ("enable-channel -k --buffers-pid d", 1, "`--buffers-pid` is not supported for the kernel"),
    ("enable-channel -u --buffers-global d", 1, "is not supported for user space"),
    ("enable-channel -k --blocking-timeout=1s d", 1, "the kernel cannot wait"),
    ("enable-channel -k --buffer-allocation=per-channel d", 1, "one buffer for all CPUs"),
    ("enable-channel -k --subbuf-size=256M d", 1, "at most 448"),
    ("enable-event -u --syscall read", 1, "`--syscall` goes with `--kernel`"),
    ("enable-event -k --syscall --tracepoint read", 1, "cannot be used together"),
    ("enable-event -k --loglevel=INFO sched_switch", 1, "cannot have a log level"),
    ("enable-event -k -a -x sched_switch", 1, "cannot have exclusions"),
    ("enable-event -k --probe=f+x p", 1, "not a place in the kernel"),
    ("enable-event -k --probe=f -a", 1, "takes a name"),
    ("enable-event -k --probe=f p*", 1, "it is a pattern"),
    ("enable-event -k --userspace-probe=sdt:/bin/sh::b p", 1, "not a place in a program"),
    ("enable-event -k --userspace-probe=no-such-program:f p", 1, "cannot find no-such-program"),
    ("disable-event -u --syscall read", 1, "`--syscall` goes with `--kernel`"),
    ("list --syscall", 1, "`--syscall` goes with `--kernel`"),
    ("enable-channel -u c", 4, "already enabled"),
    ("enable-channel -u d,c", 4, "already enabled"),
    ("enable-channel -u --overwrite c", 4, "with other settings"),
    ("enable-channel -u d,d", 1, "named twice"),
    ("enable-channel -u d,.e", 1, "begin with a dot"),
    ("enable-channel -u ../d", 1, "cannot hold `/`"),
    ("enable-channel -u metadata", 1, "`metadata` cannot be"),
    (f"enable-channel -u {'d' * 225}", 1, "at most 224 bytes"),
    ("enable-channel -u -s nope d", 1, "no session named `nope`"),
    ("enable-channel -u --subbuf-size=abc d", 1, "`--subbuf-size`: `abc` is not a size"),
    ("enable-channel -u --subbuf-size=0 d", 1, "not 0"),
    ("enable-channel -u --subbuf-size=1G d", 1, "limit of 2.00 GiB"),
    ("enable-channel -u --num-subbuf=-1 d", 1, "`-1` is not a whole number"),
    ("enable-channel -u --num-subbuf=1 --overwrite d", 1, "at least 2 sub-buffers"),
    ("enable-channel -u --overwrite --blocking-timeout=inf d", 1, "never waits"),
    ("enable-channel -u --blocking-timeout=18446744073709551615 d", 1, "is at most"),
    ("enable-channel -u --switch-timer=9999h d", 1, "switch timer is at most"),
    ("enable-channel -u --buffer-ownership=system d", 1, "=system` is not supported"),
    ("enable-channel -u --output=tape d", 1, "expecting `mmap`"),
    ("disable-channel -u c,nope", 4, "no channel named `nope`"),
    ("enable-event -u b:b", 1, "--channel=c"),
    ("enable-event -u -c c", 1, "`--all`"),
    ("enable-event -u -c c b:b c:c", 1, "quote any `*`"),
    ("enable-event -u -c c b:b,,c:c", 1, "empty name"),
    ("enable-event -u -c c b:b,a:a", 1, "`a:a` is already enabled"),
    ("enable-event -u -c new b:b,b:b", 1, "`b:b` is already enabled"),
    ("enable-event -u -c a/b b:b", 1, "cannot hold `/`"),
    ("enable-event -u -c c b:b --loglevel=LOUD", 1, "`LOUD` is not a log level"),
    ("enable-event -u -c c b:*,b:b --exclude=b:c", 1, "nothing can be excluded from `b:b`"),
    ("enable-event --python -a", 1, "`--python` is not supported"),
    ("disable-event -u -c c a:a,nope", 1, "has no rule `nope`"),
    ("disable-event -u -c nope -a", 1, "no channel named `nope`"),
    ("start nope", 1, "no session named `nope`"),
    ("stop --glob", 1, "needs a pattern"),
    ("destroy nope", 1, "no session named `nope`"),
    ("destroy --all s", 1, "unexpected argument `s`"),
    ("set-session nope", 1, "no session named `nope`"),
    ("list nope", 1, "no session named `nope`"),
    ("list --frob", 2, "unknown option `--frob`"),
    ("list s --channel=nope", 1, "no channel named `nope`"),
    ("status s", 2, "unexpected argument `s`"),
    ("status --style=loud", 1, "expecting `breathe` or `compact`"),
    ("reclaim-memory", 1, "`reclaim-memory` is not supported"),
    ("daemon --kmod-probes=sched", 1, "`--kmod-probes` is not supported"),
]


def test_mistakes_name_their_cause_and_change_nothing(sillage, daemon):
    def everything():
        return sillage("list").stdout, sillage("status").stdout, sorted(sillage.home.iterdir())

    sillage.start_session(pattern="a:a")
    before = everything()
    for line, status, cause in MISTAKES:
        done = sillage(*shlex.split(line), status=status)
        assert done.stderr.startswith("Error: ") and cause in done.stderr, line
        assert done.stdout == "", line
    assert everything() == before


def test_commands_say_when_there_is_no_daemon_or_current_session(sillage):
    assert "no current session" in sillage("start", status=3).stderr
    assert "no current session" in sillage("enable-event", "-u", "-a", status=1).stderr
    assert "no daemon is running" in sillage("stop", "s", status=3).stderr
    assert "no daemon is running" in sillage("list", status=1).stderr
    assert "--no-sessiond" in sillage("--no-sessiond", "create", status=1).stderr
    assert list(sillage.home.iterdir()) == []


def test_default_names_and_folders_never_collide(sillage, daemon):
    outputs = set()
    for _ in range(3):
        sillage("create")
        outputs.add(output_of(sillage))
        sillage("create", "s")
        outputs.add(output_of(sillage))
        sillage("enable-event", "-u", "-a")
        sillage("start")
        sillage("destroy")
    assert len(outputs) == 6 and len(states(sillage)) == 3
    folder = re.escape(f"{sillage.home}/lttng-traces/")
    assert all(re.fullmatch(folder + r"(auto|s)-\d{8}-\d{6}(-\d)?", path) for path in outputs)


def test_output_is_relative_to_the_caller(sillage, daemon):
    (sillage.home / "here").mkdir()
    sillage("create", "a", "-o", "../there/./a/", cwd=sillage.home / "here")
    assert output_of(sillage) == f"{sillage.home}/there/a"
    sillage("create", "b", f"--set-url=file://{sillage.home}/b")
    assert output_of(sillage) == f"{sillage.home}/b"
    sillage("create", "c", "--no-output")
    assert "Output" not in sillage("status").stdout


def test_longest_name_still_gets_a_default_folder(sillage, daemon):
    sillage("create", "n" * 255)
    sillage("enable-event", "-u", "-a", "-c", "c" * 224)
    sillage("start")
    assert sillage("destroy").stderr == ""


def test_current_session_follows_create_set_session_and_destroy(sillage, daemon):
    sillage("create", "a")
    sillage("create", "b")
    sillage("create", "c")
    assert "session `c`" in sillage("status").stdout
    sillage("set-session", "a")
    sillage("destroy", "b")
    assert "session `a`" in sillage("status").stdout
    sillage("destroy")
    assert "no current session" in sillage("status", status=1).stderr
    assert states(sillage) == {"c": False}


def test_current_session_may_be_edited_by_hand(sillage, daemon):
    sillage("create", "my session")
    settings = sillage.home / ".sillagerc"
    settings.write_bytes(b"\xef\xbb\xbfsession = my session \r\n\r\n# session=old\r\n")
    assert "session `my session`" in sillage("status").stdout
    settings.write_text("session=a\nsession=b\n")
    assert "names two current sessions" in sillage("status", status=1).stderr


def test_session_that_cannot_become_current_is_not_created(sillage, daemon):
    (sillage.home / ".sillagerc").mkdir()
    assert "current session" in sillage("create", "s", "--no-output", status=1).stderr
    assert states(sillage) == {}


def test_start_stop_and_destroy_take_a_glob_or_all(sillage, daemon):
    for name in "web-1", "web-2", "db":
        sillage("create", name, "--no-output")
        assert "has no channel" in sillage("start", status=1).stderr
        sillage("enable-event", "-u", "-a")
    sillage("start", "--glob", "web-*")
    assert states(sillage) == {"web-1": True, "web-2": True, "db": False}
    assert "Warning: session `web-1` is already started" in sillage("start", "web-1").stderr
    assert "Warning: session `db` is already stopped" in sillage("stop", "--all").stderr
    assert not any(states(sillage).values())
    sillage("destroy", "-g", "*b", "--no-wait")
    assert list(states(sillage)) == ["web-2", "web-1"]
    sillage("destroy", "--all")
    assert states(sillage) == {}


def test_rules_are_disabled_by_pattern_and_enabled_again_in_place(sillage, daemon):
    sillage("create", "s")
    sillage("enable-event", "-u", "a:*, b:b")
    sillage("enable-event", "-u", "a:*", "-x", "a:y,a:x")
    sillage("disable-event", "-u", "a:*")
    assert rules(sillage) == ["xa:*", "xa:*", "+b:b"]
    sillage("enable-event", "-u", "a:*", "-x", "a:x", "-x", "a:y")
    assert sorted(rules(sillage)) == ["+a:*", "+b:b", "xa:*"]
    sillage("disable-event", "-u", "--all-events")
    assert rules(sillage) == ["xa:*", "xa:*", "xb:b"]


def test_thousands_of_rules_go_in_one_command(sillage, daemon):
    patterns = [f"a:e{i:05}" for i in range(10000)]
    sillage("create", "s")
    sillage("enable-event", "-u", ",".join(patterns))
    sillage("disable-event", "-u", ",".join(patterns[1:]))
    assert rules(sillage) == ["+" + patterns[0]] + ["x" + name for name in patterns[1:]]


def test_channel_keeps_its_settings_while_disabled(sillage, daemon):
    sillage.start_session("--subbuf-size=8k")
    enabled = sillage("status").stdout
    sillage("disable-channel", "-u", "c")
    assert "✗ Event record channel `c`" in sillage("status").stdout
    sillage("enable-channel", "-u", "c")
    assert sillage("status").stdout == enabled


def test_sizes_are_rounded_up_with_a_warning(sillage, daemon):
    sillage("create", "s")
    done = sillage("enable-channel", "-u", "--subbuf-size=5000", "--num-subbuf=3", "c")
    assert "from 5,000 to 8,192" in done.stderr and "from 3 to 4" in done.stderr
    assert "4 sub-buffers of 8.00 KiB" in sillage("status").stdout


def test_options_that_spell_our_behaviour_are_accepted(sillage, daemon):
    sillage("create", "s", "--trace-format=default")
    done = sillage("enable-channel", "-u", "--buffers-uid", "--output=mmap", "--discard",
                   "--buffer-ownership=user", "--buffer-allocation=per-cpu",
                   "--buffer-preallocation=preallocate", "--auto-reclaim-memory=off",
                   "--blocking-timeout=inf", "c")
    assert "LTTNG_UST_ALLOW_BLOCKING" in done.stdout and done.stderr == ""


def test_quiet_leaves_only_the_exit_status(sillage, daemon):
    for status in 0, 1:
        done = sillage("--quiet", "create", "s", status=status)
        assert done.stdout + done.stderr == ""


def test_control_characters_are_shown_and_not_obeyed(sillage, daemon):
    text = sillage("create", "s", "-o", "a\x1b[2J\x9b").stdout + sillage("status").stdout
    text += sillage("start", "a\x1b[2J\x9b", status=1).stderr
    assert text.count(r"a\x1b[2J\x9b") == 3


def test_every_command_has_help_with_each_of_its_options(sillage):
    overview = sillage("help").stdout
    assert overview == sillage("--help").stdout
    for name in sillage("--list-commands").stdout.split():
        text = sillage("help", name).stdout
        assert f"\n  {name} " in overview and text.startswith(f"Usage: sillage {name}")
        assert text == sillage(name, "--help").stdout
        assert all(option in text for option in sillage(name, "--list-options").stdout.split())


@pytest.mark.parametrize("command", ["version", "help"])
def test_failed_write_to_standard_output_is_an_error(sillage, command):
    with open("/dev/full", "w") as full:
        assert "No space left on device" in sillage(command, stdout=full, status=1).stderr


def test_program_answers_to_lttng_names(sillage):
    dropin = PREFIX / "lib/sillage/dropin/bin"
    assert (dropin / "lttng").resolve() == SILLAGE.resolve()
    assert sillage.run(dropin / "lttng", "--version").stdout == sillage("version").stdout
    assert sillage.run(dropin / "lttng-sessiond", "-h").stdout == sillage("help", "daemon").stdout
