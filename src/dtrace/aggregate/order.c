#include "dtrace/aggregate/order.h"

#include <stdlib.h>
#include <string.h>

#include "dtrace/print/addresses.h"

#define COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

struct order order_of_options(const struct options *options)
{
	return (struct order){ .by_key = option_is_set(options, DTRACEOPT_AGGSORTKEY),
			       .is_reversed = option_is_set(options, DTRACEOPT_AGGSORTREV),
			       .first_key = option_or(options, DTRACEOPT_AGGSORTKEYPOS, 0) };
}

static int compare_key(const struct value *one, const struct value *other)
{
	/* Aggregations that are joined may have integers of different types. */
	if (value_is_integer(one) && value_is_integer(other)) {
		__int128 left =
			value_is_signed(one) ? value_signed(one) : (__int128)value_unsigned(one);
		__int128 right = value_is_signed(other) ? value_signed(other)
							: (__int128)value_unsigned(other);

		return COMPARE(left, right);
	}
	if (value_is_integer(one) != value_is_integer(other))
		return value_is_integer(one) ? -1 : 1;
	if (one->bytes.size != other->bytes.size)
		return COMPARE(one->bytes.size, other->bytes.size);
	if (value_is_symbol(one) != value_is_symbol(other))
		return value_is_symbol(one) ? -1 : 1;
	if (!value_is_symbol(one))
		return memcmp(one->bytes.data, other->bytes.data, one->bytes.size);
	if (value_word(one, 0) != value_word(other, 0))
		return COMPARE(value_word(one, 0), value_word(other, 0));
	return COMPARE(value_word(one, 1), value_word(other, 1));
}

int keys_compare(const struct entry *one, const struct entry *other, uint64_t first_key)
{
	uint32_t count = one->aggregate->source->key_count;
	uint32_t index = first_key < count ? (uint32_t)first_key : 0;
	int result = COMPARE(count, other->aggregate->source->key_count);

	for (uint32_t i = 0; i < count && !result; i++) {
		struct value left = entry_key(one, index), right = entry_key(other, index);

		result = compare_key(&left, &right);
		index = index + 1 < count ? index + 1 : 0;
	}
	return result;
}

static int compare(const void *left, const void *right, void *context)
{
	const struct order *order = context;
	const struct ranked *one = order->is_reversed ? right : left;
	const struct ranked *other = order->is_reversed ? left : right;
	int result = order->mixes ? 0 : COMPARE(one->variable, other->variable);

	if (!result && !order->by_key)
		result = rank_compare(&one->rank, &other->rank);
	if (!result && !order->first_key && one->shape == other->shape)
		result = COMPARE(one->prefix, other->prefix);
	if (!result)
		result = keys_compare(one->entry, other->entry, order->first_key);
	return result ? result : COMPARE(one->variable, other->variable);
}

/* A number that is in the order of the first key, though several keys may have the same. */
static uint64_t prefix_of(const struct entry *entry)
{
	struct value key;

	if (!entry->aggregate->source->key_count)
		return 0;
	key = entry_key(entry, 0);
	if (value_is_integer(&key))
		return (uint64_t)value_signed(&key) ^ (value_is_signed(&key) ? 1ULL << 63 : 0);
	return value_is_symbol(&key) ? value_word(&key, 0)
				     : __builtin_bswap64(value_unsigned(&key));
}

/* How many keys there are, and what kind the first is. */
static uint32_t shape_of(const struct entry *entry)
{
	const struct d_aggregation *source = entry->aggregate->source;
	struct value key;

	if (!source->key_count)
		return 0;
	key = entry_key(entry, 0);
	return source->key_count << 24 |
	       (value_is_integer(&key) ? value_is_signed(&key)
				       : key.bytes.size << 2 | 2 | value_is_symbol(&key));
}

int entries_select(dtrace_hdl_t *dtp, const struct list *aggregates, const struct order *order,
		   struct selection *selection)
{
	const struct aggregate *aggregate;
	size_t count = 1;

	list_for_each(aggregate, aggregates)
		count += aggregate->entry_count;
	*selection = (struct selection){ calloc(count, sizeof(*selection->items)) };
	if (!selection->items)
		return handle_fail(dtp, EDT_NOMEM);
	list_for_each(aggregate, aggregates)
		aggregate_for_each(entry, aggregate) {
			struct ranked *item = &selection->items[selection->count++];

			item->entry = entry;
			item->variable = aggregate->source->id;
			item->prefix = prefix_of(entry);
			item->shape = shape_of(entry);
			if (order && !order->by_key)
				item->rank = rank_of(&aggregate->source->aggregator,
						     entry_values(entry));
		}
	if (order)
		qsort_r(selection->items, selection->count, sizeof(*selection->items), compare,
			(void *)order);
	return 0;
}
