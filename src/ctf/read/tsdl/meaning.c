#include "ctf/read/tsdl/meaning.h"

#include <string.h>

#include "base/text.h"

/* `uuid` is not checked: in some sound traces, packets and metadata disagree on it. */
static const struct {
	const char *name;
	enum ctf_scope scope;
	enum ctf_role role;
} special_names[] = {
	{ "magic", CTF_PACKET_HEADER, CTF_ROLE_MAGIC },
	{ "stream_id", CTF_PACKET_HEADER, CTF_ROLE_STREAM_CLASS },
	{ "stream_instance_id", CTF_PACKET_HEADER, CTF_ROLE_STREAM },
	{ "packet_size", CTF_PACKET_CONTEXT, CTF_ROLE_PACKET_SIZE },
	{ "content_size", CTF_PACKET_CONTEXT, CTF_ROLE_CONTENT_SIZE },
	{ "timestamp_begin", CTF_PACKET_CONTEXT, CTF_ROLE_TIME },
	{ "timestamp_end", CTF_PACKET_CONTEXT, CTF_ROLE_END_TIME },
	{ "events_discarded", CTF_PACKET_CONTEXT, CTF_ROLE_DISCARDED },
	{ "packet_seq_num", CTF_PACKET_CONTEXT, CTF_ROLE_SEQUENCE },
	{ "id", CTF_EVENT_HEADER, CTF_ROLE_EVENT_CLASS },
	{ "timestamp", CTF_EVENT_HEADER, CTF_ROLE_TIME },
};

struct walk {
	struct ctf_builder *builder;
	enum ctf_byte_order native;
	const struct ctf_clock *first_clock;
	struct ctf_stream_class *stream;
	enum ctf_scope scope;
};

static unsigned role_of(const struct ctf_member *member, enum ctf_scope scope)
{
	for (size_t i = 0; i < ARRAY_SIZE(special_names); i++)
		if (special_names[i].scope == scope && !strcmp(special_names[i].name, member->name))
			return ctf_is_integer(member->type) ? special_names[i].role : 0;
	return 0;
}

/* A timestamp that names no clock is on the only one, or else counts nanoseconds. */
static const struct ctf_clock *clock_of(const struct walk *walk, const struct ctf_type *type)
{
	static const struct ctf_clock nanoseconds = { .frequency = NS_PER_S };
	const struct ctf_clock *clock;

	if (type->clock) {
		clock = table_find(&walk->builder->clocks, text_bytes(type->clock));
		return clock ? clock
			     : build_fail_null(walk->builder, "unknown clock `%s`", type->clock);
	}
	if (walk->builder->clocks.count > 1)
		return build_fail_null(walk->builder,
				       "a timestamp does not say which clock it is on");
	return walk->first_clock ? walk->first_clock : &nanoseconds;
}

static int attach_clock(const struct walk *walk, struct ctf_type *type)
{
	const struct ctf_clock *clock;

	walk->builder->line = type->line;
	clock = clock_of(walk, type);
	if (!clock)
		return -1;
	if (!walk->stream)
		return build_fail(walk->builder,
				  "a field of the packet header is mapped to a clock");
	if (walk->stream->clock && walk->stream->clock != clock)
		return build_fail(walk->builder, "a stream uses more than one clock");
	walk->stream->clock = clock;
	if (!(type->roles & CTF_ROLE_END_TIME))
		type->roles |= CTF_ROLE_TIME;
	return 0;
}

static int visit(const struct walk *walk, struct ctf_type *type, bool is_root)
{
	if (type->byte_order == CTF_NATIVE)
		type->byte_order = walk->native;
	if (ctf_is_integer(type) &&
	    (type->clock || type->roles & (CTF_ROLE_TIME | CTF_ROLE_END_TIME)))
		return attach_clock(walk, type);
	for (size_t i = 0; i < type->member_count; i++) {
		struct ctf_member *member = &type->members[i];

		/* Only event headers have special fields below their top level. */
		if (is_root || walk->scope == CTF_EVENT_HEADER)
			member->type->roles = role_of(member, walk->scope);
		if (visit(walk, member->type, false))
			return -1;
	}
	return type->element ? visit(walk, type->element, false) : 0;
}

static int visit_scopes(struct walk *walk, struct ctf_type *const *scopes, size_t count)
{
	for (walk->scope = 0; walk->scope < count; walk->scope++)
		if (scopes[walk->scope] && visit(walk, scopes[walk->scope], true))
			return -1;
	return 0;
}

int tsdl_assign_meanings(struct ctf_builder *builder, enum ctf_byte_order native,
			 const struct ctf_clock *first_clock)
{
	struct walk walk = { builder, native, first_clock };
	struct ctf_stream_class *stream;
	struct ctf_event_class *class;

	if (visit_scopes(&walk, &builder->metadata->packet_header, 1))
		return -1;
	list_for_each(stream, &builder->metadata->stream_classes) {
		walk.stream = stream;
		if (visit_scopes(&walk, stream->scopes, CTF_SCOPE_COUNT))
			return -1;
		list_for_each(class, &stream->event_classes)
			if (visit_scopes(&walk, class->scopes, CTF_SCOPE_COUNT))
				return -1;
	}
	return 0;
}
