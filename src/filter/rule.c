#include "filter/rule.h"

#include <stdlib.h>

#include "filter/capture.h"
#include "filter/filter.h"

static struct filter *parse(const struct event_rule *rule, struct error *err)
{
	return filter_parse(rule->filter,
			    event_rule_domain(rule) == DOMAIN_USER ? FILTER_APP : FILTER_TRACE,
			    err);
}

int rule_check_filter(const struct event_rule *rule, struct error *err)
{
	struct filter *filter;

	if (!rule->filter)
		return 0;
	filter = parse(rule, err);
	if (!filter)
		return -1;
	filter_free(filter);
	return 0;
}

int condition_check_expressions(struct condition *condition, struct error *err)
{
	for (size_t i = 0; i < condition->captures.count; i++) {
		char *given = condition->captures.items[i];
		struct field_path *path = capture_parse(given, err);

		if (!path)
			return -1;
		condition->captures.items[i] = path->text;
		path->text = given;
		field_path_free(path);
	}
	return condition->rule ? rule_check_filter(condition->rule, err) : 0;
}

/* A class that has every field but with a wrong type says more than one that lacks a field. */
static bool is_never_true(const struct filter *filter, const struct event_rule *rule,
			  const struct list *classes, struct error *cause)
{
	const struct sillage_class *class;
	struct error why;

	cause->code = 0;
	list_for_each(class, classes) {
		if (event_rule_domain(rule) == DOMAIN_USER && !event_rule_matches(rule, class))
			continue;
		if (!filter_check(filter, class, &why))
			return false;
		if (!cause->code || (cause->code == ENOENT && why.code != ENOENT))
			*cause = why;
	}
	return cause->code;
}

int rule_advise(const struct event_rule *rule, const struct list *classes, struct list *warnings,
		struct error *err)
{
	struct filter *filter;
	struct error warning;
	bool is_useless;

	if (!rule->filter || !classes->count)
		return 0;
	filter = parse(rule, err);
	if (!filter)
		return -1;
	is_useless = is_never_true(filter, rule, classes, &warning);
	filter_free(filter);
	if (!is_useless)
		return 0;
	error_prefix(&warning, "no known event that matches `%s` can pass the filter",
		     rule->pattern);
	return schema_append_text(warnings, warning.message, err);
}
