#include "ctf/read/value.h"

#include "ctf/read/number.h"
#include "ctf/read/program.h"

struct ctf_value ctf_element(const struct ctf_value *array, uint64_t index)
{
	const struct ctf_type *element = array->type->element;

	if (array->type->kind == CTF_ARRAY && !array_is_packed(array->type))
		return array->items[index];
	return (struct ctf_value){ element,
				   { number_read(element, (const uint8_t *)array->data,
						 index * element->bits) } };
}

bool ctf_mapping_matches(const struct ctf_mapping *mapping, const struct ctf_value *value)
{
	if (value->type->kind != CTF_BITS)
		return ctf_ranges_contain(mapping->ranges, value->u);
	for (uint64_t bits = value->u; bits; bits &= bits - 1)
		if (ctf_ranges_contain(mapping->ranges, __builtin_ctzll(bits)))
			return true;
	return false;
}
