"""`record --filter` and `record --count`."""

from counting import ROUND, counts
from test_pthread import plain_build


def test_record_applies_a_filter_and_warns_of_a_useless_one(sillage, app):
    assert sillage.record(app("myapp"), 2, options=["-f", 'path == "/api/*"']).integers("id") == [
        1, 1]
    said = sillage("record", "--filter=stauts == 1", app("myapp"), 1).stderr
    assert "No events were recorded" in said and "no field `stauts`" in said


def test_record_count_prints_a_table_and_writes_nothing(sillage, app):
    script = f"echo out; {app('myapp')} 1000 & {app('myapp')} 1; wait; exit 7"
    done = sillage("record", "--count", "--", "sh", "-c", script, status=7)
    assert done.stdout == "out\n"
    assert list(counts(done.stderr).items()) == sorted(
        ((key, 1001 * count) for key, count in ROUND.items()), key=lambda item: -item[1])
    assert done.stderr.endswith("Counted 10,010 events from 2 processes.\n")
    done = sillage("-q", "record", "--count", "-e", "myapp:re*,*:request", "-f", "id > 0",
                   app("myapp"), 1)
    assert counts(done.stderr) == {"myapp:request": 2}
    assert sillage("record", "--count", "true").stderr.startswith("No events were counted")
    assert not (sillage.home / "lttng-traces").exists()


def test_mistakes_name_their_cause_and_run_nothing(sillage):
    for options, cause in (("--count -o trace", "`--count` and `--output`"),
                           ("--count --snapshot", "`--count` and `--snapshot`"),
                           ("-f 1 -f 2", "given twice"),
                           ("--filter=id+1", "\n       id+1\n         ^\n")):
        done = sillage("record", *options.split(), "echo", "ran", status=1)
        assert cause in done.stderr and done.stdout == ""
    assert not list(sillage.home.iterdir())


@plain_build
def test_threads_of_any_program_are_counted(sillage):
    script = "import threading as t; [t.Thread().start() for _ in range(3)]"
    done = sillage("record", "--count", "--pthread", "-e", "pthread:pthread_*", "/usr/bin/python3",
                   "-c", script)
    assert counts(done.stderr)["pthread:pthread_create"] == 3


def test_filter_keeps_the_events_that_explain_addresses(sillage, app):
    trace = sillage.record(app("myapp"), 1, options=["--context=ip", "--filter=status == 500"])
    assert trace.names.count("myapp:request") == 1
    assert "lttng_ust_statedump:bin_info" in trace.names
