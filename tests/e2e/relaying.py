"""A real lttng-relayd on loopback, and a stand-in that says what a test wants it to."""

import socket
import struct
import subprocess
import threading
from contextlib import ExitStack, suppress

from flight import place_in
from harness import PATIENCE, wait_until

HOST = socket.gethostname()


def free_ports(count, address="127.0.0.1"):
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((address, 0), family=family))
                .getsockname()[1] for _ in range(count)]


def listens(process, ports):
    """Looks instead of connecting: another test may have taken a port meanwhile."""
    sockets = subprocess.run(["ls", "-l", f"/proc/{process.pid}/fd"], text=True,
                             capture_output=True).stdout
    rows = [line.split() for table in ("tcp", "tcp6") for line in open(f"/proc/net/{table}")]
    return set(ports) <= {int(row[1].split(":")[1], 16) for row in rows
                          if row[3] == "0A" and f"socket:[{row[9]}]" in sockets}


class Relay:
    def __init__(self, sillage, *options, address="127.0.0.1"):
        self.sillage, self.options, self.root = sillage, options, sillage.home / "relay"
        self.six, self.host = ("6", f"[{address}]") if ":" in address else ("", address)
        self.ports = free_ports(3, address)
        while not self.start():
            self.ports = free_ports(3, address)
        self.control, self.data, self.live = self.ports
        self.url = f"net{self.six}://{self.host}:{self.control}:{self.data}"

    def start(self):
        """Returns whether it got its ports."""
        urls = [f"--{kind}-port=tcp{self.six}://{self.host}:{port}"
                for kind, port in zip(("control", "data", "live"), self.ports)]
        home = str(self.sillage.home)
        self.process = self.sillage.spawn(
            "lttng-relayd", f"--output={self.root}", *urls, *self.options,
            env={"LTTNG_HOME": home, "HOME": home, "LTTNG_RELAYD_HEALTH": f"{home}/health"})
        wait_until(lambda: self.process.poll() is not None or listens(self.process, self.ports))
        return self.process.poll() is None

    def kill(self):
        self.process.kill()
        self.process.wait()

    def folder(self, session="s"):
        [folder] = self.root.glob(f"{HOST}/{session}-*")
        return folder

    def place(self, message):
        """The folder that a message names by its URL."""
        return self.root / place_in(message).removeprefix(self.url + "/")

    def follow(self, session="s"):
        """Starts a live viewer."""
        return self.sillage.spawn("stdbuf", "-oL", "babeltrace2", "--retry-duration=2000",
                                  f"net://{self.host}:{self.live}/host/{HOST}/{session}",
                                  stderr=subprocess.PIPE)

    def has_viewer(self, session="s"):
        listing = self.sillage.run("babeltrace2", "-i", "lttng-live",
                                   f"net://{self.host}:{self.live}").stdout
        return any(f"/{session} " in line and "1 client" in line for line in listing.splitlines())


OK = struct.pack(">I", 10)
VERSION, CREATE_SESSION, DATA_PENDING, CLOSE_CHUNK = 5, 2, 8, 20


def with_path(path):
    return OK + struct.pack(">I", len(path) + 1) + path + b"\0"


class StandIn:
    """Agrees to all, as a relay of version 2.15, but for the replies that it is given."""

    def __init__(self, replies):
        self.replies = {VERSION: struct.pack(">II", 2, 15), 22: OK + struct.pack(">Q", 1),
                        CREATE_SESSION: bytes(8) + with_path(b"s"), 1: bytes(8) + OK, 6: b"",
                        DATA_PENDING: bytes(4), CLOSE_CHUNK: with_path(b"s"), 21: OK + b"\0",
                        **replies}
        self.requests = {}
        servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
        self.url = "net://127.0.0.1:{}:{}".format(*(each.getsockname()[1] for each in servers))
        for server, serve in zip(servers, (self.answer, self.swallow)):
            server.settimeout(PATIENCE)
            threading.Thread(target=self.accept, args=(server, serve), daemon=True).start()

    @staticmethod
    def accept(server, serve):
        with suppress(OSError), server, server.accept()[0] as connection:
            serve(connection)

    @staticmethod
    def swallow(connection):
        while connection.recv(1 << 16):
            pass

    def answer(self, connection):
        while len(header := connection.recv(24, socket.MSG_WAITALL)) == 24:
            _, size, command, _ = struct.unpack(">QQII", header)
            self.requests[command] = connection.recv(size, socket.MSG_WAITALL) if size else b""
            connection.sendall(self.replies.get(command, OK))


def prepare(sillage, create, *channel):
    """Has session `s` take every event, on channel `c`."""
    sillage("create", "s", *create.split())
    sillage("enable-channel", "-u", *channel, "c")
    sillage("enable-event", "-u", "-c", "c", "*")


def start(sillage, create, *channel):
    prepare(sillage, create, *channel)
    sillage("start")
