/* Decoded fields. */
#pragma once

#include "ctf/read/type.h"

/*
 * kind                         content           count
 * UNSIGNED, BOOL (0, 1), BITS  u
 * SIGNED                       s
 * REAL                         real
 * STRING                       data              bytes, which hold no NUL and do not end in one;
 *                                                meant as UTF-8, but not checked
 * BLOB                         data              bytes
 * STRUCT                       items[i]          members
 * ARRAY                        ctf_element()     elements
 * VARIANT                      items[0]          the index of the option in type->members
 * OPTIONAL                     items[0]          1, or 0 when it is absent
 */
struct ctf_value {
	const struct ctf_type *type;
	union {
		uint64_t u;
		int64_t s;
		double real;
		const char *data;
		const struct ctf_value *items;
	};
	uint64_t count;
};

/* Arrays of plain numbers stay in their bytes until an element is asked for. */
struct ctf_value ctf_element(const struct ctf_value *array, uint64_t index);

/* Whether an integer has this label, or a bit map this flag. */
bool ctf_mapping_matches(const struct ctf_mapping *mapping, const struct ctf_value *value);
