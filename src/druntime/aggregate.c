/* Adding to an aggregation; druntime/layout.h describes the tables. */
#include "druntime/routines.h"
#include "druntime/words.h"

#define MOST_PROBES 128
/* Each failure is another firing's success, in raising the same value. */
#define MOST_RACES (1U << 20)
#define QUANTIZE_ZERO 63

/* Returns the old value. */
static ALWAYS_INLINE uint64_t add_to(d_handle m UNUSED, uint64_t *word, uint64_t value)
{
	uint64_t old;

	if (!has_own_table(m))
		return fetch_add(word, value);
	old = load_relaxed(word);
	store_relaxed(word, old + value);
	return old;
}

/* A product lays keys out in a lattice, along which any fixed stride may stay. */
static ALWAYS_INLINE uint64_t place_of(d_handle m UNUSED, uint64_t hash, uint64_t tries)
{
	return (tries ? d_mix(d_mix(hash >> 32, hash), tries) : hash) >> LAYOUT(m, index_shift);
}

static ALWAYS_INLINE uint32_t *index_at(d_handle m, uint64_t table, uint64_t place)
{
	uint64_t offset = table + D_TABLE_INDEX + 4 * place;

	return IS_IN_KERNEL ? at(m, offset, 4) : known_at(m, offset);
}

/* The offset of the key of the entry that the index has this number for. */
static ALWAYS_INLINE uint64_t key_at(d_handle m UNUSED, uint64_t table, uint64_t number)
{
	return table + LAYOUT(m, arena) + 8 * number;
}

/* If another firing takes the place first, the entry is used this once and still reported. */
static ALWAYS_INLINE uint64_t add_entry(d_handle m, uint64_t key, uint64_t place, uint64_t values)
{
	uint64_t table = firing_of(m)->table, key_size = span_size(m, key);
	uint64_t size = 8 + key_size + 8 * values, *used = word_at(m, table), start, entry;
	uint64_t header =
		place << D_ENTRY_PLACE_SHIFT | values << D_ENTRY_VALUES_SHIFT | key_size / 8;

	if (load_relaxed(used) + size > LAYOUT(m, arena_size))
		return 0;
	start = add_to(m, used, size);
	if (start + size > LAYOUT(m, arena_size))
		return 0;
	entry = table + LAYOUT(m, arena) + start;
	store_release(word_at(m, entry), header);
	words_copy(m, entry + 8, span_start(m, key), key_size);
	store_release(word_at(m, entry), header | D_ENTRY_READY);
	if (has_own_table(m))
		*index_at(m, table, place) = start / 8 + 1;
	else
		compare_and_swap(index_at(m, table, place), 0, (uint32_t)(start / 8 + 1));
	return entry + 8;
}

struct probing {
	uint64_t key, hash, values, found;
};

OUTER_STEP(probe_index, probing)
{
	uint64_t table = firing_of(m)->table, place = place_of(m, s->hash, round);
	uint64_t number = load_acquire(index_at(m, table, place));

	if (!number)
		s->found = add_entry(m, s->key, place, s->values);
	else if (words_match(m, span_start(m, s->key), key_at(m, table, number),
			     span_size(m, s->key)))
		s->found = key_at(m, table, number);
	else
		return true;
	return false;
}

/* How many bits it takes to write the value. */
static ALWAYS_INLINE uint64_t bit_width(uint64_t value)
{
	if (!IS_IN_KERNEL)
		return value ? 64 - __builtin_clzll(value) : 0;
	_Pragma("GCC unroll 6") for (int shift = 1; shift < 64; shift *= 2) value |= value >> shift;
	return __builtin_popcountll(value);
}

static ALWAYS_INLINE uint64_t power_bucket(int64_t value)
{
	if (value >= 0)
		return QUANTIZE_ZERO + bit_width(value);
	return value == INT64_MIN ? 0 : QUANTIZE_ZERO - bit_width(-value);
}

static ALWAYS_INLINE uint64_t linear_bucket(uint64_t parameters, int64_t value)
{
	uint64_t step = parameters >> 48, levels = (uint16_t)(parameters >> 32);
	int64_t base = (int32_t)parameters;

	if (value < base || !step)
		return 0;
	return 1 + MIN(((uint64_t)value - (uint64_t)base) / step, levels);
}

struct climb {
	uint64_t value, factor, low, steps;
	uint64_t floor; /* of the magnitude in hand */
	uint64_t bucket;
};

STEP(climb_magnitude, climb)
{
	uint64_t ceiling = s->floor * s->factor, count = MIN(ceiling, s->steps);

	if (round < s->low) {
		s->floor = ceiling;
		return true;
	}
	if (s->value < s->floor || !count)
		return false;
	if (round == s->low)
		s->bucket = 1;
	if (s->value < ceiling) {
		s->bucket += (s->value - s->floor) / (ceiling / count);
		return false;
	}
	s->bucket += count - count / s->factor;
	s->floor = ceiling;
	return true;
}

static ALWAYS_INLINE uint64_t logarithmic_bucket(d_handle m, uint64_t parameters, int64_t value)
{
	struct climb s = {
		value, parameters >> 48, (uint16_t)(parameters >> 32), (uint16_t)parameters, 1, 0
	};

	if (value > 0)
		REPEAT(m, climb_magnitude, MIN((uint16_t)(parameters >> 16), 63) + 1, s);
	return s.bucket;
}

struct raising {
	uint64_t word, value;
};

STEP(try_to_raise, raising)
{
	uint64_t *word = word_at(m, s->word), old = load_relaxed(word);

	return old < s->value && !compare_and_swap(word, old, s->value);
}

static ALWAYS_INLINE void add_square(d_handle m, uint64_t sum[2], int64_t value)
{
	uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
	uint64_t high = size >> 32, low = (uint32_t)size, cross = high * low;
	uint64_t square = size * size;
	uint64_t carried = high * high + (cross >> 31) + (square < low * low);

	carried += add_to(m, &sum[0], square) + square < square;
	if (carried)
		add_to(m, &sum[1], carried);
}

ROUTINE(do_add_value, uint64_t values, uint64_t constant, int64_t value, uint64_t weight);

NOINLINE ROUTINE(do_add_value, uint64_t values, uint64_t constant, int64_t value, uint64_t weight)
{
	const struct d_aggregator *aggregator = at(m, constant, 8);
	uint64_t function = aggregator->function, *words = word_at(m, values), bucket;

	if (function == D_SUM)
		return add_to(m, words, value);
	if (function == D_MIN || function == D_MAX) {
		struct raising s = { values,
				     value ^ (function == D_MIN ? D_MIN_BIAS : D_MAX_BIAS) };

		REPEAT(m, try_to_raise, MOST_RACES, s);
		return 0;
	}
	if (function == D_AVG || function == D_STDDEV) {
		add_to(m, &words[0], 1);
		add_to(m, &words[1], value);
		if (function == D_STDDEV)
			add_square(m, &words[2], value);
		return 0;
	}
	if (function == D_QUANTIZE)
		bucket = power_bucket(value);
	else if (function == D_LQUANTIZE)
		bucket = 1 + linear_bucket(aggregator->parameters, value);
	else
		bucket = 1 + logarithmic_bucket(m, aggregator->parameters, value);
	add_to(m, word_at(m, values + 8 * MIN(bucket, aggregator->words - 1)), weight);
	return 0;
}

/* A count takes no further call. */
static ALWAYS_INLINE uint64_t add_at(d_handle m, uint64_t *words, uint64_t values, uint64_t address,
				     uint64_t value, uint64_t weight)
{
	uint64_t constant = LAYOUT(m, constants) + (uint32_t)address;
	const struct d_aggregator *aggregator = at(m, constant, 8);

	if (aggregator->function != D_COUNT)
		return do_add_value(m, values, constant, (int64_t)value, weight);
	add_to(m, words, 1);
	return 0;
}

ROUTINE(do_find_entry, uint64_t key, uint64_t hash, uint64_t address);

NOINLINE ROUTINE(do_find_entry, uint64_t key, uint64_t hash, uint64_t address)
{
	const struct d_aggregator *aggregator = at(m, LAYOUT(m, constants) + (uint32_t)address, 8);
	uint64_t values = load_relaxed(&aggregator->words);
	struct probing s = { key, hash, MIN(values, LAYOUT(m, most_values)), 0 };

	REPEAT(m, probe_index, MOST_PROBES, s);
	if (!s.found)
		count_drops(m, D_DROP_AGGREGATION, 1);
	return s.found;
}

static ALWAYS_INLINE uint64_t first_number(d_handle m, uint64_t hash)
{
	return load_acquire(index_at(m, firing_of(m)->table, place_of(m, hash, 0)));
}

ROUTINE(do_aggregate_any, uint64_t key, uint64_t address, uint64_t value, uint64_t weight);

NOINLINE ROUTINE(do_aggregate_any, uint64_t key, uint64_t address, uint64_t value, uint64_t weight)
{
	uint64_t start = span_start(m, key), size = span_size(m, key);
	uint64_t hash = words_hash(m, start, size), number = first_number(m, hash);
	uint64_t found = key_at(m, firing_of(m)->table, number);

	if (!number || !words_match(m, start, found, size))
		found = do_find_entry(m, key, hash, address);
	return found ? add_at(m, word_at(m, found + size), found + size, address, value, weight)
		     : 0;
}

/* The slack after the state covers an offset of 16 bits. */
static ALWAYS_INLINE uint64_t aggregate_short(d_handle m, uint64_t key, uint64_t address,
					      uint64_t value, uint64_t weight, uint64_t count)
{
	const uint64_t *words = known_at(m, firing_of(m)->frame + (key & 0xfff8));
	uint64_t first = words[0], second = count == 2 ? words[1] : 0;
	uint64_t number = first_number(m, pair_hash(first, second));
	uint64_t found = key_at(m, firing_of(m)->table, number), *entry = word_at(m, found);

	if (unlikely(!number || entry[0] != first || (count == 2 && entry[1] != second)))
		return do_aggregate_any(m, key, address, value, weight);
	return add_at(m, entry + count, found + 8 * count, address, value, weight);
}

/* Most keys have one member or none, and are where their hash says. */
ROUTINE(do_aggregate, uint64_t key, uint64_t address, uint64_t value, uint64_t weight)
{
	if (likely(key >> 16 == D_SPAN(0, 16) >> 16))
		return aggregate_short(m, key, address, value, weight, 2);
	if (key >> 16 == D_SPAN(0, 8) >> 16)
		return aggregate_short(m, key, address, value, weight, 1);
	return do_aggregate_any(m, key, address, value, weight);
}
