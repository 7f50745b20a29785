"""What the tests of the map and trigger commands share."""

import re

ON_EVENT = ("--condition=event-rule-matches", "--type=user")
ROUND = {"myapp:cache_hit": 3, "myapp:error": 1, "myapp:request": 3, "myapp:upload": 3}

AWKWARD_KEYS = [
    "it's \"quoted\"", "'); DROP TABLE keys; --", "{braces}", "two\nlines", "cr\r\nlf",
    "x\n.quit\n", "\x1b[2J", "back\\slash", "a,b", "=1+1", "été", "e\u0301", "日本語", "🙂",
]


def increment(key, channel="m", session="s"):
    return ("--action=incr-map-value", f"--session={session}", f"--channel={channel}",
            "--type=user", f"--key={key}")


def start_counting(sillage, *channel_options, keys=("{event_name}",), pattern="myapp:*"):
    """Starts session `s`, whose map channel `m` counts what matches under each of the keys."""
    sillage("create", "s", "--no-output")
    sillage("add-map-channel", "--type=user", *channel_options, "m")
    sillage("add-trigger", *ON_EVENT, f"--name={pattern}",
            *(word for key in keys for word in increment(key)))
    sillage("start")


def literal(key):
    """The template that gives exactly this key."""
    return key.replace("{", "{{").replace("}", "}}")


def cells(text):
    """The rows of the tables in a text, titles included, each as a list of cells."""
    return [[cell.strip() for cell in re.split("[│|]", line[1:-1])]
            for line in text.splitlines() if line.startswith(("┃", "|"))]


def counts(text):
    """The keys and values of one table, in their order."""
    return {key: int(value.replace(",", "")) for key, value, _ in cells(text)[1:]}
