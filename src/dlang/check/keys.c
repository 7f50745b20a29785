/* The keys of dynamic variables and aggregations, as druntime/abi.h lays them out. */
#include <sys/dtrace.h>

#include "dlang/check/parts.h"

#define WORD sizeof(uint64_t)

static struct d_datum describe(struct d_compiler *compiler, const char *name, uint32_t at,
			       struct d_value key)
{
	const struct d_type *type = key.type;

	if (type->kind == D_ARRAY && d_is_textual(type))
		type = d_basic(compiler, D_TYPE_STRING);
	if (!d_sizeof(compiler, type))
		d_fail(compiler, "D_KEY_TYPE", "key %u of %s may not be of type %s", at + 1, name,
		       type->name);
	return (struct d_datum){ key.action, .argument = key.argument, .type = type };
}

static void match_key(struct d_compiler *compiler, const char *name, uint32_t at,
		      struct d_datum *datum, struct d_value key)
{
	bool suits = datum->type->kind == D_OPAQUE
			     ? key.action == datum->action && key.argument == datum->argument
			     : d_suits(datum->type, key);

	if (!suits)
		d_fail(compiler, "D_PROTO_ARG",
		       "%s[ ] key #%u is incompatible with prototype:\n\tprototype: %s\n\t argument: %s",
		       name, at + 1, datum->type->name, key.type->name);
	/* The whole word is kept, so the type has to show every integer that it is given. */
	else if (d_is_integer(key.type) && !d_same_type(datum->type, key.type))
		datum->type = d_integer(compiler, WORD,
					(datum->type->is_signed || datum->type->size < WORD) &&
						(key.type->is_signed || key.type->size < WORD));
}

void d_match_keys(struct d_compiler *compiler, const char *name, struct d_signature *signature,
		  struct d_values keys)
{
	struct d_datum *data;

	if (signature->is_known) {
		if (keys.count != signature->count)
			d_fail(compiler, "D_PROTO_LEN",
			       "%s[ ] prototype mismatch: %u key%s passed, %u expected", name,
			       keys.count, keys.count == 1 ? "" : "s", signature->count);
		for (uint32_t i = 0; i < keys.count && !compiler->failed; i++)
			match_key(compiler, name, i, &signature->keys[i], keys.items[i]);
		return;
	}
	data = d_allocate(compiler, keys.count * sizeof(*data));
	for (uint32_t i = 0; i < keys.count && data; i++)
		data[i] = describe(compiler, name, i, keys.items[i]);
	if (!compiler->failed)
		*signature = (struct d_signature){ data, NULL, keys.count, true };
}

/* Returns the size of the key with its longest strings. */
static uint64_t lay_out(struct d_compiler *compiler, struct d_signature *signature,
			uint32_t *fixed_size)
{
	uint64_t strings = 0;

	for (uint32_t i = 0; i < signature->count; i++) {
		struct d_datum *datum = &signature->keys[i];

		datum->size = d_sizeof(compiler, datum->type);
		datum->action = datum->action ? datum->action : DTRACEACT_DIFEXPR;
		datum->alignment = (uint16_t)(d_is_word(datum->type) ? datum->size : WORD);
		if (datum->type->kind == D_STRING || datum->size > D_MAX_KEY_SIZE) {
			strings += ROUND_UP(datum->size, WORD);
		} else {
			datum->offset = *fixed_size;
			*fixed_size += ROUND_UP(datum->size, WORD);
		}
	}
	return *fixed_size + strings;
}

static const struct d_step *put_member(struct d_compiler *compiler, const struct d_step *start,
				       const struct d_datum *datum, struct d_value key)
{
	const struct d_step *address = d_alu_with(compiler, BPF_ADD, start, datum->offset);

	if (d_is_word(datum->type))
		return d_store(compiler, address, WORD, d_convert(compiler, key.type, key));
	return d_then(
		compiler,
		d_call(compiler, D_CLEAR, address, d_number(compiler, ROUND_UP(datum->size, WORD))),
		d_put(compiler, address, datum->type, key));
}

const struct d_step *d_key(struct d_compiler *compiler, uint32_t number, bool is_of_thread,
			   struct d_signature *signature, struct d_values keys, uint32_t *largest)
{
	uint32_t fixed_size = is_of_thread ? 2 * WORD : WORD;
	uint64_t size = compiler->failed ? 0 : lay_out(compiler, signature, &fixed_size);
	const struct d_step *start, *setup, *span;

	if (size > D_MAX_KEY_SIZE)
		d_fail(compiler, "D_ID_OFLOW", "the keys take more than %u KiB",
		       D_MAX_KEY_SIZE >> 10);
	if (compiler->failed)
		return d_number(compiler, 0);
	*largest = MAX(*largest, (uint32_t)size);
	start = d_reserve_work(compiler, (uint32_t)size);
	span = d_span(compiler, start, fixed_size);
	setup = d_store(compiler, start, WORD, d_number(compiler, number));
	if (is_of_thread)
		setup = d_then(
			compiler, setup,
			d_store(compiler, d_alu_with(compiler, BPF_ADD, start, WORD), WORD,
				d_call(compiler, D_BUILTIN, d_number(compiler, D_THREAD_KEY))));
	for (uint32_t i = 0; i < keys.count; i++) {
		if (signature->keys[i].type->kind == D_STRING)
			span = d_call(compiler, D_KEY_STRING, span,
				      d_keep(compiler, keys.items[i].step, &setup));
		else
			setup = d_then(
				compiler, setup,
				put_member(compiler, start, &signature->keys[i], keys.items[i]));
	}
	return d_then(compiler, setup, span);
}
