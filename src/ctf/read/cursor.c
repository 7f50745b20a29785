#include "ctf/read/cursor.h"

#include <inttypes.h>
#include <stdlib.h>

#define PACKET_MAGIC 0xc1fc1fc1

/* Shows the decoder the part of the packet that is in the window. */
static void aim(struct cursor *cursor)
{
	const struct window *window = &cursor->window;
	const struct packet *packet = &cursor->packet;

	cursor->decoder.origin = (uintptr_t)window->data + packet->offset - window->offset;
	cursor->decoder.limit =
		MIN(8 * (window->offset + window->size - packet->offset), packet->content_bits);
}

static uint64_t record_offset(const struct cursor *cursor)
{
	return cursor->packet.offset + cursor->record_start / 8;
}

static int refuse(const struct cursor *cursor, int code, const char *cause, struct error *err)
{
	return error_set(err, code, "the %s at byte %" PRIu64 " %s",
			 cursor->code ? "event" : "packet", record_offset(cursor), cause);
}

int cursor_refuse_cut(const struct packet *packet, uint64_t end, struct error *err)
{
	if (end <= packet->offset)
		return error_set(err, ENODATA,
				 "the file ends at byte %" PRIu64 ", before its last packets", end);
	return error_set(err, ENODATA,
			 "the file ends at byte %" PRIu64
			 ", inside the packet that starts at byte %" PRIu64,
			 end, packet->offset);
}

/* Loads the window from the start of the record, up to at least what the decoder wants. */
static int load_more(struct cursor *cursor, struct error *err)
{
	const struct packet *packet = &cursor->packet;
	const uint64_t wanted = cursor->decoder.wanted, start = record_offset(cursor);
	struct window *window = &cursor->window;
	uint64_t size;

	if (wanted > packet->content_bits || wanted == UINT64_MAX)
		return refuse(cursor, EINVAL, "goes past the end of its packet", err);
	size = (wanted - 1) / 8 + 1 - cursor->record_start / 8;
	if (size > packet->file->size - MIN(start, packet->file->size))
		return cursor_refuse_cut(packet, packet->file->size, err);
	if (size > CTF_MAX_RECORD_SIZE)
		return refuse(cursor, EFBIG, "is larger than 256 MiB", err);
	if (window_load(window, packet->file, start,
			MAX(MIN(2 * size, CTF_MAX_RECORD_SIZE), cursor->read_size), err))
		return -1;
	aim(cursor);
	return window->size < size ? cursor_refuse_cut(packet, start + window->size, err) : 0;
}

static int grow_store(struct ctf_store *store, size_t needed, struct error *err)
{
	free(store->values);
	store->capacity = MAX(needed, MIN(2 * store->capacity, CTF_MAX_VALUES));
	store->values = malloc(store->capacity * sizeof(*store->values));
	if (store->values)
		return 0;
	store->capacity = 0;
	return error_no_memory(err);
}

static NOINLINE int recover(struct cursor *cursor, struct ctf_decoder *decoder,
			    enum ctf_outcome outcome, struct error *err)
{
	static const char *const causes[] = {
		[TOO_MANY_VALUES] = "holds more than 1,048,576 values",
		[NO_SUCH_OPTION] = "selects no option of a variant",
		[NUMBER_TOO_LONG] = "holds an integer of more than 64 bits",
		[NO_CONVERTER] = "holds text in an encoding that this system cannot convert",
	};

	if (outcome == NEEDS_DATA)
		return load_more(cursor, err);
	if (outcome == NEEDS_VALUES)
		return grow_store(decoder->store, decoder->value_count, err);
	return refuse(cursor, EINVAL, causes[outcome], err);
}

static ALWAYS_INLINE int run(struct cursor *cursor, const struct ctf_program *program,
			     struct error *err)
{
	struct ctf_decoder *decoder = &cursor->decoder;
	const uint64_t position = decoder->position, clock = cursor_clock(cursor);
	enum ctf_outcome outcome;

	while (unlikely(outcome = decoder_run(decoder, program))) {
		decoder->position = position;
		decoder_role(decoder, CTF_ROLE_TIME) = clock;
		if (recover(cursor, decoder, outcome, err))
			return -1;
	}
	return 0;
}

static int use_metadata(struct cursor *cursor, struct ctf_metadata *metadata, struct error *err)
{
	size_t count = (size_t)metadata->event_keys + 1 + metadata->shared_keys;

	if (count > cursor->key_count) {
		free(cursor->key_memory);
		cursor->key_memory = calloc(count, sizeof(*cursor->key_memory));
		cursor->key_count = cursor->key_memory ? count : 0;
		if (!cursor->key_memory)
			return error_no_memory(err);
	}
	cursor->decoder.keys = cursor->key_memory + metadata->event_keys;
	cursor->metadata = metadata;
	if (!metadata->header_code)
		metadata->header_code =
			program_compile(&metadata->arena, &metadata->packet_header,
					CTF_PACKET_HEADER, CTF_PACKET_HEADER, TO_STEP_OVER, err);
	return metadata->header_code ? 0 : -1;
}

/* The class with the id of a role. Where nothing has the role, there may be only one class. */
static void *find_class(const struct cursor *cursor, enum ctf_role role, const struct table *by_id,
			const struct list *all, struct error *err)
{
	uint64_t id = cursor->decoder.seen_roles & role ? decoder_role(&cursor->decoder, role) : 0;
	void *class = table_find(by_id, table_key(id));

	if (!(cursor->decoder.seen_roles & role) && all->count == 1)
		return all->items[0];
	if (!class) {
		refuse(cursor, ESRCH, "is of a class that the metadata lacks", err);
		error_format(err, ESRCH, "%s (id %" PRIu64 ")", err->message, id);
	}
	return class;
}

static int read_packet_header(struct cursor *cursor, struct error *err)
{
	const struct ctf_decoder *decoder = &cursor->decoder;
	const struct ctf_metadata *metadata = cursor->metadata;
	int result = run(cursor, metadata->header_code, err);

	if (decoder->seen_roles & CTF_ROLE_MAGIC &&
	    decoder_role(decoder, CTF_ROLE_MAGIC) != PACKET_MAGIC)
		return refuse(cursor, EINVAL, "does not start with CTF's magic number", err);
	if (result)
		return -1;
	if (decoder->seen_roles & CTF_ROLE_UUID && metadata->uuid &&
	    memcmp(decoder_bytes(decoder, decoder_role(decoder, CTF_ROLE_UUID)), metadata->uuid,
		   CTF_UUID_SIZE) != 0)
		return refuse(cursor, EINVAL, "has the UUID of another trace", err);
	cursor->packet.class = find_class(cursor, CTF_ROLE_STREAM_CLASS, &metadata->streams,
					  &metadata->stream_classes, err);
	return cursor->packet.class ? 0 : -1;
}

/* Either size stands for the other; a packet with neither is the rest of its file. */
static int measure_packet(struct cursor *cursor, struct error *err)
{
	const struct ctf_decoder *decoder = &cursor->decoder;
	struct packet *packet = &cursor->packet;
	uint64_t bits = 8 * (packet->file->size - packet->offset);

	if (packet->roles & CTF_ROLE_PACKET_SIZE)
		bits = decoder_role(decoder, CTF_ROLE_PACKET_SIZE);
	else if (packet->roles & CTF_ROLE_CONTENT_SIZE)
		bits = ROUND_UP(decoder_role(decoder, CTF_ROLE_CONTENT_SIZE), 8);
	packet->size = bits / 8;
	packet->content_bits = packet->roles & CTF_ROLE_CONTENT_SIZE
				       ? decoder_role(decoder, CTF_ROLE_CONTENT_SIZE)
				       : bits;
	if (!bits || bits % 8 || packet->content_bits > bits ||
	    packet->content_bits < decoder->position)
		return refuse(cursor, EINVAL, "has impossible sizes", err);
	return 0;
}

static int keep_head(struct cursor *cursor, struct error *err)
{
	const struct ctf_decoder *decoder = &cursor->decoder;
	struct packet *packet = &cursor->packet;

	packet->roles = decoder->seen_roles;
	packet->stream_id = decoder_role(decoder, CTF_ROLE_STREAM);
	packet->begin = decoder_role(decoder, CTF_ROLE_TIME);
	packet->end = MAX(decoder_role(decoder, CTF_ROLE_END_TIME), packet->begin);
	packet->discarded = decoder_role(decoder, CTF_ROLE_DISCARDED);
	packet->sequence = decoder_role(decoder, CTF_ROLE_SEQUENCE);
	/* A packet that its tracer never closed has an end of 0. */
	if (decoder_role(decoder, CTF_ROLE_END_TIME) < packet->begin)
		packet->roles &= ~CTF_ROLE_END_TIME;
	cursor->head_decoded = false;
	buffer_truncate(&cursor->head, 0);
	buffer_append(&cursor->head, decoder_bytes(decoder, 0), (decoder->position + 7) / 8);
	buffer_reserve(&cursor->head, NUMBER_SLACK);
	return buffer_check(&cursor->head, err);
}

int cursor_open(struct cursor *cursor, struct ctf_metadata *metadata, const struct ctf_file *file,
		uint64_t offset, struct counters counters, struct error *err)
{
	struct ctf_decoder *decoder = &cursor->decoder;
	const struct ctf_stream_code *code;

	*decoder = (struct ctf_decoder){ 0 };
	decoder_role(decoder, CTF_ROLE_TIME) = counters.clock;
	decoder_role(decoder, CTF_ROLE_DISCARDED) = counters.discarded;
	decoder_role(decoder, CTF_ROLE_SEQUENCE) = counters.sequence;
	cursor->packet =
		(struct packet){ .file = file, .offset = offset, .content_bits = UINT64_MAX };
	cursor->code = NULL;
	cursor->record_start = 0;
	if (use_metadata(cursor, metadata, err))
		return -1;
	if (!window_holds(&cursor->window, file, offset) &&
	    window_load(&cursor->window, file, offset, cursor->read_size, err))
		return -1;
	aim(cursor);
	if (read_packet_header(cursor, err))
		return -1;
	code = code_for_stream(metadata, cursor->packet.class, err);
	if (!code || run(cursor, code->context, err) || keep_head(cursor, err) ||
	    measure_packet(cursor, err))
		return -1;
	cursor->code = code;
	aim(cursor);
	return 0;
}

int cursor_reopen(struct cursor *cursor, struct ctf_metadata *metadata, struct counters counters,
		  struct error *err)
{
	const uint64_t position = cursor->record_start, clock = cursor->clock_before;

	if (cursor_open(cursor, metadata, cursor->packet.file, cursor->packet.offset, counters,
			err))
		return -1;
	if (position >= cursor->packet.content_bits)
		return error_set(err, EINVAL, "it changed while being read");
	cursor->record_start = cursor->decoder.position = position;
	decoder_role(&cursor->decoder, CTF_ROLE_TIME) = clock;
	cursor->decoder.wanted = position + 1;
	return load_more(cursor, err);
}

void cursor_release(struct cursor *cursor)
{
	window_unmap(&cursor->window);
	buffer_release(&cursor->head);
	free(cursor->head_store.values);
	free(cursor->key_memory);
	*cursor = (struct cursor){ .window = cursor->window, .read_size = cursor->read_size };
}

/* Reads a header and moves past it; or returns NULL, having changed nothing. */
static struct ctf_event_code *read_quick_header(const struct ctf_stream_code *code,
						struct ctf_decoder *decoder)
{
	const struct quick_header *quick = &code->quick;
	const uint64_t start = (decoder->position + quick->mask) & ~quick->mask;
	const struct header_form *form = quick->forms, *end = form + quick->form_count;
	const uint8_t *header = decoder_bytes(decoder, start);
	uint64_t *clock = &decoder_role(decoder, CTF_ROLE_TIME);
	uint64_t tag, id;

	if (unlikely(start + quick->most_bits >= decoder->limit || form == end))
		return NULL;
	tag = fixed_field_read(&quick->tag, header);
	while (unlikely(tag - form->tags.low > form->tags.high - form->tags.low))
		if (++form == end)
			return NULL;
	id = fixed_field_read(&form->id, header);
	if (unlikely(id >= code->id_count || !code->by_id[id].code))
		return NULL;
	decoder->keys[quick->tag_key] = tag;
	*clock = counter_extend(*clock, fixed_field_read(&form->time, header), form->time.mask);
	decoder->position = start + form->bits;
	return code->by_id[id].code;
}

static NOINLINE int read_any_header(struct cursor *cursor, struct error *err)
{
	const struct packet *packet = &cursor->packet;
	struct ctf_event_class *class;

	/* Without a content size, the bits that fill the last byte cannot be told from a record. */
	if (packet->content_bits - cursor->decoder.position <
	    (packet->roles & CTF_ROLE_CONTENT_SIZE ? 1 : 8))
		return 0;
	cursor->decoder.seen_roles = 0;
	if (run(cursor, cursor->code->event_header, err))
		return -1;
	class = find_class(cursor, CTF_ROLE_EVENT_CLASS, &packet->class->events,
			   &packet->class->event_classes, err);
	cursor->event = class ? code_for_event(cursor->metadata, class, err) : NULL;
	return cursor->event ? 1 : -1;
}

int cursor_read_header(struct cursor *cursor, struct error *err)
{
	struct ctf_decoder *decoder = &cursor->decoder;

	cursor->record_start = decoder->position;
	cursor->clock_before = cursor_clock(cursor);
	cursor->event = read_quick_header(cursor->code, decoder);
	return likely(cursor->event) ? 1 : read_any_header(cursor, err);
}

static ALWAYS_INLINE int finish_record(struct cursor *cursor, const struct ctf_program *program,
				       struct error *err)
{
	if (run(cursor, program, err))
		return -1;
	if (unlikely(cursor->decoder.position == cursor->record_start))
		return refuse(cursor, EINVAL, "takes no room, so its packet would never end", err);
	return 0;
}

int cursor_step_over(struct cursor *cursor, struct error *err)
{
	return finish_record(cursor, cursor->event->step_over, err);
}

static NOINLINE int decode_head(struct cursor *cursor, struct error *err)
{
	const struct ctf_decoder start = {
		.origin = (uintptr_t)cursor->head.data,
		.limit = 8 * cursor->head.size,
		.keys = cursor->decoder.keys,
		.store = &cursor->head_store,
	};
	struct ctf_decoder decoder = start;
	enum ctf_outcome outcome;

	for (; (outcome = decoder_run(&decoder, cursor->code->head)); decoder = start)
		if (recover(cursor, &decoder, outcome == NEEDS_DATA ? NO_SUCH_OPTION : outcome,
			    err))
			return -1;
	cursor->head_decoded = true;
	return 0;
}

int cursor_decode(struct cursor *cursor, struct ctf_store *store, bool with_header,
		  struct ctf_event *event, struct error *err)
{
	struct ctf_event_code *code = cursor->event;
	struct ctf_type *const *scopes = code->class->scopes;
	const enum ctf_scope first = with_header ? CTF_EVENT_HEADER : CTF_STREAM_EVENT_CONTEXT;
	const uint64_t clock = cursor_clock(cursor);

	if (unlikely(!code->decode))
		code->decode = program_compile(&cursor->metadata->arena, scopes, first, CTF_PAYLOAD,
					       TO_DECODE, err);
	if (unlikely(!code->decode || (!cursor->head_decoded && decode_head(cursor, err))))
		return -1;
	if (with_header) {
		cursor->decoder.position = cursor->record_start;
		decoder_role(&cursor->decoder, CTF_ROLE_TIME) = cursor->clock_before;
	}
	cursor->decoder.store = store;
	if (finish_record(cursor, code->decode, err)) {
		/* Later times build on this header's, whether it was read once or twice. */
		decoder_role(&cursor->decoder, CTF_ROLE_TIME) = clock;
		return -1;
	}
	event->class = code->class;
	event->size = cursor_record_size(cursor);
#pragma GCC unroll 6
	for (enum ctf_scope scope = 0; scope < CTF_SCOPE_COUNT; scope++) {
		const struct ctf_store *from =
			scope < CTF_EVENT_HEADER ? &cursor->head_store : store;
		const bool is_decoded = scopes[scope] && (scope != CTF_EVENT_HEADER || with_header);

		event->scopes[scope] = is_decoded ? &from->values[scope] : NULL;
	}
	return 0;
}
