/*
 * The consumer's copy of the aggregations, to which each snapshot adds. An entry's data are laid
 * out as DTrace's are:
 *
 *   | id, 4 bytes | id, 8 bytes | each key, strings at full size | the value's words |
 */
#pragma once

#include "dtrace/print/value.h"

/* One key. */
struct entry {
	dtrace_aggdata_t row;
	struct aggregate *aggregate;
	struct entry *next; /* with the same slot */
	uint32_t hash;
	bool is_empty; /* nothing has been added since it was cleared */
	uint64_t data[];
};

/* One variable. */
struct aggregate {
	const struct d_aggregation *source;
	struct enabling *enabling; /* NULL until it has had an entry */
	uint64_t normal;	   /* for new entries */
	dtrace_aggdata_t scale;	   /* during a walk, what `agghist` and `aggpack` measure against */
	struct entry **slots;
	size_t slot_count, entry_count;
	dtrace_aggdesc_t desc;
};

#define aggregate_for_each(entry, aggregate)                                  \
	for (size_t slot = 0; slot < (aggregate)->slot_count; slot++)         \
		for (struct entry *entry = (aggregate)->slots[slot]; (entry); \
		     (entry) = (entry)->next)

/* One for each aggregation of the handle's image. */
int aggregates_create(dtrace_hdl_t *dtp);
/* Adds what the engine has aggregated since the last time, and tells of its drops. */
int aggregates_snap(dtrace_hdl_t *dtp);
void aggregate_release(void *aggregate);
struct aggregate *aggregate_find(dtrace_hdl_t *dtp, dtrace_aggvarid_t id);
void aggregate_clear(struct aggregate *aggregate);
void aggregate_normalize(struct aggregate *aggregate, uint64_t normal);

/* One with no key and an empty value, that is in no table; for free(). */
struct entry *entry_create_blank(dtrace_hdl_t *dtp, struct aggregate *aggregate);
void entry_clear(struct entry *entry);
void entry_remove(struct entry *entry);

static inline dtrace_recdesc_t *aggregate_records(const struct aggregate *aggregate)
{
	return (void *)((char *)aggregate + offsetof(struct aggregate, desc.dtagd_rec));
}

static inline const dtrace_recdesc_t *aggregate_value_record(const struct aggregate *aggregate)
{
	return &aggregate_records(aggregate)[aggregate->desc.dtagd_nrecs - 1];
}

static inline struct entry *entry_of(const dtrace_aggdata_t *row)
{
	return container_of(row, struct entry, row);
}

static inline int64_t *entry_values(const struct entry *entry)
{
	return (int64_t *)((char *)entry->data +
			   aggregate_value_record(entry->aggregate)->dtrd_offset);
}

static inline struct value entry_key(const struct entry *entry, uint32_t index)
{
	return value_in_record(&aggregate_records(entry->aggregate)[1 + index],
			       &entry->aggregate->source->keys[index], (const char *)entry->data);
}
