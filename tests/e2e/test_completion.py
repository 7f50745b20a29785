"""Presses Tab in the real shells, on a terminal."""

import os
import pty
import re

import pytest
from harness import PREFIX, SILLAGE, freeze

# Ctrl-T shows the line that is being edited between marks, and clears it.
SHELLS = {
    "bash": (["bash", "--norc", "-i"], rf"""
        XDG_DATA_DIRS='{PREFIX}/share'
        . /usr/share/bash-completion/bash_completion
        bind -x '"\C-t": printf "<<<%s>>>\n" "$READLINE_LINE"; READLINE_LINE='
    """),
    "zsh": (["zsh", "-f", "-i"], rf"""
        fpath=('{PREFIX}/share/zsh/site-functions' ${{(M)fpath:#*/(Completion|Base|Unix|Zsh)}})
        autoload -U compinit; compinit -u -D
        show() {{ print -r "<<<$BUFFER>>>"; BUFFER= }}
        zle -N show; bindkey -e; bindkey '^T' show
    """),
}

# What is typed after `sillage`, and what Tab adds to it.
CASES = [
    ("enable-ro", "tation "),
    ("-g tracing --mi xml set-s", "ession "),
    ("--no-se", "ssiond "),
    ("help regen", "erate "),
    ("enable-channel -u --subbuf-s", "ize="),
    ("record --pth", "read "),
    ("daemon --apps-s", ""),
    ("regenerate st", "atedump "),
    ("start we", "b "),
    ("start web we", ""),
    ("create we", ""),
    ("enable-event -u --session=we", "b "),
    ("enable-event -u --session we", "b "),
    ("enable-event -us we", "b "),
    ("enable-event -u we", ""),
    ("stop db:", "main "),
    ("stop odd", r"\ \$\(touch\ ran\) "),
    ("view we", "b "),
    ("view some-f", "ile "),
    ("load --input-path=some-f", "ile "),
    ("record --output=o -- sillage vers", "ion "),
    ("locks -- sillage vers", "ion "),
    ("nonsense --he", ""),
]


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_sessions_and_files(sillage, daemon, shell):
    for name in "web", "db:main", "odd $(touch ran)":
        sillage("create", name, "--no-output")
    (sillage.home / "some-file").touch()
    command, setup = SHELLS[shell]
    (sillage.home / "setup").write_text(setup)
    ours, theirs = pty.openpty()
    sillage.spawn("setsid", "--ctty", *command, stdin=theirs, stdout=theirs, stderr=theirs, env={
        "PATH": f"{SILLAGE.parent}:{os.environ['PATH']}", "HOME": str(sillage.home),
        "TERM": "dumb", "INPUTRC": "/dev/null"})
    os.close(theirs)

    with open(ours, "r+b", buffering=0) as terminal:
        def type_in(keys):
            terminal.write(keys.encode())
            seen = b""
            while not (found := re.search(b"<<<(.*)>>>", seen)):
                seen += terminal.read(4096)
            return found[1].decode()

        type_in(". ./setup; printf '<<%s>>\\n' '<ready>'\n")
        lines = [type_in(f"sillage {typed}\t\x14") for typed, _ in CASES]
    assert lines == [f"sillage {typed}{added}" for typed, added in CASES]
    assert not (sillage.home / "ran").exists()


def test_every_command_and_option_is_a_candidate(sillage):
    def candidates(*words):
        return re.findall(r"^([^\t=]+)=?\t", sillage("--complete", "--", *words).stdout, re.M)

    names = sillage("--list-commands").stdout.split()
    assert candidates("") == names
    for name in names:
        options = sillage(name, "--list-options").stdout.split()
        assert candidates(name, "-") == [option for option in options if option.startswith("--")]


def test_completion_starts_no_daemon_and_outlasts_a_stopped_one(sillage):
    assert sillage("--complete", "--", "start", "").stdout == ""
    sillage("--no-sessiond", "list", status=1)
    freeze(sillage.start_daemon())
    assert sillage("--complete", "--", "view", "", status=None).stdout == "\tfiles\n"
