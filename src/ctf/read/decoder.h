/* Runs programs over bytes in memory. It allocates nothing: it says what it lacks, to be rerun. */
#pragma once

#include "ctf/read/program.h"
#include "ctf/read/value.h"

enum ctf_outcome {
	DECODED,
	NEEDS_DATA, /* up to the bit `wanted` */
	NEEDS_VALUES,
	TOO_MANY_VALUES,
	NO_SUCH_OPTION,
	NUMBER_TOO_LONG,
	NO_CONVERTER,
};

struct ctf_store {
	struct ctf_value *values;
	size_t capacity;
};

struct ctf_decoder {
	/* Positions are in bits from the start of the packet, which would be at this address. */
	uintptr_t origin;
	uint64_t position;
	uint64_t limit;
	uint64_t wanted;
	uint64_t *keys;
	/* The latest value for each role. The time and other counters are extended past wraps. */
	uint64_t roles[CTF_ROLE_COUNT];
	unsigned seen_roles;
	struct ctf_store *store;
	size_t value_count;
};

#define decoder_role(decoder, role) ((decoder)->roles[__builtin_ctz(role)])

static inline const uint8_t *decoder_bytes(const struct ctf_decoder *decoder, uint64_t position)
{
	return (const uint8_t *)(decoder->origin + position / 8);
}

/* On success, the store starts with the value of each scope that the program decodes. */
enum ctf_outcome decoder_run(struct ctf_decoder *decoder, const struct ctf_program *program);
