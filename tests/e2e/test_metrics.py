"""`export-maps --format=prometheus` and `daemon --metrics`. tests/servers has the real server."""

import json
import re
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
from counting import AWKWARD_KEYS, ON_EVENT, ROUND, increment, literal, start_counting
from harness import PATIENCE, ROOT, Puppet, Trace, freeze, thaw, wait_until
from scraping import fetch, samples
from users import GROUP, needs_root

COUNTS = "map_increments_total"


@pytest.fixture
def served(sillage, free_port):
    """A daemon with the `port` of its metrics, which must end cleanly."""
    port = free_port()
    daemon = sillage.start_daemon(f"--metrics={port}")
    daemon.port = port
    yield daemon
    thaw(daemon)
    daemon.terminate()
    assert daemon.wait(PATIENCE) == 0


def exported(sillage):
    return sillage("export-maps", "--format=prometheus", text=False, errors=None).stdout.decode()


def listeners(process):
    """Its listening TCP sockets, as the kernel spells their addresses."""
    own = {path.resolve().name for path in Path(f"/proc/{process.pid}/fd").iterdir()}
    rows = [line.split() for table in ("tcp", "tcp6") if Path("/proc/net", table).exists()
            for line in Path("/proc/net", table).read_text().splitlines()]
    return [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]


def test_export_and_server_give_the_same_sums(sillage, served, app):
    assert fetch(served.port).text == ""
    start_counting(sillage)
    for _ in range(2):
        sillage.run(app("myapp"), "5")
    response = fetch(served.port)
    assert response.getheader("Content-Type").startswith("text/plain; version=0.0.4")
    assert samples(response.text, COUNTS, "session", "domain", "channel", "key") == {
        ("s", "user", "m", key): 10 * count for key, count in ROUND.items()}
    assert "# TYPE sillage_map_increments_total counter\n" in response.text
    assert "# TYPE sillage_map_keys gauge\n" in response.text
    assert exported(sillage) == response.text
    document = sillage("--mi=json", "export-maps", "--format=prometheus").stdout
    assert json.dumps(response.text) in json.dumps(json.loads(document))


def test_names_and_keys_stay_text(sillage, daemon, app):
    keys = [*AWKWARD_KEYS, '"} 1\nsillage_map_keys{a="', "end\\", "\ufffd"]
    start_counting(sillage, keys=map(literal, keys), pattern="myapp:error")
    sillage("add-map-channel", "--type=user", 'a"b\\n')
    sillage.run(app("myapp"), "1")
    text = exported(sillage)
    labels = [*keys[:-1], "\ufffdef\ufffdbf\ufffdbd"]
    assert samples(text, COUNTS, "key") == dict.fromkeys(labels, 1)
    assert samples(text, "map_keys", "channel") == {"m": len(keys), 'a"b\\n': 0}


@pytest.mark.parametrize("policy", ["sum-into-shared", "drop"])
def test_no_series_goes_down_when_a_process_ends(sillage, daemon, app, policy):
    start_counting(sillage, "--buffer-ownership=process", f"--dead-process-policy={policy}",
                   pattern="myapp:error")
    first, second = (Puppet(sillage.spawn(app("myapp"))) for _ in range(2))
    first("2"), second("5")
    staying = {None: 0, str(second.pid): 5} if policy == "drop" else {None: 7}
    leaving = {str(first.pid): 2} if policy == "drop" else {}
    assert samples(exported(sillage), COUNTS, "pid") == {**staying, **leaving}
    first.finish()
    wait_until(lambda: f'"owner_id":{first.pid},' not in sillage("export-maps", "-fjson").stdout)
    assert samples(exported(sillage), COUNTS, "pid") == staying


def test_losses_balance_the_books(sillage, served, puppet):
    output = sillage.start_session("--subbuf-size=4k", pattern="test:*")
    sillage("add-map-channel", "--type=user", "--max-key-count=1", "m")
    sillage("add-trigger", *ON_EVENT, "--name=test:tick", *increment("a"), *increment("b"))
    sillage("add-trigger", "--name=t", *ON_EVENT, "--name=test:blob", "--action=stop-session", "no")
    app = puppet()
    app("blob 5000")
    freeze(served)
    app("emit 10000")
    thaw(served)
    sillage("stop")
    text = fetch(served.port).text
    kept = len(Trace(output).lines)
    assert 0 < kept < 10000
    assert samples(text, "channel_recorded_events_total", "channel") == {"c": kept}
    assert samples(text, "channel_lost_events_total", "cause") == {
        "buffer_full": 10000 - kept, "too_large": 1, "overwritten": 0, "unwritable": 0}
    assert samples(text, "map_missed_increments_total", "channel") == {"m": 10000}
    assert samples(text, "session_active", "session") == {"s": 0}
    assert samples(text, "trigger_failed_actions_total", "trigger") == {"t": 1}
    documented = re.findall(r"^\| `(sillage_\w+)`", (ROOT / "docs/fleet.md").read_text(), re.M)
    assert documented == re.findall(r"^# TYPE (\w+)", text, re.M)


def test_nothing_listens_or_is_loaded_by_default(daemon):
    assert listeners(daemon) == []
    assert "microhttpd" not in Path(f"/proc/{daemon.pid}/maps").read_text()


def test_bare_port_is_on_loopback(served):
    assert listeners(served) == [f"0100007F:{served.port:04X}"]


def test_other_requests_are_refused(served):
    assert fetch(served.port, "/").status == 404
    assert fetch(served.port, method="DELETE").status == 405
    assert fetch(served.port, method="HEAD").status == 200
    with socket.create_connection(("127.0.0.1", served.port), PATIENCE) as client:
        client.sendall(b"\xff nonsense\r\n\r\n")
        assert b" 200 " not in client.recv(100)
    assert fetch(served.port, "/metrics?x=1").status == 200


def test_slow_and_idle_clients_hold_nothing_up(sillage, served, app):
    keys = [f"{number}{'k' * 200}{{event_name}}" for number in range(1000)]
    start_counting(sillage, keys=keys)
    sillage.run(app("myapp"), "1")
    with ExitStack() as stack:
        for request in b"", b"GET /metr", b"GET /metrics HTTP/1.0\r\n\r\n":
            for _ in range(3):
                client = stack.enter_context(socket.socket())
                client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
                client.connect(("127.0.0.1", served.port))
                client.sendall(request)
        sillage.run(app("myapp"), "1")
        assert sum(samples(fetch(served.port).text, COUNTS, "key").values()) == 20000
        sillage("destroy")
        served.terminate()
        assert served.wait(PATIENCE) == 0


def test_next_daemon_takes_the_port_at_once(sillage, served):
    assert fetch(served.port).status == 200
    served.terminate()
    served.wait(PATIENCE)
    sillage.start_daemon(f"--metrics=127.0.0.1:{served.port}")
    assert fetch(served.port).status == 200


def test_wrong_address_ends_the_daemon(sillage):
    for address in "", "0", "65536", "http", ":9464", "127.0.0.1", "127.0.0.1:", "::1:80", "[]:80":
        assert "is not an address" in sillage("daemon", f"--metrics={address}", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = sillage("daemon", "--daemonize", f"--metrics={taken.getsockname()[1]}", status=1)
    assert "Address already in use" in done.stderr
    assert "no daemon" in sillage("list", status=1).stderr


@needs_root
def test_each_daemon_serves_its_own_sessions(machine, free_port):
    roots, own = free_port(), free_port()
    machine.ada.spawn(*machine.ada.program, "daemon", f"--metrics={own}")
    wait_until(lambda: machine.ada("list", status=None).returncode == 0)
    machine.ada("create", "private", "--no-output")
    machine.root.start_daemon(f"--group={GROUP}", f"--metrics={roots}")
    machine.ada("create", "ada", "--no-output")
    machine.bob("create", "bob", "--no-output")
    assert set(samples(fetch(own).text, "session_active", "session")) == {"private"}
    assert set(samples(fetch(roots).text, "session_active", "session")) == {"ada", "bob"}
