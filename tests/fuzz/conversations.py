"""Conversations with the daemon, as seeds for the fuzzer of its protocol."""

import struct


def u32(number):
    return struct.pack("I", number)


def encode(value):
    """As in src/protocol/control/wire.h. An int has 8 bytes."""
    if isinstance(value, dict):
        return b"".join(encode(name) + encode(member) for name, member in value.items()) + b"\0"
    if isinstance(value, list):
        return u32(len(value)) + b"".join(map(encode, value))
    if isinstance(value, str):
        return value.encode() + b"\0"
    if isinstance(value, bytes):
        return value
    return b"" if value is True else struct.pack("d" if isinstance(value, float) else "Q", value)


def on_session(command, **members):
    return {"command": command, "session_name": "s", **members}


def action(kind, **members):
    return {"kind": kind, "rate": {"count": 1}, **members}


RULE = {"pattern": "a:*", "exclusions": ["a:b"], "level_match": "exactly", "level": u32(6),
        "filter": "x > 1", "enabled": True}
CHANNEL = {"name": "c", "subbuf_size": 4096, "subbuf_count": 2, "monitor_timer_us": 1000}
MAP = {"name": "m", "max_key_count": 16}
TRACKERS = [{"attribute": "vuid", "values": [{"id": u32(5), "name": "u"}]}]
USAGE = {"kind": "channel-buffer-usage-le", "session": "s", "channel": "c", "has_ratio": True,
         "threshold_ratio": 0.5}
TRIGGERS = [
    {"name": "t", "condition": {"rule": RULE, "captures": ["x[1]"]},
     "actions": [action("notify"),
                 action("incr-map-value", session="s", channel="m", key="{event_name}")]},
    {"condition": USAGE, "actions": [action("snapshot-session", session="s", snapshot_path="/t"),
                                     action("rotate-session", session="s")]},
]
SCHEDULES = {"period_us": 1000000, "size": 65536}

MIDDLES = [
    [on_session("enable-rules", channel_name="c", rules=[RULE]),
     on_session("disable-rules", channel_name="c", names=["a:*"]),
     on_session("disable-channels", names=["c"]), {"command": "list-sessions"}],
    [on_session("add-contexts", contexts=[{"name": "vpid", "events": "a:*"}]),
     on_session("track", trackers=TRACKERS), on_session("untrack", trackers=TRACKERS)],
    [on_session("add-map-channel", map_channel=MAP),
     {"command": "add-triggers", "triggers": TRIGGERS}, on_session("start-session"),
     on_session("read-maps", map_extent={"with_values": True, "is_one_owner": True}),
     on_session("read-maps"), {"command": "list-triggers", "names": ["t"]},
     {"command": "remove-triggers", "names": ["t"]}],
    [on_session("start-session"), on_session("rotate-session"), on_session("clear-session"),
     on_session("add-rotation-schedules", rotation_schedules=SCHEDULES),
     on_session("remove-rotation-schedules", rotation_schedules=SCHEDULES),
     on_session("regenerate-metadata"), on_session("regenerate-statedump"),
     on_session("stop-session"), on_session("destroy-session")],
    [on_session("start-session"), on_session("record-snapshot", snapshot_output={"name": "n"}),
     on_session("remove-snapshot-output", snapshot_output={"id": u32(1)}),
     on_session("add-snapshot-output", snapshot_output={"path": "/u", "max_size": 1 << 20})],
    [{"command": "load", "overwrites": True, "triggers": TRIGGERS, "sessions": [
        {"name": "s", "output_path": "/s", "active": True, "trackers": TRACKERS,
         "channels": [{**CHANNEL, "rules": [RULE]}], "map_channels": [MAP]}]}],
    [{"command": "listen"}, {"command": "subscribe", "listener": 1, "condition": USAGE},
     {"command": "get-inventory", "with_fields": True}],
]


def conversations():
    for mode in {}, {"is_snapshot": True, "shm_path": "/m"}:
        session = {"name": "s", "output_path": "/s", **mode}
        start = [{"command": "create-session", "session": session},
                 on_session("enable-channels", channels=[CHANNEL])]
        for middle in MIDDLES:
            yield b"SLGC".join(map(encode, start + middle))
