#pragma once

#include "base/buffer.h"

#define HASH_START 0xcbf29ce484222325

/* FNV-1a. Names that outlive a process are made of it, so it never changes. */
static inline uint64_t hash_bytes(uint64_t hash, struct bytes content)
{
	const unsigned char *bytes = content.data;

	for (size_t i = 0; i < content.size; i++)
		hash = (hash ^ bytes[i]) * 0x100000001b3;
	return hash;
}
