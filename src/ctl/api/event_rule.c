#include "ctl/api/event_rule.h"

#include "ctl/api/probe_location.h"
#include "ctl/api/values.h"
#include "event/level.h"
#include "model/validate.h"

#define TYPE(name) LTTNG_EVENT_RULE_TYPE_##name
#define IS(rule, name) ((rule) && (rule)->type == TYPE(name))

enum lttng_log_level_rule_type
lttng_log_level_rule_get_type(const struct lttng_log_level_rule *rule)
{
	return rule ? rule->type : LTTNG_LOG_LEVEL_RULE_TYPE_UNKNOWN;
}

struct lttng_log_level_rule *lttng_log_level_rule_exactly_create(int level)
{
	return api_new(lttng_log_level_rule, LTTNG_LOG_LEVEL_RULE_TYPE_EXACTLY, level);
}

struct lttng_log_level_rule *lttng_log_level_rule_at_least_as_severe_as_create(int level)
{
	return api_new(lttng_log_level_rule, LTTNG_LOG_LEVEL_RULE_TYPE_AT_LEAST_AS_SEVERE_AS,
		       level);
}

static enum lttng_log_level_rule_status get_level(const struct lttng_log_level_rule *rule,
						  enum lttng_log_level_rule_type type, int *level)
{
	return give(rule && rule->type == type, level, rule->level)
		       ? LTTNG_LOG_LEVEL_RULE_STATUS_OK
		       : LTTNG_LOG_LEVEL_RULE_STATUS_INVALID;
}

enum lttng_log_level_rule_status
lttng_log_level_rule_exactly_get_level(const struct lttng_log_level_rule *rule, int *level)
{
	return get_level(rule, LTTNG_LOG_LEVEL_RULE_TYPE_EXACTLY, level);
}

enum lttng_log_level_rule_status
lttng_log_level_rule_at_least_as_severe_as_get_level(const struct lttng_log_level_rule *rule,
						     int *level)
{
	return get_level(rule, LTTNG_LOG_LEVEL_RULE_TYPE_AT_LEAST_AS_SEVERE_AS, level);
}

void lttng_log_level_rule_destroy(struct lttng_log_level_rule *rule)
{
	free(rule);
}

enum lttng_event_rule_type lttng_event_rule_get_type(const struct lttng_event_rule *rule)
{
	return rule ? rule->type : TYPE(UNKNOWN);
}

void lttng_event_rule_destroy(struct lttng_event_rule *rule)
{
	if (!rule || !api_let_go(&rule->extra_holders))
		return;
	free(rule->name);
	free(rule->filter);
	list_release(&rule->exclusions, free);
	lttng_kernel_probe_location_destroy(rule->kernel_location);
	lttng_userspace_probe_location_destroy(rule->user_location);
	free(rule);
}

static struct lttng_event_rule *keep_if(bool is_whole, struct lttng_event_rule *rule)
{
	if (is_whole)
		return rule;
	lttng_event_rule_destroy(rule);
	return NULL;
}

static struct lttng_event_rule *create(enum lttng_event_rule_type type, const char *name)
{
	struct lttng_event_rule *rule = api_new(lttng_event_rule, .type = type,
						.level.type = LTTNG_LOG_LEVEL_RULE_TYPE_UNKNOWN);

	return keep_if(rule && api_keep_text(&rule->name, name), rule);
}

static enum lttng_event_rule_status status(bool is_valid)
{
	return is_valid ? LTTNG_EVENT_RULE_STATUS_OK : LTTNG_EVENT_RULE_STATUS_INVALID;
}

/* In these two, `kept` is NULL for a rule of the wrong type. */
static enum lttng_event_rule_status set_text(char **kept, const char *text)
{
	if (!kept || !text || !*text)
		return LTTNG_EVENT_RULE_STATUS_INVALID;
	return api_keep_text(kept, text) ? LTTNG_EVENT_RULE_STATUS_OK
					 : LTTNG_EVENT_RULE_STATUS_ERROR;
}

static enum lttng_event_rule_status get_text(char *const *kept, const char **text)
{
	if (kept && text && !*kept)
		return LTTNG_EVENT_RULE_STATUS_UNSET;
	return status(give(kept, text, *kept));
}

static enum lttng_event_rule_status set_level_rule(struct lttng_event_rule *rule,
						   const struct lttng_log_level_rule *level)
{
	if (!level || (IS(rule, USER_TRACEPOINT) && (unsigned int)level->level >= LEVEL_COUNT))
		return LTTNG_EVENT_RULE_STATUS_INVALID;
	rule->level = *level;
	return LTTNG_EVENT_RULE_STATUS_OK;
}

static enum lttng_event_rule_status get_level_rule(const struct lttng_event_rule *rule,
						   const struct lttng_log_level_rule **level)
{
	if (level && rule->level.type == LTTNG_LOG_LEVEL_RULE_TYPE_UNKNOWN)
		return LTTNG_EVENT_RULE_STATUS_UNSET;
	return status(give(true, level, &rule->level));
}

#define TEXT_ACCESSORS(prefix, kind, property, member)                           \
	enum lttng_event_rule_status lttng_event_rule_##prefix##_set_##property( \
		struct lttng_event_rule *rule, const char *text)                 \
	{                                                                        \
		return set_text(IS(rule, kind) ? &rule->member : NULL, text);    \
	}                                                                        \
	enum lttng_event_rule_status lttng_event_rule_##prefix##_get_##property( \
		const struct lttng_event_rule *rule, const char **text)          \
	{                                                                        \
		return get_text(IS(rule, kind) ? &rule->member : NULL, text);    \
	}

#define PATTERN_ACCESSORS(prefix, kind)                  \
	TEXT_ACCESSORS(prefix, kind, name_pattern, name) \
	TEXT_ACCESSORS(prefix, kind, filter, filter)

#define RULE_WITH_LEVEL(prefix, kind)                                                           \
	PATTERN_ACCESSORS(prefix, kind)                                                         \
	struct lttng_event_rule *lttng_event_rule_##prefix##_create(void)                       \
	{                                                                                       \
		return create(TYPE(kind), "*");                                                 \
	}                                                                                       \
	enum lttng_event_rule_status lttng_event_rule_##prefix##_set_log_level_rule(            \
		struct lttng_event_rule *rule, const struct lttng_log_level_rule *level)        \
	{                                                                                       \
		return IS(rule, kind) ? set_level_rule(rule, level) : status(false);            \
	}                                                                                       \
	enum lttng_event_rule_status lttng_event_rule_##prefix##_get_log_level_rule(            \
		const struct lttng_event_rule *rule, const struct lttng_log_level_rule **level) \
	{                                                                                       \
		return IS(rule, kind) ? get_level_rule(rule, level) : status(false);            \
	}

RULE_WITH_LEVEL(user_tracepoint, USER_TRACEPOINT)
RULE_WITH_LEVEL(jul_logging, JUL_LOGGING)
RULE_WITH_LEVEL(log4j_logging, LOG4J_LOGGING)
RULE_WITH_LEVEL(log4j2_logging, LOG4J2_LOGGING)
RULE_WITH_LEVEL(python_logging, PYTHON_LOGGING)
PATTERN_ACCESSORS(kernel_tracepoint, KERNEL_TRACEPOINT)
PATTERN_ACCESSORS(kernel_syscall, KERNEL_SYSCALL)
TEXT_ACCESSORS(kernel_kprobe, KERNEL_KPROBE, event_name, name)
TEXT_ACCESSORS(kernel_uprobe, KERNEL_UPROBE, event_name, name)

enum lttng_event_rule_status
lttng_event_rule_user_tracepoint_add_name_pattern_exclusion(struct lttng_event_rule *rule,
							    const char *pattern)
{
	struct error err;

	if (!IS(rule, USER_TRACEPOINT) || !pattern || strlen(pattern) >= LTTNG_SYMBOL_NAME_LEN ||
	    rule->exclusions.count == RULE_MAX_EXCLUSIONS)
		return LTTNG_EVENT_RULE_STATUS_INVALID;
	return schema_append_text(&rule->exclusions, pattern, &err) ? LTTNG_EVENT_RULE_STATUS_ERROR
								    : LTTNG_EVENT_RULE_STATUS_OK;
}

enum lttng_event_rule_status lttng_event_rule_user_tracepoint_get_name_pattern_exclusion_count(
	const struct lttng_event_rule *rule, unsigned int *count)
{
	return status(give(IS(rule, USER_TRACEPOINT), count, rule->exclusions.count));
}

enum lttng_event_rule_status lttng_event_rule_user_tracepoint_get_name_pattern_exclusion_at_index(
	const struct lttng_event_rule *rule, unsigned int index, const char **pattern)
{
	return status(give(IS(rule, USER_TRACEPOINT) && index < rule->exclusions.count, pattern,
			   rule->exclusions.items[index]));
}

struct lttng_event_rule *lttng_event_rule_kernel_tracepoint_create(void)
{
	return create(TYPE(KERNEL_TRACEPOINT), "*");
}

struct lttng_event_rule *
lttng_event_rule_kernel_syscall_create(enum lttng_event_rule_kernel_syscall_emission_site site)
{
	struct lttng_event_rule *rule = create(TYPE(KERNEL_SYSCALL), "*");

	if (rule)
		rule->emission_site = site;
	return keep_if((unsigned int)site <= LTTNG_EVENT_RULE_KERNEL_SYSCALL_EMISSION_SITE_EXIT,
		       rule);
}

enum lttng_event_rule_kernel_syscall_emission_site
lttng_event_rule_kernel_syscall_get_emission_site(const struct lttng_event_rule *rule)
{
	return IS(rule, KERNEL_SYSCALL) ? rule->emission_site
					: LTTNG_EVENT_RULE_KERNEL_SYSCALL_EMISSION_SITE_UNKNOWN;
}

struct lttng_event_rule *
lttng_event_rule_kernel_kprobe_create(const struct lttng_kernel_probe_location *location)
{
	struct lttng_event_rule *rule = location ? create(TYPE(KERNEL_KPROBE), NULL) : NULL;

	if (rule)
		rule->kernel_location = api_copy_kernel_location(location);
	return keep_if(rule && rule->kernel_location, rule);
}

enum lttng_event_rule_status
lttng_event_rule_kernel_kprobe_get_location(const struct lttng_event_rule *rule,
					    const struct lttng_kernel_probe_location **location)
{
	return status(give(IS(rule, KERNEL_KPROBE), location, rule->kernel_location));
}

struct lttng_event_rule *
lttng_event_rule_kernel_uprobe_create(const struct lttng_userspace_probe_location *location)
{
	struct lttng_event_rule *rule = location ? create(TYPE(KERNEL_UPROBE), NULL) : NULL;

	if (rule)
		rule->user_location = api_copy_user_location(location);
	return keep_if(rule && rule->user_location, rule);
}

enum lttng_event_rule_status
lttng_event_rule_kernel_uprobe_get_location(const struct lttng_event_rule *rule,
					    const struct lttng_userspace_probe_location **location)
{
	return status(give(IS(rule, KERNEL_UPROBE), location, rule->user_location));
}

static const enum lttng_event_rule_type types[] = {
	[RULE_USER_TRACEPOINT] = TYPE(USER_TRACEPOINT),
	[RULE_KERNEL_TRACEPOINT] = TYPE(KERNEL_TRACEPOINT),
	[RULE_SYSCALL] = TYPE(KERNEL_SYSCALL),
	[RULE_KERNEL_PROBE] = TYPE(KERNEL_KPROBE),
	[RULE_KERNEL_FUNCTION] = TYPE(KERNEL_KPROBE),
	[RULE_USER_PROBE] = TYPE(KERNEL_UPROBE),
	[RULE_USER_FUNCTION] = TYPE(KERNEL_UPROBE),
};

#define SAME_SIDE(ours, theirs) \
	((int)(ours) == LTTNG_EVENT_RULE_KERNEL_SYSCALL_EMISSION_SITE_##theirs)
_Static_assert(SAME_SIDE(SYSCALL_ENTRY_AND_EXIT, ENTRY_EXIT) && SAME_SIDE(SYSCALL_ENTRY, ENTRY) &&
		       SAME_SIDE(SYSCALL_EXIT, EXIT),
	       "sides are converted by a cast");

enum lttng_error_code api_import_rule(const struct lttng_event_rule *rule, struct event_rule **out)
{
	const char *exclusion;
	struct error err;

	if (rule->type > TYPE(USER_TRACEPOINT))
		return api_check_domain(LTTNG_DOMAIN_JUL);
	if (!rule->name)
		return api_refuse(LTTNG_ERR_INVALID_TRIGGER, "the probe needs an event name");
	*out = event_rule_create(rule->name);
	if (!*out || !api_keep_text(&(*out)->filter, rule->filter) ||
	    (rule->kernel_location &&
	     !api_import_kernel_location(rule->kernel_location, &(*out)->location)) ||
	    (rule->user_location &&
	     !api_import_user_location(rule->user_location, &(*out)->location)))
		return api_no_memory();
	while (types[(*out)->kind] != rule->type)
		(*out)->kind++;
	(*out)->kind += rule->has_return;
	(*out)->side = (enum syscall_side)rule->emission_site;
	if (rule->level.type != LTTNG_LOG_LEVEL_RULE_TYPE_UNKNOWN)
		(*out)->level_match = rule->level.type == LTTNG_LOG_LEVEL_RULE_TYPE_EXACTLY
					      ? LEVEL_EXACTLY
					      : LEVEL_AT_LEAST;
	(*out)->level = rule->level.level;
	list_for_each(exclusion, &rule->exclusions)
		if (event_rule_exclude(*out, exclusion, &err))
			return api_no_memory();
	return LTTNG_OK;
}

static bool export_kernel_parts(const struct event_rule *rule, struct lttng_event_rule *out)
{
	out->emission_site = (enum lttng_event_rule_kernel_syscall_emission_site)rule->side;
	out->has_return = rule->kind == RULE_KERNEL_FUNCTION || rule->kind == RULE_USER_FUNCTION;
	if (IS(out, KERNEL_KPROBE))
		out->kernel_location = api_export_kernel_location(&rule->location);
	if (IS(out, KERNEL_UPROBE))
		out->user_location = api_export_user_location(&rule->location);
	return !event_rule_is_probe(rule) || out->kernel_location || out->user_location;
}

struct lttng_event_rule *api_export_rule(const struct event_rule *rule)
{
	struct lttng_event_rule *out = create(types[rule->kind], rule->pattern);
	bool is_whole =
		out && api_keep_text(&out->filter, rule->filter) && export_kernel_parts(rule, out);
	const char *exclusion;
	struct error err;

	list_for_each(exclusion, &rule->exclusions)
		is_whole = is_whole && !schema_append_text(&out->exclusions, exclusion, &err);
	if (is_whole && rule->level_match != LEVEL_ANY)
		out->level = (struct lttng_log_level_rule){
			rule->level_match == LEVEL_EXACTLY
				? LTTNG_LOG_LEVEL_RULE_TYPE_EXACTLY
				: LTTNG_LOG_LEVEL_RULE_TYPE_AT_LEAST_AS_SEVERE_AS,
			rule->level
		};
	return keep_if(is_whole, out);
}
