"""Projects find the installation, and those that ask for LTTng-UST get it over Debian's own."""

import pytest
from harness import APPS, PREFIX, SANITIZE

DROPIN = PREFIX / "lib/sillage/dropin"
PROJECT = APPS / "projects"


@pytest.mark.parametrize("configure, programs", [
    (["cmake", "-GNinja", f"-DCMAKE_PREFIX_PATH={DROPIN}", "-S", PROJECT, "-B", "build"],
     ["ours", "theirs", "found"]),
    (["meson", "setup", "build", PROJECT], ["ours", "theirs"]),
], ids=["cmake", "meson"])
def test_project_builds_programs_that_are_recorded(sillage, configure, programs):
    flags = f"-fsanitize={SANITIZE}" if SANITIZE else ""
    sillage.run(*configure, env={
        "PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig:{DROPIN}/lib/pkgconfig",
        "CC": "gcc", "CFLAGS": flags, "LDFLAGS": flags})
    sillage.run("ninja", "-C", "build")
    trace = sillage.record("sh", "-ec", "; ".join(f"build/{name}" for name in programs))
    assert trace.names == ["user:hello"] + ["lttng_ust_tracef:event"] * (len(programs) - 1)
    assert trace.integers("answer") == [42] * len(programs)
