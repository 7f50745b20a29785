"""usage: seeds.py CORPUS

Starts each fuzzer's corpus from the traces of the end-to-end tests.
"""

import sys
from pathlib import Path

import ctf_samples as ctf
from conversations import conversations
from d_programs import MISTAKES, PROGRAMS

TIMED_DATA = (ctf.packet(0, 50, ctf.tick(1, 1), ctf.tick(2, 2, compact=True), ctf.note(3, b"a"),
                         ctf.tick(4, 3, compact=True), ctf.note(5, b"b" * 20), padding=3)
              + ctf.packet(60, 90, ctf.tick(70, 4, compact=True), sequence=2, discarded=5))
FILTERS = [
    "u >= 0x3 && (i < -1 || !f) && d != 1.5e3", 's == "ab*c" || z < \'(null)\' || t != "a\\*c"',
    "(a[1] << 2 | ~u >> n) & 017 ^ q[1] == 7UL", '$ctx.procname == "f*" && $ctx.vpid /* c */ <= +f',
    "$app.a:b[2] || m.x->y[1] // c",
]


def main(corpus):
    traces = [(sample.metadata, sample.data) for sample in ctf.SAMPLES.values()]
    traces += [(ctf.TIMED_METADATA, TIMED_DATA), (ctf.TIMED_CTF2, ctf.TIMED_CTF2_DATA)]
    seeds = [("tsdl", ctf.in_packets(ctf.tsdl("u8 a;"), order)) for order in "<>"]
    seeds += [("filter", text.encode()) for text in FILTERS]
    seeds += [("dlang", case[0].encode()) for case in [*PROGRAMS.values(), *MISTAKES]]
    seeds += [("protocol", content) for content in conversations()]
    for metadata, data in traces:
        seeds.append(("json" if metadata.startswith("\x1e") else "tsdl", metadata.encode()))
        seeds.append(("decoder", metadata.encode() + b"\0" + data))
    for number, (target, content) in enumerate(seeds):
        (corpus / target).mkdir(parents=True, exist_ok=True)
        (corpus / target / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
