#include "ctf/read/tsdl/blocks.h"

#include <string.h>
#include <uuid/uuid.h>

#include "ctf/read/tsdl/meaning.h"
#include "ctf/read/tsdl/types.h"
#include "event/level.h"

/* The attributes of a block, of whichever kind; each kind ignores those of the others. */
struct block {
	unsigned line;
	const char *name;
	struct ctf_type *scopes[CTF_SCOPE_COUNT];
	struct attribute {
		struct tsdl_value value;
		bool given;
	} label, id, stream_id, level, major, byte_order, uuid, frequency, seconds, cycles;
};

struct document {
	struct tsdl_parser parser;
	struct ctf_builder *builder;
	enum ctf_byte_order byte_order;
	const struct ctf_clock *first_clock;
	struct list events; /* of struct pending_event, since their streams may come later */
};

struct pending_event {
	struct ctf_event_class *class;
	uint64_t stream_id;
	bool names_stream;
	unsigned line;
};

static const struct {
	const char *block, *name;
} scope_names[CTF_SCOPE_COUNT] = {
	{ "trace", "packet.header" },  { "stream", "packet.context" }, { "stream", "event.header" },
	{ "stream", "event.context" }, { "event", "context" },	       { "event", "fields" },
};

static void set_attribute(struct block *block, const char *name, struct tsdl_value value)
{
	const struct {
		const char *name;
		struct attribute *attribute;
	} known[] = {
		{ "name", &block->label },	    { "id", &block->id },
		{ "stream_id", &block->stream_id }, { "loglevel", &block->level },
		{ "major", &block->major },	    { "byte_order", &block->byte_order },
		{ "uuid", &block->uuid },	    { "freq", &block->frequency },
		{ "offset_s", &block->seconds },    { "offset", &block->cycles },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcmp(known[i].name, name))
			*known[i].attribute = (struct attribute){ value, true };
}

static int read_scope(struct document *document, struct block *block, const char *name)
{
	const struct ctf_type *pattern = tsdl_type(&document->parser);

	if (!pattern)
		return -1;
	for (size_t i = 0; i < CTF_SCOPE_COUNT; i++) {
		if (strcmp(scope_names[i].block, block->name) != 0 ||
		    strcmp(scope_names[i].name, name) != 0)
			continue;
		if (block->scopes[i])
			return build_fail(document->builder, "`%s` is given twice", name);
		block->scopes[i] = build_scope(document->builder, pattern);
		return block->scopes[i] ? 0 : -1;
	}
	return 0;
}

static int read_entry(struct document *document, struct block *block)
{
	struct tsdl_lexer *lexer = &document->parser.lexer;
	struct tsdl_value value;
	const char *name;

	if (tsdl_at_declaration(&document->parser))
		return tsdl_declaration(&document->parser, NULL);
	name = tsdl_path(lexer);
	if (!name)
		return -1;
	if (tsdl_is(lexer, ":="))
		return tsdl_advance(lexer) || read_scope(document, block, name)
			       ? -1
			       : tsdl_expect(lexer, ";");
	if (tsdl_expect(lexer, "=") || tsdl_value(lexer, &value) || tsdl_expect(lexer, ";"))
		return -1;
	if (!strcmp(block->name, "env"))
		return build_setting(document->builder, name, value.text, (int64_t)value.number);
	set_attribute(block, name, value);
	return 0;
}

static int finish_trace(struct document *document, const struct block *block)
{
	struct ctf_builder *builder = document->builder;
	uuid_t uuid;

	if (document->byte_order != CTF_NATIVE)
		return build_fail(builder, "there are two `trace` blocks");
	/* The first tracers of CTF 1.8 called it 0.1. */
	if (block->major.value.number > 1)
		return build_fail(builder, "TSDL describes CTF 1, but `major` says otherwise");
	if (block->byte_order.given &&
	    tsdl_byte_order(builder, &block->byte_order.value, &document->byte_order))
		return -1;
	if (document->byte_order == CTF_NATIVE)
		return build_fail(builder,
				  "the `trace` block needs a `byte_order` of `le` or `be`");
	builder->metadata->packet_header = block->scopes[CTF_PACKET_HEADER];
	if (!block->uuid.given)
		return 0;
	if (!block->uuid.value.text || uuid_parse(block->uuid.value.text, uuid))
		return build_fail(builder, "the `uuid` of the trace is not a UUID");
	builder->metadata->uid = build_text(builder, block->uuid.value.text);
	return builder->metadata->uid ? 0 : -1;
}

static int finish_clock(struct document *document, const struct block *block)
{
	struct ctf_builder *builder = document->builder;
	uint64_t frequency = NS_PER_S, cycles = block->cycles.value.number;
	uint64_t seconds = block->seconds.value.number;
	const struct ctf_clock *clock;

	if (!block->label.value.text)
		return build_fail(builder, "a clock has no `name`");
	if (block->seconds.value.text || block->cycles.value.text)
		return build_fail(builder, "the offset of a clock must be a number");
	if (block->frequency.given &&
	    tsdl_unsigned(builder, "freq", &block->frequency.value, &frequency))
		return -1;
	if (block->cycles.value.negative && frequency) {
		seconds -= -cycles / frequency + 1;
		cycles = frequency - -cycles % frequency;
	}
	clock = build_clock(builder, block->label.value.text, frequency, (int64_t)seconds, cycles);
	if (!document->first_clock)
		document->first_clock = clock;
	return clock ? 0 : -1;
}

static int finish_stream(struct document *document, const struct block *block)
{
	struct ctf_stream_class *class = build_alloc(document->builder, sizeof(*class));

	if (!class || tsdl_unsigned(document->builder, "id", &block->id.value, &class->id))
		return -1;
	memcpy(class->scopes, block->scopes, sizeof(class->scopes));
	return build_add_stream_class(document->builder, class);
}

static int finish_event(struct document *document, const struct block *block)
{
	struct ctf_builder *builder = document->builder;
	struct ctf_event_class *class = build_alloc(builder, sizeof(*class));
	struct pending_event *event =
		build_check(builder, arena_alloc(&builder->scratch, sizeof(*event)));
	const struct tsdl_value *level = &block->level.value;

	if (!class || !event)
		return -1;
	if (!block->label.value.text)
		return build_fail(builder, "an event has no `name`");
	*event = (struct pending_event){ class, 0, block->stream_id.given, block->line };
	class->name = build_text(builder, block->label.value.text);
	class->level = block->level.given && !level->text && level->number < LEVEL_COUNT
			       ? (int)level->number
			       : -1;
	memcpy(class->scopes, block->scopes, sizeof(class->scopes));
	if (!class->name || tsdl_unsigned(builder, "id", &block->id.value, &class->id) ||
	    tsdl_unsigned(builder, "stream_id", &block->stream_id.value, &event->stream_id))
		return -1;
	return list_append(&document->events, event, builder->err);
}

static const struct block_kind {
	const char *name;
	int (*finish)(struct document *document, const struct block *block);
} block_kinds[] = {
	{ "event", finish_event },
	{ "stream", finish_stream },
	{ "trace", finish_trace },
	{ "clock", finish_clock },
	{ "env" },
	{ "callsite" },
};

static int read_block(struct document *document, const struct block_kind *kind)
{
	struct tsdl_lexer *lexer = &document->parser.lexer;
	struct block block = { .line = lexer->token_line, .name = kind->name };
	struct tsdl_names names;
	int result = tsdl_advance(lexer) || tsdl_expect(lexer, "{");

	tsdl_enter(&document->parser, &names);
	while (!result && !tsdl_is(lexer, "}"))
		result = read_entry(document, &block);
	tsdl_leave(&document->parser);
	if (result || tsdl_advance(lexer) || tsdl_expect(lexer, ";"))
		return -1;
	document->builder->line = block.line;
	return kind->finish ? kind->finish(document, &block) : 0;
}

static int read_statement(struct document *document)
{
	if (tsdl_at_declaration(&document->parser))
		return tsdl_declaration(&document->parser, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(block_kinds); i++)
		if (tsdl_is(&document->parser.lexer, block_kinds[i].name))
			return read_block(document, &block_kinds[i]);
	return tsdl_unexpected(&document->parser.lexer, "a block or the declaration of a type");
}

/* A trace with one stream class need not declare it, nor name it in its events. */
static int place_events(struct document *document)
{
	const struct list *streams = &document->builder->metadata->stream_classes;
	struct pending_event *event;

	if (!streams->count && finish_stream(document, &(struct block){ 0 }))
		return -1;
	list_for_each(event, &document->events) {
		const struct ctf_stream_class *first = streams->items[0];

		document->builder->line = event->line;
		if (!event->names_stream && streams->count > 1)
			return build_fail(document->builder, "the event `%s` needs a `stream_id`",
					  event->class->name);
		if (build_add_event_class(document->builder, event->class,
					  event->names_stream ? event->stream_id : first->id))
			return -1;
	}
	return 0;
}

static int read_document(struct document *document)
{
	if (tsdl_advance(&document->parser.lexer))
		return -1;
	while (document->parser.lexer.token != TSDL_END)
		if (read_statement(document))
			return -1;
	if (document->byte_order == CTF_NATIVE)
		return build_fail(document->builder, "there is no `trace` block");
	if (place_events(document))
		return -1;
	return tsdl_assign_meanings(document->builder, document->byte_order, document->first_clock);
}

int tsdl_parse(struct ctf_builder *builder, struct bytes text)
{
	const char *start = text.data;
	struct document document = {
		.parser.lexer = { .builder = builder,
				  .at = start,
				  .end = start + text.size,
				  .line = 1 },
		.builder = builder,
	};
	struct tsdl_names names;
	int result;

	tsdl_enter(&document.parser, &names);
	result = read_document(&document);
	tsdl_leave(&document.parser);
	buffer_release(&document.parser.lexer.text);
	list_release(&document.events, NULL);
	return result;
}
