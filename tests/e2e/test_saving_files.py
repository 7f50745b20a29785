"""Saved files as people edit them, rightly and wrongly."""

import re

import pytest
from saving import clear_daemon, names_in, settings

pytestmark = pytest.mark.usefixtures("daemon")

FILE = """\
<?xml version="1.0" encoding="UTF-8"?>
<sessions>
  <session>
    <name>été</name>
    <domains>
      <domain>
        <type>UST</type>
        <buffer_type>PER_UID</buffer_type>
        <channels>
          <channel>
            <name>c</name>
            <overwrite_mode>OVERWRITE</overwrite_mode>
            <subbuffer_size>8192</subbuffer_size>
            <events>
              <event>
                <name>a:*</name>
                <enabled>false</enabled>
                <filter>x &lt; 1</filter>
              </event>
            </events>
            <contexts><context><type>VPID</type></context></contexts>
          </channel>
        </channels>
        <trackers><pid_tracker><targets>
          <pid_target><pid>12</pid></pid_target>
        </targets></pid_tracker></trackers>
      </domain>
    </domains>
    <output><consumer_output>
      <destination><path>out</path></destination>
    </consumer_output></output>
  </session>
  <triggers>
    <trigger>
      <name>t</name>
      <condition><condition_event_rule_matches><event_rule>
        <event_rule_user_tracepoint><name_pattern>*</name_pattern></event_rule_user_tracepoint>
      </event_rule></condition_event_rule_matches></condition>
      <action><action_notify/></action>
    </trigger>
  </triggers>
</sessions>
"""

EDITS = {
    "as it is": FILE.encode(),
    "CRLF and a byte-order mark": FILE.replace("\n", "\r\n").encode("utf-8-sig"),
    "empty lines all over": ("\n\n" + FILE.replace("\n", "\n \n")).encode("utf-8-sig"),
    "one line": re.sub(r">\s+<", "><", FILE).encode(),
    "values on their own lines": re.sub(r">([^<\n]+)</", r">\n\t\1\n  </", FILE).encode(),
    "comments": re.sub(r"(<\w+>)", r"\1<!-- <b> -->", FILE).encode(),
    "CDATA and references": FILE.replace("x &lt; 1", "<![CDATA[x < 1]]>")
    .replace("é", "&#233;").encode(),
    "other spellings": FILE.replace("false", " 0 ").replace("OVERWRITE", "Overwrite")
    .replace("8192", "+08192").replace(">out<", ">file://./out/<").encode(),
    "defaults spelled out": FILE.replace(
        "<output>", "<attributes><live_timer_interval>0</live_timer_interval></attributes><output>"
    ).encode(),
    "no declaration": FILE.partition("\n")[2].encode(),
    "Latin-1": FILE.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "UTF-16": FILE.replace("UTF-8", "UTF-16").encode("utf-16"),
    "UTF-16 from Notepad": FILE.encode("utf-16"),
}


def load(sillage, content, *options, **run_options):
    (sillage.home / "saved").mkdir(exist_ok=True)
    (sillage.home / "saved/f.lttng").write_bytes(content)
    return sillage("load", "-i", "saved/f.lttng", *options, **run_options)


def test_an_edited_file_means_the_same(sillage):
    sillage("create", "été", "--output=saved/out")
    sillage("enable-channel", "-u", "--overwrite", "--subbuf-size=8k", "c")
    sillage("enable-event", "-u", "-c", "c", "a:*", "--filter=x < 1")
    sillage("disable-event", "-u", "-c", "c", "a:*")
    sillage("add-context", "-u", "-t", "vpid")
    sillage("track", "-u", "--vpid=12")
    sillage("add-trigger", "--name=t", "--condition=event-rule-matches", "--type=user",
            "--action=notify")
    expected = settings(sillage)
    for edit, content in EDITS.items():
        clear_daemon(sillage)
        assert load(sillage, content).stderr == "", edit
        assert settings(sillage) == expected, edit


def domain(kind, enabled):
    return (f"<domains><domain><type>{kind}</type><channels><channel><name>k</name><events><event>"
            f"<enabled>{enabled}</enabled></event></events></channel></channels></domain>")


# What is replaced, by what, then the line and the cause in the message.
WRONG = [
    ("</channels>", "</channel>", 23, "not valid XML: Opening and ending tag mismatch"),
    (FILE[FILE.index("<events>"):], "", 14, "not valid XML"),
    (FILE, "", 1, "not valid XML"),
    ("x &lt; 1", "x && 1", 18, "not valid XML"),
    ("été", "\udce9t\udce9", 4, "not proper UTF-8"),
    ("sessions>", "html>", 2, "not a saved session"),
    ("<sessions>", '<!DOCTYPE s [<!ENTITY e SYSTEM "f.lttng">]><sessions>', 2, "document type"),
    ("a:*", "&e;", 16, "Entity 'e' not defined"),
    ("a:*", "<a>" * 99 + "</a>" * 99, 16, "nest at most 64 deep"),
    ("<events>", "oops<events>", 14, "the text `oops` is out of place in <channel>"),
    ("subbuffer_size>", "subbufer_size>", 13, "<subbufer_size> does not belong in <channel>"),
    ("<name>c</name>", "", 10, "<channel> lacks <name>"),
    ("<events>", "<name>d</name><events>", 14, "<name> is already at line 11"),
    ("</channels>", "<channel><name>c</name></channel></channels>", 23, "already at line 10"),
    ("8192", "8k", 13, "cannot be `8k`: expecting a whole number"),
    ("8192", "-1", 13, "cannot be `-1`"),
    ("8192", str(2**64), 13, "from 0 to 18446744073709551615"),
    ("8192", "5000", 10, "a power of two"),
    ("OVERWRITE", "KEEP", 12, "expecting `DISCARD` or `OVERWRITE`"),
    ("false", "no", 17, "cannot be `no`"),
    ("x &lt; 1", "x &lt;", 15, "^"),
    ("<filter>", "<loglevel_type>RANGE</loglevel_type><filter>", 15, "no level"),
    ("été", "a/b", 3, "cannot hold `/`"),
    (FILE[FILE.index("<condition_"):FILE.index("</condition>")],
     "<condition_buffer_usage_low><session_name>s</session_name><channel_name>c</channel_name>"
     "</condition_buffer_usage_low>", 36, "lacks <threshold_bytes>"),
    ("<action_notify/>", "<action_jump/>", 39, "expecting <action_notify>, "),
    ("<action_notify/>", "<action_list/>", 34, "from 1 to 4096 actions"),
]

UNSUPPORTED = [
    ("<domains>", domain("PYTHON", "true"), 5, "the domain `PYTHON` is not supported"),
    ("VPID", "HOSTNAME", 21, "no user space context `HOSTNAME`"),
    ("<filter>", "<type>SYSCALL</type><filter>", 18, "`SYSCALL` is not supported"),
]


@pytest.mark.parametrize("cases, status", [(WRONG, 87), (UNSUPPORTED, 1)])
def test_a_wrong_file_gets_its_line_and_cause(sillage, cases, status):
    for old, new, line, cause in cases:
        content = FILE.replace(old, new).encode(errors="surrogateescape")
        error = load(sillage, content, status=status).stderr
        assert error.startswith(f"Error: saved/f.lttng:{line}: ") and cause in error, error
    assert names_in(sillage, "list") == names_in(sillage, "list-triggers") == []


def test_lines_are_counted_past_65535_and_from_the_very_start(sillage):
    content = "\n" * 10 + FILE.replace("<sessions>", "<sessions>" + "\n" * 70000)
    error = load(sillage, content.replace("8192", "x").encode(), status=87).stderr
    assert ":70023: " in error


def test_what_could_never_record_is_left_out_with_a_warning(sillage):
    content = FILE.replace("<domains>", domain("LOG4J", "false")) \
        .replace("user_tracepoint", "jul_logging").replace("<path>out</path>", "<net_output/>")
    warnings = load(sillage, content.encode(), "--override-url=here").stderr
    assert "f.lttng:5: the domain `LOG4J`, which records nothing, is left out" in warnings
    assert "f.lttng:34: trigger `t` is left out" in warnings
    assert f"{sillage.home}/here" in sillage("list", "été").stdout


@pytest.mark.parametrize("old, new, cause", [
    ("out<", "other<", "g.lttng:3: session `été` is already at saved/f.lttng:3"),
    ("été", "z", None),
    ("été</name>", "z</name><!---->", "g.lttng:34: trigger `t` is not the same as at saved/f"),
])
def test_files_that_are_loaded_together_must_agree(sillage, old, new, cause):
    load(sillage, FILE.encode())
    clear_daemon(sillage)
    other = FILE.replace(old, new).replace("out<", "other<")
    (sillage.home / "saved/g.lttng").write_text(other.replace(">*<", ">b*<") if cause else other)
    assert (cause or "") in sillage("load", "-i", "saved", status=87 if cause else 0).stderr
    assert names_in(sillage, "list-triggers") == ([] if cause else ["t"])
