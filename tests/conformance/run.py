"""usage: run.py SILLAGE SETS

Checks that `sillage view` prints what babeltrace2 prints, with TZ=UTC, for each trace in SETS:

    SET/FORMAT/NAME     against SET/expected/FORMAT/NAME.txt.gz
    SET/traces/NAME     against SET/traces/NAME.txt, or else the installed babeltrace2
"""

import gzip
import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

LINE = re.compile(rb"(\[[^]]*\] )?(\(\+[^)]*\) )?(.*)", re.DOTALL)


def output_of(*command):
    return subprocess.run(command, env={**os.environ, "TZ": "UTC"}, capture_output=True,
                          timeout=300, check=True).stdout


def cases(sets):
    for text in sorted(sets.glob("*/expected/*/*.txt.gz")):
        trace = text.parents[2] / text.parent.name / text.name.removesuffix(".txt.gz")
        yield trace, gzip.decompress(text.read_bytes())
    for trace in sorted(path for path in sets.glob("*/traces/*") if path.is_dir()):
        text = trace.with_name(f"{trace.name}.txt")
        yield trace, text.read_bytes() if text.exists() else output_of("babeltrace2", trace)


def canonical(text):
    """The lines, with events of equal time sorted: streams may give those in any order."""
    lines = []
    parts = (LINE.fullmatch(line).groups(b"") for line in text.split(b"\n"))
    for time, group in itertools.groupby(parts, key=lambda part: part[0]):
        _, deltas, events = zip(*group)
        lines += [time + delta + event
                  for delta, event in zip(deltas, sorted(events) if time else events)]
    return lines


def fault_in(sillage, trace, expected):
    try:
        printed = output_of(sillage, "view", trace)
    except subprocess.CalledProcessError as failure:
        return f"status {failure.returncode}: {failure.stderr.decode(errors='replace')}"
    pairs = itertools.zip_longest(canonical(expected), canonical(printed))
    for number, (wanted, found) in enumerate(pairs, 1):
        if wanted != found:
            return f"line {number}\n  expected {wanted}\n  printed  {found}"
    return None


def main(sillage, sets):
    faults = {trace: fault_in(sillage, trace, expected) for trace, expected in cases(Path(sets))}
    for trace, fault in faults.items():
        if fault:
            print(f"{trace}: {fault}")
    matching = list(faults.values()).count(None)
    print(f"{matching} of {len(faults)} traces match")
    return 0 if faults and matching == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
