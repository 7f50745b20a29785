"""Rotating, clearing and regenerating the trace of a session that goes on."""

import re
import shutil
from pathlib import Path

import pytest
from flight import PATIENT, PINNED, WAITS, Reading, files_in, place_in, size_of
from harness import wait_until

DATE = r"\d{8}T\d{6}\+0000"


def rotate(sillage):
    return Path(place_in(sillage("rotate").stdout))


def archives_in(output):
    return sorted(output.glob("archives/*"), key=lambda path: int(path.name.split("-")[-1]))


def test_each_archive_stands_alone_and_destroy_archives_the_rest(sillage, daemon, puppet):
    output = sillage.start_session()
    app = puppet(*PINNED)
    app("emit 10")
    first = rotate(sillage)
    assert first.parent == output / "archives" and re.fullmatch(f"{DATE}-{DATE}-0", first.name)
    moved = shutil.move(first, sillage.home / "moved")
    empty = rotate(sillage)
    app("emit 10 10")
    app("blob 1")
    sillage("destroy")
    assert [path.name for path in output.iterdir()] == ["archives"]
    [_, last] = archives_in(output)
    assert (Reading(moved).numbers, Reading(empty).count) == (list(range(10)), 0)
    assert (Reading(last).numbers, Reading(last).count) == (list(range(10, 20)), 11)
    assert Reading(moved, output).numbers == list(range(20))


@pytest.mark.parametrize("schedule", ["--timer=5ms", "--size=50k"])
def test_every_event_is_in_exactly_one_archive(sillage, daemon, puppet, schedule):
    output = sillage.start_session(*PATIENT)
    app, fired = puppet(*PINNED, env=WAITS), 1
    app("emit 1")
    sillage("enable-rotation", schedule)
    while len(archives_in(output)) < 5:
        app(f"emit 5000 {fired}")
        fired += 5000
    sillage("destroy")
    assert Reading(output).numbers == list(range(fired))
    for archive in archives_in(output)[1:4]:
        alone = Reading(archive)
        assert not alone.count or alone.has_no_gap
        assert schedule != "--size=50k" or size_of(archive) >= 50 << 10


@pytest.mark.parametrize("options", ["--discard", "--overwrite", "--tracefile-size=8k",
                                     "--stream-chunks-num=2", "--max-disk-size=64k"])
def test_books_balance_in_archives_alone_and_together(sillage, daemon, puppet, ring_kind, options):
    output = sillage.start_session("--subbuf-size=4k", "--num-subbuf=2", options)
    app = puppet()
    app("emit 1")
    rotate(sillage)
    app.tell("storm 4 50000")
    for _ in range(3):
        rotate(sillage)
    fired = 1 + app.answer()
    sillage("destroy")
    removes = "--stream" in options or "--max" in options
    parts = [Reading(archive, lost_earlier=removes) for archive in archives_in(output)]
    whole = Reading(output, lost_earlier=removes)
    assert sum(part.count + part.lost for part in parts) == whole.count + whole.lost == fired


def test_stopped_session_is_rotated_once(sillage, daemon, puppet):
    output = sillage.start_session()
    app = puppet()
    app("emit 3")
    sillage("stop")
    assert Reading(rotate(sillage)).count == 3
    assert "nothing to archive" in sillage("rotate", status=1).stderr
    sillage("start")
    app("emit 2")
    sillage("stop")
    assert Reading(output).count == 5 and Reading(rotate(sillage)).count == 2
    sillage("destroy")
    assert len(archives_in(output)) == 2


def test_rotation_that_fails_loses_nothing(sillage, daemon, puppet):
    output = sillage.start_session()
    app = puppet(*PINNED)
    app("emit 3")
    (output / "archives").write_text("in the way")
    assert "archives is not a folder" in sillage("rotate", status=1).stderr
    sillage("enable-rotation", "--timer=1ms")
    wait_until(lambda: "cannot rotate" in sillage("status").stderr)
    sillage("disable-rotation", "--timer")
    app("emit 3 3")
    (output / "archives").unlink()
    archive = rotate(sillage)
    assert archive.name.endswith("-0") and Reading(archive).numbers == list(range(6))
    assert not sillage("status").stderr


def test_schedules_are_set_listed_and_removed(sillage, daemon):
    def refusal(*command):
        return sillage(*command, status=1).stderr

    sillage("create", "s")
    assert "never been started" in refusal("rotate")
    assert "schedule is missing" in refusal("enable-rotation")
    assert "cannot be 0" in refusal("enable-rotation", "--size=0")
    sillage("enable-rotation", "--timer=2h")
    assert "already has a rotation by timer" in refusal("enable-rotation", "--size=1G", "--timer=1")
    assert "no rotation by size" in refusal("disable-rotation", "--timer", "--size")
    sillage("enable-rotation", "--size=1M")
    assert "Every 2.00 h or when reaching 1.00 MiB" in sillage("list").stdout
    sillage("disable-rotation", "--timer", "--size")
    assert "rotation" not in sillage("list").stdout.replace(str(sillage.home), "")


def test_triggers_rotate_and_hear_of_rotations(sillage, daemon, puppet):
    output = sillage.start_session()
    sillage("add-trigger", "--condition=event-rule-matches", "--type=user", "--name=test:blob",
            "--action=rotate-session", "s")
    sillage("add-trigger", "--condition=session-rotation-finishes", "--session=s",
            "--action=stop-session", "s")
    app = puppet(*PINNED)
    app("emit 5")
    app("blob 1")
    [archive] = wait_until(lambda: archives_in(output))
    assert Reading(archive).numbers == list(range(5))
    assert "already stopped" in sillage("stop").stderr


@pytest.mark.parametrize("options", ["--discard", "--overwrite", "--stream-chunks-num=9",
                                     "--max-disk-size=128k"])
def test_clear_forgets_events_and_losses(sillage, daemon, puppet, options):
    output = sillage.start_session("--subbuf-size=4k", options)
    app = puppet(*PINNED)
    app("emit 50000")
    app("blob 5000")
    sillage("clear")
    assert Reading(output).is_newest_of(0)
    app("emit 100")
    app("blob 5000")
    said = sillage("stop")
    trace = Reading(output)
    assert (trace.numbers, trace.lost) == (list(range(100)), 1)
    assert "100 events" in said.stdout and "older" not in said.stdout
    assert re.findall(r"lost (\d+) event", said.stderr) == ["1"]


def test_clear_under_load_leaves_no_gap(sillage, daemon, puppet):
    output = sillage.start_session(*PATIENT)
    app = puppet(*PINNED, env=WAITS)
    app("flood 1 50")
    for _ in range(5):
        sillage("clear")
    wait_until(lambda: size_of(output) > 20000)
    said = sillage("stop").stdout
    trace = Reading(output)
    assert trace.has_no_gap and trace.numbers[0] > 0 and f"{trace.count:,} events" in said


def test_clear_spares_archives_and_the_files_of_others(sillage, daemon, puppet):
    output = sillage.start_session()
    app = puppet(*PINNED)
    app("emit 3")
    rotate(sillage)
    app("emit 3 3")
    sillage("stop")
    notes = [output / "notes", next(output.glob("ust/uid/*/*")) / ".notes"]
    for note in notes:
        note.write_text("mine")
    sillage("clear", "--all")
    assert Reading(output).numbers == [0, 1, 2] and set(notes) <= set(files_in(output))


@pytest.mark.parametrize("mode", ["--overwrite", "--discard"])
def test_clear_empties_the_buffers_of_a_snapshot_session(sillage, daemon, puppet, mode):
    sillage.start_session("--subbuf-size=4k", mode, create=["--snapshot"])
    app = puppet(*PINNED)
    app("emit 10000")
    sillage("clear")
    app("emit 500")
    trace = Reading(place_in(sillage("snapshot", "record").stdout))
    assert (trace.numbers, trace.lost) == (list(range(500)), 0)


def test_regenerate_writes_the_metadata_again(sillage, daemon, puppet):
    output = sillage.start_session()
    puppet(*PINNED)("emit 3")
    sillage("stop")
    [metadata] = output.rglob("metadata")
    metadata.write_text("damaged")
    sillage("regenerate", "metadata")
    assert Reading(output).numbers == [0, 1, 2]
    assert "`metadata` or `statedump`" in sillage("regenerate", status=1).stderr


def test_regenerate_dumps_the_state_again(sillage, daemon, puppet):
    output = sillage.start_session(pattern="lttng_ust_statedump:start")
    app = puppet()
    app("emit 1")
    sillage("regenerate", "statedump")
    app("emit 1")
    sillage("stop")
    assert Reading(output).count == 2
    assert "not started" in sillage("regenerate", "statedump", status=1).stderr


def test_clear_sets_counters_to_zero_and_keeps_their_keys(sillage, daemon, puppet):
    def counted():
        return re.search(r"ticks\D+(\d+)", sillage("show-maps").stdout)[1]

    sillage("create", "s", "--snapshot")
    sillage("add-map-channel", "--type=user", "m")
    sillage("add-trigger", "--condition=event-rule-matches", "--type=user", "--name=test:tick",
            "--action=incr-map-value", "--session=s", "--type=user", "--channel=m", "--key=ticks")
    sillage("start")
    app = puppet()
    app("emit 7")
    assert counted() == "7"
    sillage("clear")
    assert counted() == "0"
    app("emit 2")
    assert counted() == "2"
