#include "filter/ranges.h"

#include <endian.h>

#include "bpf/helpers.h"

static bool is_plain_integer(const struct field_location *location)
{
	const struct sillage_field *field = location->field;

	return !location->member && field->shape == SILLAGE_SHAPE_SCALAR && field->size >= 4 &&
	       field->type <= SILLAGE_TYPE_SIGNED && !(field->flags & SILLAGE_FIELD_BIG_ENDIAN);
}

/* The field's values that stand in one of `orders` to a constant; false if that is all or none. */
static bool make_range(const struct field_location *location, unsigned orders, int64_t constant,
		       struct precheck_range *range)
{
	const bool is_wide = location->field->size == 8;
	const bool is_signed = location->field->type == SILLAGE_TYPE_SIGNED;
	const int64_t most = is_wide ? INT64_MAX : is_signed ? INT32_MAX : UINT32_MAX;
	const int64_t least = is_wide || is_signed ? -most - 1 : 0;
	const uint32_t at = (uint32_t)location->offset, other_at = is_wide ? at + 4 : at;
	const uint64_t step = !(orders & EBPF_EQUAL);
	uint64_t first = (uint64_t)constant + step, last = (uint64_t)constant - step;

	if (constant < least || constant > most)
		return false;
	if (orders & EBPF_LESS && !(orders & EBPF_GREATER))
		first = (uint64_t)least;
	if (orders & EBPF_GREATER && !(orders & EBPF_LESS))
		last = (uint64_t)most;
	if ((orders == EBPF_LESS && constant == least) ||
	    (orders == EBPF_GREATER && constant == most))
		return false;
	*range = (struct precheck_range){ first, last - first,
					  BYTE_ORDER == LITTLE_ENDIAN ? at : other_at,
					  BYTE_ORDER == LITTLE_ENDIAN ? other_at : at };
	if (!is_wide) {
		range->first <<= 32;
		range->span = range->span << 32 | UINT32_MAX;
	}
	return true;
}

/* The values for which a term is true. */
static bool range_of(const struct node *term, const struct typing *typing,
		     struct precheck_range *range)
{
	const struct node *name = term->first, *constant = term->last;
	unsigned orders = operators[term->kind].true_when & ~EBPF_UNORDERED;

	if (operators[term->kind].family != OPERATOR_COMPARISON)
		return false;
	if (name->kind == TOKEN_INTEGER) {
		name = term->last;
		constant = term->first;
		orders = (orders & EBPF_EQUAL) | (orders & EBPF_LESS ? EBPF_GREATER : 0) |
			 (orders & EBPF_GREATER ? EBPF_LESS : 0);
	}
	return name->kind == TOKEN_NAME && constant->kind == TOKEN_INTEGER &&
	       is_plain_integer(&typing->locations[name->value]) &&
	       make_range(&typing->locations[name->value], orders, (int64_t)constant->value, range);
}

/* The narrowest ranges are the likeliest to settle the matter. */
static void keep_narrowest(struct precheck *check, const struct precheck_range *range, size_t had)
{
	if (!had || range->span < check->ranges[0].span) {
		check->ranges[1] = had ? check->ranges[0] : *range;
		check->ranges[0] = *range;
	} else if (had == 1 || range->span < check->ranges[1].span) {
		check->ranges[1] = *range;
	}
}

struct precheck ranges_find(const struct filter *filter, const struct typing *typing)
{
	const struct node *root = filter->root;
	const bool is_list = root->kind == TOKEN_AND;
	struct precheck check = { 0 };
	size_t terms = 0, found = 0;

	for (const struct node *term = is_list ? root->first : root; term; term = term->next) {
		struct precheck_range range;

		terms++;
		if (range_of(term, typing, &range))
			keep_narrowest(&check, &range, found++);
	}
	check.is_whole = found == terms && terms <= ARRAY_SIZE(check.ranges);
	check.is_set = found;
	return check;
}
