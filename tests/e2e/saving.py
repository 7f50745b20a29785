"""What the tests of saved sessions and of the machine interface share."""

import re
from xml.etree import ElementTree

ON_EVENT = ("--condition=event-rule-matches", "--type=user")
AWKWARD = ["<a> & \"b\" 'c'", "]]>", "&amp;", "été 日本語 🙂", " padded ", "\n  own line\n", "cr\r\nlf",
           "tab\tbed", "back\\slash", "<!-- no -->", "\n"]


def counting(key="{event_name}", session="s", channel="m"):
    return ("--action=incr-map-value", f"--session={session}", f"--channel={channel}",
            "--type=user", f"--key={key}")


def make_counting_session(sillage, name="s"):
    """Records the puppet's events on channel `c`, and counts them in `m` by trigger `count`."""
    sillage("create", name, f"--output=trace-{name}")
    sillage("enable-event", "-u", "-c", "c", "test:*", "--filter=n >= 0")
    sillage("add-map-channel", "--type=user", "m")
    sillage("add-trigger", "--name=count", *ON_EVENT, "--name=test:*", *counting(session=name))


def names_in(sillage, command):
    """Of the sessions for `list`, and of the triggers for `list-triggers`."""
    pattern = "session `(.*)` " if command == "list" else "^- name: (.*)"
    return re.findall(pattern, sillage(command).stdout, re.MULTILINE)


def settings(sillage):
    """All that the listings for people say, which owe nothing to the code that saves."""
    texts = [sillage("list", name).stdout for name in sorted(names_in(sillage, "list"))]
    return re.sub("Created: .*|Memory usage: .*", "",
                  "".join(texts) + sillage("list-triggers").stdout)


def clear_daemon(sillage):
    for name in names_in(sillage, "list-triggers"):
        sillage("remove-trigger", "--", name)
    sillage("destroy", "--all")


def parse(text):
    """An XML document, without its namespace."""
    return ElementTree.fromstring(re.sub(' xmlns="[^"]*"', "", text, count=1))


def leaves(element, path=""):
    """Each element that has no child, as its path and its text."""
    path = f"{path}/{element.tag}"
    if not len(element):
        return [(path, element.text or "")]
    return [leaf for child in element for leaf in leaves(child, path)]


def some(random, *options):
    return [option for option in options if random.random() < 0.4]


def add_random_channel(sillage, random, name, is_snapshot):
    pick = random.choice
    mode = pick(["--discard", "--overwrite"])
    options = some(
        random, f"--num-subbuf={pick([2, 8])}", f"--switch-timer={random.randrange(10**9)}",
        f"--read-timer={random.randrange(10**6, 10**7)}", f"--monitor-timer={pick([0, 777777])}",
        f"--watchdog-timer={pick([0, 5000000])}",
        "--buffer-ownership=process", "--buffer-allocation=per-channel",
        "--buffer-preallocation=on-demand")
    if not is_snapshot:
        options += pick([[], ["--tracefile-size=1M"], ["--max-disk-size=10M"],
                         ["--tracefile-size=64k", "--tracefile-count=3"]])
        options += some(random, f"--blocking-timeout={pick(['inf', 1000])}") * (mode == "--discard")
    sillage("enable-channel", "-u", mode, f"--subbuf-size={pick([4, 16])}k", *options, name)
    patterns = random.sample(["a:*", "*", "b:<&>*", "é:*"], random.randrange(4))
    for pattern in patterns:
        for conditions in random.sample(
                [[], ["--loglevel=INFO"], ["--loglevel-only=EMERG"], ["--exclude=a:z,a:b"],
                 ['--filter=x < 1 && y == "<é>\\""'], ["--filter=\n  x\n"]], 2):
            sillage("enable-event", "-u", "-c", name, pattern, *conditions)
            if random.random() < 0.3:
                sillage("disable-event", "-u", "-c", name, pattern)
    for context in random.sample(["vpid", "cpu_id", "procname", "net_ns", "vsgid", "pthread_id",
                                  "perf:thread:cs"], random.randrange(4)):
        sillage("add-context", "-u", "-c", name, "-t", context, *some(random, "--event=a:*"))
    if random.random() < 0.3:
        sillage("disable-channel", "-u", name)


def add_random_session(sillage, random, name, folder):
    pick = random.choice
    kind = pick(["trace", "trace", "snapshot", "nothing"])
    sillage("create", name, "--no-output" if kind == "nothing" else f"--output={folder}",
            *["--snapshot"] * (kind == "snapshot"),
            *some(random, "--trace-format=ctf-2", "--clock=monotonic", f"--shm-path={folder}-shm"))
    channels = random.sample(["c", "a&b", "canal été"], random.randrange(4))
    for channel in channels:
        add_random_channel(sillage, random, channel, kind == "snapshot")
    for channel in random.sample(["m", "<m>"], random.randrange(3)):
        owner = pick([[], ["--buffer-ownership=process"],
                      ["--buffer-ownership=process", "--dead-process-policy=drop"]])
        sillage("add-map-channel", "--type=user", channel, *owner,
                *some(random, f"--value-type=signed-int-{pick([32, 64])}", "--max-key-count=7",
                      "--update-policy=per-rule-match"))
    for command in some(random, ("track", "--vpid=7,3"), ("track", "--vuid=root,12"),
                        pick([("track", "--vgid=root"), ("untrack", "--vgid", "--all")])):
        sillage(*command, "-u")
    for option in some(random, "--timer=1h", "--size=5G") * (kind == "trace"):
        sillage("enable-rotation", option)
    if kind == "snapshot" and random.random() < 0.6:
        sillage("snapshot", "del-output", "1")
        for option in some(random, "--max-size=8M"):
            sillage("snapshot", "add-output", "--name=a&b", option, folder)
    if channels and random.random() < 0.5:
        sillage("start")


def add_random_trigger(sillage, random, name):
    pick = random.choice
    rate = some(random, f"--rate-policy={pick(['every', 'once-after'])}:{pick([2, 2**64 - 1])}")
    condition = pick([
        [*ON_EVENT, "--name=a:*",
         *some(random, "--exclude-name=a:b", pick(["--log-level=ERR", "--log-level=EMERG.."]),
               "--filter=x > 1", "--capture=x", "--capture=$ctx.vpid", "--capture=y[2][0]",
               "--capture=$app.p:t")],
        [f"--condition=channel-buffer-usage-{pick(['ge', 'le'])}", "--session=x", "--channel=c",
         "--domain=user", pick(["--threshold-size=1k", f"--threshold-ratio={random.random()}",
                                "--threshold-ratio=0"])],
        ["--condition=session-consumed-size-ge", "--session=x", "--threshold-size=1G"],
        [f"--condition=session-rotation-{pick(['starts', 'finishes'])}", "--session=x"]])
    actions = random.choices([
        ["--action=notify", *rate], counting(pick(AWKWARD)),
        [f"--action={pick(['start', 'stop', 'rotate'])}-session", "x", *rate],
        ["--action=snapshot-session", "x", *rate],
        ["--action=snapshot-session", "x", "--path=/s <p>",
         *some(random, "--name=n", "--max-size=1M")]], k=random.randrange(1, 4))
    sillage("add-trigger", f"--name={name}", *condition, *sum(map(list, actions), []))


def configure_at_random(sillage, random):
    for number, name in enumerate(random.sample(["s", "a&b <c>", "été"], random.randrange(1, 3))):
        add_random_session(sillage, random, name, f"out {number}&")
    for number in range(random.randrange(8)):
        add_random_trigger(sillage, random, f"t<{number}>")
