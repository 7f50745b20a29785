#include "ctf/read/program.h"

#include <string.h>

#include "base/buffer.h"
#include "ctf/read/link.h"

#define NO_BLOCK SIZE_MAX

struct compiler {
	struct buffer ops;
	struct ctf_op spare; /* takes the writes once memory has run out */
	bool decodes;
	uint32_t slot_count;
	size_t block;	    /* the block that is still taking fields */
	uint32_t alignment; /* of its start; or, without one, of the position */
};

static size_t op_count(const struct compiler *compiler)
{
	return compiler->ops.size / sizeof(struct ctf_op);
}

static struct ctf_op *op_at(struct compiler *compiler, size_t index)
{
	return compiler->ops.failed ? &compiler->spare
				    : (struct ctf_op *)compiler->ops.data + index;
}

static size_t emit(struct compiler *compiler, struct ctf_op op)
{
	buffer_append(&compiler->ops, &op, sizeof(op));
	return op_count(compiler) - 1;
}

/* Makes an operation jump to the next one that is emitted. */
static void land(struct compiler *compiler, size_t index)
{
	op_at(compiler, index)->jump = op_count(compiler) - index;
}

static uint32_t take_slots(struct compiler *compiler, size_t count)
{
	compiler->slot_count += count;
	return compiler->slot_count - count;
}

/* From here on, only the position's alignment is known. */
static void end_block(struct compiler *compiler, uint32_t alignment)
{
	compiler->block = NO_BLOCK;
	compiler->alignment = alignment;
}

/* Finds room for a field of known size, and returns its offset in the block. */
static uint64_t place(struct compiler *compiler, uint32_t alignment, uint64_t bits)
{
	struct ctf_op *block;
	uint64_t offset;

	if (compiler->block == NO_BLOCK || alignment > compiler->alignment) {
		compiler->alignment = MAX(compiler->alignment, alignment);
		compiler->block = emit(
			compiler, (struct ctf_op){ OP_BLOCK, .mask = compiler->alignment - 1 });
	}
	block = op_at(compiler, compiler->block);
	offset = ROUND_UP(block->amount, alignment);
	block->amount = offset + bits;
	return offset;
}

static void align(struct compiler *compiler, uint32_t alignment)
{
	if (alignment > (compiler->block == NO_BLOCK ? compiler->alignment : 1))
		place(compiler, alignment, 0);
}

/* Emits an operation that moves the position by an amount that only the data tells. */
static size_t emit_dynamic(struct compiler *compiler, struct ctf_op op, uint32_t alignment_after)
{
	align(compiler, op.type->alignment);
	end_block(compiler, alignment_after);
	op.key = op.type->location ? ctf_source_key(op.type) : 0;
	return emit(compiler, op);
}

static bool is_kept(const struct ctf_type *type)
{
	return type->roles || (ctf_is_number(type) && ctf_source_key(type));
}

static void compile_number(struct compiler *compiler, const struct ctf_type *type, uint32_t slot)
{
	struct ctf_op op = { OP_NUMBER, .slot = slot, .type = type };
	bool is_raw = ctf_is_integer(type) || (type->kind == CTF_REAL && type->bits == 64);

	if (type->boundary)
		emit_dynamic(compiler, (struct ctf_op){ OP_BOUNDARY, .type = type }, 1);
	op.amount = place(compiler, type->alignment, type->bits);
	if (is_raw && type->byte_order == CTF_LITTLE && !type->reversed &&
	    compiler->alignment >= 8 && op.amount % 8 + type->bits <= 64) {
		op.code = type->kind == CTF_SIGNED ? OP_SIGNED : OP_UNSIGNED;
		op.left = 64 - type->bits - op.amount % 8;
		op.right = 64 - type->bits;
		op.amount /= 8;
	}
	if (compiler->decodes || is_kept(type))
		emit(compiler, op);
}

static void compile_bytes(struct compiler *compiler, const struct ctf_type *type, uint32_t slot)
{
	unsigned item_bits = type->kind == CTF_ARRAY ? type->element->bits : 8;

	if (type->extent == CTF_TERMINATED)
		emit_dynamic(compiler,
			     (struct ctf_op){ type->unit > 1 ? OP_WIDE : OP_STRING, .slot = slot,
					      .type = type },
			     8);
	else if (type->extent == CTF_FIXED && type->length <= CTF_MAX_RECORD_SIZE &&
		 !compiler->decodes && !type->roles)
		place(compiler, type->alignment, type->length * item_bits);
	else
		emit_dynamic(compiler,
			     (struct ctf_op){ OP_BYTES, .slot = slot, .amount = item_bits,
					      .type = type },
			     8);
}

static void compile_type(struct compiler *compiler, const struct ctf_type *type, uint32_t slot);

static void compile_struct(struct compiler *compiler, const struct ctf_type *type, uint32_t slot)
{
	uint32_t first = take_slots(compiler, type->member_count);

	align(compiler, type->alignment);
	if (compiler->decodes)
		emit(compiler,
		     (struct ctf_op){ OP_NEST, .slot = slot, .amount = first, .type = type });
	for (size_t i = 0; i < type->member_count; i++)
		compile_type(compiler, type->members[i].type, first + i);
}

static void compile_array(struct compiler *compiler, const struct ctf_type *type, uint32_t slot)
{
	size_t array =
		emit_dynamic(compiler, (struct ctf_op){ OP_ARRAY, .slot = slot, .type = type }, 1);
	uint32_t outer_slot_count = compiler->slot_count;

	compiler->slot_count = 1;
	compile_type(compiler, type->element, 0);
	emit(compiler, (struct ctf_op){ OP_END });
	op_at(compiler, array)->amount = compiler->slot_count;
	compiler->slot_count = outer_slot_count;
	land(compiler, array);
	end_block(compiler, 1);
}

static void compile_variant(struct compiler *compiler, const struct ctf_type *type, uint32_t slot)
{
	struct ctf_op op = { OP_VARIANT, .slot = slot, .amount = take_slots(compiler, 1),
			     .type = type };
	size_t table = emit_dynamic(compiler, op, 1) + 1;
	uint32_t first_free = compiler->slot_count, most = first_free;

	for (size_t i = 0; i < type->member_count; i++)
		emit(compiler, (struct ctf_op){ OP_JUMP });
	for (size_t i = 0; i < type->member_count; i++) {
		land(compiler, table + i);
		compiler->slot_count = first_free;
		compile_type(compiler, type->members[i].type, op.amount);
		most = MAX(most, compiler->slot_count);
		emit(compiler, (struct ctf_op){ OP_JUMP });
		end_block(compiler, 1);
	}
	/* Each option but the last ends with the jump just before the next one. */
	for (size_t i = 1; i < type->member_count; i++)
		land(compiler, table + i + op_at(compiler, table + i)->jump - 1);
	if (type->member_count)
		land(compiler, op_count(compiler) - 1);
	compiler->slot_count = most;
}

static void compile_optional(struct compiler *compiler, const struct ctf_type *type, uint32_t slot)
{
	struct ctf_op op = { OP_OPTIONAL, .slot = slot, .amount = take_slots(compiler, 1),
			     .type = type };
	size_t optional = emit_dynamic(compiler, op, 1);

	compile_type(compiler, type->element, op.amount);
	land(compiler, optional);
	end_block(compiler, 1);
}

static void compile_type(struct compiler *compiler, const struct ctf_type *type, uint32_t slot)
{
	if (ctf_is_number(type) && type->extent == CTF_TERMINATED)
		emit_dynamic(compiler, (struct ctf_op){ OP_LEB128, .slot = slot, .type = type }, 8);
	else if (ctf_is_number(type))
		compile_number(compiler, type, slot);
	else if (type->kind == CTF_STRUCT)
		compile_struct(compiler, type, slot);
	else if (type->kind == CTF_VARIANT)
		compile_variant(compiler, type, slot);
	else if (type->kind == CTF_OPTIONAL)
		compile_optional(compiler, type, slot);
	else if (type->kind == CTF_ARRAY && !array_is_packed(type))
		compile_array(compiler, type, slot);
	else
		compile_bytes(compiler, type, slot);
	if (is_kept(type))
		emit(compiler,
		     (struct ctf_op){ OP_KEEP, .type = type,
				      .key = ctf_is_number(type) ? ctf_source_key(type) : 0 });
}

const struct ctf_program *program_compile(struct arena *arena, struct ctf_type *const *scopes,
					  enum ctf_scope first, enum ctf_scope last,
					  enum ctf_purpose purpose, struct error *err)
{
	struct compiler compiler = { .decodes = purpose == TO_DECODE,
				     .slot_count = CTF_SCOPE_COUNT };
	struct ctf_program *program = NULL;

	end_block(&compiler, 1);
	for (enum ctf_scope scope = first; scope <= last; scope++)
		if (scopes[scope])
			compile_type(&compiler, scopes[scope], scope);
	emit(&compiler, (struct ctf_op){ OP_END });
	if (!compiler.ops.failed)
		program = arena_alloc(arena, sizeof(*program) + compiler.ops.size);
	if (program) {
		program->slot_count = compiler.slot_count;
		program->decodes = compiler.decodes;
		memcpy(program->ops, compiler.ops.data, compiler.ops.size);
	} else {
		(void)error_no_memory(err);
	}
	buffer_release(&compiler.ops);
	return program;
}
