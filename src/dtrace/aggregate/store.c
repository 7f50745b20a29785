#include "dtrace/aggregate/store.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/hash.h"
#include "dtrace/aggregate/numbers.h"
#include "dtrace/consume/handlers.h"
#include "dtrace/print/addresses.h"

#define WORD sizeof(uint64_t)
#define FIRST_SLOT_COUNT 16

static const uint16_t kinds[] = {
	[D_COUNT] = DTRACEAGG_COUNT,
	[D_SUM] = DTRACEAGG_SUM,
	[D_MIN] = DTRACEAGG_MIN,
	[D_MAX] = DTRACEAGG_MAX,
	[D_AVG] = DTRACEAGG_AVG,
	[D_STDDEV] = DTRACEAGG_STDDEV,
	[D_QUANTIZE] = DTRACEAGG_QUANTIZE,
	[D_LQUANTIZE] = DTRACEAGG_LQUANTIZE,
	[D_LLQUANTIZE] = DTRACEAGG_LLQUANTIZE,
};

/* What a snapshot keeps from one delta to the next. */
struct snapshot {
	dtrace_hdl_t *dtp;
	uint64_t seed;
	struct entry *spare; /* into which a key is unpacked, to be looked for */
};

/* DTrace aligns a value by its size. */
static void add_record(struct aggregate *aggregate, uint16_t kind, uint32_t size, uint64_t argument)
{
	dtrace_aggdesc_t *desc = &aggregate->desc;
	uint32_t alignment = size % WORD ? size & -size : WORD;
	uint32_t offset = ROUND_UP(desc->dtagd_size, alignment);

	aggregate_records(aggregate)[desc->dtagd_nrecs++] =
		(dtrace_recdesc_t){ kind, size, offset, alignment, .dtrd_arg = argument };
	desc->dtagd_size = offset + size;
}

static struct aggregate *describe(dtrace_hdl_t *dtp, const struct d_aggregation *source)
{
	const struct d_aggregator *aggregator = &source->aggregator;
	struct aggregate *aggregate = handle_alloc(
		dtp, sizeof(*aggregate) + (source->key_count + 1) * sizeof(dtrace_recdesc_t));

	if (!aggregate)
		return NULL;
	aggregate->source = source;
	aggregate->normal = 1;
	aggregate->desc.dtagd_name = (char *)(*source->name ? source->name : "_");
	aggregate->desc.dtagd_varid = aggregate->desc.dtagd_id = source->id;
	aggregate->desc.dtagd_size = sizeof(dtrace_aggid_t);
	add_record(aggregate, DTRACEACT_DIFEXPR, sizeof(dtrace_aggvarid_t), 0);
	for (const struct d_datum *key = source->keys; key < source->keys + source->key_count;
	     key++)
		add_record(aggregate, key->action, key->size, key->argument);
	add_record(aggregate, kinds[aggregator->function], aggregator->words * WORD,
		   aggregator->parameters);
	return aggregate;
}

int aggregates_create(dtrace_hdl_t *dtp)
{
	const struct d_aggregation *source;

	list_for_each(source, dtp->image->aggregations) {
		struct aggregate *aggregate = describe(dtp, source);

		if (!aggregate || list_append(&dtp->aggregates, aggregate, &dtp->error))
			return -1;
	}
	return 0;
}

static void entry_free(struct entry *entry)
{
	if (entry)
		free(entry->row.dtada_percpu);
	free(entry);
}

void aggregate_release(void *item)
{
	struct aggregate *aggregate = item;

	for (size_t slot = 0; slot < aggregate->slot_count; slot++)
		for (struct entry *entry = aggregate->slots[slot], *next; entry; entry = next) {
			next = entry->next;
			entry_free(entry);
		}
	free(aggregate->slots);
}

struct aggregate *aggregate_find(dtrace_hdl_t *dtp, dtrace_aggvarid_t id)
{
	if (id > 0 && (uint64_t)id <= dtp->aggregates.count)
		return dtp->aggregates.items[id - 1];
	handle_fail(dtp, EDT_BADAGGVAR);
	return NULL;
}

/* A CPU's value is followed by a word that says whether it is still empty. */
static void clear_cpu(const struct d_aggregator *aggregator, caddr_t value)
{
	values_clear(aggregator, (int64_t *)value);
	((int64_t *)value)[aggregator->words] = true;
}

void entry_clear(struct entry *entry)
{
	const struct d_aggregator *aggregator = &entry->aggregate->source->aggregator;

	entry->is_empty = true;
	values_clear(aggregator, entry_values(entry));
	for (caddr_t *cpu = entry->row.dtada_percpu; cpu && *cpu; cpu++)
		clear_cpu(aggregator, *cpu);
}

void aggregate_clear(struct aggregate *aggregate)
{
	aggregate_for_each(entry, aggregate)
		entry_clear(entry);
}

void dtrace_aggregate_clear(dtrace_hdl_t *dtp)
{
	for (size_t i = 0; dtp && i < dtp->aggregates.count; i++)
		aggregate_clear(dtp->aggregates.items[i]);
}

void aggregate_normalize(struct aggregate *aggregate, uint64_t normal)
{
	aggregate->normal = normal;
	aggregate_for_each(entry, aggregate)
		entry->row.dtada_normal = normal;
}

void entry_remove(struct entry *entry)
{
	struct aggregate *aggregate = entry->aggregate;
	struct entry **link = &aggregate->slots[entry->hash & (aggregate->slot_count - 1)];

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	aggregate->entry_count--;
	entry_free(entry);
}

static int find_enabling(dtrace_hdl_t *dtp, struct aggregate *aggregate)
{
	const struct d_enabling *source = enabling_find_adding(dtp, aggregate->source);

	if (!source)
		return 0;
	aggregate->desc.dtagd_epid = source->epid;
	aggregate->enabling = enabling_describe(dtp, source);
	return aggregate->enabling ? 0 : -1;
}

struct entry *entry_create_blank(dtrace_hdl_t *dtp, struct aggregate *aggregate)
{
	struct entry *entry;

	if (!aggregate->enabling && find_enabling(dtp, aggregate))
		return NULL;
	entry = calloc(1, sizeof(*entry) + aggregate->desc.dtagd_size);
	if (!entry) {
		handle_fail(dtp, EDT_NOMEM);
		return NULL;
	}
	entry->aggregate = aggregate;
	entry->row = (dtrace_aggdata_t){
		.dtada_handle = dtp,
		.dtada_desc = &aggregate->desc,
		.dtada_edesc = aggregate->enabling ? &aggregate->enabling->desc : NULL,
		.dtada_pdesc = aggregate->enabling ? &aggregate->enabling->probe : NULL,
		.dtada_data = (caddr_t)entry->data,
		.dtada_normal = aggregate->normal,
		.dtada_size = aggregate->desc.dtagd_size,
	};
	entry->data[0] = entry->data[1] = aggregate->source->id;
	entry_clear(entry);
	return entry;
}

/* Addresses in one function, or in one object, are one key. */
static void settle_symbol(dtrace_hdl_t *dtp, const struct value *key)
{
	uint64_t start = symbol_start(dtp, key);

	memcpy((char *)key->bytes.data + key->bytes.size - WORD, &start, WORD);
}

/* Gives the entry its keys and their hash. False if `packed` is not a key of its aggregation. */
static bool unpack(struct snapshot *snapshot, struct entry *entry, struct bytes packed)
{
	const struct d_aggregation *source = entry->aggregate->source;
	struct bytes strings = packed;
	uint64_t hash = snapshot->seed;
	size_t fixed_size = WORD;

	for (uint32_t i = 0; i < source->key_count; i++)
		if (source->keys[i].type->kind != D_STRING)
			fixed_size =
				MAX(fixed_size,
				    ROUND_UP(source->keys[i].offset + source->keys[i].size, WORD));
	if (!bytes_take(&strings, fixed_size))
		return false;
	for (uint32_t i = 0; i < source->key_count; i++) {
		struct value key = entry_key(entry, i);
		char *place = (char *)key.bytes.data;

		if (key.type->kind == D_STRING) {
			size_t length = strnlen(strings.data, strings.size);
			const char *text = bytes_take(&strings, ROUND_UP(length + 1, WORD));

			if (!text || length >= key.bytes.size)
				return false;
			memset(mempcpy(place, text, length), 0, key.bytes.size - length);
			key.bytes.size = length + 1;
		} else {
			memcpy(place, (const char *)packed.data + source->keys[i].offset,
			       key.bytes.size);
			if (value_is_symbol(&key))
				settle_symbol(snapshot->dtp, &key);
		}
		hash = hash_bytes(hash, key.bytes);
	}
	entry->hash = (uint32_t)(hash ^ hash >> 32);
	return true;
}

static int make_room(dtrace_hdl_t *dtp, struct aggregate *aggregate)
{
	size_t count = MAX(2 * aggregate->slot_count, FIRST_SLOT_COUNT);
	struct entry **slots;

	if (aggregate->entry_count < aggregate->slot_count)
		return 0;
	slots = calloc(count, sizeof(*slots));
	if (!slots)
		return handle_fail(dtp, EDT_NOMEM);
	for (size_t slot = 0; slot < aggregate->slot_count; slot++)
		for (struct entry *entry = aggregate->slots[slot], *next; entry; entry = next) {
			next = entry->next;
			entry->next = slots[entry->hash & (count - 1)];
			slots[entry->hash & (count - 1)] = entry;
		}
	free(aggregate->slots);
	aggregate->slots = slots;
	aggregate->slot_count = count;
	return 0;
}

/*
 * The pointers, a NULL, and the values are one allocation. Consumers index it up to and with
 * sysconf(_SC_CPUID_MAX), which here is the number of CPUs.
 */
static int add_cpus(dtrace_hdl_t *dtp, struct entry *entry)
{
	const struct d_aggregator *aggregator = &entry->aggregate->source->aggregator;
	size_t size = (aggregator->words + 1) * WORD, count = d_engine_cpu_count(dtp->engine) + 1;
	caddr_t *cpus = calloc(count + 1, sizeof(*cpus) + size);

	if (!cpus)
		return handle_fail(dtp, EDT_NOMEM);
	for (size_t cpu = 0; cpu < count; cpu++) {
		cpus[cpu] = (caddr_t)(cpus + count + 1) + cpu * size;
		clear_cpu(aggregator, cpus[cpu]);
	}
	entry->row.dtada_percpu = cpus;
	return 0;
}

/* The entry that has the spare's key. If there is none, the spare becomes it. */
static struct entry *find_or_add(struct snapshot *snapshot)
{
	struct entry *wanted = snapshot->spare, **slot;
	struct aggregate *aggregate = wanted->aggregate;
	size_t key_size = aggregate_value_record(aggregate)->dtrd_offset;
	dtrace_hdl_t *dtp = snapshot->dtp;

	if (make_room(dtp, aggregate))
		return NULL;
	slot = &aggregate->slots[wanted->hash & (aggregate->slot_count - 1)];
	for (struct entry *entry = *slot; entry; entry = entry->next)
		if (entry->hash == wanted->hash && !memcmp(entry->data, wanted->data, key_size))
			return entry;
	if (option_is_set(&dtp->options, OPTION_AGGPERCPU) && add_cpus(dtp, wanted))
		return NULL;
	snapshot->spare = NULL;
	wanted->next = *slot;
	aggregate->entry_count++;
	return *slot = wanted;
}

static void merge(struct entry *entry, const struct d_delta *delta)
{
	const struct d_aggregator *aggregator = &delta->aggregation->aggregator;

	values_merge(aggregator, entry_values(entry), entry->is_empty, delta->values);
	entry->is_empty = false;
	if (entry->row.dtada_percpu) {
		int64_t *values = (int64_t *)entry->row.dtada_percpu[delta->cpu];

		values_merge(aggregator, values, values[aggregator->words], delta->values);
		values[aggregator->words] = false;
	}
}

static int add_delta(const struct d_delta *delta, void *context)
{
	struct snapshot *snapshot = context;
	dtrace_hdl_t *dtp = snapshot->dtp;
	struct aggregate *aggregate = dtp->aggregates.items[delta->aggregation->id - 1];
	struct entry *entry;

	if (!snapshot->spare || snapshot->spare->aggregate != aggregate) {
		entry_free(snapshot->spare);
		snapshot->spare = entry_create_blank(dtp, aggregate);
		if (!snapshot->spare)
			return -1;
	}
	/* Only a traced program that has written over the shared memory can bring this about. */
	if (!aggregate->enabling || !unpack(snapshot, snapshot->spare, delta->key)) {
		handlers_count_drop(dtp, D_DROP_AGGREGATION, delta->cpu);
		return 0;
	}
	entry = find_or_add(snapshot);
	if (!entry)
		return -1;
	merge(entry, delta);
	return 0;
}

int aggregates_snap(dtrace_hdl_t *dtp)
{
	/* Traced programs choose the keys, and must not be able to make them collide. */
	struct bytes secret = { (const void *)getauxval(AT_RANDOM), 16 };
	struct snapshot snapshot = { dtp, hash_bytes(HASH_START, secret) };
	int result;

	result = d_engine_snapshot(dtp->engine, add_delta, &snapshot, &dtp->error);
	entry_free(snapshot.spare);
	return result ? -1 : handlers_tell_drops(dtp, D_DROP_AGGREGATION, D_DROP_AGGREGATION);
}
