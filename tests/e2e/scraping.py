"""What the tests of the metrics share."""

import http.client
import re
import socket

import pytest
from harness import PATIENCE


@pytest.fixture
def free_port():
    """Gives ports of 127.0.0.1 that only a server which asks for them by number can take."""
    holders = []

    def reserve():
        holders.append(socket.socket())
        holders[-1].setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holders[-1].bind(("127.0.0.1", 0))
        return holders[-1].getsockname()[1]

    yield reserve
    for holder in holders:
        holder.close()


def fetch(port, path="/metrics", method="GET"):
    """Returns the response, with its body as `text`."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
    finally:
        connection.close()


def samples(text, metric, *labels):
    """The values of sillage_METRIC by those labels, which must tell its series apart."""
    found = {}
    for inside, value in re.findall(rf"^sillage_{metric}\{{(.*)\}} (\d+)$", text, re.MULTILINE):
        given = {name: re.sub(r"\\(.)", lambda m: m[1].replace("n", "\n"), spelled)
                 for name, spelled in re.findall(r'(\w+)="((?:\\.|[^\\"])*)"', inside)}
        key = tuple(given.get(label) for label in labels)
        key = key[0] if len(key) == 1 else key
        assert key not in found
        found[key] = int(value)
    return found
