"""Saving and loading through root's daemon, for several users."""

import shutil

from saving import ON_EVENT, names_in, parse
from users import needs_root

pytestmark = needs_root


def test_whoever_loads_owns_and_cannot_replace_anothers(machine):
    machine.start()
    root, ada, bob = machine.root, machine.ada, machine.bob
    ada.start_session()
    ada("add-trigger", "--name=t", *ON_EVENT, "--action=notify")
    root("add-trigger", "--name=t", *ON_EVENT, "--action=stop-session", "s")
    assert f"saved as `t-{ada.uid}`" in root("save", "-o", ".").stderr
    shutil.copyfile(root.files / "s.lttng", bob.files / "s.lttng")

    bob("load", "--force", "-i", ".", "--override-url=mine", status=1)
    assert names_in(ada, "list") == ["s"] and names_in(bob, "list-triggers") == []
    ada("destroy")
    assert "Permission denied" in bob("load", "-i", ".", status=1).stderr

    bob("load", "s", "-i", ".", "--override-url=mine")
    triggers = parse(bob("--mi=xml", "list-triggers").stdout).iter("trigger")
    assert [(each.findtext("name"), int(each.findtext("owner_uid"))) for each in triggers] == [
        ("t", bob.uid), (f"t-{ada.uid}", bob.uid)]
    bob.emit(1)
    bob("destroy")
    assert {path.stat().st_uid for path in (bob.files / "mine").rglob("*")} == {bob.uid}
