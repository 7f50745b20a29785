#include "dlang/types.h"

#include <string.h>

#include "dlang/kernel_types.h"

#define INTEGER(name_, size_, is_signed_, rank_)                                                \
	{                                                                                       \
		.kind = D_INTEGER, .name = (name_), .size = (size_), .is_signed = (is_signed_), \
		.rank = (rank_), .is_character = (size_) == 1                                   \
	}

static const struct d_type basic_types[D_TYPE_COUNT] = {
	[D_TYPE_VOID] = { .kind = D_VOID, .name = "void" },
	[D_TYPE_CHAR] = INTEGER("char", 1, true, 1),
	[D_TYPE_SCHAR] = INTEGER("signed char", 1, true, 1),
	[D_TYPE_UCHAR] = INTEGER("unsigned char", 1, false, 1),
	[D_TYPE_SHORT] = INTEGER("short", 2, true, 2),
	[D_TYPE_USHORT] = INTEGER("unsigned short", 2, false, 2),
	[D_TYPE_INT] = INTEGER("int", 4, true, 3),
	[D_TYPE_UINT] = INTEGER("unsigned int", 4, false, 3),
	[D_TYPE_LONG] = INTEGER("long", 8, true, 4),
	[D_TYPE_ULONG] = INTEGER("unsigned long", 8, false, 4),
	[D_TYPE_LLONG] = INTEGER("long long", 8, true, 5),
	[D_TYPE_ULLONG] = INTEGER("unsigned long long", 8, false, 5),
	[D_TYPE_FLOAT] = { .kind = D_FLOAT, .name = "float", .size = 4 },
	[D_TYPE_DOUBLE] = { .kind = D_FLOAT, .name = "double", .size = 8 },
	[D_TYPE_LDOUBLE] = { .kind = D_FLOAT, .name = "long double", .size = 16 },
	[D_TYPE_STRING] = { .kind = D_STRING, .name = "string" },
};

void d_types_init(struct d_compiler *compiler)
{
	for (size_t i = 0; i < D_TYPE_COUNT; i++) {
		struct d_type *type = &compiler->basic[i];

		*type = basic_types[i];
		type->origin = type;
		type->alignment = MAX(type->size, 1);
		type->is_complete = type->kind != D_VOID;
	}
	compiler->basic[D_TYPE_STRING].target = d_basic(compiler, D_TYPE_CHAR);
}

const struct d_type *d_integer(struct d_compiler *compiler, unsigned size, bool is_signed)
{
	enum d_basic basic = size == 1	 ? D_TYPE_SCHAR
			     : size == 2 ? D_TYPE_SHORT
			     : size == 4 ? D_TYPE_INT
					 : D_TYPE_LONG;

	return d_basic(compiler, basic + !is_signed);
}

struct d_type *d_type_create(struct d_compiler *compiler, enum d_kind kind, const char *name)
{
	struct d_type *type = d_new(compiler, struct d_type);

	*type = kind == D_ENUM ? compiler->basic[D_TYPE_INT] : (struct d_type){ .alignment = 1 };
	type->kind = kind;
	type->name = name;
	type->origin = type;
	return type;
}

const struct d_type *d_alias(struct d_compiler *compiler, const char *name,
			     const struct d_type *type)
{
	struct d_type *alias = d_new(compiler, struct d_type);

	*alias = *type;
	alias->name = name;
	return compiler->failed ? d_basic(compiler, D_TYPE_INT) : alias;
}

/* Typedefs can make a type deeper than any one declaration, and types are compared by recursion. */
static struct d_type *derive(struct d_compiler *compiler, enum d_kind kind, const char *name,
			     const struct d_type *target)
{
	struct d_type *type = d_type_create(compiler, kind, name);
	unsigned depth = 0;

	for (const struct d_type *inner = target; inner; inner = inner->target)
		depth++;
	if (depth > D_MAX_NESTING)
		d_fail(compiler, "D_SYNTAX", "the type nests more than %d levels deep",
		       D_MAX_NESTING);
	type->target = target;
	type->is_complete = true;
	return type;
}

const struct d_type *d_pointer(struct d_compiler *compiler, const struct d_type *target)
{
	bool has_star = target->name[0] && target->name[strlen(target->name) - 1] == '*';
	struct d_type *type =
		derive(compiler, D_POINTER,
		       d_text(compiler, has_star ? "%s*" : "%s *", target->name), target);

	type->size = type->alignment = sizeof(uint64_t);
	return compiler->failed ? d_basic(compiler, D_TYPE_ULONG) : type;
}

const struct d_type *d_array(struct d_compiler *compiler, const struct d_type *element,
			     uint64_t length)
{
	uint32_t element_size = d_sizeof(compiler, element);
	struct d_type *type = derive(
		compiler, D_ARRAY,
		d_text(compiler, "%s [%llu]", element->name, (unsigned long long)length), element);

	if (length > UINT32_MAX || length * element_size > UINT32_MAX)
		d_fail(compiler, "D_DECL_ARRBIG", "the array is too big: %s", type->name);
	type->length = (uint32_t)length;
	type->size = type->length * element_size;
	type->alignment = element->origin->alignment;
	return compiler->failed ? d_basic(compiler, D_TYPE_ULONG) : type;
}

bool d_complete(struct d_compiler *compiler, const struct d_type *type)
{
	if (type->kind == D_STRING)
		d_string_size(compiler);
	if (d_is_record(type) && !type->origin->members)
		d_kernel_complete(compiler, (struct d_type *)type->origin);
	return type->origin->is_complete;
}

uint32_t d_sizeof(struct d_compiler *compiler, const struct d_type *type)
{
	if (type->kind == D_STRING || !type->origin->is_complete)
		d_complete(compiler, type);
	return d_type_size(type);
}

bool d_member_find(struct d_compiler *compiler, const struct d_type *type, const char *name,
		   struct d_member *member)
{
	bool is_found = false;

	if (!d_is_record(type) || !d_complete(compiler, type) || !d_enter(compiler))
		return false;
	for (const struct d_member *at = type->origin->members; at && !is_found; at = at->next) {
		if (!strcmp(at->name, name)) {
			*member = *at;
			is_found = true;
		} else if (!at->name[0] && d_member_find(compiler, at->type, name, member)) {
			member->offset += at->offset;
			is_found = true;
		}
	}
	d_leave(compiler);
	return is_found;
}

/* A tag that the program has not defined stands for the kernel's, even before that is looked up. */
static bool is_kernels(const struct d_type *record)
{
	return strchr(record->name, ' ') && (record->kernel_id || !record->is_complete);
}

bool d_same_type(const struct d_type *left, const struct d_type *right)
{
	if (left->origin == right->origin)
		return true;
	if (d_is_integer(left) && d_is_integer(right))
		return left->size == right->size && left->is_signed == right->is_signed;
	if (left->kind != right->kind)
		return false;
	if (d_points(left))
		return left->length == right->length && d_same_type(left->target, right->target);
	if (d_is_record(left))
		return is_kernels(left->origin) && is_kernels(right->origin) &&
		       !strcmp(left->origin->name, right->origin->name);
	return left->kind == D_FUNCTION || !strcmp(left->name, right->name);
}

const struct d_type *d_promoted(struct d_compiler *compiler, const struct d_type *type)
{
	if (type->size < sizeof(int))
		return d_basic(compiler, D_TYPE_INT);
	return type->kind == D_ENUM ? d_integer(compiler, type->size, type->is_signed) : type;
}

const struct d_type *d_common_type(struct d_compiler *compiler, const struct d_type *left,
				   const struct d_type *right)
{
	left = d_promoted(compiler, left);
	right = d_promoted(compiler, right);
	if (left->size != right->size)
		return left->size > right->size ? left : right;
	if (left->is_signed != right->is_signed)
		return left->is_signed ? right : left;
	return left->rank >= right->rank ? left : right;
}
