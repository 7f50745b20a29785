/* Where the running kernel keeps the members of its structures. */
#pragma once

#include <bpf/btf.h>
#include <stdint.h>

struct member {
	uint32_t offset;
	int type;
};

/* Without its typedefs and qualifiers; NULL for void. */
static inline const struct btf_type *type_resolve(const struct btf *types, int id)
{
	return btf__type_by_id(types, btf__resolve_type(types, id));
}

/* Moves to a member of the structure, or of an anonymous one inside it. */
bool member_enter(const struct btf *types, struct member *at, const char *name, size_t length);
