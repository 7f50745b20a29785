#include "dlang/body.h"

#include <stdlib.h>

#include "dlang/types.h"

#define WORD sizeof(uint64_t)

struct d_body *d_body_start(struct d_compiler *compiler)
{
	struct d_body *body = d_allocate(compiler, sizeof(*body));

	if (body)
		d_append(compiler, &compiler->bodies, body);
	if (!body || compiler->failed)
		return compiler->body;
	body->position = compiler->position;
	body->clause.line = compiler->position.line;
	return compiler->body = body;
}

void d_body_destroy(void *item)
{
	struct d_body *body = item;

	buffer_release(&body->actions);
	buffer_release(&body->data);
	list_release(&body->steps, NULL);
	list_release(&body->clause.inputs, NULL);
	free((void *)body->clause.code);
}

/* Returns the offset of `size` more bytes at the end of `*used`. */
static uint32_t take(struct d_compiler *compiler, uint32_t *used, uint32_t size, uint32_t alignment,
		     uint32_t limit, const char *what)
{
	uint32_t offset = ROUND_UP(*used, alignment);

	if (size > limit || offset > limit - size) {
		d_fail(compiler, "D_ID_OFLOW", "%s take more than %u KiB", what, limit >> 10);
		return 0;
	}
	*used = offset + size;
	return offset;
}

const struct d_step *d_reserve_work(struct d_compiler *compiler, uint32_t size)
{
	struct d_body *body = compiler->body;
	uint32_t offset = take(compiler, &body->work_used, size, WORD, D_MAX_FRAME_SIZE,
			       "the statement's temporary values");

	body->work_size = MAX(body->work_size, body->work_used);
	return d_address(compiler, D_AREA_WORK, offset, size);
}

const struct d_step *d_reserve_local(struct d_compiler *compiler, uint32_t size)
{
	return d_address(compiler, D_AREA_LOCALS,
			 take(compiler, &compiler->needs.locals_size, size, WORD, D_MAX_FRAME_SIZE,
			      "clause-local variables"),
			 size);
}

const struct d_step *d_reserve_global(struct d_compiler *compiler, uint32_t size)
{
	return d_number(compiler, D_ADDRESS(D_REGION_GLOBALS,
					    take(compiler, &compiler->needs.globals_size, size,
						 WORD, D_MAX_GLOBALS_SIZE, "global variables")));
}

const struct d_step *d_reserve_constant(struct d_compiler *compiler, struct bytes content)
{
	static const char padding[WORD];
	const struct d_step *address = table_find(&compiler->literals, content);
	struct buffer *constants = &compiler->constants;
	struct error ignored;

	if (address)
		return address;
	address = d_number(compiler, D_ADDRESS(D_REGION_CONSTANTS, constants->size));
	buffer_append(constants, content.data, content.size);
	buffer_append(constants, padding, -content.size % WORD);
	if (!compiler->failed && (constants->failed || table_add(&compiler->literals, content,
								 (void *)address, &ignored)))
		d_fail_for_memory(compiler);
	return address;
}

const struct d_step *d_reserve_datum(struct d_compiler *compiler, struct d_datum *datum)
{
	struct d_body *body = compiler->body;

	body->record_size = MAX(body->record_size, D_RECORD_HEADER_SIZE);
	datum->alignment = (uint16_t)(d_is_word(datum->type) ? MAX(datum->size, 1) : WORD);
	datum->offset = take(compiler, &body->record_size, datum->size, datum->alignment,
			     D_MAX_FRAME_SIZE, "the values that the clause records");
	return d_address(compiler, D_AREA_RECORD, datum->offset, datum->size);
}

const struct d_step *d_keep(struct d_compiler *compiler, const struct d_step *value,
			    const struct d_step **setup)
{
	const struct d_step *slot;

	if (value->operation <= D_STEP_SPAN)
		return value;
	slot = d_reserve_work(compiler, WORD);
	*setup = d_then(compiler, *setup, d_store(compiler, slot, WORD, value));
	return d_load(compiler, slot, d_basic(compiler, D_TYPE_ULONG));
}
