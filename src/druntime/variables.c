/*
 * Thread-local variables and the members of associative arrays. Each has a number, which picks
 * both its tag and its key and value. A tag is the key's hash with a state; 0 is free.
 *
 * To make a variable, a firing takes a free tag as PENDING, writes the key, marks any other that
 * is pending with that hash as DOOMED, and turns its own LIVE unless that has been doomed in turn.
 * So a key is never there twice, and nobody waits for a firing that may have been stopped.
 */
#include "druntime/routines.h"
#include "druntime/words.h"

enum tag_state {
	LIVE = 1,
	PENDING,
	DOOMED,
	STATE_MASK = 3
};

#define NOWHERE UINT64_MAX
#define MOST_ATTEMPTS 64

/* Both buckets of a hash are looked at as one, of twice as many ways. */
static ALWAYS_INLINE uint64_t number_of(d_handle m UNUSED, uint64_t hash, uint64_t way)
{
	uint64_t bits = way < D_WAYS ? hash >> 32 : (uint32_t)hash;

	return (bits * LAYOUT(m, bucket_count) >> 32) * D_WAYS + way % D_WAYS;
}

static ALWAYS_INLINE uint64_t *tag_at(d_handle m, uint64_t number)
{
	return word_at(m, LAYOUT(m, tags) + 8 * number);
}

/* With no branch, which the processor could not foresee and the verifier would have to follow. */
static ALWAYS_INLINE uint64_t is_zero(uint64_t word)
{
	uint64_t below = word - 1;

	__asm__("" : "+r"(below));
	return (below & ~word) >> 63;
}

/* A bit for each of a bucket's ways that has this tag. */
static ALWAYS_INLINE uint64_t ways_with(d_handle m, uint64_t first, uint64_t tag)
{
	const uint64_t *tags = tag_at(m, first);
	uint64_t ways = 0;

	_Pragma("GCC unroll 8") for (int way = 0; way < D_WAYS; way++) ways |=
		is_zero(load_acquire(&tags[way]) ^ tag) << way;
	return ways;
}

static ALWAYS_INLINE uint64_t count_ways(uint64_t ways)
{
	return (uint64_t)__builtin_popcount((uint32_t)ways);
}

static ALWAYS_INLINE uint64_t first_way(uint64_t ways)
{
	return IS_IN_KERNEL ? count_ways((ways - 1) & ~ways) : (uint64_t)__builtin_ctzll(ways);
}

/* The number of the live variable with this key, or NOWHERE. */
ROUTINE(do_look_up, uint64_t key, uint64_t hash);

ROUTINE(do_look_up, uint64_t key, uint64_t hash)
{
	_Pragma("GCC unroll 2") for (uint64_t way = 0; way < 2 * D_WAYS; way += D_WAYS)
	{
		uint64_t first = number_of(m, hash, way), ways = ways_with(m, first, hash | LIVE);

		if (ways &&
		    words_match(m, span_start(m, key), variable_key(m, first + first_way(ways)),
				span_size(m, key)))
			return first + first_way(ways);
	}
	return NOWHERE;
}

static ALWAYS_INLINE uint64_t hash_of(d_handle m, uint64_t key)
{
	uint64_t hash = words_hash(m, span_start(m, key), span_size(m, key));

	return d_mix(hash >> 32, hash) & ~(uint64_t)STATE_MASK;
}

static ALWAYS_INLINE uint64_t address_of(d_handle m UNUSED, uint64_t hash, uint64_t number)
{
	return D_ADDRESS(variable_region(hash), number << LAYOUT(m, value_shift));
}

ROUTINE(do_variable_find, uint64_t key, uint64_t size UNUSED)
{
	uint64_t hash = hash_of(m, key), number = do_look_up(m, key, hash);

	return number == NOWHERE ? D_ADDRESS(D_REGION_ZEROS, 0) : address_of(m, hash, number);
}

ROUTINE(do_variable_remove, uint64_t key)
{
	uint64_t hash = hash_of(m, key), number = do_look_up(m, key, hash);

	return number != NOWHERE && compare_and_swap(tag_at(m, number), hash | LIVE, 0);
}

/* The last bucket may have fewer variables than ways. */
static ALWAYS_INLINE uint64_t free_ways(d_handle m, uint64_t first)
{
	uint64_t count = MIN(LAYOUT(m, variable_count) - first, D_WAYS);

	return ways_with(m, first, 0) & ((1ULL << count) - 1);
}

/* The first bucket is the quicker to find, and the emptier one lets the table fill evenly. */
ROUTINE(do_choose_tag, uint64_t hash);

ROUTINE(do_choose_tag, uint64_t hash)
{
	uint64_t first = number_of(m, hash, 0), ways = free_ways(m, first);

	if (count_ways(ways) <= D_WAYS / 2) {
		uint64_t second = number_of(m, hash, D_WAYS), others = free_ways(m, second);

		if (count_ways(others) > count_ways(ways))
			return second + first_way(others);
	}
	return ways ? first + first_way(ways) : NOWHERE;
}

struct contest {
	uint64_t hash, own, is_lost;
};

STEP(doom_rival, contest)
{
	uint64_t number = number_of(m, s->hash, round), *tag = tag_at(m, number);

	if (number == s->own)
		return true;
	if (load_acquire(tag) == (s->hash | PENDING))
		compare_and_swap(tag, s->hash | PENDING, s->hash | DOOMED);
	s->is_lost = load_acquire(tag) == (s->hash | LIVE);
	return !s->is_lost;
}

struct making {
	uint64_t key, size, hash, number;
};

static ALWAYS_INLINE bool try_to_take(d_handle m, const struct making *s, uint64_t number)
{
	struct contest contest = { s->hash, number, false };

	if (!compare_and_swap(tag_at(m, number), 0, s->hash | PENDING))
		return false;
	host_move(m, variable_key(m, number), span_start(m, s->key), span_size(m, s->key));
	host_clear(m, variable_key(m, number) + LAYOUT(m, key_size), s->size);
	REPEAT(m, doom_rival, 2 * D_WAYS, contest);
	if (!contest.is_lost &&
	    compare_and_swap(tag_at(m, number), s->hash | PENDING, s->hash | LIVE))
		return true;
	store_release(tag_at(m, number), 0);
	return false;
}

OUTER_STEP(try_to_make, making)
{
	uint64_t number;

	s->number = do_look_up(m, s->key, s->hash);
	if (s->number != NOWHERE)
		return false;
	number = do_choose_tag(m, s->hash);
	if (number == NOWHERE)
		return false;
	if (!try_to_take(m, s, number))
		return true;
	s->number = number;
	return false;
}

ROUTINE(do_variable_make, uint64_t key, uint64_t size)
{
	struct making s = { key, MIN(ROUND_UP(size, 8), LAYOUT(m, value_size)), hash_of(m, key),
			    NOWHERE };

	if (span_size(m, key) <= LAYOUT(m, key_size))
		REPEAT(m, try_to_make, MOST_ATTEMPTS, s);
	if (s.number != NOWHERE)
		return address_of(m, s.hash, s.number);
	count_drops(m, D_DROP_DYNAMIC, 1);
	return fail(m, D_FAULT_DROP, 0);
}
