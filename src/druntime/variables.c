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
#define LOST (NOWHERE - 1)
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

/* A bit for each of a bucket's ways that has this tag, in the bits of `mask`. */
static ALWAYS_INLINE uint64_t ways_with(d_handle m, uint64_t first, uint64_t tag, uint64_t mask)
{
	const uint64_t *tags = tag_at(m, first);
	uint64_t ways = 0;

	_Pragma("GCC unroll 8") for (int way = 0; way < D_WAYS; way++) ways |=
		is_zero((load_acquire(&tags[way]) ^ tag) & mask) << way;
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
static ALWAYS_INLINE uint64_t look_up(d_handle m, uint64_t key, uint64_t hash)
{
	_Pragma("GCC unroll 2") for (uint64_t way = 0; way < 2 * D_WAYS; way += D_WAYS)
	{
		uint64_t first = number_of(m, hash, way),
			 ways = ways_with(m, first, hash | LIVE, UINT64_MAX);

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
	uint64_t hash = hash_of(m, key), number = look_up(m, key, hash);

	return number == NOWHERE ? D_ADDRESS(D_REGION_ZEROS, 0) : address_of(m, hash, number);
}

ROUTINE(do_variable_remove, uint64_t key)
{
	uint64_t hash = hash_of(m, key), number = look_up(m, key, hash);

	return number != NOWHERE && compare_and_swap(tag_at(m, number), hash | LIVE, 0);
}

/* The last bucket may have fewer variables than ways. */
static ALWAYS_INLINE uint64_t free_ways(d_handle m, uint64_t first)
{
	uint64_t count = MIN(LAYOUT(m, variable_count) - first, D_WAYS);

	return ways_with(m, first, 0, UINT64_MAX) & ((1ULL << count) - 1);
}

/* The first bucket is the quicker to find, and the emptier one lets the table fill evenly. */
static ALWAYS_INLINE uint64_t choose_tag(d_handle m, uint64_t hash)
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

/* Whether a tag of the hash, in any state, is in the bucket but at `own`. */
static ALWAYS_INLINE uint64_t has_rival(d_handle m, uint64_t first, uint64_t hash, uint64_t own)
{
	uint64_t ways = ways_with(m, first, hash, ~(uint64_t)STATE_MASK);

	return own - first < D_WAYS ? ways & ~(1ULL << (own - first)) : ways;
}

/* The number of a new variable; NOWHERE if there is no room, or LOST after a race. */
ROUTINE(do_take_tag, uint64_t key, uint64_t size, uint64_t hash);

ROUTINE(do_take_tag, uint64_t key, uint64_t size, uint64_t hash)
{
	uint64_t number = choose_tag(m, hash),
		 value = variable_key(m, number) + LAYOUT(m, key_size);
	struct contest contest = { hash, number, false };

	if (number == NOWHERE)
		return NOWHERE;
	if (!compare_and_swap(tag_at(m, number), 0, hash | PENDING))
		return LOST;
	words_copy(m, variable_key(m, number), span_start(m, key), span_size(m, key));
	if (size == 8)
		*word_at(m, value) = 0;
	else
		host_clear(m, value, size);
	if (has_rival(m, number_of(m, hash, 0), hash, number) |
	    has_rival(m, number_of(m, hash, D_WAYS), hash, number))
		REPEAT(m, doom_rival, 2 * D_WAYS, contest);
	if (!contest.is_lost && compare_and_swap(tag_at(m, number), hash | PENDING, hash | LIVE))
		return number;
	store_release(tag_at(m, number), 0);
	return LOST;
}

struct making {
	uint64_t key, size, hash, number;
};

OUTER_STEP(try_to_make, making)
{
	s->number = look_up(m, s->key, s->hash);
	if (s->number == NOWHERE && span_size(m, s->key) <= LAYOUT(m, key_size))
		s->number = do_take_tag(m, s->key, s->size, s->hash);
	return s->number == LOST;
}

ROUTINE(do_variable_make, uint64_t key, uint64_t size)
{
	struct making s = { key, MIN(ROUND_UP(size, 8), LAYOUT(m, value_size)), hash_of(m, key),
			    NOWHERE };

	REPEAT(m, try_to_make, MOST_ATTEMPTS, s);
	if (s.number < LOST)
		return address_of(m, s.hash, s.number);
	count_drops(m, D_DROP_DYNAMIC, 1);
	return fail(m, D_FAULT_DROP, 0);
}
