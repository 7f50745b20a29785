/* Field types, the same for CTF 1.8 and CTF 2. Each field of a scope has a type of its own. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ctf/read/bounds.h"

/* In the order that they are laid out. A packet has the first two; each of its records the rest. */
enum ctf_scope {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_STREAM_EVENT_CONTEXT,
	CTF_EVENT_CONTEXT,
	CTF_PAYLOAD,
	CTF_SCOPE_COUNT,
};

enum ctf_kind {
	CTF_UNSIGNED, /* an enumeration is an integer with mappings */
	CTF_SIGNED,
	CTF_BOOL,
	CTF_BITS, /* a bit array, or with mappings (whose ranges count bits) a bit map */
	CTF_REAL,
	CTF_STRING,
	CTF_BLOB,
	CTF_STRUCT,
	CTF_ARRAY,
	CTF_VARIANT,
	CTF_OPTIONAL,
};

/* What says where a field ends. */
enum ctf_extent {
	CTF_FIXED,	/* `bits` for a number, otherwise `length` */
	CTF_DYNAMIC,	/* the field at `location` */
	CTF_TERMINATED, /* its own content: a string's NUL, the last byte of a LEB128 integer */
};

/* What a field of a header or of a packet context tells the reader; a set of bits. */
enum ctf_role {
	CTF_ROLE_MAGIC = 1 << 0,
	CTF_ROLE_STREAM_CLASS = 1 << 1,
	CTF_ROLE_STREAM = 1 << 2,
	CTF_ROLE_PACKET_SIZE = 1 << 3,
	CTF_ROLE_CONTENT_SIZE = 1 << 4,
	CTF_ROLE_TIME = 1 << 5,
	CTF_ROLE_END_TIME = 1 << 6,
	CTF_ROLE_DISCARDED = 1 << 7,
	CTF_ROLE_SEQUENCE = 1 << 8,
	CTF_ROLE_EVENT_CLASS = 1 << 9,
	CTF_ROLE_UUID = 1 << 10,
};

#define CTF_ROLE_COUNT 11

/* Both ends are included. They are two's complement when the integer is signed. */
struct ctf_range {
	uint64_t low, high;
};

struct ctf_ranges {
	struct ctf_range *items;
	size_t count;
};

struct ctf_mapping {
	const char *label;
	struct ctf_ranges ranges;
};

/* A member of a structure or an option of a variant. */
struct ctf_member {
	const char *name;     /* as users know it; NULL for an option that has none */
	const char *spelling; /* as the metadata writes it, with TSDL's leading underscore */
	struct ctf_type *type;
	struct ctf_ranges ranges; /* the values that select an option */
};

struct ctf_type {
	enum ctf_kind kind;
	enum ctf_extent extent;
	unsigned bits; /* of a number; 64 for one of variable length */
	unsigned base; /* that an integer is best shown in */
	unsigned roles;
	uint64_t length; /* elements of an array; bytes of a string or a BLOB */
	struct ctf_mapping *mappings;
	size_t mapping_count;
	struct ctf_member *members;
	size_t member_count;
	struct ctf_type *element; /* of an array, of an optional, or of a BLOB of CTF 1.8 */
	const char *media_type;	  /* of a BLOB; never NULL, but may be empty */

	/* The rest concerns only the parsers and the decoder. */
	enum ctf_byte_order {
		CTF_NATIVE,
		CTF_LITTLE,
		CTF_BIG
	} byte_order;
	uint32_t alignment; /* in bits */
	uint8_t unit;	    /* bytes in a code unit of text; 0 if it is not text */
	uint8_t boundary;   /* a C bit field never straddles a multiple of this many bits */
	bool reversed;	    /* its bit order is not that of its byte order */
	bool linked;
	uint32_t depth, weight; /* levels and types in it, itself included */
	uint32_t line;		/* in the metadata */
	uint32_t serial;	/* numbers the braces of TSDL; copies of a type share it */
	int key;		/* where the decoder keeps its value for later fields, or 0 */
	const char *clock;	/* that TSDL maps an integer to */
	const struct ctf_location *location; /* of its length or its selector */
	struct ctf_type *source;	     /* the field there; see ctf_source_key() */
	struct ctf_ranges ranges;	     /* the values that enable an optional */
	struct ctf_member **sorted;	     /* its members by spelling */
};

static inline bool ctf_is_integer(const struct ctf_type *type)
{
	return type->kind == CTF_UNSIGNED || type->kind == CTF_SIGNED;
}

static inline bool ctf_is_number(const struct ctf_type *type)
{
	return type->kind <= CTF_REAL;
}

static inline bool ctf_ranges_contain(struct ctf_ranges ranges, uint64_t value)
{
	/* Modular arithmetic gives the same answer for signed and unsigned ranges. */
	for (size_t i = 0; i < ranges.count; i++)
		if (value - ranges.items[i].low <= ranges.items[i].high - ranges.items[i].low)
			return true;
	return false;
}
