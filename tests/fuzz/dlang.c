/*
 * D. A text is refused with a tag and a cause, or else compiles to clauses that stay within their
 * frame, and that make the same calls interpreted and as machine code.
 */
#include <dtrace.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/runner.h"
#include "dlang/compiler.h"
#include "fuzz.h"

static const struct sillage_field fields[] = {
	{ "n", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 2 },
	{ "s", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	{ "f", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_FLOAT, 8 },
	{ "a", SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_UNSIGNED, 4, 0, 2 },
	{ 0 },
};

static const struct sillage_class class = { "fuzz:event", fields };
static const struct d_probe probe = { 4, "fuzz", "", "", "event", &class };

static int match(struct d_host *host UNUSED, const struct d_description *description,
		 struct list *probes, struct error *err)
{
	return description->name[0] == 'z' ? 0 : list_append(probes, (void *)&probe, err);
}

static int set_option(struct d_host *host, const char *name, const char *value, struct error *err)
{
	if (strcmp(name, "strsize") != 0 || !value)
		return name[0] == 'z' ? error_set(err, EINVAL, "no such option") : 0;
	host->string_size = (uint32_t)strtoul(value, NULL, 0);
	return 0;
}

/* Stands for every routine. The machine is a digest of their arguments. */
static uint64_t digest(uint64_t machine, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
	uint64_t *sum = ebpf_pointer(machine);

	*sum = (((*sum * 31 + a) * 31 + b) * 31 + c) * 31 + d;
	return *sum & 4 ? 0 : *sum;
}

static void run(const struct d_clause *clause, const struct d_needs *needs)
{
	void *frames[] = { calloc(1, needs->frame_size), calloc(1, needs->frame_size) };
	ebpf_helper routines[D_ROUTINE_COUNT];
	uint64_t sums[2] = { 0 };
	struct ebpf_runner runner;

	for (size_t i = 0; i < D_ROUTINE_COUNT; i++)
		routines[i] = digest;
	ebpf_runner_init(&runner, clause->code);
	if (!frames[0] || !frames[1] ||
	    ebpf_interpret(clause->code, &sums[0], frames[0], routines) ||
	    ebpf_run(&runner, &sums[1], frames[1], routines) || sums[0] != sums[1] ||
	    memcmp(frames[0], frames[1], needs->frame_size) != 0)
		abort();
	ebpf_runner_release(&runner);
	free(frames[0]);
	free(frames[1]);
}

static void check_record(const struct d_clause *clause)
{
	for (uint32_t i = 0; i < clause->action_count; i++) {
		for (uint32_t j = 0; j < clause->actions[i].datum_count; j++) {
			const struct d_datum *datum = &clause->actions[i].data[j];

			if (datum->offset < D_RECORD_HEADER_SIZE ||
			    datum->offset + datum->size > clause->record_size)
				abort();
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char name[] = "fuzz.d", number[] = "-7", word[] = "x";
	char *arguments[] = { name, number, word };
	struct d_host host = { match,
			       set_option,
			       .string_size = 32,
			       .stack_frames = 2,
			       .ustack_frames = 2,
			       .jstack_frames = 2,
			       .scratch_size = 256,
			       .flags = DTRACE_C_ARGREF };
	struct d_source source = { { data, size }, arguments, 3, DTRACE_PROBESPEC_NAME };
	struct d_diagnosis diagnosis = { 0 };
	struct error err = { 0 };
	struct d_compiler *compiler = d_compiler_create(&host, &err);
	const struct d_program *program =
		compiler ? d_compile(compiler, &source, &diagnosis, &err) : NULL;
	const struct d_image *image = program ? d_link(compiler, &diagnosis, &err) : NULL;
	const struct d_clause *clause;

	if (image) {
		list_for_each(clause, &program->clauses) {
			check_record(clause);
			run(clause, &image->needs);
		}
	} else if (!diagnosis.tag || !err.message[0]) {
		abort();
	}
	d_compiler_destroy(compiler);
	return 0;
}
