#include "kernel/sources/check.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "kernel/catalog.h"

#define TYPES_FILE "/sys/kernel/btf/vmlinux"
#define TRACEFS "/sys/kernel/tracing"

static int mount_detached(void)
{
	int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC), root = -1, cause;

	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	cause = errno;
	close(context);
	errno = cause;
	return root;
}

int tracefs_open(struct error *err)
{
	struct statfs system;
	bool is_mounted = !statfs(TRACEFS, &system) && system.f_type == TRACEFS_MAGIC;
	int root =
		is_mounted ? open(TRACEFS, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : mount_detached();

	if (root >= 0)
		return root;
	if (errno == ENODEV)
		return error_set(
			err, ENOTSUP,
			"this kernel has no tracefs\nTracepoints take one built with CONFIG_FTRACE.");
	if (errno != EPERM && errno != EACCES)
		return error_errno(err, "cannot open tracefs");
	return error_set(
		err, EPERM,
		"cannot %s tracefs, which describes the kernel's tracepoints\nRun as root, or have it mounted on " TRACEFS
		" and readable by this user.",
		is_mounted ? "read" : "mount");
}

static int check_types(struct error *err)
{
	if (access(TYPES_FILE, R_OK))
		return error_set(
			err, ENOTSUP,
			"this kernel does not describe its types in " TYPES_FILE
			"\nKernel tracing takes one built with CONFIG_DEBUG_INFO_BTF, and /sys mounted.");
	return 0;
}

struct btf *kernel_types_load(struct error *err)
{
	struct btf *types;

	if (check_types(err))
		return NULL;
	types = btf__parse_raw(TYPES_FILE);
	if (!types)
		error_errno(err, "cannot read " TYPES_FILE);
	return types;
}

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static int check_capabilities(struct error *err)
{
	bool has_bpf = has_capability(CAP_BPF), has_perfmon = has_capability(CAP_PERFMON);

	if (has_capability(CAP_SYS_ADMIN) || (has_bpf && has_perfmon))
		return 0;
	return error_set(
		err, EPERM,
		"kernel tracing takes privileges: this process lacks %s\nRun as root, or with the capabilities CAP_BPF and CAP_PERFMON.",
		has_bpf	      ? "CAP_PERFMON"
		: has_perfmon ? "CAP_BPF"
			      : "CAP_BPF and CAP_PERFMON");
}

/* Loads, and never runs, a program that reads the kernel's memory: a lockdown refuses those. */
static int check_programs(struct error *err)
{
	static const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_1, .imm = -8 },
		{ BPF_ALU64 | BPF_ADD | BPF_X, BPF_REG_1, BPF_REG_10 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2, .imm = 8 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ BPF_JMP | BPF_EXIT },
	};
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "sillage_check", "Dual MIT/GPL", code,
			       ARRAY_SIZE(code), NULL);

	if (fd >= 0)
		return close(fd);
	if (errno == EPERM || errno == EACCES)
		return error_set(
			err, EPERM,
			"the kernel refuses eBPF programs from this process\nIt takes the privileges of the host, not of a user namespace, and no seccomp or security policy against bpf().");
	if (errno == ENOSYS || errno == EINVAL)
		return error_set(
			err, ENOTSUP,
			"this kernel does not take eBPF programs for tracing\nIt must be built with CONFIG_BPF_EVENTS, and not locked down for confidentiality.");
	return error_errno(err, "cannot load an eBPF program");
}

static int check_probes(const char *device, const char *option, struct error *err)
{
	if (access(path_join("/sys/bus/event_source/devices", device).text, F_OK))
		return error_set(err, ENOTSUP,
				 "this kernel has no %ss\nThey take one built with %s.", device,
				 option);
	return 0;
}

int kernel_check(enum kernel_source source, struct error *err)
{
	int root;

#ifndef __x86_64__
	return error_set(err, ENOTSUP, "kernel tracing is only for x86-64");
#endif
	if (check_capabilities(err) || check_programs(err) || check_types(err))
		return -1;
	switch (source) {
	case KERNEL_SOURCE_TRACEPOINTS:
		root = tracefs_open(err);
		return root < 0 ? -1 : close(root);
	case KERNEL_SOURCE_KERNEL_PROBES:
		return check_probes("kprobe", "CONFIG_KPROBE_EVENTS", err);
	case KERNEL_SOURCE_USER_PROBES:
		return check_probes("uprobe", "CONFIG_UPROBE_EVENTS", err);
	default:
		return 0;
	}
}
