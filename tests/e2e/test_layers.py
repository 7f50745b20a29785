import re

from harness import ROOT

LAYERS = re.findall(r"subdir\('src/(\w+)'\)", (ROOT / "meson.build").read_text())


def test_manual_has_the_layers_in_their_order():
    page = (ROOT / "docs/architecture.md").read_text()
    assert re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE) == LAYERS


def test_each_folder_includes_only_those_below_it():
    assert sorted(LAYERS) == sorted(folder.name for folder in (ROOT / "src").iterdir())
    for file in (ROOT / "src").rglob("*.[ch]"):
        own = file.relative_to(ROOT / "src").parts[0]
        for used in re.findall(r'^#include "(\w+)/', file.read_text(), re.MULTILINE):
            assert LAYERS.index(used) <= LAYERS.index(own), f"{file} includes {used}/"
