#include "ctf/read/decoder.h"

#include "ctf/read/number.h"
#include "ctf/read/wide.h"

#define COUNTER_ROLES (CTF_ROLE_TIME | CTF_ROLE_END_TIME | CTF_ROLE_DISCARDED | CTF_ROLE_SEQUENCE)

static enum ctf_outcome decode_ops(struct ctf_decoder *decoder, const struct ctf_op *op,
				   struct ctf_value *frame);
static enum ctf_outcome step_over_ops(struct ctf_decoder *decoder, const struct ctf_op *op);

static enum ctf_outcome want(struct ctf_decoder *decoder, uint64_t position)
{
	decoder->wanted = position;
	return NEEDS_DATA;
}

/* Values are counted even when none is made, so that both kinds of program refuse alike. */
static enum ctf_outcome take_values(struct ctf_decoder *decoder, uint64_t count, bool decodes)
{
	if (count > CTF_MAX_VALUES - decoder->value_count)
		return TOO_MANY_VALUES;
	decoder->value_count += count;
	return decodes && decoder->value_count > decoder->store->capacity ? NEEDS_VALUES : DECODED;
}

static void keep_roles(struct ctf_decoder *decoder, const struct ctf_type *type, uint64_t value)
{
	decoder->seen_roles |= type->roles;
	for (unsigned roles = type->roles; roles; roles &= roles - 1) {
		unsigned role = roles & -roles;
		uint64_t previous =
			decoder_role(decoder, role == CTF_ROLE_END_TIME ? CTF_ROLE_TIME : role);

		decoder_role(decoder, role) =
			role & COUNTER_ROLES
				? counter_extend(previous, value, UINT64_MAX >> (64 - type->bits))
				: value;
	}
}

static uint64_t length_of(const struct ctf_decoder *decoder, const struct ctf_op *op)
{
	return op->key ? decoder->keys[op->key] : op->type->length;
}

static enum ctf_outcome read_leb128(struct ctf_decoder *decoder, const struct ctf_type *type,
				    uint64_t *number)
{
	const bool is_signed = type->kind == CTF_SIGNED;
	unsigned __int128 value = 0;
	unsigned shift = 0;
	uint8_t byte;

	do {
		if (shift > 63)
			return NUMBER_TOO_LONG;
		if (decoder->position + 8 > decoder->limit)
			return want(decoder, decoder->position + 8);
		byte = *decoder_bytes(decoder, decoder->position);
		decoder->position += 8;
		value |= (unsigned __int128)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);
	if (is_signed && byte & 0x40)
		value |= ~(unsigned __int128)0 << shift;
	*number = (uint64_t)value;
	if (is_signed ? (__int128)value != (int64_t)*number : value != *number)
		return NUMBER_TOO_LONG;
	return DECODED;
}

/* Replaces wide text with UTF-8, which takes the room of some values. */
static enum ctf_outcome convert(struct ctf_decoder *decoder, struct ctf_value *value)
{
	struct bytes text = { value->data, value->count };
	char *out = (char *)(decoder->store->values + decoder->value_count);
	enum ctf_outcome outcome;
	ssize_t size;

	text.size = wide_length(value->type, text);
	outcome = take_values(decoder, 2 * text.size / sizeof(*value) + 1, true);
	if (outcome)
		return outcome;
	size = wide_to_utf8(value->type, text, out);
	value->data = out;
	value->count = size;
	return size < 0 ? NO_CONVERTER : DECODED;
}

static enum ctf_outcome read_wide(struct ctf_decoder *decoder, const struct ctf_op *op,
				  struct ctf_value *frame)
{
	struct bytes rest = { decoder_bytes(decoder, decoder->position),
			      (decoder->limit - decoder->position) / 8 };
	size_t size = wide_length(op->type, rest);

	decoder->position += 8 * (size + op->type->unit);
	if (decoder->position > decoder->limit)
		return want(decoder, decoder->position);
	if (!frame)
		return DECODED;
	frame[op->slot] = (struct ctf_value){ op->type, { .data = rest.data }, size };
	return convert(decoder, &frame[op->slot]);
}

static ALWAYS_INLINE enum ctf_outcome read_bytes(struct ctf_decoder *decoder,
						 const struct ctf_op *op, struct ctf_value *frame)
{
	const char *data = (const char *)decoder_bytes(decoder, decoder->position);
	uint64_t count = length_of(decoder, op);
	struct ctf_value *value;

	if (count > UINT64_MAX >> 8)
		return want(decoder, UINT64_MAX);
	decoder->position += count * op->amount;
	if (decoder->position > decoder->limit)
		return want(decoder, decoder->position);
	if (!frame)
		return DECODED;
	value = &frame[op->slot];
	*value = (struct ctf_value){ op->type, { .data = data }, count };
	if (op->type->unit == 1)
		value->count = strnlen(data, count);
	return op->type->unit > 1 ? convert(decoder, value) : DECODED;
}

/* The elements come first, side by side; then a frame for each, unless it is a single value. */
static enum ctf_outcome read_array(struct ctf_decoder *decoder, const struct ctf_op *op,
				   struct ctf_value *frame)
{
	const uint64_t count = length_of(decoder, op), frame_size = op->amount > 1 ? op->amount : 0;
	struct ctf_value *items = frame ? decoder->store->values + decoder->value_count : NULL;
	enum ctf_outcome outcome =
		take_values(decoder, MIN(count, UINT32_MAX) * (1 + frame_size), frame);

	if (frame)
		frame[op->slot] = (struct ctf_value){ op->type, { .items = items }, count };
	for (uint64_t i = 0; i < count && !outcome; i++) {
		if (items) {
			struct ctf_value *element =
				frame_size ? items + count + i * frame_size : items + i;

			outcome = decode_ops(decoder, op + 1, element);
			items[i] = *element;
		} else {
			outcome = step_over_ops(decoder, op + 1);
		}
	}
	return outcome;
}

/* Notes which option is selected, or whether an optional is there; returns what to run next. */
static const struct ctf_op *choose(const struct ctf_decoder *decoder, const struct ctf_op *op,
				   struct ctf_value *frame)
{
	const struct ctf_type *type = op->type;
	const uint64_t selector = decoder->keys[op->key];
	const struct ctf_op *next;
	uint64_t choice = 0;

	if (op->code == OP_OPTIONAL) {
		choice = type->ranges.count ? ctf_ranges_contain(type->ranges, selector) : selector;
		next = op + (choice ? 1 : op->jump);
	} else {
		while (choice < type->member_count &&
		       !ctf_ranges_contain(type->members[choice].ranges, selector))
			choice++;
		next = choice < type->member_count ? op + 1 + choice : NULL;
	}
	if (frame)
		frame[op->slot] =
			(struct ctf_value){ type, { .items = frame + op->amount }, choice };
	return next;
}

/* The operations that are rare enough to keep the position in the decoder. */
static ALWAYS_INLINE enum ctf_outcome run_other(struct ctf_decoder *decoder,
						const struct ctf_op *op, struct ctf_value *frame,
						uint64_t *number)
{
	const struct ctf_type *type = op->type;
	enum ctf_outcome outcome = DECODED;

	switch (op->code) {
	case OP_BYTES:
		*number = decoder->position; /* for the role of a UUID */
		return read_bytes(decoder, op, frame);
	case OP_WIDE:
		return read_wide(decoder, op, frame);
	case OP_ARRAY:
		return read_array(decoder, op, frame);
	case OP_LEB128:
		outcome = read_leb128(decoder, type, number);
		if (frame)
			frame[op->slot] = (struct ctf_value){ type, { *number } };
		break;
	default:
		if (decoder->position % type->boundary + type->bits > type->boundary)
			decoder->position = ROUND_UP(decoder->position, type->boundary);
	}
	return outcome;
}

/* `frame` is a constant NULL in the copy that steps over fields, which leaves out every store. */
static ALWAYS_INLINE enum ctf_outcome run(struct ctf_decoder *decoder, const struct ctf_op *op,
					  struct ctf_value *frame)
{
	uint64_t position = decoder->position, block = 0, number = 0;
	const uint8_t *start, *end;
	enum ctf_outcome outcome;

	for (;;) {
		switch (op->code) {
		case OP_END:
			decoder->position = position;
			return DECODED;
		case OP_BLOCK:
			block = (position + op->mask) & ~(uint64_t)op->mask;
			position = block + op->amount;
			if (unlikely(position > decoder->limit))
				return want(decoder, position);
			op++;
			continue;
		case OP_UNSIGNED:
			number = load_little(decoder_bytes(decoder, block) + op->amount)
					 << op->left >>
				 op->right;
			break;
		case OP_SIGNED:
			number = load_little(decoder_bytes(decoder, block) + op->amount)
				 << op->left;
			number = (int64_t)number >> op->right;
			break;
		case OP_NUMBER:
			number = number_read(op->type, decoder_bytes(decoder, block),
					     block % 8 + op->amount);
			break;
		case OP_KEEP:
			decoder->keys[op->key] = number;
			if (op->type->roles)
				keep_roles(decoder, op->type, number);
			op++;
			continue;
		case OP_STRING:
			start = decoder_bytes(decoder, position);
			end = memchr(start, '\0', (decoder->limit - position) / 8);
			if (unlikely(!end))
				return want(decoder, decoder->limit + 1);
			if (frame)
				frame[op->slot] = (struct ctf_value){
					op->type, { .data = (const char *)start }, end - start
				};
			position += 8 * (end - start + 1);
			op++;
			continue;
		case OP_NEST:
			if (frame)
				frame[op->slot] =
					(struct ctf_value){ op->type,
							    { .items = frame + op->amount },
							    op->type->member_count };
			op++;
			continue;
		case OP_VARIANT:
		case OP_OPTIONAL:
			op = choose(decoder, op, frame);
			if (!op)
				return NO_SUCH_OPTION;
			continue;
		case OP_JUMP:
			op += op->jump;
			continue;
		default:
			decoder->position = position;
			outcome = run_other(decoder, op, frame, &number);
			if (outcome)
				return outcome;
			position = decoder->position;
			op += op->code == OP_ARRAY ? op->jump : 1;
			continue;
		}
		if (frame)
			frame[op->slot] = (struct ctf_value){ op->type, { number } };
		op++;
	}
}

static enum ctf_outcome decode_ops(struct ctf_decoder *decoder, const struct ctf_op *op,
				   struct ctf_value *frame)
{
	if (!frame)
		__builtin_unreachable();
	return run(decoder, op, frame);
}

static enum ctf_outcome step_over_ops(struct ctf_decoder *decoder, const struct ctf_op *op)
{
	return run(decoder, op, NULL);
}

enum ctf_outcome decoder_run(struct ctf_decoder *decoder, const struct ctf_program *program)
{
	decoder->value_count = program->slot_count;
	if (!program->decodes)
		return step_over_ops(decoder, program->ops);
	if (unlikely(decoder->value_count > decoder->store->capacity))
		return NEEDS_VALUES;
	return decode_ops(decoder, program->ops, decoder->store->values);
}
