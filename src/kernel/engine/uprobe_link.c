#include "kernel/engine/uprobe_link.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/macros.h"

#define LINK_IS_RETURN 1

/* The kernel's `link_create`, with its member `uprobe_multi`. */
struct request {
	uint32_t program, target, attach_type, link_flags;
	uint64_t path, offsets, semaphores, cookies;
	uint32_t count, flags, process, unused;
};

int uprobe_link_create_many(int program, const struct uprobe_batch *batch, int process)
{
	const struct request request = {
		.program = program,
		.attach_type = UPROBE_LINK_ATTACH_TYPE,
		.path = (uintptr_t)batch->site->name,
		.offsets = (uintptr_t)batch->offsets,
		.semaphores = (uintptr_t)batch->semaphores,
		.cookies = (uintptr_t)batch->cookies,
		.count = batch->count,
		.flags = batch->site->kind == KERNEL_URETPROBE ? LINK_IS_RETURN : 0,
		.process = process,
	};

	return (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof(request));
}

int uprobe_link_create(int program, const struct kernel_site *site, int process)
{
	const struct uprobe_batch one = { site, &site->offset, &site->semaphore, NULL, 1 };

	return uprobe_link_create_many(program, &one, process);
}

/*
 * Nothing is attached, as "/" is no file. A kernel that has these links says so with EBADF; the
 * change that made them see all threads also has them refuse a negative process first.
 */
static bool try_links(void)
{
	static const struct bpf_insn code[] = { { BPF_ALU64 | BPF_MOV | BPF_K },
						{ BPF_JMP | BPF_EXIT } };
	static const struct kernel_site nowhere = { KERNEL_UPROBE, "/" };
	LIBBPF_OPTS(bpf_prog_load_opts, options,
		    .expected_attach_type = (enum bpf_attach_type)UPROBE_LINK_ATTACH_TYPE);
	int program = bpf_prog_load(BPF_PROG_TYPE_KPROBE, "sillage_check", "Dual MIT/GPL", code,
				    ARRAY_SIZE(code), &options);
	bool works;

	if (program < 0)
		return false;
	works = uprobe_link_create(program, &nowhere, 0) < 0 && errno == EBADF &&
		uprobe_link_create(program, &nowhere, -1) < 0 && errno == EINVAL;
	close(program);
	return works;
}

bool uprobe_links_work(void)
{
	static int answer; /* 0 until it is known */

	if (!load_relaxed(&answer))
		store_relaxed(&answer, try_links() ? 1 : -1);
	return load_relaxed(&answer) > 0;
}
