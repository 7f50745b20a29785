"""
The manual's examples. A page's blocks run in order, in one folder. HTML comments on the lines just
above a block say what its text does not:

    not run: WHY               only its commands and their options are checked
    not run with `TEXT`: WHY   the same, for those of its commands that have this text
    given: COMMANDS            what must have been done before
    file: NAME                 the block is saved under this name
    exits with: STATUS         of each command, in place of 0
    figures vary               the output is compared but for numbers, paths and the host's name
    output varies              there is output, but it is not compared
"""

import re
import shlex
from dataclasses import dataclass
from functools import cache

from harness import ROOT, SILLAGE, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^((?:<!--.*-->\n)*)```(\w*)\n((?s:.*?))^```$", re.M)
MARK = re.compile(r"<!-- (?:(not run|given|file|exits with): (.+)|(not run with) `(.+)`: .+"
                  r"|(figures vary|output varies)) -->")


@dataclass
class Block:
    place: str
    marks: dict
    language: str
    text: str

    @property
    def commands(self):
        """Each with the output that the page shows. Further lines of a command are indented."""
        if self.language == "console":
            return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", self.text, re.M)
        if self.language == "sh":
            return [(command, None)
                    for command in re.findall(r"^\S.*(?:\n(?: |\}|done).*)*", self.text, re.M)]
        return []

    def leaves_out(self, command):
        return "not run" in self.marks or self.marks.get("not run with", "\0") in command


def read_marks(comments):
    found = [MARK.fullmatch(line) for line in comments.splitlines()]
    assert all(found), f"an unknown mark in {comments}"
    return {mark[1] or mark[3] or mark[5]: mark[2] or mark[4] for mark in found}


def blocks_of(page):
    text = page.read_text()
    return [Block(f"{page.name}:{len(text[:found.start(2)].splitlines())}", read_marks(found[1]),
                  found[2], found[3]) for found in BLOCK.finditer(text)]


def prose_of(page):
    return BLOCK.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose_of(page), re.M)}


def calls_in(commands, program):
    """The arguments of each call of a program in some shell commands."""
    lexer = shlex.shlex(commands.replace("\\\n", ""), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    statements = [[]]
    for word in lexer:
        if word in (";", "|", "&&", "||", "&"):
            statements.append([])
        elif statements[-1] or not re.fullmatch(r"sudo|\{|\w+=.*", word):
            statements[-1].append(word)
    return [words[1:] for words in statements if words[:1] == [program]]


@cache
def command_names():
    return run(SILLAGE, "--list-commands").stdout.split()


def check_options(words):
    """Runs nothing: the help is printed, but only once the whole line is parsed."""
    start = next((at + 1 for at, word in enumerate(words) if word in command_names()), 0)
    assert run(SILLAGE, *words[:start], "--help", *words[start:]).stdout.startswith("Usage")
