"""The lock report, on programs with planted faults and on traces with chosen times."""

import json
import os
import random
import re
import signal

import pytest
from harness import APPS, PATIENCE, SILLAGE, run
from tracemaker import U64, TraceMaker

PLANTED, BANK = APPS / "locks/planted.c", APPS / "locks/bank.cpp"
MS = 10**6


def build(output, source, *flags, compiler="gcc"):
    run(compiler, "-O2", "-g", "-D_GNU_SOURCE", "-fomit-frame-pointer", *flags,
        "-o", output, source)
    return output


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return build(tmp_path_factory.mktemp("planted") / "planted", PLANTED)


def line_of(comment, source=PLANTED):
    lines = source.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def where(site):
    return site["function"], site["line"]


def report_of(sillage, *arguments):
    return json.loads(sillage("locks", "--format=json", *arguments).stdout)


def figures(items, *keys):
    return [tuple(item[key] for key in keys) for item in items]


def test_planted_contention_is_ranked_with_its_sites_and_stacks(sillage, planted):
    report = report_of(sillage, "-o", sillage.output, "--", planted, "contention")
    assert report_of(sillage, sillage.output) == report
    assert sorted(figures(report["locks"], "name", "acquisitions", "contentions")) == [
        ("cold", 100, 0), ("hot", 6, 3), ("warm", 2, 1)]
    waits = [lock["wait_ns"] for lock in report["locks"]]
    assert waits == sorted(waits, reverse=True) and waits[-1] == 0
    hot, = report_of(sillage, "--lock=hot", sillage.output)["locks"]
    assert min(hot["wait_ns"], hot["hold_ns"], hot["holders"][0]["blocked_ns"]) > 59 * MS
    assert where(hot["holders"][0]) == ("audit", line_of("holds"))
    assert list(map(where, hot["waiters"][0]["stack"][:2])) == [
        ("withdraw", line_of("waits")), ("serve", line_of("serves"))]

    text = sillage("locks", sillage.output).stdout
    assert re.search(rf"Held in\n.* 3  audit \(planted.c:{line_of('holds')}\)", text)
    assert "and 2 more; see --top" in sillage("locks", "--top=1", sillage.output).stdout
    folded = sillage("locks", "--format=folded", sillage.output).stdout
    assert f";helper_main;serve;withdraw;[mutex] hot {hot['wait_ns']}\n" in folded

    spans = json.loads(sillage("export", "--format=chrome", sillage.output).stdout)["traceEvents"]
    for name, count, total in [("wait hot", 3, hot["wait_ns"]), ("hold hot", 6, hot["hold_ns"])]:
        lengths = [round(span["dur"] * 1000) for span in spans if span["name"] == name]
        assert (len(lengths), sum(lengths)) == (count, total)


def test_reading_writing_and_conditions_are_apart(sillage, planted):
    report = report_of(sillage, "-o", sillage.output, "--", planted, "sides")
    assert sorted(figures(report["locks"], "name", "kind", "acquisitions", "contentions")) == [
        ("cold", "mutex", 2, 0), ("table", "read", 2, 1), ("table", "write", 1, 0)]
    assert figures(report["conditions"], "name", "waits", "signals") == [("ready", 1, 1)]
    assert min(report["conditions"][0]["wait_ns"], report["locks"][0]["wait_ns"]) > 9 * MS
    assert re.search(r"1\. table \[read\].*Held for writing in\n[^\n]* sides ",
                     sillage("locks", sillage.output).stdout, re.DOTALL)


def test_lock_without_a_symbol_is_named_by_its_origin_and_a_reused_address_is_new(sillage, planted):
    locks = {lock["name"]: lock for lock in report_of(sillage, "--", planted, "heap")["locks"]}
    one, another = (locks[f"initialised in heap (planted.c:{line_of(comment)})"]
                    for comment in ("one life", "another life"))
    assert one["address"] == another["address"]
    assert (one["acquisitions"], another["acquisitions"]) == (1, 2)
    assert f"first used in withdraw (planted.c:{line_of('waits')})" in locks


@pytest.mark.parametrize("compiler, level", [("g++", "-O2"), ("g++", "-O0"), ("clang++", "-O2")])
def test_cxx_sites_are_the_programs_own_and_demangled(sillage, compiler, level):
    bank = build(sillage.home / "bank", BANK, "-std=c++17", level, compiler=compiler)
    done = sillage("locks", "--format=json", "--", bank)
    assert done.stderr == run(bank).stdout == "3\n"
    locks = json.loads(done.stdout)["locks"]
    assert sorted(figures(locks, "name", "kind")) == [
        ("bank::ledger_lock", "mutex"), ("bank::rates_lock", "read"), ("bank::rates_lock", "write")]
    assert where(locks[0]["waiters"][0]) == ("bank::deposit(void*)", line_of("waits", BANK))
    assert locks[0]["holders"][0]["function"] == "main"


def test_inversion_has_both_sites(sillage, planted):
    (there, back), = report_of(sillage, "--", planted, "inversion")["inversions"]
    assert [(link["holds"]["name"], link["wants"]["name"]) for link in (there, back)] == [
        ("first", "second"), ("second", "first")]
    assert where(there["wants"]["site"]) == ("withdraw", line_of("waits"))
    assert where(back["holds"]["site"]) == ("inversion", line_of("takes the second"))
    assert where(back["wants"]["site"]) == ("inversion", line_of("then the first"))


@pytest.mark.parametrize("scene, lengths", [("triangle", [3]), ("harmless", [])])
def test_only_orders_that_can_deadlock_are_inversions(sillage, planted, scene, lengths):
    assert list(map(len, report_of(sillage, "--", planted, scene)["inversions"])) == lengths


def test_ctrl_c_in_a_hung_program_shows_who_waits_for_whom(sillage, planted):
    process = sillage.spawn(SILLAGE, "locks", "--", planted, "deadlock",
                            env={"TMPDIR": str(sillage.home)},
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    main, helper = process.stdout.readline().split()
    process.send_signal(signal.SIGINT)
    text = process.stdout.read()
    assert process.wait(PATIENCE) == -signal.SIGINT
    assert f"Thread {helper} waits for thread {main}\n    It holds second" in text
    assert re.search(rf"Thread {main} waits for thread {helper}\n    It holds first .*\n"
                     rf" +in deadlock \(planted.c:{line_of('is the cause')}\)\n"
                     rf"    and wants second .*\n +in deadlock \(planted.c:{line_of('hangs')}\)",
                     text)
    assert not list(sillage.home.glob("sillage-*"))


def test_every_acquisition_of_racing_threads_is_paired(sillage, planted):
    report = report_of(sillage, "--", planted, "flood", 100_000)
    hot, = report["locks"]
    assert hot["acquisitions"] == sum(site["count"] for site in hot["holders"]) == 200_000
    assert hot["contentions"] == sum(site["count"] for site in hot["waiters"])
    assert report["untimed"] == 0


def test_processes_of_a_script_are_told_apart_and_its_status_is_kept(sillage, planted):
    script = f"{planted} inversion; {planted} triangle; exit 7"
    done = sillage("locks", "--format=json", "--", "sh", "-c", script, status=7)
    firsts = [lock for lock in json.loads(done.stdout)["locks"] if lock["name"] == "first"]
    assert len({lock["pid"] for lock in firsts}) == 2


def test_rebuilt_program_lends_no_names(sillage):
    program = build(sillage.home / "planted", PLANTED)
    sillage("record", "--pthread", "-e", "other:*", "-o", sillage.output, program, "inversion")
    assert "held first" in sillage("locks", sillage.output).stdout
    build(program, PLANTED, "-O0")
    done = sillage("locks", sillage.output)
    assert f"{program} has changed since it was traced" in done.stderr
    assert "held first used in planted+0x" in done.stdout


class Script(TraceMaker):
    """Events of mutexes."""

    def __init__(self, folder):
        super().__init__(folder, context={"vpid": U64, "vtid": U64})
        self.events = {name: self.declare(f"pthread:{name}", {field: U64, "caller": U64})
                       for name, field in [("lll_lock_wait_private", "futex"),
                                           ("mutex_acquired", "mutex"), ("mutex_release", "mutex")]}

    def play(self, thread, lock=0x1000, **times):
        for name, time in zip(self.events, map(times.get, ("wait", "take", "release"))):
            if time is not None:
                self.events[name](lock, 0x2000, time=time, context=(1, thread))


def test_figures_and_histogram_are_those_of_the_trace(sillage):
    script = Script(sillage.output)
    for n in range(1, 201):
        script.play(1, wait=n * MS, take=n * MS + 1000 * n, release=n * MS + 1000 * n + 100)
    lock, = report_of(sillage, script.write())["locks"]
    assert figures([lock], "address", "wait_ns", "wait_max_ns", "hold_ns", "hold_median_ns") == [
        ("0x1000", 20_100_000, 200_000, 20_000, 100)]
    assert lock["wait_median_ns"] == pytest.approx(100_000, rel=0.01)
    assert lock["wait_p99_ns"] == pytest.approx(198_000, rel=0.01)
    text = sillage("locks", "--lock=0x1000", sillage.output).stdout
    counts = list(map(int, re.findall(r"or more +(\d+)", text)))
    assert counts == [1, 1, 2, 4, 8, 16, 33, 66, 69, 200]


def test_top_is_the_start_of_the_whole_ranking(sillage):
    script, waits = Script(sillage.output), random.Random(7).sample(range(1, 1000), 300)
    for n, wait in enumerate(waits, 1):
        script.play(1, 64 * n, wait=n * MS, take=n * MS + wait, release=n * MS + wait)
    script.write()
    for top in (0, 1, 7, 149, 150, 1000):
        locks = report_of(sillage, f"--top={top}", sillage.output)["locks"]
        assert [lock["wait_ns"] for lock in locks] == sorted(waits, reverse=True)[:top]
    done = sillage("locks", "--lock=64", sillage.output)
    assert re.findall(r"or more +(\d+)", done.stdout) == ["1", "1"]
    assert "no state dump" in done.stderr


def test_nothing_is_paired_across_a_loss(sillage):
    script = Script(sillage.output)
    script.play(1, take=0, release=10)
    script.play(1, take=20)
    script.play(2, wait=30)
    trace = script.write(lost=4)
    later = Script(sillage.home / "later")
    later.play(1, release=1000)
    later.play(2, take=1010, release=1015)
    traces = trace, later.write()
    report = report_of(sillage, *traces)
    assert figures(report["locks"], "acquisitions", "contentions", "wait_ns", "hold_ns") == [
        (3, 1, 0, 15)]
    assert (report["lost_events"], report["untimed"]) == (4, 2)
    assert "The tracer lost 4 events" in sillage("locks", *traces).stdout
    spans = json.loads(sillage("export", "--format=chrome", *traces).stdout)["traceEvents"]
    assert [span["dur"] for span in spans if "dur" in span] == [0.01, 0.005]


def test_trace_without_what_the_report_needs_is_explained(sillage):
    for name, advice in [("app:tick", "record --pthread"),
                         ("pthread:mutex_acquired", "add-context")]:
        maker = TraceMaker(sillage.home / name)
        maker.declare(name, {"mutex": U64})(1)
        assert advice in sillage("locks", maker.write(), status=1).stderr


@pytest.mark.parametrize("arguments, status, message", [
    (["--format=xml", "--", "true"], 1, "xml"),
    (["--top=many", "--", "true"], 1, "`--top`"),
    (["-o", "out", "trace"], 1, "`--output` needs a command"),
    (["--begin=1", "--", "true"], 1, "`--begin` cannot go with a command"),
    (["trace", "--", "true"], 1, "not both"),
    (["--lock=absent", "trace"], 1, "no lock is named like `absent`"),
    (["--", "./absent"], 127, "cannot run ./absent"),
    (["--", "true"], 0, "`true` used no thread and no lock"),
])
def test_wrong_request_names_its_cause(sillage, arguments, status, message):
    script = Script(sillage.output)
    script.play(1, take=0)
    script.write()
    assert message in sillage("locks", *arguments, status=status).stderr


def test_reader_that_has_gone_is_no_error(sillage, planted):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        assert not sillage("locks", "--", planted, "heap", stdout=pipe).stderr
