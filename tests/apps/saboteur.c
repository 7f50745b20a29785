/* Preloaded, it brings about what a sound program cannot ask of the kernel. */
#include <bpf/bpf.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Shorter programs only attach, or ask the kernel what it can do. */
#define LONG_PROGRAM 150
#define SKIPPED 7

/* With $BREAK_PROGRAMS, the first instruction reads a register that nothing has set. */
int bpf_prog_load(enum bpf_prog_type type, const char *name, const char *licence,
		  const struct bpf_insn *code, size_t count,
		  const struct bpf_prog_load_opts *options)
{
	__typeof__(&bpf_prog_load) load = dlsym(RTLD_NEXT, "bpf_prog_load");
	struct bpf_insn *copy = calloc(count, sizeof(*code));
	int result;

	if (!copy)
		abort();
	memcpy(copy, code, count * sizeof(*code));
	if (count >= LONG_PROGRAM && getenv("BREAK_PROGRAMS"))
		copy[0] = (struct bpf_insn){ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_0, BPF_REG_9 };
	result = load(type, name, licence, copy, count, options);
	free(copy);
	return result;
}

/* Each program seems to have been skipped, once the file $SKIP_MARK is there. */
int bpf_obj_get_info_by_fd(int fd, void *info, __u32 *size)
{
	__typeof__(&bpf_obj_get_info_by_fd) get = dlsym(RTLD_NEXT, "bpf_obj_get_info_by_fd");
	const char *mark = getenv("SKIP_MARK");
	int result = get(fd, info, size);

	if (!result && mark && !access(mark, F_OK))
		((struct bpf_prog_info *)info)->recursion_misses += SKIPPED;
	return result;
}
