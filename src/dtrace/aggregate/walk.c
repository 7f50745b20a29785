#include "dtrace/aggregate/walk.h"

#include <stdlib.h>

#include "dtrace/aggregate/order.h"

/* For `agghist`. */
static void add_to_total(dtrace_aggdata_t *scale, int64_t result, bool zooms)
{
	long double size = result < 0 ? -(long double)result : (long double)result;
	long double total = (long double)scale->dtada_total;

	total = zooms ? MAX(total, size / DTRACE_AGGZOOM_MAX) : total + size;
	scale->dtada_total = (int64_t)MIN(total, (long double)INT64_MAX);
	scale->dtada_flags |= DTRACE_A_TOTAL | (result > 0 ? DTRACE_A_HASPOSITIVES : 0) |
			      (result < 0 ? DTRACE_A_HASNEGATIVES : 0);
}

/* For `aggpack`. */
static void add_to_range(dtrace_aggdata_t *scale, const int64_t *counts, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (counts[i]) {
			bool is_first = scale->dtada_minbin > scale->dtada_maxbin;

			scale->dtada_minbin = is_first ? i : MIN(scale->dtada_minbin, i);
			scale->dtada_maxbin = is_first ? i : MAX(scale->dtada_maxbin, i);
		}
}

/* The fields of a dtrace_aggdata_t that are the same for all the keys of a variable. */
static dtrace_aggdata_t measure(const dtrace_hdl_t *dtp, const struct aggregate *aggregate)
{
	const struct d_aggregator *aggregator = &aggregate->source->aggregator;
	uint32_t function = aggregator->function;
	dtrace_aggdata_t scale = { 0 };

	if (option_is_set(&dtp->options, DTRACEOPT_AGGHIST) && !is_histogram(aggregator) &&
	    function != D_MIN && function != D_MAX)
		aggregate_for_each(entry, aggregate)
			add_to_total(&scale, result_of(aggregator, entry_values(entry), 1),
				     option_is_set(&dtp->options, DTRACEOPT_AGGZOOM));
	if (!option_is_set(&dtp->options, DTRACEOPT_AGGPACK) ||
	    (function != D_QUANTIZE && function != D_LQUANTIZE))
		return scale;
	scale.dtada_flags = DTRACE_A_MINMAXBIN;
	scale.dtada_minbin = 1;
	aggregate_for_each(entry, aggregate)
		add_to_range(&scale, buckets_of(aggregator, entry_values(entry)),
			     bucket_count(aggregator));
	if (scale.dtada_minbin > scale.dtada_maxbin)
		scale.dtada_minbin = scale.dtada_maxbin =
			function == D_QUANTIZE ? DTRACE_QUANTIZE_ZEROBUCKET : 0;
	return scale;
}

static void set_scale(dtrace_aggdata_t *row, const dtrace_aggdata_t *scale)
{
	row->dtada_total = scale->dtada_total;
	row->dtada_minbin = scale->dtada_minbin;
	row->dtada_maxbin = scale->dtada_maxbin;
	row->dtada_flags = scale->dtada_flags;
}

static int obey(dtrace_hdl_t *dtp, struct entry *entry, int answer)
{
	switch (answer) {
	case DTRACE_AGGWALK_NEXT:
		return 0;
	case DTRACE_AGGWALK_CLEAR:
		entry_clear(entry);
		return 0;
	case DTRACE_AGGWALK_REMOVE:
		entry_remove(entry);
		return 0;
	case DTRACE_AGGWALK_NORMALIZE:
	case DTRACE_AGGWALK_DENORMALIZE:
		if (answer == DTRACE_AGGWALK_NORMALIZE && entry->row.dtada_normal)
			return 0;
		entry->row.dtada_normal = 1;
		return answer == DTRACE_AGGWALK_NORMALIZE ? handle_fail(dtp, EDT_BADRVAL) : 0;
	case DTRACE_AGGWALK_ERROR:
		return handle_fail(dtp, errno);
	default:
		return handle_fail(dtp,
				   answer == DTRACE_AGGWALK_ABORT ? EDT_DIRABORT : EDT_BADRVAL);
	}
}

static int walk(dtrace_hdl_t *dtp, const struct list *aggregates, const struct order *order,
		dtrace_aggregate_f *visit, void *arg)
{
	static const dtrace_aggdata_t no_scale;
	struct selection selection;
	struct aggregate *aggregate;
	int result = 0;

	if (!visit)
		return handle_fail(dtp, EINVAL);
	if (entries_select(dtp, aggregates, order, &selection))
		return -1;
	list_for_each(aggregate, aggregates)
		aggregate->scale = order ? measure(dtp, aggregate) : no_scale;
	for (size_t i = 0; i < selection.count && !result; i++) {
		struct entry *entry = selection.items[i].entry;
		int answer;

		set_scale(&entry->row, &entry->aggregate->scale);
		answer = visit(&entry->row, arg);
		set_scale(&entry->row, &no_scale);
		result = obey(dtp, entry, answer);
	}
	free(selection.items);
	return result;
}

int aggregate_walk(dtrace_hdl_t *dtp, struct aggregate *aggregate, dtrace_aggregate_f *visit,
		   void *arg)
{
	struct order order = order_of_options(&dtp->options);

	return walk(dtp, &(struct list){ (void *[]){ aggregate }, 1 }, &order, visit, arg);
}

static int keep_first(const dtrace_aggdata_t *row UNUSED, void *context)
{
	uint64_t *count = context;

	if (!*count)
		return DTRACE_AGGWALK_REMOVE;
	--*count;
	return DTRACE_AGGWALK_NEXT;
}

int aggregate_truncate(dtrace_hdl_t *dtp, struct aggregate *aggregate, int64_t count)
{
	uint64_t kept = count < 0 ? -(uint64_t)count : (uint64_t)count;
	struct order order = { .is_reversed = count > 0 };

	return walk(dtp, &(struct list){ (void *[]){ aggregate }, 1 }, count ? &order : NULL,
		    keep_first, &kept);
}

int dtrace_aggregate_walk(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg)
{
	return dtp ? walk(dtp, &dtp->aggregates, NULL, visit, arg) : -1;
}

static int walk_all(dtrace_hdl_t *dtp, struct order order, dtrace_aggregate_f *visit, void *arg)
{
	return dtp ? walk(dtp, &dtp->aggregates, &order, visit, arg) : -1;
}

int dtrace_aggregate_walk_sorted(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg)
{
	return dtp ? walk_all(dtp, order_of_options(&dtp->options), visit, arg) : -1;
}

#define DEFINE_WALK(name, ...)                                                                    \
	int dtrace_aggregate_walk_##name(dtrace_hdl_t *dtp, dtrace_aggregate_f *visit, void *arg) \
	{                                                                                         \
		return walk_all(dtp, (struct order){ __VA_ARGS__ }, visit, arg);                  \
	}

DEFINE_WALK(valsorted, .by_key = false)
DEFINE_WALK(keysorted, .by_key = true)
DEFINE_WALK(valrevsorted, .is_reversed = true)
DEFINE_WALK(keyrevsorted, .by_key = true, .is_reversed = true)
DEFINE_WALK(valvarsorted, .mixes = true)
DEFINE_WALK(keyvarsorted, .by_key = true, .mixes = true)
DEFINE_WALK(valvarrevsorted, .mixes = true, .is_reversed = true)
DEFINE_WALK(keyvarrevsorted, .by_key = true, .mixes = true, .is_reversed = true)
