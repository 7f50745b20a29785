#include "bpf/runner.h"

#include <string.h>
#include <sys/mman.h>

#include "bpf/jit.h"

/* NULL where a security policy forbids making memory executable. */
static void *map_code(struct bytes code)
{
	void *pages =
		mmap(NULL, code.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return NULL;
	memcpy(pages, code.data, code.size);
	if (mprotect(pages, code.size, PROT_READ | PROT_EXEC)) {
		munmap(pages, code.size);
		return NULL;
	}
	return pages;
}

void ebpf_runner_init(struct ebpf_runner *runner, const struct ebpf_program *program)
{
	struct buffer code = { 0 };
	struct error ignored;

	*runner = (struct ebpf_runner){ .program = program };
	if (EBPF_HAS_JIT && !ebpf_jit(program, &code, &ignored)) {
		runner->native = (ebpf_native)map_code(buffer_bytes(&code));
		runner->native_size = code.size;
	}
	buffer_release(&code);
}

void ebpf_runner_release(struct ebpf_runner *runner)
{
	if (runner->native)
		munmap((void *)runner->native, runner->native_size);
	*runner = (struct ebpf_runner){ 0 };
}
