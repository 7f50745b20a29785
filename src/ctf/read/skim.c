#include "ctf/read/skim.h"

static unsigned place_in_word(const struct fixed_field *field)
{
	return 8 * field->byte + field->shift;
}

static bool can_skim(const struct cursor *cursor)
{
	const struct ctf_clock *clock = cursor->packet.class->clock;
	const struct quick_header *quick = &cursor->code->quick;
	const uint64_t bits = quick->forms[0].bits;

	return quick->form_count && quick->mask == 7 && bits && bits <= 64 && bits % 8 == 0 &&
	       !place_in_word(&quick->tag) && cursor->decoder.position % 8 == 0 && clock &&
	       clock->frequency == NS_PER_S;
}

/* The bytes in a record that has to be looked into; or 0 if the cursor must do that. */
static NOINLINE size_t measure(struct cursor *cursor, const struct ctf_event_code *code,
			       const uint8_t *record, uint64_t word)
{
	const struct quick_header *quick = &cursor->code->quick;
	struct ctf_decoder *decoder = &cursor->decoder;
	const uint64_t start = 8 * ((uintptr_t)record - decoder->origin);

	if (!code)
		return 0;
	decoder->position = start + quick->forms[0].bits;
	decoder->keys[quick->tag_key] = word & quick->tag.mask;
	decoder->seen_roles = 0;
	if (decoder_run(decoder, code->step_over) || decoder->seen_roles || decoder->position % 8)
		return 0;
	return (decoder->position - start) / 8;
}

size_t cursor_skim(struct cursor *cursor, struct ctf_span span, struct ctf_record *records,
		   size_t capacity)
{
	struct ctf_decoder *decoder = &cursor->decoder;
	const struct ctf_stream_code *code = cursor->code;
	const struct header_form form = code->quick.forms[0];
	const uint64_t tag_mask = code->quick.tag.mask, tag_count = form.tags.high - form.tags.low;
	const uint64_t duration = (uint64_t)span.end - span.begin;
	const unsigned id_place = place_in_word(&form.id), time_place = place_in_word(&form.time);
	const uint8_t *at = decoder_bytes(decoder, decoder->position);
	const uint8_t *end = decoder_bytes(decoder, decoder->limit);
	struct ctf_record *record = records;
	uint64_t clock = cursor_clock(cursor), offset;

	if (!can_skim(cursor))
		return 0;
	offset = cursor->packet.class->clock->offset;
	while (record < records + capacity && end - at >= (ptrdiff_t)sizeof(uint64_t)) {
		const uint64_t word = load_little(at), id = word >> id_place & form.id.mask;
		const uint64_t now = counter_extend(clock, word >> time_place, form.time.mask);
		const struct id_entry *entry;
		size_t size;

		if (unlikely((word & tag_mask) - form.tags.low > tag_count ||
			     id >= code->id_count || now + offset - span.begin > duration))
			break;
		entry = &code->by_id[id];
		size = likely(entry->size) ? entry->size : measure(cursor, entry->code, at, word);
		if (unlikely(size - 1 >= (size_t)(end - at)))
			break;
		*record = (struct ctf_record){ (int64_t)(now + offset), entry->class_index, size };
		record += entry->wanted;
		at += size;
		clock = now;
	}
	decoder->position = 8 * ((uintptr_t)at - decoder->origin);
	decoder_role(decoder, CTF_ROLE_TIME) = clock;
	return record - records;
}
