#include "analysis/stats/tally.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/render.h"

/* Slots are numbered from the earliest possible time, so that no number is negative. */
static uint64_t slot_number(int64_t time, unsigned shift)
{
	return ((uint64_t)time - (uint64_t)INT64_MIN) >> shift;
}

int tally_init(struct tally *tally, const struct list *classes, struct error *err)
{
	const struct ctf_event_class *class;

	*tally = (struct tally){
		.total.name = "Total",
		.span = { INT64_MAX, INT64_MIN },
		.classes = classes,
		.by_class = calloc(classes->count + 1, sizeof(*tally->by_class)),
	};
	if (!tally->by_class)
		return error_no_memory(err);
	list_for_each(class, classes)
		tally->by_class[class->index].timed = class->stream_class->clock;
	return 0;
}

static NOINLINE int find_row(struct tally *tally, size_t class_index, struct error *err)
{
	const struct ctf_event_class *class = tally->classes->items[class_index];
	struct tally_row *row = table_find(&tally->by_name, text_bytes(class->name));

	if (!row) {
		row = calloc(1, sizeof(*row));
		if (!row || list_append(&tally->rows, row, err)) {
			free(row);
			return error_no_memory(err);
		}
		row->name = class->name;
		if (table_add(&tally->by_name, text_bytes(class->name), row, err))
			return -1;
	}
	tally->by_class[class_index].row = row;
	return 0;
}

/* Moves the counts of a row, whose oldest slot is `first`, into slots 2^steps times as wide. */
static void fold(struct tally_row *row, uint64_t first, unsigned steps)
{
	uint64_t folded[TALLY_SLOTS] = { 0 };

	for (uint64_t i = 0; i < TALLY_SLOTS; i++)
		folded[((first + i) >> steps) % TALLY_SLOTS] +=
			row->slots[(first + i) % TALLY_SLOTS];
	memcpy(row->slots, folded, sizeof(folded));
}

static void cover(struct tally *tally, struct ctf_span span)
{
	unsigned shift = tally->shift;
	struct tally_row *row;

	if (span.begin > span.end)
		return;
	while (slot_number(span.end, shift) - slot_number(span.begin, shift) >= TALLY_SLOTS)
		shift++;
	if (shift != tally->shift)
		list_for_each(row, &tally->rows)
			fold(row, slot_number(tally->span.begin, tally->shift),
			     shift - tally->shift);
	tally->shift = shift;
	tally->span = span;
}

int tally_add(struct tally *tally, const struct ctf_record *records, size_t count,
	      struct error *err)
{
	const struct tally_class *classes = tally->by_class;
	const struct ctf_record *end = records + count;
	struct ctf_span span = tally->span;
	unsigned shift;

	for (const struct ctf_record *record = records; record < end; record++) {
		const struct tally_class *class = &classes[record->class_index];

		if (unlikely(!class->row) && find_row(tally, record->class_index, err))
			return -1;
		if (likely(class->timed)) {
			span.begin = MIN(span.begin, record->time);
			span.end = MAX(span.end, record->time);
		}
	}
	cover(tally, span);
	shift = tally->shift;
	for (const struct ctf_record *record = records; record < end; record++) {
		const struct tally_class *class = &classes[record->class_index];
		struct tally_row *row = class->row;

		row->count++;
		row->slots[slot_number(record->time, shift) % TALLY_SLOTS] += class->timed;
		row->bytes += record->size;
	}
	return 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct tally_row *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return strcmp(a->name, b->name);
}

void tally_finish(struct tally *tally)
{
	const struct tally_row *row;

	list_for_each(row, &tally->rows) {
		tally->total.count += row->count;
		tally->total.bytes += row->bytes;
		for (size_t i = 0; i < TALLY_SLOTS; i++)
			tally->total.slots[i] += row->slots[i];
	}
	if (tally->rows.count)
		qsort(tally->rows.items, tally->rows.count, sizeof(void *), compare_rows);
}

void tally_profile(const struct tally *tally, const struct tally_row *row, double *rates,
		   size_t count)
{
	uint64_t first = slot_number(tally->span.begin, tally->shift);
	uint64_t used = slot_number(tally->span.end, tally->shift) - first + 1;

	for (size_t part = 0; part < count; part++) {
		uint64_t begin = part * used / count;
		uint64_t end = MAX((part + 1) * used / count, begin + 1);
		uint64_t sum = 0;

		for (uint64_t i = begin; i < end; i++)
			sum += row->slots[(first + i) % TALLY_SLOTS];
		rates[part] = (double)sum / (double)(end - begin);
	}
}

void tally_release(struct tally *tally)
{
	table_release(&tally->by_name, NULL);
	list_release(&tally->rows, free);
	free(tally->by_class);
}
