#include "dlang/kernel_types.h"

#include <bpf/btf.h>
#include <string.h>

#include "dlang/types.h"

static const struct btf *kernel_btf(struct d_compiler *compiler)
{
	struct error ignored; /* a type that cannot be had is reported as unknown */

	return compiler->host->kernel_types ? compiler->host->kernel_types(compiler->host, &ignored)
					    : NULL;
}

static const char *tagged_name(struct d_compiler *compiler, const struct btf *btf,
			       const char *keyword, const struct btf_type *described)
{
	const char *name = btf__name_by_offset(btf, described->name_off);

	return d_text(compiler, name[0] ? "%s %s" : "%s", keyword, name);
}

static const struct d_type *import_enum(struct d_compiler *compiler, const struct btf *btf,
					const struct btf_type *described)
{
	struct d_type *type =
		d_type_create(compiler, D_ENUM, tagged_name(compiler, btf, "enum", described));

	type->size = type->alignment = described->size;
	for (int i = btf_vlen(described); btf_is_enum(described) && i-- > 0;) {
		struct d_enumerator *enumerator = d_new(compiler, struct d_enumerator);

		*enumerator =
			(struct d_enumerator){ btf__name_by_offset(btf,
								   btf_enum(described)[i].name_off),
					       btf_enum(described)[i].val, type->enumerators };
		type->enumerators = enumerator;
	}
	return type;
}

/* Its members are left for d_kernel_complete(): one structure leads to thousands. */
static void describe_record(struct d_type *type, const struct btf *btf, uint32_t id)
{
	type->kernel_id = id;
	type->size = btf__type_by_id(btf, id)->size;
	type->alignment = (uint32_t)MAX(btf__align_of(btf, id), 1);
	type->is_complete = true;
}

static const struct d_type *import(struct d_compiler *compiler, const struct btf *btf, uint32_t id);

static const struct d_type *convert(struct d_compiler *compiler, const struct btf *btf, uint32_t id)
{
	const struct btf_type *described = btf__type_by_id(btf, id);
	const char *name = btf__name_by_offset(btf, described->name_off);
	bool is_union = btf_is_union(described) || (btf_is_fwd(described) && btf_kflag(described));
	struct d_type *record;

	switch (btf_kind(described)) {
	case BTF_KIND_INT:
		if (described->size > sizeof(uint64_t))
			return d_array(compiler, d_basic(compiler, D_TYPE_ULONG), 2);
		if (!strcmp(name, "char"))
			return d_basic(compiler, D_TYPE_CHAR);
		return d_integer(compiler, described->size,
				 btf_int_encoding(described) & BTF_INT_SIGNED);
	case BTF_KIND_FLOAT:
		return d_basic(compiler, described->size == 4 ? D_TYPE_FLOAT : D_TYPE_DOUBLE);
	case BTF_KIND_PTR:
		return d_pointer(compiler, import(compiler, btf, described->type));
	case BTF_KIND_ARRAY:
		return d_array(compiler, import(compiler, btf, btf_array(described)->type),
			       btf_array(described)->nelems);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_FWD:
		record = d_type_create(
			compiler, is_union ? D_UNION : D_STRUCT,
			tagged_name(compiler, btf, is_union ? "union" : "struct", described));
		if (!btf_is_fwd(described))
			describe_record(record, btf, id);
		return record;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return import_enum(compiler, btf, described);
	case BTF_KIND_TYPEDEF:
		return d_alias(compiler, name, import(compiler, btf, described->type));
	case BTF_KIND_FUNC:
	case BTF_KIND_FUNC_PROTO:
		return d_type_create(compiler, D_FUNCTION, "function");
	case BTF_KIND_UNKN:
		return d_basic(compiler, D_TYPE_VOID);
	default: /* qualifiers and variables */
		return import(compiler, btf, described->type);
	}
}

static const struct d_type *import(struct d_compiler *compiler, const struct btf *btf, uint32_t id)
{
	const struct d_type *type = table_find(&compiler->kernel_types, table_key(id));
	struct error ignored;

	if (type)
		return type;
	type = convert(compiler, btf, id);
	if (!compiler->failed &&
	    table_add(&compiler->kernel_types, table_key(id), (void *)type, &ignored))
		d_fail_for_memory(compiler);
	return type;
}

static const struct d_member *import_members(struct d_compiler *compiler, const struct btf *btf,
					     const struct btf_type *described)
{
	const struct d_member *members = NULL;

	for (int i = btf_vlen(described); i-- > 0;) {
		const struct d_type *type = import(compiler, btf, btf_members(described)[i].type);
		struct d_member *member = d_new(compiler, struct d_member);
		uint32_t bit = btf_member_bit_offset(described, i);

		*member = (struct d_member){
			.name = btf__name_by_offset(btf, btf_members(described)[i].name_off),
			.type = type,
			.offset = bit / 8,
			.bits = (uint8_t)btf_member_bitfield_size(described, i),
			.next = members,
		};
		if (member->bits) {
			member->offset -= member->offset % type->size;
			/* In a packed structure it may lie across two integers. */
			if (bit + member->bits > (member->offset + type->size) * 8) {
				member->offset = bit / 8;
				member->type = d_integer(compiler, 8, type->is_signed);
			}
			member->bit_shift = (uint8_t)(bit - member->offset * 8);
		}
		members = member;
	}
	return compiler->failed ? NULL : members;
}

void d_kernel_complete(struct d_compiler *compiler, struct d_type *type)
{
	const char *tag = strchr(type->name, ' ');
	const struct btf *btf;

	if (type->is_complete && !type->kernel_id)
		return;
	btf = kernel_btf(compiler);
	if (btf && tag && !type->kernel_id) {
		int id = btf__find_by_name_kind(
			btf, tag + 1, type->kind == D_UNION ? BTF_KIND_UNION : BTF_KIND_STRUCT);

		if (id > 0)
			describe_record(type, btf, (uint32_t)id);
	}
	if (btf && type->kernel_id)
		type->members =
			import_members(compiler, btf, btf__type_by_id(btf, type->kernel_id));
}

static const struct d_type *find(struct d_compiler *compiler, const char *name, uint32_t kind)
{
	const struct btf *btf = kernel_btf(compiler);
	int id = btf ? btf__find_by_name_kind(btf, name, kind) : 0;

	return id > 0 ? import(compiler, btf, (uint32_t)id) : NULL;
}

const struct d_type *d_kernel_typedef(struct d_compiler *compiler, const char *name)
{
	return find(compiler, name, BTF_KIND_TYPEDEF);
}

const struct d_type *d_kernel_enum(struct d_compiler *compiler, const char *name)
{
	return find(compiler, name, BTF_KIND_ENUM);
}

const struct d_type *d_kernel_symbol_type(struct d_compiler *compiler, const char *name)
{
	const struct d_type *type = find(compiler, name, BTF_KIND_VAR);

	return type ? type : find(compiler, name, BTF_KIND_FUNC);
}
