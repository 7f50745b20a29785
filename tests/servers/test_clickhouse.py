"""The recipe of docs/fleet.md, on two servers."""

import os
import random
import re
import select
import shlex
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import PATIENCE, SILLAGE, run, wait_until
from page import SERVERS, blocks, check_sizes, replaced

CREATE, QUERY = blocks("ClickHouse", "sql")
RECORD, LOAD = blocks("ClickHouse", "sh")
LIBRARIES = ":".join(map(str, SERVERS.glob("**/lib/*-linux-gnu")))

CONFIG = """<yandex>
  <logger><level>fatal</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host><tcp_port>{port}</tcp_port>
  <path>{home}/data/</path><mark_cache_size>5368709120</mark_cache_size>
  <users_config>{users}</users_config><timezone>UTC</timezone>
</yandex>"""
USERS = """<yandex>
  <profiles><default/></profiles><quotas><default/></quotas>
  <users><default>
    <password/><networks><ip>127.0.0.1</ip></networks>
    <profile>default</profile><quota>default</quota>
  </default></users>
</yandex>"""

# Stands in for the network: ch1 and ch2 are two ports of this machine.
CLIENT = """#!/bin/sh
case $1 in --host=ch1) port=${{CH1:-{ch1}}};; --host=ch2) port={ch2};; *) exit 9;; esac
shift
LD_LIBRARY_PATH={libraries} exec {client} --host=127.0.0.1 --port=$port "$@"
"""


class Cluster:
    def __init__(self, host, free_port, folder):
        self.ports = {"ch1": free_port(), "ch2": free_port()}
        self.hosts = {name: host(name) for name in self.ports}
        (folder / "bin").mkdir()
        client = folder / "bin/clickhouse-client"
        client.write_text(CLIENT.format(
            **self.ports, libraries=shlex.quote(LIBRARIES),
            client=shlex.quote(str(SERVERS / "usr/bin/clickhouse-client"))))
        client.chmod(0o755)
        shards = replaced(*blocks("ClickHouse", "xml"), **{
            f"{name}</host><port>9000": f"127.0.0.1</host><port>{port}"
            for name, port in self.ports.items()})
        for name, port in self.ports.items():
            home = self.hosts[name].home
            (home / "conf.d").mkdir()
            (home / "conf.d/traces.xml").write_text(shards)
            (home / "users").mkdir()
            (home / "users/users.xml").write_text(USERS)
            (home / "config.xml").write_text(
                CONFIG.format(port=port, home=home, users=home / "users/users.xml"))
            self.start(name)
        for name in self.ports:
            self.wait_for(name)
            self.ask(name, CREATE, "--multiquery")

    def start(self, name):
        server = self.hosts[name]
        server.spawn(SERVERS / "usr/sbin/clickhouse-server", f"--config={server.home}/config.xml",
                     env={"LD_LIBRARY_PATH": LIBRARIES}, stdout=None)

    def wait_for(self, name):
        def is_up():
            assert self.hosts[name].processes[-1].poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.ports[name])) == 0

        wait_until(is_up)

    def ask(self, name, query, *options):
        return self.hosts[name].run("clickhouse-client", f"--host={name}", *options,
                                    f"--query={query}", input="").stdout

    def settle(self, count):
        wait_until(lambda: int(self.ask("ch1", "SELECT count() FROM requests")) >= count)


@pytest.fixture
def cluster(host, free_port, tmp_path):
    return Cluster(host, free_port, tmp_path)


def start_host(host, name):
    """Its daemon has a host name of its own."""
    instance = host(name)
    unshare = ["unshare", "--uts", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
    if run(*unshare, "true", status=None).returncode:
        pytest.skip("namespaces cannot be made here")
    instance.spawn(*unshare, "sh", "-c", 'hostname "$0" && exec "$1" daemon', name, SILLAGE)
    wait_until(lambda: instance("list", status=None).returncode == 0)
    instance.run("sh", "-ec", RECORD)
    return instance


def test_one_query_counts_the_events_of_every_host(cluster, host, web):
    hosts = {name: start_host(host, name) for name in ("api1", "api2", "shop", "web1")}
    expected = ""
    for seed, (name, instance) in enumerate(hosts.items(), 1):
        instance.run("sh", "-c", LOAD)
        instance("rotate")
        expected += f"{name}\t{instance.run(web, 1000 * seed, seed).stdout}"
        instance("rotate")
        instance("rotate")

    for server in cluster.hosts.values():
        server.close()
    assert "Connection refused" in hosts["web1"].run("sh", "-c", LOAD, status=None).stderr
    cluster.start("ch1")
    cluster.wait_for("ch1")
    for instance in hosts.values():
        instance.run("sh", "-c", LOAD)
        assert list((instance.home / "web/archives").iterdir()) == []
    cluster.start("ch2")
    cluster.wait_for("ch2")
    cluster.settle(10000)

    assert cluster.ask("ch1", QUERY) == cluster.ask("ch2", QUERY) == expected
    shares = [int(cluster.ask(name, "SELECT count() FROM requests_shard"))
              for name in cluster.ports]
    assert min(shares) > 0 and sum(shares) == 10000
    paths = cluster.ask("ch1", "SELECT hex(`fields.path`) FROM requests WHERE `fields.id` = 0")
    assert paths.lower().split() == ["/\"');\t\\\n\x01é\ufffd".encode().hex()] * 4


def relay(listener, port):
    """Passes one connection on, and returns how much its client sent."""
    listener.settimeout(PATIENCE)
    sent = 0
    with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
        while True:
            source = select.select([client, server], [], [], PATIENCE)[0][0]
            if not (data := source.recv(1 << 16)):
                return sent
            (server if source is client else client).sendall(data)
            sent += len(data) if source is client else 0


def test_sizes_are_those_of_the_page(cluster, host, web):
    count, instance = 100000, host("web")
    instance("record", "-o", "trace", "--", web, count, 1)
    trace = sum(path.stat().st_size for path in instance.output.rglob("*") if path.is_file())
    chance, now, rows = random.Random(1), 1700000000 * 10**9, []
    for row in instance("export", "--format=jsonl", "trace").stdout.split("\n")[:-1]:
        now += round(chance.expovariate(1e-6))
        rows.append(re.sub(r'\d+(.*?"origin":)".*?"', rf'{now}\1"web0001"', row, count=1) + "\n")
    assert len(rows) == count
    (instance.home / "rows.jsonl").write_text("".join(rows))

    insert = re.search(r"clickhouse-client.*<rows.jsonl", LOAD, re.DOTALL)[0]
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        sent = pool.submit(relay, listener, cluster.ports["ch1"])
        instance.run("sh", "-c", insert, env={"CH1": str(listener.getsockname()[1])})
    cluster.settle(count)
    stored = sum(int(cluster.ask(name, "SELECT sum(bytes_on_disk) FROM system.parts WHERE active"))
                 for name in cluster.ports)
    check_sizes({"Event in the trace": trace / count, "Row on the wire": sent.result() / count,
                 "Row of `jsonl`": len("".join(rows)) / count, "Row in ClickHouse": stored / count})
