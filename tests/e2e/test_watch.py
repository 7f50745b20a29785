"""Counters on a real terminal, which is tmux's, and their rates."""

import shlex

import pytest
from counting import cells, start_counting
from harness import PATIENCE, SILLAGE, Puppet, wait_until


class Terminal:
    """A shell in a tmux server of the test's own."""

    def __init__(self, sillage, columns, lines):
        self.sillage = sillage
        self.tmux("new-session", "-d", "-x", columns, "-y", lines, "env PS1='$ ' sh -i")
        self.shows("$")

    def tmux(self, *arguments):
        return self.sillage.run("tmux", "-u", "-f/dev/null", "-S", "tmux", *arguments).stdout

    def start(self, *arguments):
        self.press(shlex.join([str(SILLAGE), *arguments]) + '; echo "status $?"', "Enter")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def when(self, condition):
        """Returns the screen once the condition holds of it."""
        return wait_until(lambda: condition(text := self.tmux("capture-pane", "-p")) and text)

    def shows(self, *texts):
        return self.when(lambda screen: all(text in screen for text in texts))

    def lists(self, keys):
        return self.when(lambda screen: [row[0] for row in cells(screen)[1:]] == list(keys))


@pytest.fixture
def terminal(sillage):
    opened = Terminal(sillage, 80, 10)
    yield opened
    opened.tmux("kill-server")


def test_screen_follows_counters_and_obeys_keys(sillage, daemon, app, terminal):
    start_counting(sillage, keys="abcdef", pattern="myapp:error")
    terminal.start("watch", "--interval=50ms")
    terminal.shows("Nothing to show yet.")
    process = Puppet(sillage.spawn(app("myapp")))
    process("12345")
    terminal.shows("12,345", "Session `s`: 6 counters, 0 per second", "1-4 of 6 by rate")
    for keys, rows in ((["k"], "abcd"), (["Down"], "bcde"), (["End", "Down"], "cdef"),
                       (["Up"], "bcde"), (["PPage"], "abcd"), (["k"], "fedc")):
        terminal.press(*keys)
        terminal.lists(rows)
    terminal.tmux("resize-window", "-y", 20)
    terminal.lists("fedcba")
    sillage("stop")
    terminal.shows("(stopped)")
    terminal.press("q")
    assert "Per second" not in terminal.shows("status 0")


def test_terminal_is_given_back_when_the_session_ends(sillage, daemon, terminal):
    start_counting(sillage)
    terminal.start("watch", "--interval=50ms")
    terminal.shows("q quits")
    sillage("create", "other", "--no-output")
    sillage("destroy", "s")
    assert "q quits" not in terminal.shows("no session named `s`", "status 1")
    terminal.press("echo typing is seen")
    terminal.shows("$ echo typing is seen")


def test_long_keys_are_wrapped_by_show_maps_and_cut_by_watch(sillage, daemon, app, terminal):
    key = "x" + "日本語" * 16
    start_counting(sillage, keys=[key], pattern="myapp:error")
    sillage.run(app("myapp"), 1)
    terminal.start("show-maps")
    assert cells(terminal.shows("status 0"))[1:] == [[key[:28], "1", ""], [key[28:], "", ""]]
    terminal.start("watch")
    assert cells(terminal.shows("q quits"))[1][:2] == [key[:27] + "…", "1"]


def test_output_that_is_no_terminal_gets_a_table_each_interval(sillage, daemon, app):
    def next_rows():
        lines = []
        while not (line := watch.stdout.readline()).startswith("┗"):
            assert line
            lines.append(line)
        return cells("".join(lines))

    start_counting(sillage, "--buffer-ownership=process")
    sillage("add-map-channel", "--type=user", "other")
    process = Puppet(sillage.spawn(app("myapp")))
    process("1")
    watch = sillage.spawn(SILLAGE, "watch", "-i", "20ms", "--per=owner", "--all-pids", "--limit=1",
                          "--key-glob=*r*")
    assert next_rows() == [["Channel", "Owner", "Key", "Value", "Per second"],
                           ["m", f"{process.pid} myapp", "myapp:request", "3", "0"]]
    process("1")
    assert float(wait_until(lambda: (row := next_rows()[1])[3] != "3" and row)[4]) > 0
    wait_until(lambda: next_rows()[1][2:] == ["myapp:request", "6", "0"])
    watch.stdout.close()
    assert watch.wait(PATIENCE) != 0
    assert sillage("watch", "-n", "3", "-i", "10ms").stdout.count("Per second") == 3
