#include "ctf/read/tsdl/scalars.h"

#include <string.h>

#include "base/text.h"

/* A type while its attributes are read. */
struct scalar {
	struct ctf_builder *builder;
	struct ctf_type *type;
	uint64_t size, alignment, exponent, mantissa;
	bool aligned;
};

static int set_signed(struct scalar *scalar, const struct tsdl_value *value)
{
	static const struct tsdl_choice choices[] = {
		{ " true TRUE 1 ", CTF_SIGNED },
		{ " false FALSE 0 ", CTF_UNSIGNED },
		{ 0 },
	};
	int kind = tsdl_choose(scalar->builder, "signed", value, choices);

	if (kind >= 0 && ctf_is_integer(scalar->type))
		scalar->type->kind = kind;
	return MIN(kind, 0);
}

static int set_base(struct scalar *scalar, const struct tsdl_value *value)
{
	static const struct tsdl_choice choices[] = {
		{ " 10 decimal dec d i u ", 10 },
		{ " 16 hexadecimal hex x X p ", 16 },
		{ " 8 octal oct o ", 8 },
		{ " 2 binary b ", 2 },
		{ 0 },
	};
	int base = tsdl_choose(scalar->builder, "base", value, choices);

	scalar->type->base = base;
	return MIN(base, 0);
}

static int set_encoding(struct scalar *scalar, const struct tsdl_value *value)
{
	static const struct tsdl_choice choices[] = {
		{ " none ", 0 },
		{ " UTF8 utf8 UTF-8 utf-8 ASCII ascii ", 1 },
		{ 0 },
	};
	int unit = tsdl_choose(scalar->builder, "encoding", value, choices);

	scalar->type->unit = unit;
	return MIN(unit, 0);
}

static int set_map(struct scalar *scalar, const struct tsdl_value *value)
{
	const char *first = value->text ? strchr(value->text, '.') : NULL;
	char *name;

	/* Readers are to ignore maps to what is not a clock. */
	if (!first || strncmp(value->text, "clock.", strlen("clock.")) != 0)
		return 0;
	name = build_text(scalar->builder, first + 1);
	if (!name)
		return -1;
	*strchrnul(name, '.') = '\0';
	scalar->type->clock = name;
	return 0;
}

/* Unknown attributes are ignored, as the specification asks. */
static int set_attribute(struct scalar *scalar, const char *name, const struct tsdl_value *value)
{
	static const struct {
		const char *name;
		int (*set)(struct scalar *scalar, const struct tsdl_value *value);
	} words[] = {
		{ "signed", set_signed },
		{ "base", set_base },
		{ "encoding", set_encoding },
		{ "map", set_map },
	};
	const struct {
		const char *name;
		uint64_t *place;
	} numbers[] = {
		{ "size", &scalar->size },
		{ "align", &scalar->alignment },
		{ "exp_dig", &scalar->exponent },
		{ "mant_dig", &scalar->mantissa },
	};

	scalar->aligned |= !strcmp(name, "align");
	if (!strcmp(name, "byte_order"))
		return tsdl_byte_order(scalar->builder, value, &scalar->type->byte_order);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(name, words[i].name))
			return words[i].set(scalar, value);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!strcmp(name, numbers[i].name))
			return tsdl_unsigned(scalar->builder, name, value, numbers[i].place);
	return 0;
}

static int read_attributes(struct tsdl_lexer *lexer, enum ctf_kind kind, struct scalar *scalar)
{
	*scalar = (struct scalar){ lexer->builder, build_pattern(lexer->builder, kind) };
	if (!scalar->type)
		return -1;
	if (kind == CTF_STRING && !tsdl_is(lexer, "{"))
		return 0;
	if (tsdl_expect(lexer, "{"))
		return -1;
	while (!tsdl_is(lexer, "}")) {
		const char *name = tsdl_path(lexer);
		struct tsdl_value value;

		if (!name || tsdl_expect(lexer, "=") || tsdl_value(lexer, &value) ||
		    set_attribute(scalar, name, &value) || tsdl_expect(lexer, ";"))
			return -1;
	}
	return tsdl_advance(lexer);
}

static struct ctf_type *finish_number(struct scalar *scalar, uint64_t bits)
{
	uint64_t natural = bits % 8 ? 1 : 8;

	if (build_set_bits(scalar->builder, scalar->type, bits) ||
	    build_set_alignment(scalar->builder, scalar->type,
				scalar->aligned ? scalar->alignment : natural))
		return NULL;
	return scalar->type;
}

struct ctf_type *tsdl_integer(struct tsdl_lexer *lexer)
{
	struct scalar scalar;

	if (read_attributes(lexer, CTF_UNSIGNED, &scalar))
		return NULL;
	return finish_number(&scalar, scalar.size);
}

struct ctf_type *tsdl_floating_point(struct tsdl_lexer *lexer)
{
	static const uint64_t formats[][2] = { { 5, 11 }, { 8, 24 }, { 11, 53 } };
	struct scalar scalar;

	if (read_attributes(lexer, CTF_REAL, &scalar))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (scalar.exponent == formats[i][0] && scalar.mantissa == formats[i][1])
			return finish_number(&scalar, scalar.exponent + scalar.mantissa);
	return build_fail_null(lexer->builder,
			       "`exp_dig` and `mant_dig` must be 5 and 11, 8 and 24, or 11 and 53");
}

struct ctf_type *tsdl_string(struct tsdl_lexer *lexer)
{
	struct scalar scalar;

	if (read_attributes(lexer, CTF_STRING, &scalar))
		return NULL;
	scalar.type->extent = CTF_TERMINATED;
	scalar.type->unit = 1;
	return scalar.type;
}

static int read_bound(struct tsdl_lexer *lexer, const struct ctf_type *type, uint64_t *bound)
{
	struct tsdl_value value;

	if (tsdl_advance(lexer) || tsdl_value(lexer, &value))
		return -1;
	if (value.text)
		return build_fail(lexer->builder, "the value of a label must be a number");
	if (value.negative && type->kind == CTF_UNSIGNED)
		return build_fail(lexer->builder, "an unsigned enumeration has a negative value");
	*bound = value.number;
	return 0;
}

/* `range` comes in as that of the previous label, which a bare label follows. */
static int read_range(struct tsdl_lexer *lexer, const struct ctf_type *type,
		      struct ctf_range *range)
{
	range->low = range->high + 1;
	if (tsdl_is(lexer, "=") && read_bound(lexer, type, &range->low))
		return -1;
	range->high = range->low;
	if (tsdl_is(lexer, "...") && read_bound(lexer, type, &range->high))
		return -1;
	if (type->kind == CTF_SIGNED ? (int64_t)range->low > (int64_t)range->high
				     : range->low > range->high)
		return build_fail(lexer->builder, "a range ends before it starts");
	return 0;
}

/* A label that comes again gains a range. `places` holds the index of each label so far. */
static struct ctf_mapping *mapping_for(struct ctf_builder *builder, struct ctf_type *type,
				       struct table *places, const char *label)
{
	size_t *place = table_find(places, text_bytes(label));

	if (place)
		return &type->mappings[*place];
	place = build_check(builder,
			    arena_copy(&builder->scratch, &type->mapping_count, sizeof(*place)));
	label = build_text(builder, label);
	type->mappings = build_grow(builder, &builder->metadata->arena, type->mappings,
				    type->mapping_count, sizeof(*type->mappings));
	if (!place || !label || !type->mappings ||
	    table_add(places, text_bytes(label), place, builder->err))
		return NULL;
	type->mappings[type->mapping_count].label = label;
	return &type->mappings[type->mapping_count++];
}

static int read_enumerators(struct tsdl_lexer *lexer, struct ctf_type *type, struct table *places)
{
	struct ctf_builder *builder = lexer->builder;
	struct ctf_range range = { .high = UINT64_MAX };

	while (!tsdl_is(lexer, "}")) {
		struct ctf_mapping *mapping;
		struct ctf_ranges *ranges;

		if (lexer->token != TSDL_WORD && lexer->token != TSDL_TEXT)
			return tsdl_unexpected(lexer, "a label");
		mapping = mapping_for(builder, type, places, lexer->text.data);
		if (!mapping || tsdl_advance(lexer) || read_range(lexer, type, &range))
			return -1;
		ranges = &mapping->ranges;
		ranges->items = build_grow(builder, &builder->metadata->arena, ranges->items,
					   ranges->count, sizeof(range));
		if (!ranges->items || (!tsdl_is(lexer, "}") && tsdl_expect(lexer, ",")))
			return -1;
		ranges->items[ranges->count++] = range;
	}
	return tsdl_advance(lexer);
}

struct ctf_type *tsdl_enumerators(struct tsdl_lexer *lexer, const struct ctf_type *container)
{
	struct table places = { 0 };
	struct ctf_type *type;
	int result;

	if (!ctf_is_integer(container) || container->mapping_count)
		return build_fail_null(lexer->builder,
				       "an enumeration must be based on an integer");
	type = build_pattern_copy(lexer->builder, container);
	result = !type || tsdl_expect(lexer, "{") || read_enumerators(lexer, type, &places);
	table_release(&places, NULL);
	return result ? NULL : type;
}
