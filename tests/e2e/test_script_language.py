"""The D language: what programs compute, on each engine, and what is refused."""

import random
import re

import pytest
from d_programs import MISTAKES, PROGRAMS
from harness import compile_app, run

END = "\nBEGIN { exit(0); }"
TYPES = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]
EDGES = [0, 1, 2, 7, 127, 128, 255, 32767, 65535, 2**31 - 1, 2**31, 2**32 - 1,
         2**63 - 1, 2**63, 2**64 - 1]


def test_programs_print_what_c_would_compute(each_engine):
    printed = {name: each_engine.output(program + END) for name, (program, _) in PROGRAMS.items()}
    assert printed == {name: expected for name, (_, expected) in PROGRAMS.items()}


def expression(chance, depth):
    """Defined in C, once signed arithmetic wraps. D keeps 64 bits of an int that overflows."""
    if not depth:
        return chance.choice([f"v{chance.randrange(len(TYPES))}", hex(chance.choice(EDGES)),
                              str(chance.randrange(99))])
    left, right = expression(chance, depth - 1), expression(chance, chance.randrange(depth))
    return chance.choice([
        f"(({chance.choice(TYPES[:6])})({left} {chance.choice('+-*')} {right}))",
        f"(({chance.choice(TYPES[5:])}){left} {chance.choice('+-*')} {right})",
        f"({left} {chance.choice('&|^')} {right})",
        f"({left} {chance.choice(['<', '<=', '>', '>=', '==', '!=', '&&', '||'])} {right})",
        f"(({chance.choice(TYPES[:6])})({left} << ({right} & 31)))",
        f"({left} >> ({right} & 31))",
        f"({left} {chance.choice('/%')} (({right} & ~1) | 2))",
        f"({chance.choice(['(int)-', '-(long)', '~', '!'])}{left})",
        f"(({chance.choice(TYPES)}){left})",
        f"({expression(chance, 0)} ? {left} : {right})",
    ])


def test_integer_arithmetic_is_that_of_gcc(each_engine, tmp_path):
    chance = random.Random(9)
    declarations = "".join(f"{type} v{number};\n" for number, type in enumerate(TYPES))
    statements = [f"v{number} = {hex(chance.getrandbits(64))};" for number in range(len(TYPES))]
    for _ in range(400):
        value = expression(chance, 4)
        statements.append(f'printf("%lld %d\\n", (long long){value}, (int)sizeof({value} + 0));')
        variable = f"v{chance.randrange(len(TYPES))}"
        statements.append(f"{variable} {chance.choice('+-^')}= {expression(chance, 1)};")
    source = tmp_path / "oracle.c"
    source.write_text(f"#include <stdint.h>\n#include <stdio.h>\n{declarations}"
                      f"int main(void) {{ {' '.join(statements)} }}")
    compile_app(tmp_path / "oracle", source, "-w", "-fwrapv", "-fno-sanitize=all", link=False)
    script = tmp_path / "script.d"
    script.write_text(declarations + "".join(f"BEGIN {{ {' '.join(statements[at:at + 40])} }}\n"
                                             for at in range(0, len(statements), 40)) + END)
    assert each_engine("-qs", script).stdout.split() == run(tmp_path / "oracle").stdout.split()


HEADERS = """errno fcntl pthread signal stddef stdint stdio stdlib string time unistd netinet/in
    netinet/tcp sys/epoll sys/resource sys/socket sys/stat sys/time sys/un linux/perf_event"""
MEASURES = """sizeof(struct epoll_event); offsetof(struct epoll_event, data); sizeof(struct stat);
    offsetof(struct stat, st_mtim); sizeof(struct sockaddr_in6); sizeof(pthread_mutex_t);
    sizeof(struct tcp_info); sizeof(struct perf_event_attr); sizeof(struct rusage); sizeof(FILE);
    sizeof(siginfo_t); sizeof(struct cmsghdr); EPOLLET; S_IFDIR"""


def test_system_headers_have_the_layouts_that_gcc_gives_them(d, tmp_path):
    includes = "".join(f"#include <{header}.h>\n" for header in HEADERS.split())
    statements = " ".join(f'printf("%ld ", (long)({size}));' for size in MEASURES.split(";"))
    (tmp_path / "oracle.c").write_text(f"{includes}int main(void) {{ {statements} }}")
    compile_app(tmp_path / "oracle", tmp_path / "oracle.c", link=False)
    program = f"{includes}BEGIN {{ {statements} exit(0); }}"
    assert d.output(program, "-C") == run(tmp_path / "oracle").stdout


def test_floats_are_cast_to_integers_and_a_field_may_be_named_id(d, tmp_path):
    numbers = [0.0, 0.99, -1.5, 1.0, 123456.75, -2.0**40, 1e30, -1e-30]
    (tmp_path / "app.c").write_text(f"""#include <sillage/trace.h>
        int main(void) {{
            double all[] = {{ {str(numbers)[1:-1]} }};
            for (int id = 0; id < {len(numbers)}; id++)
                sillage_trace(app, real, id, (wide, all[id]), (narrow, (float)all[id]));
        }}""")
    compile_app(tmp_path / "app", tmp_path / "app.c")
    said = d.output('app:::real { printf("%d %d %d,", id, (long)wide, (long)narrow); }',
                    "-c", tmp_path / "app")
    wholes = [min(int(number), 2**63 - 1) for number in numbers]
    assert said == "".join(f"{at} {whole} {whole}," for at, whole in enumerate(wholes))


def test_a_fault_ends_its_clause_and_every_branch_of_it(each_engine):
    done = each_engine("-qn", """
        int a[2];
        BEGIN { n = 2; if (n) { a[n] = 1; printf("then"); } else { printf("else"); }
                printf("after"); }
        BEGIN { *(char *)probename = 0; printf("written"); }
        BEGIN { this->x = 0; ((long *)alloca(8))[1] = 1; printf("overrun"); }
        ERROR { printf("%d ", arg4); }""" + END)
    assert done.stdout.split() == ["3", "1", "1"]


def test_mistakes_are_refused_with_their_tag_and_cause(d):
    for program, tag, cause in MISTAKES:
        said = d("-xerrtags", "-en", program, status=1).stderr
        assert f"[{tag}]" in said and cause in said, program


def test_an_error_names_its_line(d, tmp_path):
    script = tmp_path / "script.d"
    script.write_text("#!/bin/dtrace -s\n/* 2\n 3 */\nBEGIN\n{\n\tx = 1 +\n\t\tnothing;\n}\n")
    assert "line 7: " in d("-s", script, status=1).stderr


@pytest.mark.parametrize("save", [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: text.replace("\n", " \t\n\n  ").replace("=8", " = 8"),
], ids=["byte_order_mark", "crlf", "cr", "spacing"])
def test_a_script_runs_however_it_was_saved(d, tmp_path, save):
    script = tmp_path / "script.d"
    script.write_bytes(save('#pragma D option quiet\n#pragma D option strsize=8 /* short */\n'
                            '// a comment\nBEGIN\n/1/\n{\n'
                            '\tprintf("%s", "été long");\n\texit(0);\n}\n').encode())
    assert d("-s", script).stdout.strip() == "été l"


def test_macro_arguments_are_numbers_names_or_strings(d):
    statements = 'x = 5; printf("%d %d %s %s", $1, $2, $$1, $3);'
    assert d.begin(statements, "--", "-0x10", "x", "a b") == "-16 5 -0x10 a b"


DOUBLING = "inline int i0 = pid;\n" + "".join(f"inline int i{n + 1} = i{n} + i{n};\n"
                                              for n in range(60))
TOO_MUCH = {
    "parentheses": ("BEGIN { x = " + "(" * 100000 + "1; }", "nests more than 512"),
    "operators": ("BEGIN { x = " + "pid + " * 100000 + "1; }", "nests more than 512"),
    "branches": ("BEGIN { " + "if (1) " * 100000 + "x = 1; }", "nests more than 512"),
    "pointers": ("int " + "*" * 100000 + "p; BEGIN {}", "nests more than 512"),
    "structures": ("struct {" * 100000, "nests more than 512"),
    "inlines": (DOUBLING + "BEGIN { trace(i60); }", "too large"),
    "statements": ("BEGIN { " + "x++; " * 9000 + "}", "more than 131072 instructions"),
    "memory": ("char a[60000000], b[60000000]; BEGIN { a[0] = b[0]; }",
               "global variables take more than"),
    "text": ("BEGIN {}" + " " * (4 << 20), "4 MiB"),
}


@pytest.mark.parametrize("kind", TOO_MUCH)
def test_a_program_past_a_limit_is_refused(d, tmp_path, kind):
    program, cause = TOO_MUCH[kind]
    (tmp_path / "script.d").write_text(program)
    assert re.search(cause, d("-s", tmp_path / "script.d", status=1).stderr)


def test_a_program_at_the_limits_runs(each_engine, tmp_path):
    """Every kind of branch, in a clause as long as one can be, is what troubles a verifier most."""
    tests = " || ".join(f"n == {value}" for value in range(400))
    statement = 'n += (n & 1 ? strlen("ab") : 1) + (n > 5 && n < 9); '
    (tmp_path / "script.d").write_text(
        f"BEGIN {{ n = 399; }} BEGIN /{tests}/ {{ {statement * 1000} trace(n); }}" + END)
    assert each_engine("-qs", tmp_path / "script.d").stdout.strip() == "2399"
