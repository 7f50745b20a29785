"""The manual's examples work, and its links lead somewhere; manual.py has the pages' marks."""

import platform
import re
import shutil
import subprocess

import pytest
from harness import APPS, PREFIX, ROOT, SANITIZE, Puppet, compile_app
from kernel_tracing import needs_uprobes
from manual import PAGES, anchors_of, blocks_of, calls_in, check_options, prose_of
from test_daemon import detached  # noqa: F401

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
MAKEFILES = [ROOT / "Makefile", *ROOT.glob("tests/*/*.mk")]
DATA = "", "cmake", "json", "meson", "promql", "sql", "xml", "yaml"
# Another's process, the network, or a change to the machine.
NOT_OURS = re.compile(r"(-p |--pid=)\d|\b(net6?|tcp6?|https?)://|--(live|metrics|host)\b"
                      r"|lttng-relayd|\bmake |sudo (?!sillage )")
NO_KERNEL = needs_uprobes.kwargs["reason"]
SHELL = f"""set -eu -o pipefail
sudo() {{ "$@"; }}
pidof() {{ echo "$MYAPP"; }}
cc() {{ gcc -Wall -Werror {f'-fsanitize={SANITIZE}' if SANITIZE else ''} "$@"; }}
"""


@pytest.fixture(scope="module")
def programs(app, tmp_path_factory):
    return {"shop": compile_app(tmp_path_factory.mktemp("shop") / "shop", ROOT / "examples/shop.c"),
            "myapp": app("myapp"), "server": app("manual/server")}


class Reader:
    """Types examples into a shell, in a folder that has the programs which they name."""

    def __init__(self, sillage, programs):
        self.sillage, self.home = sillage, sillage.home
        for name, program in programs.items():
            shutil.copy(program, self.home / name)
        shutil.copy(ROOT / "examples/shop.c", self.home)
        (self.home / "examples").symlink_to(ROOT / "examples")
        sillage.env.update(HOME=str(self.home), PATH=f"{PREFIX}/bin:{sillage.env['PATH']}",
                           PKG_CONFIG_PATH=f"{PREFIX}/lib/pkgconfig",
                           ASAN_OPTIONS="verify_asan_link_order=0")

    def with_our_paths(self, text):
        text = re.sub(r'(?<=[ ="])/(tmp|srv|dev/shm)/', rf"{self.home}/\1/", text)
        return text.replace("/usr/local", str(PREFIX))

    def type(self, command, status=0):
        """Returns all that it prints. Its input gives ./myapp one round."""
        assert not NOT_OURS.search(command), f"{command} has to be marked as not run"
        if "pidof" in command and "MYAPP" not in self.sillage.env:
            running = Puppet(self.sillage.spawn("./myapp"))
            running("1")
            self.sillage.env["MYAPP"] = str(running.pid)
        done = self.sillage.run("bash", "-c", SHELL + self.with_our_paths(command), input="1\n",
                                stderr=subprocess.STDOUT, status=None)
        assert done.returncode == status, f"{command}\n{done.stdout}"
        return done.stdout

    def compile_fragment(self, text):
        (self.home / "fragment.c").write_text(f"void fragment(void)\n{{\n{text}}}\n")
        compile_app(self.home / "fragment.o", "-c", "-include", APPS / "manual/scope.h",
                    self.home / "fragment.c", link=False)

    def follow(self, block):
        if re.search(r"(enable-event|add-trigger).*( -k|--kernel|=kernel)", block.text):
            assert "track --kernel" in block.text, f"{block.place} would trace the whole machine"
        if "given" in block.marks:
            self.type(block.marks["given"])
        if "file" in block.marks:
            (self.home / block.marks["file"]).write_text(self.with_our_paths(block.text))
        elif block.language == "c":
            self.compile_fragment(block.text)
        elif block.language == "d":
            (self.home / "example.d").write_text(block.text)
            self.type("sillage script -e -s example.d -c ./shop")
        for command, shown in block.commands:
            if not block.leaves_out(command):
                printed = self.type(command, int(block.marks.get("exits with", 0)))
                if shown is not None:
                    compare(printed, shown, block)


def without_figures(text):
    text = re.sub(r" /\S+", " /", text.replace(f" {platform.node()} ", " web1 "))
    return re.sub(r"[\d?][\d?,.]*( (B|[KM]iB|[num]?s)\b)?", "0", text).split()


def compare(printed, shown, block):
    if "output varies" in block.marks:
        assert bool(printed) == bool(shown), block.place
    elif "figures vary" in block.marks:
        assert without_figures(printed) == without_figures(shown), f"{block.place}\n{printed}"
    else:
        assert printed.strip("\n") == shown.strip("\n"), f"{block.place}\n{printed}"


@pytest.mark.parametrize("page", filter(blocks_of, PAGES), ids=lambda page: page.stem)
def test_examples_run(detached, programs, page):  # noqa: F811
    reader = Reader(detached, programs)
    skipped = []
    for block in blocks_of(page):
        if NO_KERNEL and any("sudo " in command and not block.leaves_out(command)
                             for command, _ in block.commands):
            skipped.append(block.place)
        elif "not run" not in block.marks:
            reader.follow(block)
    if skipped:
        pytest.skip(f"all ran but {', '.join(skipped)}: {NO_KERNEL}")


@each_page
def test_no_example_escapes(page):
    assert "```" not in prose_of(page) and "<!--" not in prose_of(page)
    blocks = blocks_of(page)
    commands = " ".join(command for block in blocks for command, _ in block.commands)
    for block in blocks:
        assert block.commands or block.language in ("c", "d", *DATA), block.place
        assert block.language or not re.search(r"(?m)^(\$|sudo|sillage) ", block.text), block.place
        assert block.marks.get("file", "") in commands, block.place
        assert block.marks.get("not run with", "") in block.text, block.place


@each_page
def test_commands_that_do_not_run_exist_with_their_options(page):
    makefiles = "".join(path.read_text() for path in MAKEFILES)
    left_out = [line for block in blocks_of(page) for command, _ in block.commands
                if block.leaves_out(command) for line in re.split(r"\n +(?=sillage )", command)]
    quoted = re.findall(r"`((?:sudo )?(?:sillage|make) (?![A-Z])[^`]*)`", prose_of(page))
    for command in {*left_out, *quoted}:
        for words in calls_in(command, "sillage"):
            if not re.search(r"\b(COMMAND|GROUP)\b", command):
                check_options(words)
        for words in calls_in(command, "make"):
            for target in (word for word in words if "=" not in word):
                assert re.search(rf"^{target}:", makefiles, re.M), command


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_readme_lists_every_page():
    table = PAGES[0].read_text().split("\n## Manual\n")[1]
    assert sorted(re.findall(r"\(docs/(.*?)\)", table)) == [page.name for page in PAGES[1:]]
