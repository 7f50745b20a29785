#include "dlang/compiler.h"

#include <stdlib.h>

#include "dlang/check/check.h"
#include "dlang/emit.h"
#include "dlang/parse/parser.h"
#include "dlang/types.h"

static void release_program(void *program)
{
	list_release(&((struct d_program *)program)->clauses, NULL);
}

void d_compiler_destroy(struct d_compiler *compiler)
{
	if (!compiler)
		return;
	list_release(&compiler->programs, release_program);
	list_release(&compiler->bodies, d_body_destroy);
	list_release(&compiler->aggregations, NULL);
	list_release(&compiler->inputs, NULL);
	list_release(&compiler->libraries, NULL);
	list_release(&compiler->translators, NULL);
	table_release(&compiler->symbols, NULL);
	table_release(&compiler->kernel_types, NULL);
	table_release(&compiler->literals, NULL);
	buffer_release(&compiler->constants);
	arena_release(&compiler->arena);
	free(compiler);
}

struct d_compiler *d_compiler_create(struct d_host *host, struct error *err)
{
	struct d_compiler *compiler = calloc(1, sizeof(*compiler));

	if (compiler) {
		compiler->host = host;
		d_types_init(compiler);
		if (d_body_start(compiler))
			return compiler;
	}
	d_compiler_destroy(compiler);
	(void)error_no_memory(err);
	return NULL;
}

/* Hands over the failure, if there is one, and makes the compiler ready for more. */
static bool conclude(struct d_compiler *compiler, struct d_diagnosis *diagnosis, struct error *err)
{
	bool failed = compiler->failed;

	if (failed) {
		*diagnosis = compiler->diagnosis;
		*err = compiler->error;
	}
	compiler->failed = false;
	compiler->effort = 0;
	compiler->position = (struct d_position){ 0 };
	compiler->region = NULL;
	return !failed;
}

const struct d_program *d_compile(struct d_compiler *compiler, const struct d_source *source,
				  struct d_diagnosis *diagnosis, struct error *err)
{
	struct d_program *program = d_new(compiler, struct d_program);
	struct d_clause *clause;

	if (source->text.size > D_MAX_SOURCE_SIZE)
		d_fail(compiler, "D_UNKNOWN", "the program is larger than %u MiB",
		       D_MAX_SOURCE_SIZE >> 20);
	/* Declarations hold constant expressions, which are checked in a clause of nobody's. */
	d_body_start(compiler);
	d_check_program(compiler, d_parse(compiler, source), program);
	d_append(compiler, &compiler->programs, program);
	if (!conclude(compiler, diagnosis, err)) {
		release_program(program);
		return NULL;
	}
	list_for_each(clause, &program->clauses)
		clause->index = compiler->clause_count++;
	return program;
}

const struct d_image *d_link(struct d_compiler *compiler, struct d_diagnosis *diagnosis,
			     struct error *err)
{
	struct d_needs *needs = &compiler->needs;
	const struct d_program *program;
	struct d_clause *clause;

	d_string_size(compiler);
	needs->locals_size = ROUND_UP(needs->locals_size, sizeof(uint64_t));
	needs->globals_size = ROUND_UP(needs->globals_size, sizeof(uint64_t));
	needs->constants_size = (uint32_t)compiler->constants.size;
	needs->frame_size = sizeof(struct d_frame) + needs->locals_size;
	list_for_each(program, &compiler->programs) {
		list_for_each(clause, &program->clauses) {
			uint32_t size =
				d_emit(compiler, container_of(clause, struct d_body, clause));

			needs->frame_size = MAX(needs->frame_size, size);
			needs->record_size = MAX(needs->record_size, clause->record_size);
		}
	}
	compiler->image = (struct d_image){ *needs, buffer_bytes(&compiler->constants),
					    &compiler->aggregations };
	return conclude(compiler, diagnosis, err) ? &compiler->image : NULL;
}
