"""What each of D's engines has to do for itself."""

import pytest
from harness import run
from kernel_tracing import needs_kernel, needs_uprobes
from script_targets import command, counts

OURS = "pid == $target"
LOCKED = r"""
    void locked(void);
    __asm__(".globl locked; .type locked, @function;"
            "locked: lock orl $0, (%rsp); ret; .size locked, . - locked");
    void loose(void) {}
    int main(void) { locked(); loose(); }
"""


def test_a_tick_has_a_place_in_a_process_and_no_kernel_stack(each_engine):
    program = 'tick-1ms { printf("%d %d %d", arg0, arg1 != 0, stackdepth); exit(0); }'
    assert each_engine.output(program) == "0 1 0"


def test_eight_variables_fit_in_any_room(each_engine):
    program = "".join(f"BEGIN {{ a[{i}] = 1; n++; }}" for i in range(9))
    done = each_engine("-qxdynvarsize=1", "-n", program + "BEGIN { trace(n); exit(0); }")
    assert done.stdout.strip() == "8"
    assert "1 dynamic variable drop" in done.stderr


def test_the_longest_strings_are_keys_and_values(each_engine):
    statements = ('this->s = "x";' + "this->s = strjoin(this->s, this->s);" * 17 +
                  'a[this->s] = this->s; printf("%d", rindex(a[this->s], "xx"));')
    assert each_engine.begin(statements, "-xstrsize=64k") == str(65535 - 2)


def test_a_long_clause_faults_at_its_end(each_engine, tmp_path):
    script = tmp_path / "long.d"
    script.write_text("BEGIN {" + "n += 1; self->x = n; a[n] = self->x;" * 250 + "n /= arg0; }"
                      'ERROR { printf("%d %d", a[250], arg2); exit(0); }')
    assert each_engine("-q", "-s", script).stdout.strip() == "250 751"


@needs_kernel
@pytest.mark.parametrize("program, cause", [
    ("\nBEGIN { this->n = arg0;" + "this->m = this->n > 3;" * 8001 + "}",
     "line 2: the clause has 8001 conditions"),
    ("BEGIN { this->n = 1; }\n" * 4097, "`BEGIN` has 4097 clauses"),
], ids=["conditions", "clauses"])
def test_the_kernels_limits_are_told_in_terms_of_the_source(d, tmp_path, program, cause):
    (tmp_path / "large.d").write_text(program)
    assert cause in d("-xengine=kernel", "-s", tmp_path / "large.d", status=1).stderr


@needs_kernel
def test_a_kernel_stack_starts_where_the_probe_is(d, plain):
    frames = d.output(f"sched:::off-cpu /{OURS}/ {{ stack(); exit(0); }}",
                      *command(plain, "naps 1")).split()
    assert any("schedule" in frame for frame in frames[:3])
    assert not any("bpf_prog" in frame or "bpf_trace_run" in frame for frame in frames)


@needs_kernel
def test_virtual_time_stands_still_in_a_sleep(d):
    program = f"""
        syscall::clock_nanosleep:entry /{OURS}/ {{ self->ran = vtimestamp; self->at = timestamp; }}
        syscall::clock_nanosleep:return /self->at/ {{
            printf("%d %d", vtimestamp - self->ran, timestamp - self->at); }}"""
    ran, passed = map(int, d.output(program, *command("sleep", 0.2)).split())
    assert 0 < ran < passed - 100_000_000


@needs_kernel
def test_a_sample_is_in_the_kernel_or_in_the_process(d):
    program = f"""
        profile-997 /{OURS}/ {{ @[(arg0 != 0) + (arg1 != 0)] = count(); }}
        profile-997 /{OURS} && ++n >= 20/ {{ exit(0); }}"""
    assert list(counts(d.output(program, *command("sha1sum", "/dev/zero")))) == ["1"]


@needs_uprobes
def test_a_function_that_cannot_be_probed_is_left_out(d, tmp_path):
    (tmp_path / "locked.c").write_text(LOCKED)
    run("gcc", "-o", tmp_path / "locked", tmp_path / "locked.c")
    target = command(tmp_path / "locked")
    done = d("-qn", "pid$target:a.out:lo*:entry { trace(probefunc); ufunc(ucaller); }", *target)
    assert done.stdout.split() == ["loose", "locked`main"]
    assert ":locked:entry is at an instruction that the kernel cannot probe" in done.stderr
    assert "cannot probe" in d("-n", "pid$target::locked:entry", *target, status=1).stderr
