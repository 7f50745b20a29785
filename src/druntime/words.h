/* Keys, which are whole words. */
#pragma once

#include "druntime/machine.h"

struct hashing {
	uint64_t from, hash;
};

STEP(hash_word, hashing)
{
	s->hash = d_mix(s->hash, *word_at(m, s->from + 8 * round));
	return true;
}

/* Every key has a first word, and most have a second and no more: those take no loop. */
static ALWAYS_INLINE uint64_t words_hash(d_handle m, uint64_t from, uint64_t size)
{
	const uint64_t *words = word_at(m, from);
	struct hashing s = { from + 16, d_mix(0, words[0]) };

	if (size > 8)
		s.hash = d_mix(s.hash, words[1]);
	if (size > 16)
		REPEAT(m, hash_word, size / 8 - 2, s);
	return d_mix(s.hash, 0);
}

struct matching {
	uint64_t left, right, difference;
};

STEP(match_word, matching)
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
		REPEAT(m, match_word, size / 8 - 2, s);
	return !s.difference;
}
