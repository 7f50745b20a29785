"""What tests of the kernel domain need of the machine. They skip, and say why, without it."""

import os
import platform
import re
from pathlib import Path

import pytest

CAP_SYS_ADMIN = 21
INITIAL_USER_NAMESPACE = "user:[4026531837]"


def obstacle():
    effective = re.search(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())[1]
    if not int(effective, 16) >> CAP_SYS_ADMIN & 1:
        return "kernel tracing takes root"
    if os.readlink("/proc/self/ns/user") != INITIAL_USER_NAMESPACE:
        return "kernel tracing takes the root of the host, not of a user namespace"
    if platform.machine() != "x86_64" or not Path("/sys/kernel/btf/vmlinux").exists():
        return "kernel tracing takes an x86-64 kernel with BTF"
    return None


def needs_probes(kind):
    is_there = Path("/sys/bus/event_source/devices", kind).exists()
    reason = obstacle() or (None if is_there else f"this kernel has no {kind}s")
    return pytest.mark.skipif(bool(reason), reason=reason or "")


needs_kernel = pytest.mark.skipif(bool(obstacle()), reason=obstacle() or "")
needs_kprobes = needs_probes("kprobe")
needs_uprobes = needs_probes("uprobe")
