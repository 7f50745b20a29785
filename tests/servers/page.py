"""The statements and the figures of docs/fleet.md."""

import re

import pytest
from harness import ROOT

TEXT = (ROOT / "docs/fleet.md").read_text()
SERVERS = ROOT / "build/servers"


def blocks(heading, language):
    section = TEXT.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def replaced(text, **changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


def check_sizes(measured):
    stated = {name: float(re.search(rf"^\| {name} \| ([\d.]+) \|", TEXT, re.MULTILINE)[1])
              for name in measured}
    assert measured == pytest.approx(stated, rel=0.1), measured
