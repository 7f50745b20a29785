/*
 * The probes whose arguments have the kernel's own types: rawtp:::NAME, a tracepoint as the kernel
 * calls it, and fbt::FUNCTION:entry and :return.
 */
#include "base/text.h"
#include "dtrace/providers/registry.h"
#include "dtrace/providers/tracefs.h"
#include "kernel/engine/member.h"
#include "kernel/sources/conventions.h"
#include "kernel/sources/tracepoint.h"

#define RAW_PREFIX "btf_trace_"
#define MOST_RAW_ARGUMENTS 12
#define DEEPEST_POINTER 4

static const char *integer_name(struct draft *draft, const struct btf_type *type)
{
	bool is_signed =
		btf_is_int(type) ? btf_int_encoding(type) & BTF_INT_SIGNED : type->size == 4;

	return draft_text(draft, "%sint%u_t", is_signed ? "" : "u", MIN(type->size, 8) * 8);
}

/* In D, of a value that is in a register. */
static const char *type_name(struct draft *draft, const struct btf *types, int id)
{
	const struct btf_type *type = type_resolve(types, id);
	const char *name, *base = "void";
	int depth = 0;

	for (; type && btf_is_ptr(type) && depth < DEEPEST_POINTER; depth++)
		type = type_resolve(types, (int)type->type);
	name = type ? btf__name_by_offset(types, type->name_off) : "";
	if (type && (btf_is_int(type) || btf_is_any_enum(type)))
		base = strcmp(name, "char") ? integer_name(draft, type) : name;
	else if (!depth)
		base = "uint64_t";
	else if (*name && btf_is_composite(type))
		base = draft_text(draft, "%s %s", btf_is_union(type) ? "union" : "struct", name);
	return depth ? draft_text(draft, "%s %.*s", base, depth, "****") : base;
}

struct making {
	struct providers *providers;
	struct draft draft;
	struct d_argument arguments[MOST_RAW_ARGUMENTS];
};

static void add_argument(struct making *making, int type, const struct kernel_value *value)
{
	struct draft *draft = &making->draft;
	uint32_t index = (uint32_t)draft_count(draft);

	if (draft->fields.failed)
		return;
	making->arguments[index] =
		(struct d_argument){ index,
				     type_name(draft, making->providers->types->types, type) };
	draft_add(draft, field_integer(draft_text(draft, "arg%u", index), 8, true), value);
}

static int finish(struct making *making, struct probe model, struct kernel_site site,
		  struct error *err)
{
	struct kernel_event event;

	model.public.argument_count = (uint32_t)draft_count(&making->draft);
	model.public.arguments =
		arena_copy(&making->providers->arena, making->arguments,
			   model.public.argument_count * sizeof(struct d_argument));
	making->draft.failed |= !model.public.arguments;
	if (draft_finish(&making->draft, site.name, &site, 1, &event, err))
		return -1;
	return probe_register_event(making->providers, &model, &event, err);
}

/* The function's first parameter is not one of the tracepoint's. */
static int add_raw(struct providers *providers, const struct probe *model,
		   const struct btf_type *function, struct error *err)
{
	struct making making = { providers, { &providers->arena } };

	for (int i = 1; i < btf_vlen(function) && i <= MOST_RAW_ARGUMENTS; i++)
		add_argument(&making, (int)btf_params(function)[i].type,
			     value_of(&making.draft, KERNEL_ARGUMENT, .number = i - 1));
	return finish(&making, *model,
		      (struct kernel_site){ KERNEL_RAW_TRACEPOINT, model->public.name }, err);
}

static bool is_wanted(const struct providers *providers, const struct query *query,
		      const struct probe *model)
{
	return probe_matches(model, query->description) &&
	       !probe_is_registered(providers, &model->public);
}

/* Without its name, a description would match every tracepoint twice. */
int rawtp_discover(struct providers *providers, const struct query *query, struct error *err)
{
	int result = *query->description->provider || !*query->description->name
			     ? query_reaches(providers, query, "rawtp", KERNEL_SOURCE_SYSCALLS, err)
			     : 0;
	const struct btf *types;

	if (result <= 0 || providers_load_types(providers, err))
		return result ? -1 : 0;
	types = providers->types->types;
	for (uint32_t id = 1; id < btf__type_cnt(types); id++) {
		const struct btf_type *type = btf__type_by_id(types, id);
		const char *name = btf__name_by_offset(types, type->name_off);
		struct probe model = { { 0, "rawtp", "", "" } };

		if (!btf_is_typedef(type) || strncmp(name, RAW_PREFIX, strlen(RAW_PREFIX)) != 0)
			continue;
		model.public.name = name + strlen(RAW_PREFIX);
		if (is_wanted(providers, query, &model) &&
		    add_raw(providers, &model,
			    btf__type_by_id(types, type_resolve(types, (int)id)->type), err))
			return -1;
	}
	return 0;
}

static int add_function(struct providers *providers, const struct query *query, const char *name,
			const struct btf_type *function, struct error *err)
{
	struct probe model = { { 0, "fbt", KERNEL_OBJECT, name, "entry" },
			       .module_alias = "kernel" };
	struct making making = { providers, { &providers->arena } };
	struct draft *draft = &making.draft;

	if (is_wanted(providers, query, &model)) {
		for (size_t i = 0; i < btf_vlen(function) && i < REGISTER_ARGUMENTS; i++)
			add_argument(&making, (int)btf_params(function)[i].type,
				     value_call_argument(draft, false, i, false));
		if (finish(&making, model, (struct kernel_site){ KERNEL_KPROBE, name }, err))
			return -1;
	}
	model.public.name = "return";
	if (!is_wanted(providers, query, &model))
		return 0;
	add_argument(&making, 0, value_constant(draft, 0));
	add_argument(&making, (int)function->type, value_register(draft, PT_AX));
	return finish(&making, model, (struct kernel_site){ KERNEL_KRETPROBE, name }, err);
}

/* Of the functions that match, those that can be probed: the kernel refuses a name that two have.
 */
static int list_functions(const struct query *query, struct table *names, struct error *err)
{
	static char is_usable[] = { true, false };
	int tracefs = tracefs_open(err), result;
	struct buffer lines = { 0 };

	if (tracefs < 0)
		return -1;
	result = tracefs_read(tracefs, "available_filter_functions", &lines, err);
	close(tracefs);
	for (char *rest = lines.data; !result && rest;) {
		const char *name = strsep(&rest, "\n");
		const struct bytes key = { name, strlen(name) };
		bool is_known;

		if (!part_matches(query->description->function, name))
			continue;
		is_known = table_find(names, key);
		table_remove(names, key);
		result = table_add(names, key, &is_usable[is_known], err);
	}
	buffer_release(&lines);
	return result;
}

int fbt_discover(struct providers *providers, const struct query *query, struct error *err)
{
	const struct d_description *description = query->description;
	int result = query_reaches(providers, query, "fbt", KERNEL_SOURCE_KERNEL_PROBES, err);
	struct table names = { 0 };
	const struct btf *types;

	if (result <= 0 || (!part_matches(description->name, "entry") &&
			    !part_matches(description->name, "return")))
		return MIN(result, 0);
	result = providers_load_types(providers, err) ? -1 : list_functions(query, &names, err);
	types = result ? NULL : providers->types->types;
	for (uint32_t id = 1; !result && id < btf__type_cnt(types); id++) {
		const struct btf_type *type = btf__type_by_id(types, id);
		const char *name = btf__name_by_offset(types, type->name_off);
		const char *mark = btf_is_func(type) ? table_find(&names, text_bytes(name)) : NULL;

		if (mark && *mark)
			result = add_function(providers, query, name,
					      btf__type_by_id(types, type->type), err);
	}
	table_release(&names, NULL);
	if (part_is_literal(description->provider))
		providers_set_hint(providers,
				   "fbt has the kernel's own functions, but for those that are "
				   "inlined, that it must not trace, or that share a name.");
	return result;
}
