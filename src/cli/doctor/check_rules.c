/* Rules that take no event, and why. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/doctor/exam.h"
#include "cli/doctor/nearest.h"
#include "ctl/client.h"
#include "daemon/inventory.h"
#include "event/level.h"
#include "filter/rule.h"
#include "protocol/instance.h"

/* The library's own events, such as the state dump's, which programs do not describe. */
#define BUILT_IN_PREFIX "lttng_ust_"

static const struct list *known_classes(const struct exam *exam)
{
	return exam->patient ? &exam->patient->classes : &exam->classes;
}

static bool is_wanted(const struct exam *exam, const struct provider_info *provider)
{
	const struct application *application;
	const char *id;

	if (!exam->patient)
		return true;
	list_for_each(application, &exam->inventory.applications)
		if (application->pid == exam->patient->pid)
			list_for_each(id, &application->provider_ids)
				if (!strcmp(id, provider->id))
					return true;
	return false;
}

int rules_gather_events(struct exam *exam, struct error *err)
{
	const struct provider_info *provider;
	const struct sillage_class *class;
	const struct event_info *event;
	char folder[INSTANCE_PATH_MAX];

	if (!exam->patient && !instance_folder(geteuid(), folder) && !access(folder, R_OK) &&
	    inventory_read_classes(folder, &exam->classes, err))
		return -1;
	list_for_each(class, known_classes(exam))
		if (!schema_append(&event_info_schema, &exam->events,
				   &(struct event_info){ (char *)class->name, class->level }, err))
			return -1;
	if (exam->patient && exam->patient->is_readable)
		return 0;
	if (ctl_get_inventory(false, &exam->inventory, err))
		return -1;
	list_for_each(provider, &exam->inventory.providers)
		if (is_wanted(exam, provider))
			list_for_each(event, &provider->events)
				if (!schema_append(&event_info_schema, &exam->events, event, err))
					return -1;
	return 0;
}

static const struct event_info *first_match(const struct list *events,
					    const struct event_rule *rule)
{
	const struct event_info *event;

	list_for_each(event, events)
		if (event_rule_matches(rule, &(struct sillage_class){ .name = event->name,
								      .level = event->level }))
			return event;
	return NULL;
}

bool rule_takes_an_event(const struct exam *exam, const struct event_rule *rule)
{
	return first_match(&exam->events, rule) != NULL;
}

static void suggest_names(const struct list *events, const struct event_rule *rule,
			  const char *lister, struct buffer *text)
{
	struct nearest nearest = { rule->pattern };
	const struct event_info *event;

	list_for_each(event, events)
		nearest_offer(&nearest, event->name);
	buffer_puts(text, "\nThe nearest: ");
	nearest_list(&nearest, text);
	buffer_printf(text, ". `sillage list %s` has them all.", lister);
}

/* Lifts the rule's conditions one by one, to find the one that is in the way. */
static void explain_user_rule(const struct exam *exam, const struct event_rule *rule,
			      struct buffer *text)
{
	const struct event_rule any_level = { rule->pattern, rule->exclusions };
	const struct event_rule bare = { rule->pattern };
	const struct event_info *event;

	if (exam->patient)
		buffer_printf(text, "matches no event of process %d", exam->patient->pid);
	else
		buffer_puts(text, "matches no known event");
	if ((event = first_match(&exam->events, &any_level)))
		buffer_printf(text, " at its log level\n`%s` has the level %s: give that, or none.",
			      event->name,
			      level_name((int)MIN((uint32_t)event->level, LEVEL_COUNT - 1U)));
	else if ((event = first_match(&exam->events, &bare)))
		buffer_printf(text, " that it does not exclude\nExclude less, to take `%s`.",
			      event->name);
	else
		suggest_names(&exam->events, rule, "--userspace", text);
}

static void explain_kernel_rule(struct exam *exam, const struct event_rule *rule,
				struct buffer *text)
{
	struct list *events = &exam->kernel_events[rule->kind];
	const bool is_call = rule->kind == RULE_SYSCALL;
	const struct event_rule by_name = { rule->pattern };
	struct error ignored; /* check_kernel() reports it */

	if (!events->count && ctl_list_kernel_events(rule->kind, false, events, &ignored))
		return;
	if (!events->count || first_match(events, &by_name))
		return;
	buffer_printf(text, "matches no %s", is_call ? "system call" : "tracepoint of this kernel");
	suggest_names(events, rule, is_call ? "--kernel --syscall" : "--kernel", text);
}

static int check_filter(struct exam *exam, const struct event_rule *rule, const char *place,
			struct error *err)
{
	struct list warnings = { 0 };
	int result = rule_advise(rule, known_classes(exam), &warnings, err);
	const char *warning;

	list_for_each(warning, &warnings)
		finding(&exam->findings, FINDING_PROBLEM,
			"in %s, %s\n`sillage list --userspace --fields` shows the fields.", place,
			warning);
	list_release(&warnings, free);
	return result;
}

int check_rule(struct exam *exam, const struct event_rule *rule, const char *place,
	       enum severity severity, struct error *err)
{
	struct buffer text = { 0 };
	int result;

	if (event_rule_is_probe(rule))
		return 0;
	if (event_rule_domain(rule) == DOMAIN_KERNEL) {
		explain_kernel_rule(exam, rule, &text);
		severity = FINDING_PROBLEM;
	} else if (rule_takes_an_event(exam, rule)) {
		return check_filter(exam, rule, place, err);
	} else if (exam->events.count &&
		   strncmp(rule->pattern, BUILT_IN_PREFIX, strlen(BUILT_IN_PREFIX)) != 0) {
		explain_user_rule(exam, rule, &text);
	}
	result = buffer_check(&text, err);
	if (!result && text.size)
		finding(&exam->findings, severity, "the rule `%s` of %s %s", rule->pattern, place,
			text.data);
	buffer_release(&text);
	return result;
}
