/* syscall::NAME:entry and :return. Arguments are the registers, as in DTrace. */
#include "kernel/sources/syscalls.h"
#include "dtrace/providers/registry.h"
#include "kernel/sources/conventions.h"
#include "kernel/sources/draft.h"

#define HIGHEST_ERRNO 4095

/* The catalog has LTTng's names for these. */
static const char *const renamed[] = { "stat", "fstat", "lstat", "uname", "sendfile", "umount2" };

static void release_catalog(void *catalog)
{
	kernel_catalog_destroy(catalog);
}

static int describe_entry(struct draft *draft, bool is_compat, struct kernel_event *event,
			  struct error *err)
{
	for (int i = 0; i < REGISTER_ARGUMENTS; i++)
		draft_add(draft, field_integer(draft_text(draft, "arg%d", i), 8, true),
			  value_syscall_argument(draft, is_compat, i, false));
	return draft_finish(draft, "entry", &(struct kernel_site){ 0 }, 1, event, err);
}

/* Both are what the C library would return, and `errno` has the cause of a failure. */
static int describe_return(struct draft *draft, struct kernel_event *event, struct error *err)
{
	const struct kernel_value *result = value_of(draft, KERNEL_ARGUMENT, .number = 1);

	result = value_choose(draft, value_with(draft, KERNEL_LESS, result, -HIGHEST_ERRNO), result,
			      value_constant(draft, -1));
	draft_add(draft, field_integer("arg0", 8, true), result);
	draft_add(draft, field_integer("arg1", 8, true), result);
	return draft_finish(draft, "return", &(struct kernel_site){ 0 }, 1, event, err);
}

/*
 * The event has the call's strings after its arguments, though the probe does not: the engine
 * brings in the pages of an event's strings, so that copyinstr() finds them.
 */
static int add_call(struct providers *providers, const struct kernel_event *call,
		    const struct kernel_event *shape, struct error *err)
{
	const char *name = kernel_syscall_name(call);
	struct probe model = { { 0, "syscall", "", name, shape->class.name, &shape->class } };
	struct draft draft = { &providers->arena };
	struct kernel_event event;

	class_for_each_field(field, &shape->class)
		draft_add(&draft, *field, shape->sites->fetches[field - shape->class.fields].value);
	class_for_each_field(field, &call->class)
		if (field->shape == SILLAGE_SHAPE_STRING &&
		    call->sites->kind == KERNEL_SYSCALL_ENTRY)
			draft_add_user(&draft, *field,
				       call->sites->fetches[field - call->class.fields].value);
	if (draft_finish(&draft, shape->class.name, call->sites, call->site_count, &event, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++) {
		if (!strcmp(syscall_translate(renamed[i]), name)) {
			model.public.function = renamed[i];
			model.function_alias = name;
		}
	}
	model.module_alias = KERNEL_OBJECT;
	return probe_register_event(providers, &model, &event, err);
}

static int add_all(struct providers *providers, const struct list *calls, struct error *err)
{
	struct draft draft = { &providers->arena };
	struct kernel_event *entries = draft_alloc(&draft, 2 * sizeof(*entries));
	struct kernel_event *exit = draft_alloc(&draft, sizeof(*exit));
	const struct kernel_event *call;

	if (draft.failed)
		return error_no_memory(err);
	if (describe_entry(&draft, false, &entries[0], err) ||
	    describe_entry(&draft, true, &entries[1], err) || describe_return(&draft, exit, err))
		return -1;
	list_for_each(call, calls)
		if (add_call(providers, call,
			     call->sites->kind == KERNEL_SYSCALL_EXIT
				     ? exit
				     : &entries[call->sites->is_compat],
			     err))
			return -1;
	return 0;
}

int syscalls_discover(struct providers *providers, const struct query *query, struct error *err)
{
	int result = query_reaches(providers, query, "syscall", KERNEL_SOURCE_SYSCALLS, err);
	struct kernel_catalog *catalog;
	struct list calls = { 0 };

	if (result <= 0)
		return result;
	if (part_is_literal(query->description->provider))
		providers_set_hint(providers,
				   "A system call has the name that strace gives it, and the "
				   "probes entry and return.");
	if (!providers_is_first(providers, "syscall", 0))
		return 0;
	catalog = kernel_catalog_create(err);
	if (!catalog || providers_keep(providers, catalog, release_catalog, err))
		return -1;
	result = kernel_catalog_syscalls(catalog, "*", KERNEL_AT_BOTH, &calls, err)
			 ? -1
			 : add_all(providers, &calls, err);
	list_release(&calls, NULL);
	return result;
}
