"""What tests need of the kernel, without which they skip and say why; and what is loaded in it."""

import ctypes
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


def programs_of(process):
    """The ids of the eBPF programs that a process holds or has attached."""
    ids = set()
    for fd in os.listdir(f"/proc/{process.pid}/fdinfo"):
        try:
            text = Path(f"/proc/{process.pid}/fdinfo/{fd}").read_text()
        except OSError:
            continue
        ids.update(map(int, re.findall(r"^prog_id:\s+(\d+)", text, re.MULTILINE)))
    return ids


def is_loaded(program):
    """Asks with BPF_PROG_GET_NEXT_ID, which holds nothing."""
    request = (ctypes.c_uint32 * 3)(program - 1)
    return not ctypes.CDLL(None).syscall(321, 11, request, 12) and request[1] == program
