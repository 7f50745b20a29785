"""The kernel domain in saved files and under `--mi`."""

import json
import shutil

import pytest
from harness import run
from kernel_tracing import needs_kernel, needs_kprobes, needs_uprobes
from saving import clear_daemon, parse, settings

pytestmark = [needs_kernel, pytest.mark.usefixtures("daemon")]

ON_EVENT = "--condition=event-rule-matches"
COUNT = ("--action=incr-map-value", "--session=s", "--channel=m", "--type=kernel", "--key=k")
OLDER_SCHEMA = "/usr/share/xml/lttng/session.xsd"

# As LTTng 2.13 saves one.
FILE = """<sessions><session><name>s</name><domains><domain>
<type>KERNEL</type><buffer_type>GLOBAL</buffer_type>
<channels><channel><name>k</name><enabled>true</enabled><overwrite_mode>DISCARD</overwrite_mode>
  <subbuffer_size>1048576</subbuffer_size><subbuffer_count>4</subbuffer_count>
  <switch_timer_interval>0</switch_timer_interval><read_timer_interval>200000</read_timer_interval>
  <output_type>SPLICE</output_type><live_timer_interval>0</live_timer_interval>
  <blocking_timeout>0</blocking_timeout>
  <events>
    <event><name>sched_switch</name><enabled>true</enabled><type>TRACEPOINT</type></event>
    <event><name>read</name><enabled>false</enabled><filter>fd == 3</filter>
      <type>SYSCALL</type></event>
  </events>
  <contexts><context><type>CALLSTACK_USER</type></context></contexts>
</channel></channels>
<trackers><pid_tracker><targets><pid_target><pid>7</pid></pid_target></targets></pid_tracker>
</trackers>
</domain></domains></session></sessions>"""


@pytest.fixture
def program(sillage, app):
    """A copy that nothing runs."""
    return shutil.copy(app("instrumenting/one_line"), sillage.home / "a & b")


def texts(root, path):
    return [element.text for element in root.iterfind(path)]


def round_trip(sillage):
    """Checks that the daemon's sessions and triggers come back the same, and returns the file."""
    expected = settings(sillage)
    sillage("save", "-o", "saved", "--force")
    clear_daemon(sillage)
    sillage("load", "-i", "saved")
    assert settings(sillage) == expected
    return parse((sillage.home / "saved/s.lttng").read_text())


def load(sillage, content, **options):
    (sillage.home / "f.lttng").write_text(content)
    return sillage("load", "-i", "f.lttng", **options)


def test_both_domains_are_saved_side_by_side(sillage):
    sillage("create", "s")
    sillage("track", "-k", "--vpid=7", "--pid=8", "--uid=root", "--gid=9")
    sillage("track", "-u", "--vpid=10")
    sillage("enable-channel", "-u", "--buffer-ownership=process", "c")
    sillage("enable-channel", "-k", "--overwrite", "--subbuf-size=64k", "c")
    sillage("enable-event", "-k", "-c", "c", "sched_*", "--filter=$ctx.procname == \"x\"")
    sillage("enable-event", "-k", "-c", "c", "--syscall", "read,write")
    sillage("disable-event", "-k", "-c", "c", "--syscall", "write")
    sillage("add-context", "-k", "-t", "callstack-kernel", "-t", "cpu_id", "-t", "pid_ns")
    for kind in "user", "kernel":
        sillage("add-map-channel", f"--type={kind}", "m")
    sillage("add-trigger", "--name=a", ON_EVENT, "--type=syscall:exit", "--name=read", *COUNT)
    sillage("add-trigger", "--name=b", ON_EVENT, "--type=kernel", "--name=sched_switch",
            "--filter=next_tid == 7", *COUNT)
    sillage("add-trigger", "--name=c", "--condition=channel-buffer-usage-ge", "--session=s",
            "--channel=c", "--domain=kernel", "--threshold-ratio=0.5", "--action=notify")
    saved = round_trip(sillage)
    kernel = saved.find(".//domain[type='KERNEL']")
    assert texts(saved, ".//buffer_type") == ["GLOBAL", "PER_PID"]
    assert texts(kernel, ".//event/type") == ["TRACEPOINT", "SYSCALL", "SYSCALL"]
    assert texts(kernel, ".//context/type") == ["CALLSTACK_KERNEL", "CPU_ID", "PID_NS"]
    assert texts(kernel, ".//pid/id") + texts(kernel, ".//uid/name") == ["8", "root"]
    assert texts(saved, ".//event_rule_kernel_syscall/*") == ["exit", "read"]
    assert texts(saved, ".//channel_type") == ["kernel", "kernel"]
    assert texts(saved, ".//condition_buffer_usage_high/domain") == ["KERNEL"]


@needs_uprobes
def test_probes_in_programs_are_saved(sillage, program):
    sillage("create", "s")
    sillage("add-map-channel", "--type=kernel", "m")
    for name, place in ("f", f"{program}:main"), ("n", f"sdt:{program}:shop:order"):
        sillage("enable-event", "-k", f"--userspace-probe={place}", name)
        sillage("add-trigger", f"--name={name}", ON_EVENT, "--type=kernel:uprobe",
                f"--location={place}", "--event-name=e", *COUNT)
    saved = round_trip(sillage)
    assert texts(saved, ".//event/attributes/*/*") == [
        "ELF", str(program), "main", "SDT", str(program), "shop", "order"]
    assert texts(saved, ".//userspace_probe_location_function/name") == ["main"]
    assert texts(saved, ".//userspace_probe_location_tracepoint/probe_name") == ["order"]
    clear_daemon(sillage)
    load(sillage, (sillage.home / "saved/s.lttng").read_text()
         .replace("USERSPACE_PROBE", "USERSPACE_FUNCTION", 1)
         .replace("kernel_uprobe", "kernel_uretprobe", 2))
    saved = round_trip(sillage)
    assert texts(saved, ".//event/type") == ["USERSPACE_FUNCTION", "USERSPACE_PROBE"]
    assert texts(saved, ".//event_rule_kernel_uretprobe//name") == ["main"]


def test_a_file_can_ask_for_one_side_of_system_calls(sillage):
    load(sillage, FILE.replace("<filter>", "<emission_site>entry</emission_site><filter>"))
    assert texts(round_trip(sillage), ".//emission_site") == ["entry"]


@needs_kprobes
def test_probes_in_the_kernel_are_saved(sillage):
    with open("/proc/kallsyms") as symbols:
        address = next(int(line.split()[0], 16) for line in symbols
                       if line.endswith(" __x64_sys_getppid\n"))
    sillage("create", "s")
    sillage("add-map-channel", "--type=kernel", "m")
    sillage("enable-event", "-k", "--function=__x64_sys_getppid", "f")
    for name, place in ("a", hex(address)), ("o", "__x64_sys_getppid+5"):
        sillage("enable-event", "-k", f"--probe={place}", name)
        sillage("add-trigger", f"--name={name}", ON_EVENT, "--type=kprobe", f"--location={place}",
                "--event-name=e", *COUNT)
    saved = round_trip(sillage)
    assert texts(saved, ".//event/type") == ["FUNCTION", "PROBE", "PROBE"]
    places = [str(address), "__x64_sys_getppid", "5"]
    assert texts(saved, ".//probe_attributes/*")[1:] == places
    assert texts(saved, ".//kernel_probe_location/*/*") == places


def test_a_file_of_lttng_means_what_the_commands_do(sillage):
    sillage("create", "s", "--no-output")
    sillage("enable-channel", "-k", "--read-timer=200000", "k")
    sillage("enable-event", "-k", "-c", "k", "sched_switch")
    sillage("enable-event", "-k", "-c", "k", "--syscall", "read", "--filter=fd == 3")
    sillage("disable-event", "-k", "-c", "k", "--syscall", "read")
    sillage("add-context", "-k", "-t", "callstack-user")
    sillage("track", "-k", "--pid=7")
    expected = settings(sillage)
    clear_daemon(sillage)
    load(sillage, FILE)
    run("xmllint", "--noout", "--schema", OLDER_SCHEMA, sillage.home / "f.lttng")
    assert settings(sillage) == expected


@pytest.mark.parametrize("old, new, cause", [
    ("TRACEPOINT", "NOOP", "f.lttng:9: the <type> `NOOP` is not supported"),
    ("TRACEPOINT", "PROBE", "f.lttng:9: a `kernel:kprobe` rule needs a symbol or an address"),
    ("<type>TRACEPOINT</type>", "<type>PROBE</type><attributes><probe_attributes><address>1"
     "</address><symbol_name>f</symbol_name></probe_attributes></attributes>", "not at both"),
    ("GLOBAL", "PER_UID", "f.lttng:2: the <buffer_type> `PER_UID` is not supported"),
    ("CALLSTACK_USER", "PREEMPTIBLE", "`preemptible` is not supported"),
], ids=["type", "no place", "two places", "buffers", "context"])
def test_a_wrong_kernel_domain_is_refused(sillage, old, new, cause):
    done = load(sillage, FILE.replace(old, new), status=None)
    assert done.returncode and cause in done.stderr
    assert settings(sillage) == ""


def test_commands_report_the_kernel_domain(sillage):
    def report(*arguments):
        return parse(sillage("--mi=xml", *arguments).stdout).find("output")

    assert "sched_switch" in texts(report("list", "-k"), "domains/domain[type='KERNEL']/*/*/name")
    assert "read" in texts(report("list", "-k", "--syscall"), "events/event[type='SYSCALL']/name")
    assert texts(report("list", "-k", "-u"), "domains[1]/domain/type") == ["KERNEL", "UST"]
    sillage("create", "s")
    assert texts(report("track", "-k", "--pid=7"), ".//pid/type/id") == ["7"]
    assert texts(report("enable-channel", "-k", "k"), ".//subbuffer_size") == ["1048576"]
    assert texts(report("enable-event", "-k", "-ck", "--syscall", "read"), ".//type") == ["SYSCALL"]
    assert texts(report("add-context", "-k", "-t", "callstack-user"), ".//context/*") == [
        "CALLSTACK_USER", "callstack-user", "true"]
    sillage("add-map-channel", "--type=kernel", "m")
    sillage("untrack", "-k", "--pid", "--all")
    added = report("add-trigger", ON_EVENT, "--type=syscall", "--name=read", *COUNT)
    assert texts(added, ".//event_rule_kernel_syscall/*") == ["entry+exit", "read"]
    sillage("start")
    maps = report("show-maps")
    assert texts(maps, ".//channel_type") + texts(maps, ".//map_group/*") == [
        "kernel", "kernel-global", "signed-int-64"]
    assert texts(maps, ".//part_id")[0] == "0"
    [session] = json.loads(sillage("--mi=json", "list", "s").stdout)["output"]["sessions"]
    [domain] = session["domains"]
    assert (domain["type"], domain["channels"][0]["events"]) == (
        "KERNEL", [{"name": "read", "type": "SYSCALL", "enabled": True}])
