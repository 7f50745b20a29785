"""The metrics, as promtool and Prometheus read them."""

import json
import random
import socket
from contextlib import suppress
from urllib.parse import urlencode

from counting import AWKWARD_KEYS, ON_EVENT, increment, literal
from harness import PATIENCE, compile_app, run, wait_until
from page import SERVERS, blocks, check_sizes, replaced
from scraping import fetch, samples

PROMTOOL = SERVERS / "usr/bin/promtool"


def start_host(instance, port):
    script, = blocks("Prometheus", "sh")
    instance.run("sh", "-ec",
                 replaced(script, **{"10.0.0.1:9464": f"127.0.0.1:{port} --pidfile=pid"}))
    return instance


def count_awkward_keys(instance):
    actions = (increment(literal(key), "odd", "counts") for key in AWKWARD_KEYS)
    instance("add-map-channel", "--type=user", "odd")
    instance("add-trigger", *ON_EVENT, "--name=web:*", *(word for each in actions for word in each))


def ask(port, query):
    """The values by key; none until the server is ready."""
    with suppress(ConnectionError):
        response = fetch(port, "/api/v1/query?" + urlencode({"query": query}))
        if response.status == 200:
            return {row["metric"]["key"]: int(row["value"][1])
                    for row in json.loads(response.text)["data"]["result"]}
    return {}


def test_prometheus_sums_counters_over_two_daemons(host, web, free_port):
    ports = free_port(), free_port()
    config, = blocks("Prometheus", "yaml")
    query, = blocks("Prometheus", "promql")
    server, port = host("prometheus"), free_port()
    (server.home / "prometheus.yml").write_text(replaced(config, **{
        "10.0.0.1:9464": f"127.0.0.1:{ports[0]}", "10.0.0.2:9464": f"127.0.0.1:{ports[1]}",
        "15s": "500ms"}))
    process = server.spawn(SERVERS / "usr/bin/prometheus", "--config.file=prometheus.yml",
                           "--storage.tsdb.path=data", f"--web.listen-address=127.0.0.1:{port}")
    for number, count in enumerate([1000, 234]):
        instance = start_host(host(f"web{number}"), ports[number])
        count_awkward_keys(instance)
        instance.run(web, count, 1)
    expected = dict.fromkeys(["web:request", *AWKWARD_KEYS], 1234)
    wait_until(lambda: process.poll() is not None or ask(port, query) == expected)
    assert process.returncode is None


def test_promtool_accepts_every_metric(host, web, free_port):
    port = free_port()
    instance = start_host(host("web"), port)
    count_awkward_keys(instance)
    instance("create", 'a"b\\', "--output=t")
    instance("enable-event", "-u", "web:*")
    instance("add-trigger", *ON_EVENT, "--action=notify")
    instance("start")
    instance.run(web, 10, 1)
    served = fetch(port).text
    assert served.count("# TYPE") == 17
    exported = instance("export-maps", "-f", "prometheus", "-s", "counts", text=False, errors=None)
    for text in served, exported.stdout.decode():
        done = run(PROMTOOL, "check", "metrics", input=text)
        assert done.stdout + done.stderr == ""


def test_sizes_are_those_of_the_page(host, web, free_port, tmp_path):
    port = free_port()
    start_host(host("web"), port).run(web, 1000000, 1)
    line, = (line for line in fetch(port).text.splitlines(True) if "web:request" in line)

    chance, rows = random.Random(1), []
    for key in range(100):
        total = 0
        for step in range(480):
            total += round(chance.gauss(150, 150 ** 0.5))
            rows.append(f'n_total{{key="{key}"}} {total} {7200 * 240000 + 15 * step}\n')
    (tmp_path / "samples").write_text("".join(rows) + "# EOF\n")
    run(PROMTOOL, "tsdb", "create-blocks-from", "openmetrics", "samples", "blocks", cwd=tmp_path)
    stored = sum(path.stat().st_size for path in tmp_path.glob("blocks/*/chunks/*"))
    check_sizes({"Counter in a scrape": len(line), "Sample in Prometheus": stored / len(rows)})


def test_scrapes_keep_to_their_limits(host, free_port):
    """It needs no server but ours, and is here for the time that it takes."""
    port, instance = free_port(), host("web")
    instance.start_daemon(f"--metrics={port}")
    instance("create", "s", "--no-output")
    sites = "".join(f"sillage_trace(many, e{number}, n);" for number in range(64))
    (instance.home / "many.c").write_text(
        f"#include <sillage/trace.h>\nint main(void) {{ int n = 0; {sites} }}")
    for channel, keys in ("a" * 200, 4000), ("over", 1):
        actions = (increment(f"{key} {{event_name}}", channel) for key in range(keys))
        instance("add-map-channel", "--type=user", "--max-key-count=250000", channel)
        instance("add-trigger", *ON_EVENT, "--name=many:*",
                 *(word for each in actions for word in each))
    instance("start")
    instance.run(compile_app(instance.home / "many", "-O0", instance.home / "many.c"))
    text = fetch(port).text
    assert text.count("\nsillage_map_increments_total{") == 250000
    assert samples(text[-9999:], "map_omitted", "channel") == {"a" * 200: 0, "over": 1}
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as slow:
        slow.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
        assert b" 200 " in slow.recv(20)
        assert fetch(port).status == 503
    wait_until(lambda: fetch(port, method="HEAD").status == 200)
