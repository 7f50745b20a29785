"""D on tracepoints, in a command that the script runs."""

import re
import shutil

import pytest
from harness import APPS, PREFIX, SANITIZE, Puppet, Trace, compile_app, freeze, thaw
from script_targets import COUNT, Running, command, counts, script_of
from users import needs_root

INSTRUMENTING = APPS / "instrumenting"


def printed(script, program, *arguments):
    """What the script prints, apart from the command's own output."""
    output = script.instance.home / "printed"
    output.unlink(missing_ok=True)
    answers = script.output(program, "-o", output, *arguments)
    return output.read_text().strip(), answers


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return compile_app(tmp_path_factory.mktemp("plugin") / "libplugin.so", "-shared", "-fPIC",
                       APPS / "script/plugin.c")


def test_fields_are_arguments_by_number_and_by_name(each_engine, app):
    program = 'myapp:::request { printf("%d %s %d %s\\n", arg0, args[1], status, path); }'
    assert each_engine.output(program, *command(app("myapp"), 1)).split("\n")[:3] == [
        "0 /index.html 200 /index.html", "1 /api/users 200 /api/users",
        "2 /index.html 500 /index.html"]


def test_a_probe_is_named_after_its_class(each_engine, app):
    program = "myapp$target::: { @[strjoin(strjoin(probeprov, probefunc), probename)] = count(); }"
    assert counts(each_engine.output(program, *command(app("myapp"), 2))) == {
        "myapprequest": 6, "myappcache_hit": 6, "myappupload": 6, "myapperror": 2}


def test_counts_are_exact_under_threads_and_signals(d, app, ring_kind):
    text, fired = printed(d, "test::: { @[arg0 & 3] = count(); }",
                          *command(app("puppet"), "storm 4 200000"))
    assert int(fired) > 800000
    assert sum(counts(text).values()) == int(fired)


def test_children_are_seen_and_other_programs_are_not(each_engine, app, puppet):
    bystander = puppet()
    bystander("flood 1 100")
    text, _ = printed(each_engine, "test:::tick, test:::noise { @[pid == $target] = count(); }",
                      *command(app("puppet"), "emit 5", "fork 7", "fork 4 1"))
    assert counts(text) == {"1": 5, "0": 11}


def test_the_first_event_is_seen_even_from_a_constructor(each_engine, app):
    assert each_engine.output('host::: { printf("%s ", probename); }',
                              *command(app("script/host"))) == "early work "


def test_the_classes_of_shared_libraries_are_known_beforehand(d, sillage, plugin):
    host = compile_app(sillage.home / "host", APPS / "script/host.c", "-Wl,--no-as-needed", plugin)
    assert d.output('plugin:::ran { printf("%s %d", args[1], answer); }',
                    *command(host, plugin)) == "the plugin 42"


def test_a_program_behind_a_wrapper_is_known_beforehand(d, app):
    assert d.output('myapp:::error { printf("%d", code); }',
                    *command("sh", "-c", f"true; {app('myapp')} 1")) == "500"


def test_classes_that_appear_later_are_bound(each_engine, app, plugin):
    host = app("script/host")
    program = 'plugin:::ran { printf("%s %d", probename, arg0); }'
    words = "sh", "-c", f"{host} - {host} $PLUGIN"
    assert each_engine.output(program, "-Z", *command(*words),
                              env={"PLUGIN": str(plugin)}) == "ran 42"


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-s"], ["-Wl,-z,pack-relative-relocs"]])
def test_lttng_providers_are_read_from_the_file(d, sillage, flags):
    program = compile_app(sillage.home / "fields", f"-I{INSTRUMENTING}", *flags,
                          INSTRUMENTING / "fields.c", INSTRUMENTING / "borrower.c")
    text, _ = printed(d, 'fields:::scalars { printf("%d %d", narrow, port); }', *command(program))
    assert text == "-3 443"
    recorded = set(sillage.record(program).names)
    listed = re.findall(r"^ *\d+ +(\w+) +(\w+)$", d("-l", *command(program)).stdout, re.M)
    assert recorded <= {":".join(probe) for probe in listed}


def test_formatted_messages_are_probes(d, app):
    assert d.output("lttng_ust_tracef:::event /_msg_length < 9/ { trace(msg); }",
                    *command(app("instrumenting/messages"))).startswith("plain0.5")


@pytest.mark.skipif(bool(SANITIZE), reason="a plain program cannot take the sanitizers' runtime")
def test_thread_probes_are_preloaded_when_named(each_engine, plain):
    program = ("pthread:::pthread_start { self->started = 1; }"
               "pthread:::mutex_acquired /self->started/ { @[mutex] = count(); }")
    assert 300 in counts(each_engine.output(program, *command(plain, "locks 100"))).values()


def test_faults_leave_the_program_unharmed(each_engine, app):
    program = ("test:::tick /n == 0/ { trace(*(int *)copyin(8, 4)); }"
               "test:::tick /n == 1/ { trace(1 / (n - 1)); }"
               f"test:::tick {COUNT}")
    done = each_engine("-q", "-n", program, *command(app("puppet"), "emit 9", "descriptors"))
    assert done.stdout.split()[1:] == ["3", "9"]
    assert "invalid address (0x8)" in done.stderr and "divide-by-zero" in done.stderr


def test_a_session_records_the_same_events(d, sillage, daemon, app):
    trace = sillage.start_session(pattern="myapp:*")
    assert d.output(f"myapp::: {COUNT}", *command(app("myapp"), 3)) == "30"
    sillage("destroy")
    assert len(Trace(trace).lines) == 30


def test_stacks_have_names_after_the_program_has_ended(each_engine, app):
    program = "host:::work { @a[ustack(3)] = count(); @b[ufunc(arg0)] = count(); }"
    words = each_engine.output(program, *command(app("script/host"))).split()
    assert [word.split("+")[0] for word in words] == [
        "script-host`inner", "script-host`outer", "script-host`main", "1", "script-host`inner", "1"]


@pytest.mark.parametrize("description, hint", [
    ("myapp:::reqest", "The provider myapp has "),
    ("myap:::request", "The tracepoints' providers are myapp; -Z waits"),
])
def test_a_description_that_matches_nothing_is_explained(d, app, description, hint):
    done = d("-n", description, *command(app("myapp"), 1), status=1)
    assert "does not match any probes" in done.stderr and hint in done.stderr


def test_a_command_does_not_run_if_the_script_is_wrong(d, sillage):
    d("-n", "BEGIN { trace(nothing); }", *command("touch", "ran"), status=1)
    d("-l", "-n", "BEGIN", *command("touch", "ran"))
    assert not (sillage.home / "ran").exists()
    done = d("-n", "BEGIN", "-c", "absent", status=1)
    assert "failed to execute absent: No such file" in done.stderr


def test_a_command_outlives_a_script_that_is_killed(d, sillage, app):
    sillage.env["TMPDIR"] = str(sillage.home)
    script = Running(d, f"test:::tick {COUNT}", *command(app("puppet")))
    puppet = Puppet(script.process)
    puppet("emit 3")
    script.process.kill()
    script.process.wait()
    assert puppet("threads 2 1000") == 2000


def test_a_stopped_script_does_not_hold_its_command(d, impatient, app):
    script = Running(d, f"test:::tick {COUNT}", *command(app("puppet")))
    puppet = Puppet(script.process)
    puppet("emit 3")
    freeze(script.process)
    assert puppet("fork 5") > 0 and puppet("threads 2 1000") == 2000
    thaw(script.process)
    script.process.stdin.close()
    assert script.wait() == "1008"


@needs_root
def test_no_privileges_are_needed(machine):
    ada = script_of(machine.ada)
    (machine.base / "lib").mkdir()
    shutil.copy(PREFIX / "lib/libsillage-pthread.so", machine.base / "lib")
    host = machine.app("script/host")
    assert "script-host`inner+" in ada.output("host:::work { ustack(1); }", *command(host))
    assert ada.output(f"pthread:::pthread_create {COUNT}",
                      *command(machine.app("puppet"), "threads 3 1")) == "3\n3"
    for description in "syscall:::entry", "pid$target::main:entry", "profile-97", "sched:::sleep":
        assert "takes privileges" in ada("-n", description, *command(host), status=1).stderr
