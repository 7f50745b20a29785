#include "ctf/read/build.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

void *build_check(struct ctf_builder *builder, void *memory)
{
	if (!memory)
		(void)error_no_memory(builder->err);
	return memory;
}

void *build_alloc(struct ctf_builder *builder, size_t size)
{
	return build_check(builder, arena_alloc(&builder->metadata->arena, size));
}

char *build_text(struct ctf_builder *builder, const char *text)
{
	return build_check(builder, arena_copy(&builder->metadata->arena, text, strlen(text)));
}

struct ctf_location *build_location(struct ctf_builder *builder, size_t count)
{
	struct ctf_location *location =
		build_alloc(builder, sizeof(*location) + count * sizeof(location->names[0]));

	if (location)
		location->count = count;
	return location;
}

void *build_grow(struct ctf_builder *builder, struct arena *arena, void *items, size_t count,
		 size_t item_size)
{
	void *larger;

	/* The capacity is the count rounded up to a power of two. */
	if (count & (count - 1))
		return items;
	larger = build_check(builder, arena_alloc(arena, MAX(2 * count, 1) * item_size));
	return larger && count ? memcpy(larger, items, count * item_size) : larger;
}

struct ctf_type *build_pattern_copy(struct ctf_builder *builder, const struct ctf_type *pattern)
{
	struct ctf_type *copy = build_check(builder, arena_alloc(&builder->scratch, sizeof(*copy)));

	if (copy) {
		*copy = *pattern;
		copy->line = builder->line;
	}
	return copy;
}

struct ctf_type *build_pattern(struct ctf_builder *builder, enum ctf_kind kind)
{
	const struct ctf_type pattern = {
		.kind = kind,
		.base = 10,
		.alignment = kind == CTF_STRING || kind == CTF_BLOB ? 8 : 1,
		.depth = 1,
		.weight = 1,
	};

	return build_pattern_copy(builder, &pattern);
}

int build_set_alignment(struct ctf_builder *builder, struct ctf_type *pattern, uint64_t bits)
{
	if (!bits || (bits & (bits - 1)) || bits > CTF_MAX_ALIGNMENT)
		return build_fail(builder,
				  "the alignment %" PRIu64 " is not a power of two up to %d", bits,
				  CTF_MAX_ALIGNMENT);
	pattern->alignment = MAX(pattern->alignment, bits);
	return 0;
}

int build_set_bits(struct ctf_builder *builder, struct ctf_type *pattern, uint64_t bits)
{
	if (pattern->kind == CTF_REAL && bits != 16 && bits != 32 && bits != 64)
		return build_fail(builder,
				  "a floating-point number has %" PRIu64
				  " bits: expecting 16, 32 or 64",
				  bits);
	if (bits < 1 || bits > 64)
		return build_fail(builder, "a number has %" PRIu64 " bits: expecting 1 to 64",
				  bits);
	pattern->bits = bits;
	return 0;
}

/* Sizes add up before anything is copied, so aliases that multiply each other cost nothing. */
static int contain(struct ctf_builder *builder, struct ctf_type *outer,
		   const struct ctf_type *inner)
{
	if (outer->kind == CTF_STRUCT || outer->kind == CTF_ARRAY)
		outer->alignment = MAX(outer->alignment, MAX(inner->alignment, inner->boundary));
	outer->depth = MAX(outer->depth, inner->depth + 1);
	outer->weight += inner->weight;
	if (outer->depth > CTF_MAX_DEPTH)
		return build_fail(builder, "types nest more than %d deep", CTF_MAX_DEPTH);
	if (outer->weight > CTF_MAX_SCOPE_FIELDS)
		return build_fail(builder, "a type holds more than %d fields",
				  CTF_MAX_SCOPE_FIELDS);
	return 0;
}

int build_set_element(struct ctf_builder *builder, struct ctf_type *pattern,
		      struct ctf_type *element)
{
	pattern->element = element;
	return contain(builder, pattern, element);
}

int build_add_member(struct ctf_builder *builder, struct ctf_type *pattern,
		     struct ctf_member member)
{
	pattern->members = build_grow(builder, &builder->scratch, pattern->members,
				      pattern->member_count, sizeof(member));
	if (!pattern->members)
		return -1;
	pattern->members[pattern->member_count++] = member;
	return contain(builder, pattern, member.type);
}

static struct ctf_type *instantiate(struct ctf_builder *builder, const struct ctf_type *pattern)
{
	struct ctf_type *type = build_alloc(builder, sizeof(*type));

	if (!type)
		return NULL;
	*type = *pattern;
	if (pattern->element) {
		type->element = instantiate(builder, pattern->element);
		return type->element ? type : NULL;
	}
	type->members = build_alloc(builder, type->member_count * sizeof(*type->members));
	if (!type->members)
		return NULL;
	for (size_t i = 0; i < type->member_count; i++) {
		type->members[i] = pattern->members[i];
		type->members[i].type = instantiate(builder, pattern->members[i].type);
		if (!type->members[i].type)
			return NULL;
	}
	return type;
}

struct ctf_type *build_scope(struct ctf_builder *builder, const struct ctf_type *pattern)
{
	if (pattern->kind != CTF_STRUCT)
		return build_fail_null(builder, "the type of a scope must be a structure");
	builder->field_count += pattern->weight;
	if (builder->field_count > CTF_MAX_FIELDS)
		return build_fail_null(builder, "there are more than %d fields", CTF_MAX_FIELDS);
	return instantiate(builder, pattern);
}

const struct ctf_clock *build_clock(struct ctf_builder *builder, const char *name,
				    uint64_t frequency, int64_t seconds, uint64_t cycles)
{
	struct ctf_clock *clock = build_alloc(builder, sizeof(*clock));

	if (!clock)
		return NULL;
	if (!frequency)
		return build_fail_null(builder, "the clock `%s` has a frequency of 0", name);
	if (table_find(&builder->clocks, text_bytes(name)))
		return build_fail_null(builder, "there are two clocks named `%s`", name);
	clock->frequency = frequency;
	if (__builtin_add_overflow(seconds, cycles / frequency, &seconds) ||
	    __builtin_mul_overflow(seconds, NS_PER_S, &clock->offset) ||
	    __builtin_add_overflow(clock->offset, ctf_cycles_to_ns(cycles % frequency, frequency),
				   &clock->offset))
		return build_fail_null(builder, "the clock `%s` is over 292 years from its origin",
				       name);
	return table_add(&builder->clocks, text_bytes(name), clock, builder->err) ? NULL : clock;
}

int build_setting(struct ctf_builder *builder, const char *name, const char *text, int64_t number)
{
	struct ctf_setting *setting = build_alloc(builder, sizeof(*setting));

	if (!setting)
		return -1;
	setting->name = build_text(builder, name);
	setting->text = text ? build_text(builder, text) : NULL;
	setting->number = number;
	if (!setting->name || (text && !setting->text))
		return -1;
	return list_append(&builder->metadata->environment, setting, builder->err);
}

int build_add_stream_class(struct ctf_builder *builder, struct ctf_stream_class *class)
{
	struct ctf_metadata *metadata = builder->metadata;

	if (table_find(&metadata->streams, table_key(class->id)))
		return build_fail(builder, "two stream classes have the id %" PRIu64, class->id);
	class->metadata = metadata;
	if (list_append(&metadata->stream_classes, class, builder->err))
		return -1;
	return table_add(&metadata->streams, table_key(class->id), class, builder->err);
}

int build_add_event_class(struct ctf_builder *builder, struct ctf_event_class *class,
			  uint64_t stream_class_id)
{
	struct ctf_stream_class *stream =
		table_find(&builder->metadata->streams, table_key(stream_class_id));

	if (!stream)
		return build_fail(builder,
				  "the event `%s` is in the stream class %" PRIu64
				  ", which is not declared",
				  class->name, stream_class_id);
	if (table_find(&stream->events, table_key(class->id)))
		return build_fail(builder, "two events of a stream class have the id %" PRIu64,
				  class->id);
	class->stream_class = stream;
	if (list_append(&builder->metadata->event_classes, class, builder->err) ||
	    list_append(&stream->event_classes, class, builder->err))
		return -1;
	return table_add(&stream->events, table_key(class->id), class, builder->err);
}
