"""How long `load` takes for a session with many triggers.

Debian's LTTng saves no triggers, so the peer is the only way that it has: a command for each.
"""

import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Iterator

from report import Row, medians
from tracers import Tracer, output_of

RUNS = 5
COUNTS = (1000, 10_000, 100_000)
# Ten times the triggers may take this many times as long.
LINEAR = 13

TRIGGER = """<trigger><name>t{n}</name>
<condition><condition_event_rule_matches><event_rule><event_rule_user_tracepoint>
<name_pattern>bench:e{n}</name_pattern><filter_expression>status == {n}</filter_expression>
</event_rule_user_tracepoint></event_rule></condition_event_rule_matches></condition>
<action><action_list><action><action_increment_map_value>
<session_name>bench</session_name><channel_type>user</channel_type><channel_name>m</channel_name>
<key_template>{{event_name}}</key_template>
</action_increment_map_value></action></action_list></action></trigger>
"""
FILE = """<sessions><session><name>bench</name><started>true</started>
<domains><domain><type>UST</type><map_channels><map_channel><name>m</name></map_channel>
</map_channels></domain></domains></session><triggers>{triggers}</triggers></sessions>
"""


def load_ms(sillage: Path, file: Path, count: int) -> float:
    """Each run has a daemon of its own, in which none of the triggers exists yet."""
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "SILLAGE_HOME": home}
        with subprocess.Popen([sillage, "daemon", f"--pidfile={home}/pid"],
                              env=environment) as daemon:
            try:
                while not Path(home, "pid").exists() and daemon.poll() is None:
                    time.sleep(0.01)
                start = time.perf_counter()
                output_of(sillage, "load", "-i", file, env=environment)
                elapsed = time.perf_counter() - start
                loaded = output_of(sillage, "list-triggers", env=environment).count("- name: ")
            finally:
                daemon.terminate()
    if loaded != count:
        raise SystemExit(f"sillage loaded {loaded} triggers of {count}")
    return elapsed * 1000


def add_one_by_one_ms(peer: Tracer, count: int) -> float:
    start = time.perf_counter()
    for n in range(count):
        peer.control("add-trigger", f"--name=t{n}", "--condition=event-rule-matches", "--type=user",
                     f"--name=bench:e{n}", f"--filter=status == {n}", "--action=notify")
    elapsed = time.perf_counter() - start
    for n in range(count):
        peer.control("remove-trigger", f"t{n}")
    return elapsed * 1000


def measure(tracers: list[Tracer], scratch: Path) -> Iterator[Row]:
    ours, peer = tracers
    trials = []
    for count in COUNTS:
        file = scratch / f"triggers-{count}.lttng"
        file.write_text(FILE.format(triggers="".join(TRIGGER.format(n=n) for n in range(count))))
        trials.append(partial(load_ms, ours.client, file, count))
    times = medians(RUNS, *trials)
    yield Row(f"load {COUNTS[0]:,} triggers (LTTng: add each, once)", "ms", times[0],
              add_one_by_one_ms(peer, COUNTS[0]), "under 1 s", times[0] < 1000)
    for count, elapsed, before in zip(COUNTS[1:], times[1:], times):
        yield Row(f"load {count:,} triggers", "ms", elapsed,
                  target=f"at most {LINEAR} times the last", met=elapsed <= LINEAR * before)
