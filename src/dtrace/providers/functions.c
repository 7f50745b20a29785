/* pidPID:MODULE:FUNCTION:entry and :return, in any process's files. */
#include <stdio.h>
#include <stdlib.h>

#include "dtrace/providers/registry.h"
#include "kernel/sources/binary.h"
#include "kernel/sources/conventions.h"
#include "kernel/sources/draft.h"
#include "kernel/sources/flow.h"
#include "kernel/sources/returns.h"

#define ARGUMENTS 10

struct function {
	const char *name; /* may have a version after an @ */
	uint64_t address;
	bool is_indirect;
};

struct opened_file {
	struct providers *providers;
	const struct query *query;
	const struct loaded_file *file;
	pid_t pid;
	char provider[32];
	struct binary *binary;
	struct kernel_event entry, exit; /* with one site, which lacks its offset */
	const char *danger;		 /* of any return probe in it, or NULL */
	struct code_map code;
	bool has_tried_code, has_code;
};

static void release_binary(void *binary)
{
	binary_close(binary);
}

/* Of the names of one address, the plainest comes first. */
static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (strspn(a->name, "_") != strspn(b->name, "_"))
		return strspn(a->name, "_") < strspn(b->name, "_") ? -1 : 1;
	if (strcspn(a->name, "@") != strcspn(b->name, "@"))
		return strcspn(a->name, "@") < strcspn(b->name, "@") ? -1 : 1;
	return strcmp(a->name, b->name);
}

static void list_functions(const struct opened_file *opened, struct buffer *functions)
{
	for (struct symbol_search search = { opened->binary }; symbol_search_next(&search);) {
		const GElf_Sym symbol = search.symbol;
		const char *name = search.found_name;
		int type = GELF_ST_TYPE(symbol.st_info);
		char plain[CLASS_MAX_NAME * 16];

		/* The cold part of a function is jumped to, never called. */
		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF ||
		    strstr(name, ".cold"))
			continue;
		snprintf(plain, sizeof(plain), "%.*s", (int)strcspn(name, "@"), name);
		if (part_matches(opened->query->description->function, plain))
			buffer_append(functions,
				      &(struct function){ name, symbol.st_value,
							  .is_indirect = type != STT_FUNC },
				      sizeof(struct function));
	}
}

static int describe_shapes(struct opened_file *opened, struct error *err)
{
	struct draft draft = { &opened->providers->arena };
	struct kernel_site site = { KERNEL_UPROBE,
				    draft_text(&draft, "/proc/self/fd/%d", opened->binary->fd),
				    opened->binary->identity };

	for (int i = 0; i < ARGUMENTS; i++)
		draft_add(&draft, field_integer(draft_text(&draft, "arg%d", i), 8, true),
			  value_call_argument(&draft, binary_is_32_bit(opened->binary), i, false));
	if (draft_finish(&draft, "entry", &site, 1, &opened->entry, err))
		return -1;
	site.kind = KERNEL_URETPROBE;
	draft_add(&draft, field_integer("arg0", 8, true), value_constant(&draft, 0));
	draft_add(&draft, field_integer("arg1", 8, true), value_register(&draft, PT_AX));
	return draft_finish(&draft, "return", &site, 1, &opened->exit, err);
}

/* A name may have several addresses: its versions, or static functions of several files. */
static int add_site(struct opened_file *opened, const char *function,
		    const struct kernel_event *shape, struct kernel_site site, struct error *err)
{
	struct providers *providers = opened->providers;
	const struct probe model = {
		{ 0, opened->provider, opened->file->name, function, shape->class.name },
		.module_alias = opened->file->is_program ? "a.out" : NULL,
		.process = opened->pid,
	};
	const struct kernel_site *copy;
	char *identity;
	bool is_first;

	if (!probe_matches(&model, opened->query->description))
		return 0;
	identity =
		text_format("%s %u %s %s", opened->provider, site.id, function, model.public.name);
	is_first = identity && providers_is_first(providers, identity, site.offset);
	free(identity);
	if (!is_first)
		return 0;
	copy = arena_copy(&providers->arena, &site, sizeof(site));
	if (!copy)
		return error_no_memory(err);
	return probe_register_event(providers, &model,
				    &(struct kernel_event){ shape->class, copy, 1 }, err);
}

/* Where the kernel's way is dangerous: whether all its returns are `ret` instructions of its own.
 */
static bool find_returns(struct opened_file *opened, const struct function *function,
			 struct flow *flow)
{
	struct error ignored;

	if (!opened->has_tried_code)
		opened->has_code = !binary_is_32_bit(opened->binary) &&
				   !code_map_open(&opened->code, opened->binary, &ignored);
	opened->has_tried_code = true;
	if (!opened->has_code || flow_follow(flow, &opened->code, function->address, &ignored))
		return false;
	for (size_t i = 0; i < flow->return_count; i++)
		if (flow->returns[i] - function->address >= flow->pieces->size)
			return false;
	return flow->return_count;
}

static int add_returns(struct opened_file *opened, const char *name, const struct flow *flow,
		       struct error *err)
{
	for (size_t i = 0; i < flow->return_count; i++) {
		struct kernel_site site = *opened->exit.sites;

		site.kind = KERNEL_UPROBE;
		site.offset = binary_offset(opened->binary, flow->returns[i], PF_X);
		if (add_site(opened, name, &opened->exit, site, err))
			return -1;
	}
	return 0;
}

static int add_function(struct opened_file *opened, const struct function *function,
			struct error *err)
{
	struct kernel_site entry = *opened->entry.sites, exit = *opened->exit.sites;
	char name[CLASS_MAX_NAME * 16];
	const char *danger;
	struct flow flow;

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(function->name, "@"), function->name);
	entry.offset = exit.offset = binary_offset(opened->binary, function->address, PF_X);
	if (function->is_indirect)
		providers_set_hint(
			opened->providers,
			"%s in %s only chooses a function for this processor, which is the one to probe.",
			name, opened->file->name);
	if (function->is_indirect || !entry.offset)
		return 0;
	if (add_site(opened, name, &opened->entry, entry, err))
		return -1;
	danger = opened->danger ? opened->danger
				: function_return_danger(opened->binary, name, exit.offset);
	if (!danger)
		return add_site(opened, name, &opened->exit, exit, err);
	if (!part_matches(opened->query->description->name, "return"))
		return 0;
	if (opened->danger && find_returns(opened, function, &flow))
		return add_returns(opened, name, &flow, err);
	providers_set_hint(opened->providers, "%s has no return probe: that would break %s.", name,
			   danger);
	return 0;
}

static int add_functions(struct opened_file *opened, struct buffer *list, struct error *err)
{
	struct function *functions = (struct function *)list->data;
	size_t count = list->size / sizeof(*functions);

	qsort(functions, count, sizeof(*functions), compare_functions);
	opened->danger = binary_return_danger(opened->binary);
	if (describe_shapes(opened, err))
		return -1;
	for (size_t i = 0; i < count; i++)
		if ((!i || functions[i].address != functions[i - 1].address) &&
		    add_function(opened, &functions[i], err))
			return -1;
	return 0;
}

/* It stays open, since sites name it by its descriptor. NULL if it is no ELF file. */
static struct binary *open_once(struct providers *providers, const struct loaded_file *file)
{
	const struct bytes key = { file->path, strlen(file->path) };
	struct binary *binary = table_find(&providers->opened, key);
	struct error ignored;

	if (binary)
		return binary;
	binary = arena_alloc(&providers->arena, sizeof(*binary));
	if (!binary)
		return NULL;
	if (binary_open(binary, file->path, &ignored)) {
		binary_close(binary);
		return NULL;
	}
	binary->path = "";
	if (providers_keep(providers, binary, release_binary, &ignored) ||
	    table_add(&providers->opened, key, binary, &ignored))
		return NULL;
	return binary;
}

static pid_t process_named(const struct query *query)
{
	size_t stem;
	pid_t pid = query_process(query, &stem);

	return stem == strlen("pid") && !strncmp(query->description->provider, "pid", stem) ? pid
											    : 0;
}

int functions_discover_in(struct providers *providers, const struct query *query, pid_t pid,
			  const struct loaded_file *file, struct error *err)
{
	struct opened_file opened = { providers, query, file, pid };
	struct buffer functions = { 0 };
	int result;

	if (process_named(query) != pid || !module_matches(query->description->module, file) ||
	    !(opened.binary = open_once(providers, file)))
		return 0;
	snprintf(opened.provider, sizeof(opened.provider), "pid%d", pid);
	list_functions(&opened, &functions);
	result = buffer_check(&functions, err);
	if (!result && functions.size)
		result = add_functions(&opened, &functions, err);
	buffer_release(&functions);
	code_map_close(&opened.code);
	return result;
}

int functions_discover(struct providers *providers, const struct query *query, struct error *err)
{
	const struct d_description *description = query->description;
	pid_t pid = process_named(query);
	const struct loaded_file *file;
	const struct file_set *set;
	bool has_module = false;

	if (!strcmp(description->provider, "pid"))
		providers_set_hint(providers,
				   "The provider's name ends with a process id, as in pid$target.");
	if (!pid)
		return 0;
	if (providers_can_use(providers, KERNEL_SOURCE_USER_PROBES, true, err) < 0)
		return error_prefix(err, "cannot use the pid provider");
	if (!(set = providers_files(providers, pid, err)))
		return -1;
	list_for_each(file, &set->files) {
		has_module |= module_matches(description->module, file);
		if (functions_discover_in(providers, query, pid, file, err))
			return -1;
	}
	if (!set->files.count)
		providers_set_hint(providers,
				   "There is no process %d, or its files cannot be read.", pid);
	else if (!has_module)
		providers_set_hint(providers,
				   "Process %d has no module %s; -Z waits for it to be loaded.",
				   pid, description->module);
	else if (!part_matches(description->name, "entry") &&
		 !part_matches(description->name, "return"))
		providers_set_hint(providers, "A function has the probes entry and return.");
	else
		providers_set_hint(providers,
				   "`nm` lists a file's functions; it may be stripped, or the "
				   "function inlined.");
	return 0;
}
