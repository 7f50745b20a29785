/* Keys, which are whole words. */
#pragma once

#include "druntime/machine.h"

/* Of a key's first two words, with 0 for a second that it lacks. Its top bits are the best. */
static ALWAYS_INLINE uint64_t pair_hash(uint64_t first, uint64_t second)
{
	return (first * 0x5bd1e995 + second) * 0x9e3779b97f4a7c15;
}

struct hashing {
	uint64_t from, hash;
};

SHORT_STEP(hash_word, hashing)
{
	s->hash = pair_hash(s->hash ^ s->hash >> 32, *word_at(m, s->from + 8 * round));
	return true;
}

/* Every key has a first word, and most have a second and no more: those take no loop. */
static ALWAYS_INLINE uint64_t words_hash(d_handle m, uint64_t from, uint64_t size)
{
	const uint64_t *words = word_at(m, from);
	struct hashing s = { from + 16, pair_hash(words[0], size > 8 ? words[1] : 0) };

	if (size > 16)
		REPEAT_SHORT(m, hash_word, size / 8 - 2, s);
	return s.hash;
}

struct matching {
	uint64_t left, right, difference;
};

SHORT_STEP(match_word, matching)
{
	s->difference = *word_at(m, s->left + 8 * round) ^ *word_at(m, s->right + 8 * round);
	return !s->difference;
}

/* No key is the start of another, so the size of one is enough. */
static ALWAYS_INLINE bool words_match(d_handle m, uint64_t left, uint64_t right, uint64_t size)
{
	const uint64_t *a = word_at(m, left), *b = word_at(m, right);
	struct matching s = { left + 16, right + 16, 0 };

	if (a[0] != b[0] || (size > 8 && a[1] != b[1]))
		return false;
	if (size > 16)
		REPEAT_SHORT(m, match_word, size / 8 - 2, s);
	return !s.difference;
}

struct copying_key {
	uint64_t to, from;
};

SHORT_STEP(copy_word, copying_key)
{
	*word_at(m, s->to + 8 * round) = *word_at(m, s->from + 8 * round);
	return true;
}

static ALWAYS_INLINE void words_copy(d_handle m, uint64_t to, uint64_t from, uint64_t size)
{
	struct copying_key s = { to, from };

	REPEAT_SHORT(m, copy_word, size / 8, s);
}
