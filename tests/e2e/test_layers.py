import re

from harness import ROOT


def test_each_folder_includes_only_those_below_it():
    layers = re.findall(r"subdir\('src/(\w+)'\)", (ROOT / "meson.build").read_text())
    assert sorted(layers) == sorted(folder.name for folder in (ROOT / "src").iterdir())
    for file in (ROOT / "src").rglob("*.[ch]"):
        own = file.relative_to(ROOT / "src").parts[0]
        for used in re.findall(r'^#include "(\w+)/', file.read_text(), re.MULTILINE):
            assert layers.index(used) <= layers.index(own), f"{file} includes {used}/"
