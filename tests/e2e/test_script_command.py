"""`sillage script`: its options, messages and exit statuses."""

import re
import signal
import subprocess

import pytest
from harness import PATIENCE, SILLAGE
from scripting import DTRACE


def test_default_output_and_exit_status(sillage):
    done = sillage.run(DTRACE, "-n", 'BEGIN { trace("hi"); exit(3); }', "-n", "END", status=3)
    assert done.stderr == ("dtrace: description 'BEGIN ' matched 1 probe\n"
                           "dtrace: description 'END' matched 1 probe\n")
    assert re.sub(r"^ *\d+ ", "  0 ", done.stdout, flags=re.M) == (
        "CPU     ID                    FUNCTION:NAME\n"
        f"  0      1                           :BEGIN   {'hi':33}\n"
        "  0      2                             :END \n\n")


@pytest.mark.parametrize("arguments, status, message", [
    ([], 2, "nothing to do"), (["-y"], 2, "unknown option `-y`"),
    (["-q"], 1, "no probes specified"),
    (["-G", "-s", "x.d"], 1, "`--link` is not supported"),
    (["-h", "-s", "x.d"], 1, "`--header` is not supported"),
    (["-s", "x.d"], 1, "dtrace: failed to open x.d: No such file or directory"),
    (["-xcolour"], 1, "dtrace: failed to set -x colour: Invalid option name"),
    (["-xlazyload"], 1, "the option lazyload is not supported"),
    (["-xengine=steam"], 1, "engine is one of: auto user kernel"),
    (["-b", "lots"], 1, "dtrace: failed to set -b lots: Invalid value for specified option"),
    (["-p", "me", "-nBEGIN"], 1, "invalid pid: me"), (["-c", "sh 'a", "-nBEGIN"], 1, "quote"),
    (["-c", "./absent", "-nBEGIN"], 1, "No such file or directory"),
    (["-n", "dtrace:::NOON"], 1, "probe description dtrace:::NOON does not match any probes"),
    (["-xerrtags", "-n", "BEGIN\n{ x = y; }"], 1, ": [D_IDENT_UNDEF] line 2: "),
    (["-n", 'BEGIN { system("true"); }'], 1,
     "dtrace: could not enable tracing: Destructive actions not allowed"),
    (["-o", "no/file", "-nBEGIN"], 1, "failed to open output file 'no/file'"),
    (["-o", "/dev/full", "-n", "BEGIN { exit(0); }"], 1, "No space left on device")])
def test_refusals_name_their_cause(sillage, arguments, status, message):
    assert message in sillage.run(DTRACE, *arguments, status=status).stderr


@pytest.mark.parametrize("interpreter", [f"{DTRACE} -qs", f"{DTRACE} -C -q -s",
                                         f"{SILLAGE} script -q -s"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_script_runs_by_its_first_line(sillage, interpreter, newline):
    (sillage.home / "bin").symlink_to(interpreter.split()[0].rsplit("/", 1)[0])
    script = sillage.home / "greet.d"
    script.write_text(f"#!bin/{interpreter.rsplit('/', 1)[1]}\n"
                      'BEGIN { printf("%s %s %d", $$0, $$1, $2 + 1); exit(0); }\n', newline=newline)
    script.chmod(0o755)
    assert sillage.run("./greet.d", "two words", "41").stdout == "./greet.d two words 42\n"


def test_a_script_from_standard_input_may_have_a_byte_order_mark(d):
    assert d("-qs-", input="\ufeffBEGIN { trace(1); exit(0); }").stdout == "1\n"


def test_the_preprocessor_keeps_lines_and_names_files(d, sillage):
    (sillage.home / "headers").mkdir()
    (sillage.home / "headers/twice.h").write_text("#define TWICE(x) (2 * (x))\n")
    (sillage.home / "headers/bad.h").write_text("\ninline int bad = unknown;\n")
    (sillage.home / "a.d").write_text("""#!/usr/sbin/dtrace -s
        #include HEADER
        #ifndef GONE
        BEGIN { linux = TWICE(N); trace(linux); exit(0); }
        #endif""")
    options = ["-qC", "-Iheaders", "-DGONE", "-UGONE", "-s", "a.d"]
    assert d(*options, "-DHEADER=<twice.h>", "-DN=21").stdout == "42\n"
    assert "script a.d: line 4: " in d(*options, "-DHEADER=<twice.h>", status=1).stderr
    assert '"headers/bad.h", line 2: ' in d(*options, "-DHEADER=<bad.h>", status=1).stderr
    assert "Preprocessor failed" in d(*options, "-DHEADER=<none.h>", status=1).stderr
    assert "Preprocessor not found" in d(*options, "-xcpppath=./none", status=1).stderr


def test_listing(d, app):
    def names(*arguments):
        heading, *lines = d("-l", *arguments).stdout.splitlines()
        assert heading.split() == ["ID", "PROVIDER", "MODULE", "FUNCTION", "NAME"]
        return [" ".join(line.split()[1:]) for line in lines]

    own = ["dtrace BEGIN", "dtrace END", "dtrace ERROR"]
    assert names("-P", "dtrace") == names("-m", "dtrace:") == names("-f", "dtrace::") == own
    assert names("-i", "2") == names("-n", "dtrace:::END { trace(1); trace(2); }") == own[1:2]
    assert "\t\targs[0]: int64_t n\n\t\targs[1]: string text\n" in d(
        "-lvn", "test:::word", "-c", app("puppet")).stdout
    assert "failed to match dtrace:::NOON" in d("-ln", "dtrace:::NOON", status=1).stderr


def test_compiling_alone_runs_nothing(d, sillage):
    done = d("-evwn", 'dtrace:::BEGIN { system("touch made"); exit(1); }')
    assert "Identifier Names: Stable" in done.stdout and not (sillage.home / "made").exists()
    assert d("-V").stdout.startswith("sillage: Sun D 1.13 (Sillage ")


def test_unmatched_descriptions_need_z(d):
    assert d.output("absent:::probe { trace(1); } BEGIN { trace(2); exit(0); }", "-Z") == "2"


def test_output_is_appended_to_a_file(d, sillage):
    assert d.begin("trace(1);", "-o", "out") == d.begin("trace(2);", "-o", "out") == ""
    assert (sillage.home / "out").read_text() == "1\n2\n"


@pytest.mark.parametrize("command, ending", [
    ("true", "has exited"), ("sh -c 'exit 3'", "exited with status 3"),
    ('sh -c "kill -KILL \\$\\$"', "terminated by SIGKILL")])
def test_tracing_ends_with_the_command(d, command, ending):
    done = d("-n", 'END { printf("<%d>", $target); }', "-c", command)
    assert done.stderr.endswith(f"pid {re.search('<(.*)>', done.stdout)[1]} {ending}\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_fires_end_and_prints_the_aggregations(each_engine, number):
    script = each_engine.spawn("-qn", 'BEGIN { @ = sum(7); trace("ready\\n"); }',
                               "-n", 'END { trace("end"); }',
                               preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    assert script.stdout.readline() == "ready\n"
    script.send_signal(number)
    assert script.stdout.read().split() == ["end", "7"] and script.wait(PATIENCE) == 0


def test_a_reader_that_leaves_ends_the_script_quietly(d):
    script = d.spawn("-qn", 'tick-1ms { trace("line\\n"); }', stderr=subprocess.PIPE)
    assert script.stdout.readline() == "line\n"
    script.stdout.close()
    assert script.stderr.read() == "" and script.wait(PATIENCE) == 128 + signal.SIGPIPE


def test_faults_and_drops_are_reported_even_when_quiet(each_engine):
    done = each_engine("-qn", """BEGIN { trace(*(int *)0); }
                                 BEGIN { speculation(); speculation(); exit(0); }""")
    assert sorted(re.sub(r"offset \d+", "offset N", done.stderr).splitlines()) == [
        "sillage: 1 failed speculation (no speculative buffer available)",
        "sillage: error on enabled probe ID 1 (ID 1: dtrace:::BEGIN): invalid address (0x0) in "
        "action #1 at DIF offset N"]


def test_the_status_of_exit_outlives_its_record(each_engine):
    done = each_engine("-qb64", "-n", "BEGIN { trace(1); trace(2); } " * 8 +
                       "BEGIN { trace(3); trace(4); exit(7); }", status=7)
    assert "34" not in done.stdout and " drops on CPU " in done.stderr


def test_flow_is_indented_once_for_all_the_clauses_of_a_probe(d, app):
    lines = d("-F", "-n", "calls::: {} calls::: {}", "-c", app("dtrace/nested")).stdout.splitlines()
    assert lines[0].split() == ["CPU", "FUNCTION"]
    assert [line[4:].rstrip() for line in lines[1:-1]] == [
        " -> :entry", "  | :entry", "   -> :entry", "    | :entry",
        "    | :return", "   <- :return", "  | :return", " <- :return"]


@pytest.mark.parametrize("policy, kept", [("ring", 1000), ("fill", 1)])
def test_a_ring_keeps_the_last_records_and_a_fill_the_first(each_engine, app, policy, kept):
    done = each_engine("-qn", 'test:::tick { printf("<%d>", arg0); }', f"-xbufpolicy={policy}",
                       "-b4k", "-c", f"{app('puppet')} 'emit 1000 1'")
    numbers = list(map(int, re.findall(r"<(\d+)>", done.stdout)))
    assert kept in numbers and len(numbers) < 1000 and numbers == sorted(numbers)


@pytest.mark.parametrize("seed", range(4))
def test_a_program_that_writes_over_records_and_keys_cannot_crash_the_script(d, app, seed):
    done = d("-qn", """test:::tick { printf("%*s %x %k", (int)arg0 & 7, execname, arg0, ustack(2));
        trace(probename); tracemem(probename, 4, arg0); usym(arg0); setopt("aggpack");
        @a[arg0, probename, ufunc(arg0)] = stddev(arg0); @b[arg0] = lquantize(arg0, 0, 4);
        @c[arg0] = avg(arg0); } END { printa(@b, @c); }""",
             "-xswitchrate=1h", "-xaggrate=1h", "-xstrsize=16",
             "-c", f"{app('dtrace/spoiler')} {seed}", status=None)
    assert done.returncode == 0 and int(re.search(r"spoiled (\d+)", done.stderr)[1]) > 10


def test_options_change_the_environment_of_the_command(d):
    assert d.output("END {}", "-xsetenv=NEW=a=b", "-xunsetenv=TZ",
                    "-c", "sh -c 'echo $NEW.$TZ.'") == "a=b..\n"


def test_a_size_that_cannot_be_had_is_lowered_or_refused(d):
    arguments = ["-b1000t", "-qn", "BEGIN { exit(0); }"]
    assert re.fullmatch(r"sillage: buffer size lowered to \d+[kmg]\n", d(*arguments).stderr)
    assert d("-xquietresize", *arguments).stderr == ""
    assert "could not enable tracing" in d("-xbufresize=manual", *arguments, status=1).stderr
