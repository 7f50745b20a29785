#include "kernel/engine/member.h"

#include <string.h>

bool member_enter(const struct btf *types, struct member *at, const char *name, size_t length)
{
	const struct btf_type *type = type_resolve(types, at->type);

	for (int i = 0; type && btf_is_composite(type) && i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const char *own = btf__name_by_offset(types, member->name_off);
		struct member inner = { at->offset + btf_member_bit_offset(type, i) / 8,
					(int)member->type };

		if (*own ? !strncmp(own, name, length) && !own[length]
			 : member_enter(types, &inner, name, length)) {
			*at = inner;
			return true;
		}
	}
	return false;
}
