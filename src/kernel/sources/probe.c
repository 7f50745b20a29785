/* Probes on functions: the kernel's, and those of ELF files. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "kernel/sources/conventions.h"
#include "kernel/sources/draft.h"
#include "kernel/sources/returns.h"
#include "kernel/sources/usdt.h"

#define MOST_PLACES 256

static int add_event(struct kernel_probe *probe, struct draft *draft, const char *name,
		     const char *suffix, const struct kernel_site *sites, size_t count,
		     struct error *err)
{
	return draft_finish(draft, draft_text(draft, "%s%s", name, suffix), sites, count,
			    &probe->events[probe->event_count++], err);
}

/* The address is 0 where the kernel hides it. */
static int find_kernel_symbol(const char *symbol, uint64_t *address, struct error *err)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	const char *module_end = strchr(symbol, ':');
	const char *wanted = module_end ? module_end + 1 : symbol;
	char line[1024];
	bool is_found = false;

	if (!symbols)
		return error_errno(err, "cannot read /proc/kallsyms");
	while (!is_found && fgets(line, sizeof(line), symbols)) {
		const char *name = strrchr(line, ' ');

		is_found = name && name > line && strchr("tTwW", name[-1]) &&
			   strcspn(name + 1, "\t\n") == strlen(wanted) &&
			   !strncmp(name + 1, wanted, strlen(wanted));
	}
	fclose(symbols);
	if (!is_found)
		return error_set(
			err, ENOENT,
			"the kernel has no function `%s`\n/proc/kallsyms lists those that it has.",
			symbol);
	*address = strtoull(line, NULL, 16);
	return 0;
}

static int describe_in_kernel(struct kernel_probe *probe, const char *name,
			      const struct kernel_location *location, struct error *err)
{
	struct draft draft = { &probe->arena };
	struct kernel_site site = { KERNEL_KPROBE, .offset = location->offset };
	uint64_t address = 0;

	if (kernel_check(KERNEL_SOURCE_KERNEL_PROBES, err))
		return -1;
	if (location->symbol && *location->symbol) {
		if (find_kernel_symbol(location->symbol, &address, err))
			return -1;
		site.name = draft_text(&draft, "%s", location->symbol);
	}
	/* The registers are as they would be after a breakpoint of one byte. */
	draft_add(&draft, field_address("ip"),
		  value_with(&draft, KERNEL_SUBTRACT, value_register(&draft, PT_IP), 1));
	if (location->kind == KERNEL_LOCATION_PROBE)
		return add_event(probe, &draft, name, "", &site, 1, err);
	/* No `parent_ip` yet: a probe of the return may already have replaced that address. */
	if (add_event(probe, &draft, name, "_entry", &site, 1, err))
		return -1;
	site.kind = KERNEL_KRETPROBE;
	draft_add(&draft, field_address("ip"),
		  value_constant(&draft, (int64_t)(address + location->offset)));
	draft_add(&draft, field_address("parent_ip"), value_register(&draft, PT_IP));
	draft_add(&draft, field_integer("ret", 8, true), value_register(&draft, PT_AX));
	return add_event(probe, &draft, name, "_exit", &site, 1, err);
}

/* Every version of the function, and every static one of that name. Returns how many. */
static int find_function(const struct binary *binary, const char *name, struct kernel_site model,
			 struct kernel_site *sites, struct error *err)
{
	struct symbol_search search = { binary, { name, strlen(name) } };
	bool is_imported = false;
	int count = 0;

	while (*name && symbol_search_next(&search)) {
		int type = GELF_ST_TYPE(search.symbol.st_info), known = 0;

		is_imported |= search.symbol.st_shndx == SHN_UNDEF;
		if (search.symbol.st_shndx == SHN_UNDEF)
			continue;
		if (type == STT_GNU_IFUNC)
			return error_set(
				err, EINVAL,
				"`%s` in %s only chooses a function for this processor\nProbe the function that it chooses.",
				name, binary->path);
		model.offset = binary_offset(binary, search.symbol.st_value, PF_X);
		while (known < count && sites[known].offset != model.offset)
			known++;
		if (type != STT_FUNC || !model.offset || known < count)
			continue;
		if (count == MOST_PLACES)
			return error_set(err, E2BIG, "%s has more than %d functions `%s`",
					 binary->path, MOST_PLACES, name);
		sites[count++] = model;
	}
	if (!count)
		return error_set(
			err, ENOENT, "%s has no function `%s`\n%s", binary->path, name,
			is_imported
				? "It takes that from a shared library: probe the library."
				: "`nm` lists those that it has; the file may be stripped, or the function inlined.");
	return count;
}

static void add_call_arguments(struct draft *draft, const struct binary *binary)
{
	for (int i = 0; i < REGISTER_ARGUMENTS; i++)
		draft_add(draft, field_integer(draft_text(draft, "arg%d", i), 8, true),
			  value_call_argument(draft, binary_is_32_bit(binary), i, true));
}

static int describe_function(struct kernel_probe *probe, const char *name,
			     const struct kernel_location *location, const struct binary *binary,
			     struct kernel_site model, struct error *err)
{
	struct draft draft = { &probe->arena };
	struct kernel_site sites[MOST_PLACES];
	int count = find_function(binary, location->symbol, model, sites, err);
	const char *danger;

	if (count <= 0)
		return -1;
	draft_add(&draft, field_address("ip"), value_register(&draft, PT_IP));
	if (location->kind == KERNEL_LOCATION_ELF)
		return add_event(probe, &draft, name, "", sites, count, err);
	add_call_arguments(&draft, binary);
	danger = binary_return_danger(binary);
	if (!danger)
		danger = function_return_danger(binary, location->symbol, sites->offset);
	if (danger)
		probe->warning = draft_text(
			&draft, "the returns of `%s` are not traced: that would break %s",
			location->symbol, danger);
	if (add_event(probe, &draft, name, "_entry", sites, count, err))
		return -1;
	if (danger)
		return 0;
	for (int i = 0; i < count; i++)
		sites[i].kind = KERNEL_URETPROBE;
	draft_add(&draft, field_integer("ret", 8, true),
		  binary_is_32_bit(binary)
			  ? value_cast(&draft, 4, true, value_register(&draft, PT_AX))
			  : value_register(&draft, PT_AX));
	return add_event(probe, &draft, name, "_exit", sites, count, err);
}

static int describe_in_file(struct kernel_probe *probe, const char *name,
			    const struct kernel_location *location, struct error *err)
{
	struct draft draft = { &probe->arena };
	struct binary binary;
	int result = binary_open(&binary, location->binary, err);
	const struct kernel_site model = { KERNEL_UPROBE,
					   draft_text(&draft, "/proc/self/fd/%d", binary.fd),
					   binary.identity };

	name = draft_text(&draft, "%s", name);
	if (!result && draft.failed)
		result = error_no_memory(err);
	if (!result)
		result = (location->kind == KERNEL_LOCATION_USDT
				  ? usdt_describe
				  : describe_function)(probe, name, location, &binary, model, err);
	probe->binary_fd = binary.fd;
	binary.fd = -1;
	binary_close(&binary);
	return result;
}

struct kernel_probe *kernel_probe_create(const char *name, const struct kernel_location *location,
					 struct error *err)
{
	bool is_in_kernel = location->kind == KERNEL_LOCATION_PROBE ||
			    location->kind == KERNEL_LOCATION_FUNCTION;
	bool is_pair = location->kind == KERNEL_LOCATION_FUNCTION ||
		       location->kind == KERNEL_LOCATION_ELF_CALL;
	size_t most = CLASS_MAX_NAME - (is_pair ? strlen("_entry") : 0);
	struct kernel_probe *probe;

	if (strlen(name) > most) {
		error_set(err, ENAMETOOLONG,
			  "the name of this probe may have %zu characters at most", most);
		return NULL;
	}
	probe = calloc(1, sizeof(*probe));
	if (!probe) {
		error_no_memory(err);
		return NULL;
	}
	probe->binary_fd = -1;
	if (!(is_in_kernel ? describe_in_kernel : describe_in_file)(probe, name, location, err))
		return probe;
	kernel_probe_destroy(probe);
	return NULL;
}

void kernel_probe_close(struct kernel_probe *probe)
{
	if (probe->binary_fd >= 0)
		close(probe->binary_fd);
	probe->binary_fd = -1;
}

void kernel_probe_destroy(struct kernel_probe *probe)
{
	if (!probe)
		return;
	kernel_probe_close(probe);
	arena_release(&probe->arena);
	free(probe);
}
