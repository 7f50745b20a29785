#include "daemon/tracer/kernel/sources.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/glob.h"
#include "base/rights.h"
#include "base/table.h"
#include "filter/rule.h"

static int check_machine(const struct kernel_sources *sources, struct error *err)
{
	struct error cause;

	if (sources->is_forbidden)
		return error_set(
			err, ENOTSUP,
			"the daemon was started with `--no-kernel`\nStart it again without that.");
	if (!kernel_check(KERNEL_SOURCE_SYSCALLS, &cause))
		return 0;
	*err = cause;
	if (cause.code != EPERM || !sources->is_daemons || !geteuid())
		return -1;
	return error_set(err, EPERM,
			 "kernel tracing takes privileges, which the daemon of user %u lacks\n"
			 "Use root's daemon, as root or as a member of the tracing group, "
			 "or start this one with CAP_BPF and CAP_PERFMON.",
			 geteuid());
}

int sources_open(struct kernel_sources *sources, struct error *err)
{
	struct rights *before;

	if (sources->engine)
		return 0;
	before = rights_assume(NULL);
	if (!check_machine(sources, err) &&
	    (sources->catalog || (sources->catalog = kernel_catalog_create(err))))
		sources->engine = kernel_engine_create(NULL, err);
	rights_assume(before);
	return sources->engine ? 0 : -1;
}

void sources_release(struct kernel_sources *sources)
{
	kernel_catalog_destroy(sources->catalog);
	kernel_engine_destroy(sources->engine);
	list_release(&sources->offered, NULL);
	list_release(&sources->warnings, free);
}

static int find_tracepoints(struct kernel_sources *sources, const char *pattern,
			    struct list *events, struct error *err)
{
	struct kernel_event *event;

	list_for_each(event, &sources->offered)
		if (glob_match(pattern, event->class.name) && list_append(events, event, err))
			return -1;
	if (events->count && strchr(pattern, ':'))
		return 0;
	return kernel_catalog_tracepoints(sources->catalog, pattern, events, err);
}

static int find_listed(struct kernel_sources *sources, const struct event_rule *rule,
		       struct list *events, struct error *err)
{
	static const enum kernel_syscall_side sides[] = { [SYSCALL_ENTRY_AND_EXIT] = KERNEL_AT_BOTH,
							  [SYSCALL_ENTRY] = KERNEL_AT_ENTRY,
							  [SYSCALL_EXIT] = KERNEL_AT_EXIT };
	struct rights *before = rights_assume(NULL);
	int result = rule->kind == RULE_SYSCALL
			     ? kernel_catalog_syscalls(sources->catalog, rule->pattern,
						       sides[rule->side], events, err)
			     : find_tracepoints(sources, rule->pattern, events, err);

	rights_assume(before);
	return result;
}

static struct kernel_probe *create_probe(const struct event_rule *rule, struct error *err)
{
	static const enum kernel_location_kind kinds[] = {
		[RULE_KERNEL_PROBE] = KERNEL_LOCATION_PROBE,
		[RULE_KERNEL_FUNCTION] = KERNEL_LOCATION_FUNCTION,
		[RULE_USER_PROBE] = KERNEL_LOCATION_ELF,
		[RULE_USER_FUNCTION] = KERNEL_LOCATION_ELF_CALL,
	};
	const struct probe_location *at = &rule->location;
	const struct kernel_location location = { at->provider ? KERNEL_LOCATION_USDT
							       : kinds[rule->kind],
						  at->binary, at->provider, at->symbol,
						  at->offset };
	struct rights *before = rights_assume(NULL);
	struct kernel_probe *probe = NULL;

	if (!at->binary || !kernel_check(KERNEL_SOURCE_USER_PROBES, err)) {
		rights_assume(at->binary ? before : NULL);
		probe = kernel_probe_create(rule->pattern, &location, err);
	}
	rights_assume(before);
	return probe;
}

static int find_probed(struct selection *selection, struct kernel_sources *sources,
		       const struct event_rule *rule, struct error *err)
{
	struct kernel_probe *probe = selection->probe = create_probe(rule, err);

	if (!probe)
		return -1;
	for (size_t i = 0; i < probe->event_count; i++)
		if (list_append(&selection->events, &probe->events[i], err))
			return -1;
	return probe->warning ? schema_append_text(&sources->warnings, probe->warning, err) : 0;
}

static int advise_on_filter(const struct selection *selection, const struct event_rule *rule,
			    struct list *warnings, struct error *err)
{
	const struct kernel_event *event;
	struct list classes = { 0 };
	int result = 0;

	list_for_each(event, &selection->events) {
		struct sillage_class *class;

		if (list_reserve(&classes, err) ||
		    !(class = kernel_class_with_contexts(&event->class, err))) {
			result = -1;
			break;
		}
		list_append(&classes, class, err);
	}
	if (!result)
		result = rule_advise(rule, &classes, warnings, err);
	list_release(&classes, free);
	return result;
}

static int advise(const struct selection *selection, const struct event_rule *rule,
		  struct list *warnings, struct error *err)
{
	const bool is_call = rule->kind == RULE_SYSCALL;
	struct error warning;

	if (selection->events.count)
		return rule->filter ? advise_on_filter(selection, rule, warnings, err) : 0;
	error_format(&warning, 0, "no %s matches `%s`\n`sillage list --kernel%s` names them.",
		     is_call ? "system call" : "kernel tracepoint", rule->pattern,
		     is_call ? " --syscall" : "");
	return schema_append_text(warnings, warning.message, err);
}

struct selection *selection_create(struct kernel_sources *sources, const struct event_rule *rule,
				   struct error *err)
{
	struct selection *selection = calloc(1, sizeof(*selection));

	if (!selection) {
		error_no_memory(err);
		return NULL;
	}
	if (!sources_open(sources, err) &&
	    !(event_rule_is_probe(rule) ? find_probed(selection, sources, rule, err)
					: find_listed(sources, rule, &selection->events, err)) &&
	    !advise(selection, rule, &sources->warnings, err))
		return selection;
	selection_free(selection);
	return NULL;
}

static int warn_of_replacement(const struct kernel_probe *probe, const struct event_rule *rule,
			       struct list *warnings, struct error *err)
{
	struct stat held, named;
	struct error warning;

	if (fstat(probe->binary_fd, &held) || stat(rule->location.binary, &named) ||
	    (held.st_dev == named.st_dev && held.st_ino == named.st_ino))
		return 0;
	error_format(&warning, 0,
		     "%s has been replaced, and the probe `%s` is still on the old file\n"
		     "To probe the new one, add a rule with another name.",
		     rule->location.binary, rule->pattern);
	return schema_append_text(warnings, warning.message, err);
}

int selection_renew(struct selection *selection, struct kernel_sources *sources,
		    const struct event_rule *rule, struct error *err)
{
	if (rule->location.binary && rule->enabled)
		return warn_of_replacement(selection->probe, rule, &sources->warnings, err);
	if (rule->kind != RULE_KERNEL_TRACEPOINT)
		return 0;
	selection->events.count = 0;
	return find_listed(sources, rule, &selection->events, err);
}

void selection_free(void *item)
{
	struct selection *selection = item;

	if (!selection)
		return;
	list_release(&selection->events, NULL);
	kernel_probe_destroy(selection->probe);
	free(selection);
}

static int describe_fields(const struct sillage_class *class, struct list *fields,
			   struct error *err)
{
	class_for_each_field(field, class) {
		const struct field_info info = { (char *)field->name, field->shape, field->type,
						 field->flags, field->entries };

		if (!schema_append(&field_info_schema, fields, &info, err))
			return -1;
	}
	return 0;
}

/* A system call is described once, by the first of its entries. */
static int describe(const struct kernel_event *event, bool is_call, bool with_fields,
		    struct table *by_name, struct list *infos, struct error *err)
{
	const char *name = is_call ? kernel_syscall_name(event) : event->class.name;
	const struct bytes key = { name, strlen(name) };
	struct event_info *info = table_find(by_name, key);

	if (!info) {
		info = schema_append(&event_info_schema, infos,
				     &(struct event_info){ (char *)name, event->class.level }, err);
		if (!info || table_add(by_name, key, info, err) ||
		    (with_fields && describe_fields(&event->class, &info->fields, err)))
			return -1;
	}
	info->is_32_bit |= is_call && event->sites->is_compat;
	info->is_64_bit |= is_call && !event->sites->is_compat;
	return 0;
}

int sources_describe(struct kernel_sources *sources, enum rule_kind kind, bool with_fields,
		     struct list *infos, struct error *err)
{
	const struct event_rule all = { (char *)"*", .kind = kind, .side = SYSCALL_ENTRY };
	struct table by_name = { 0 };
	struct list events = { 0 };
	int result = sources_open(sources, err) ? -1 : find_listed(sources, &all, &events, err);

	for (size_t i = 0; !result && i < events.count; i++)
		result = describe(events.items[i], kind == RULE_SYSCALL, with_fields, &by_name,
				  infos, err);
	table_release(&by_name, NULL);
	list_release(&events, NULL);
	return result;
}
