"""usage: sessions.py SILLAGE SETS

Checks that each SET/sessions/NAME.lttng in SETS loads, and that saving it again gives the same
elements in some order, those of LTTng's agents aside.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

AGENTS = ("jul", "log4j", "log4j2", "python")


def is_of_an_agent(element):
    if element.tag == "domain":
        return element.findtext("type", "").lower() in AGENTS
    return element.tag == "trigger" and any(
        element.find(f".//event_rule_{agent}_logging") is not None for agent in AGENTS)


def canonical(element):
    """Only the order of actions, captures and contexts means anything."""
    children = [canonical(child) for child in element if not is_of_an_agent(child)]
    if element.tag not in ("action_list", "capture_descriptors", "contexts"):
        children.sort()
    lines = [f"{element.tag}/{line}" for child in children for line in child]
    return lines or [f"{element.tag} = {(element.text or '').strip()}"]


def fault_in(sillage, file, home):
    def command(*arguments):
        return subprocess.run([sillage, *arguments], env=environment, capture_output=True,
                              text=True, timeout=60)

    environment = {**os.environ, "SILLAGE_HOME": str(home)}
    original = home / file.name
    original.write_bytes(file.read_bytes().replace(b"/home/user", bytes(home)))
    options = [] if b"<triggers" in original.read_bytes() else ["--no-triggers"]
    with subprocess.Popen([sillage, "daemon"], env=environment) as daemon:
        try:
            while command("list").returncode and daemon.poll() is None:
                time.sleep(0.01)
            results = [command("load", "-i", original),
                       command("save", "-o", home / "again", *options)]
        finally:
            daemon.terminate()
    for done in results:
        if done.returncode:
            return f"status {done.returncode}: {done.stderr}"
    [again] = (home / "again").iterdir()
    wanted, found = (canonical(ElementTree.parse(path).getroot()) for path in (original, again))
    if wanted != found:
        return f"lost {set(wanted) - set(found)}, gained {set(found) - set(wanted)}"
    return None


def main(sillage, sets):
    faults = {}
    for file in sorted(Path(sets).glob("*/sessions/*.lttng")):
        with tempfile.TemporaryDirectory() as home:
            faults[file] = fault_in(sillage, file, Path(home))
        if faults[file]:
            print(f"{file}: {faults[file]}")
    matching = list(faults.values()).count(None)
    print(f"{matching} of {len(faults)} saved sessions match")
    return 0 if matching == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
