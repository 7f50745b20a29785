"""The layout of `list` and `status`, and the listing of running programs."""

import fcntl
import os
import re
import struct
import termios
import time

import pytest

STATUS = """\
◼ Recording session `web` ❬Created: DATE❭
  🞂 Trace format: CTF 2

  🞂 Domain User space ❬1 event record channel❭ ❬0 map channels❭
    🞂 Process filter: Allow all

    ✔ Event record channel `fast` ❬3 event rules❭
      🞂 Auto. memory reclaim policy: None
      🞂 Blocking timeout:            2.00 m
      🞂 Loss mode:                   Discard newest event record
      🞂 Preallocation policy:        Preallocate
      🞂 Ring buffer configuration:   8 sub-buffers of 16.00 KiB per CPU, per Unix user

      🞂 Timer periods:
        🞂 Monitor timer:  1.00 s
        🞂 Read timer:     500 µs
        🞂 Switch timer:   2.50 ms
        🞂 Watchdog timer: Inactive

      🞂 Statistics:
        🞂 Discarded event records: 0
        🞂 Memory usage:            None

      ✔ Event rule `db:*`
        🞂 Log level:                  As severe as TRACE_WARNING (4)
        🞂 Tracepoint name exclusions: `db:ping`, `db:poll*`

      ✗ Event rule `web:hit`
      ✔ Event rule `web:miss`
"""
ASCII = str.maketrans("◼🞂✔✗❬❭µ", "#>+x<>u")

# Stands for an instrumented program: maps the files that it is given, and waits.
HOLDER = """import mmap, sys
held = [mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        for file in [open(path) for path in sys.argv[1:]]]
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def web(sillage, daemon):
    sillage("create", "web", "--no-output", "--trace-format=ctf-2")
    sillage("enable-channel", "-u", "--subbuf-size=16k", "--num-subbuf=8", "--read-timer=500",
            "--switch-timer=2500", "--watchdog-timer=0", "--blocking-timeout=2m", "fast")
    sillage("enable-event", "-u", "-c", "fast", "web:miss,web:hit")
    sillage("enable-event", "-u", "-c", "fast", "db:*", "-x", "db:poll*,db:ping",
            "--loglevel=warning")
    sillage("disable-event", "-u", "-c", "fast", "web:hit")

    def listing(*arguments, **options):
        text = sillage(*arguments, **options).stdout
        return re.sub(r"\d{4}-\d\d-\d\d @ \d\d:\d\d:\d\d", "DATE", text)

    return listing


def test_status_has_lttngs_layout(web):
    assert web("status") == web("list", "web") == web("list", "web", "-u", "-c", "fast") == STATUS
    assert web("status", "--style=compact") == STATUS.replace("\n\n", "\n")


def test_listing_is_ascii_outside_utf8(web):
    for environment in {"LC_ALL": "C"}, {"LTTNG_NO_UTF_8": "1"}:
        assert web("status", env=environment) == STATUS.translate(ASCII)


def test_list_goes_only_as_deep_as_asked(web):
    lines = STATUS.splitlines(keepends=True)
    assert web("list", "web", "--domain") == "".join(lines[:5])
    assert web("list", "--domain") == "".join(lines[:2] + lines[3:4])
    web("create", "new", "--no-output", "--clock=monotonic")
    assert web("list") == ("◼ Recording session `new` ❬Created: DATE❭\n"
                           "  🞂 Clock:        Monotonic\n"
                           "  🞂 Trace format: CTF 1.8\n\n" + "".join(lines[:2]))


def test_lines_are_cut_to_the_terminal(sillage, daemon):
    def first_line(*options):
        reader, terminal = os.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 30, 0, 0))
        sillage("list", *options, stdout=terminal)
        with open(reader) as screen, open(terminal):
            return screen.readline().rstrip()

    sillage("create", "跡" * 9)
    assert first_line() == "◼ Recording session `跡跡跡跡…"
    assert first_line("--no-truncate").endswith("❭")


def field(name, shape=0, kind=0, size=4, flags=0):
    return name.encode() + struct.pack("=x4BIxI", shape, kind, size, flags, 0, 0)


def event(name, level, *fields):
    rest = struct.pack("I", level) + name.encode() + struct.pack("=xxI", len(fields))
    return struct.pack("I", len(rest) + sum(map(len, fields))) + rest + b"".join(fields)


def publish(sillage, name, *events):
    path = next(sillage.home.glob(".sillage-*")) / f"classes-{name}"
    path.write_bytes(b"".join(events))
    return path


def hold(sillage, *paths):
    holder = sillage.spawn("/usr/bin/python3", "-c", HOLDER, *paths)
    assert holder.stdout.readline() == "\n"
    return holder


def test_userspace_lists_the_events_that_each_process_maps(sillage, daemon):
    web = publish(sillage, "a", event("web:stop", 13), event(
        "web:hit", 6, field("url", shape=1), field("load", kind=2), field("id", flags=4)))
    db = publish(sillage, "b", event("db:query", 3), event("web:stop", 13))
    publish(sillage, "unmapped", event("old:gone", 3))
    elsewhere = sillage.home / web.name
    elsewhere.write_bytes(web.read_bytes())
    hold(sillage, elsewhere)
    assert sillage("list", "-u").stdout == "No instrumented program is running.\n"

    both = hold(sillage, web, db, web)
    assert sillage("list", "--userspace", "--fields").stdout == f"""\
🞂 User space tracepoints:
  🞂 Process {both.pid}: `/usr/bin/python3`
    🞂 `db:query` — Log level: TRACE_ERR (3)

    🞂 `web:hit` — Log level: TRACE_INFO (6)
      🞂 Fields:
        ┆ `id`:   Integer (no write)
        ┆ `load`: Floating point number
        ┆ `url`:  String

    🞂 `web:stop` — Log level: TRACE_DEBUG_LINE (13)
"""
    one = hold(sillage, db)
    text = sillage("list", "-u").stdout
    assert text.count("db:query") == 2 and text.count("web:hit") == 1 and "Fields" not in text
    both.stdin.close()
    both.wait()
    assert re.findall(r"Process (\d+)", sillage("list", "-u").stdout) == [str(one.pid)]


def test_damaged_descriptions_are_reported_and_hide_nothing_else(sillage, daemon):
    damaged = publish(sillage, "a", event("a:loud", 99), event("a:fine", 6))
    cut = publish(sillage, "b", event("b:fine", 6), event("b:cut", 6)[:-2])
    replaced = publish(sillage, "c", event("c:gone", 6))
    hold(sillage, damaged, cut, replaced)
    replaced.unlink()
    os.mkfifo(replaced)
    done = sillage("list", "-u")
    assert re.findall(r"`(\w:\w+)`", done.stdout) == ["a:fine", "b:fine"]
    assert all(cause in done.stderr for cause in ("level 99", "cut short", "is not a file"))


def test_daemon_removes_old_descriptions_that_nobody_maps(sillage, daemon):
    paths = [publish(sillage, name, event("a:b", 6)) for name in ("old", "mapped", "recent")]
    lock = paths[0].with_name("lock")
    for path, hours in zip([*paths, lock], (25, 25, 23, 25)):
        os.utime(path, (time.time() - hours * 3600,) * 2)
    hold(sillage, paths[1])
    daemon.terminate()
    assert daemon.wait() == 0
    sillage.start_daemon()
    assert [path.exists() for path in [*paths, lock]] == [False, True, True, True]
