#include "dtrace/compile/stability.h"

#include <string.h>

static const char *const stabilities[] = { "Internal", "Private",  "Obsolete", "External",
					   "Unstable", "Evolving", "Stable",   "Standard" };
static const char *const classes[] = { "Unknown", "CPU", "Platform", "Group", "ISA", "Common" };

/* The providers whose probes are ours to keep. The rest are a program's or the kernel's own. */
static const char *const evolving[] = { "io",	   "plockstat", "proc",	  "profile",
					"pthread", "sched",	"syscall" };

const dtrace_attribute_t stability_highest = { DTRACE_STABILITY_MAX, DTRACE_STABILITY_MAX,
					       DTRACE_CLASS_MAX };

static dtrace_attribute_t rated(dtrace_stability_t level)
{
	return (dtrace_attribute_t){ level, level,
				     level == DTRACE_STABILITY_PRIVATE ? DTRACE_CLASS_UNKNOWN
								       : DTRACE_CLASS_COMMON };
}

dtrace_attribute_t stability_of_description(const struct d_description *description)
{
	const char *provider = description->provider;

	/* What it matches changes as providers come and go. */
	if (!*provider || strpbrk(provider, "*?["))
		return rated(DTRACE_STABILITY_UNSTABLE);
	if (!strcmp(provider, "dtrace"))
		return rated(DTRACE_STABILITY_STABLE);
	for (size_t i = 0; i < ARRAY_SIZE(evolving); i++)
		if (!strcmp(provider, evolving[i]))
			return rated(DTRACE_STABILITY_EVOLVING);
	return rated(DTRACE_STABILITY_PRIVATE);
}

dtrace_attribute_t stability_of_clause(const struct d_clause *clause)
{
	return rated(clause->needs_kernel ? DTRACE_STABILITY_PRIVATE : DTRACE_STABILITY_STABLE);
}

dtrace_attribute_t stability_least(dtrace_attribute_t one, dtrace_attribute_t other)
{
	return (dtrace_attribute_t){ MIN(one.dtat_name, other.dtat_name),
				     MIN(one.dtat_data, other.dtat_data),
				     MIN(one.dtat_class, other.dtat_class) };
}

const char *dtrace_stability_name(dtrace_stability_t stability)
{
	return stability < ARRAY_SIZE(stabilities) ? stabilities[stability] : NULL;
}

const char *dtrace_class_name(dtrace_class_t dependency)
{
	return dependency < ARRAY_SIZE(classes) ? classes[dependency] : NULL;
}

char *dtrace_attr2str(dtrace_attribute_t attribute, char *text, size_t size)
{
	const char *name = dtrace_stability_name(attribute.dtat_name);
	const char *data = dtrace_stability_name(attribute.dtat_data);
	const char *dependency = dtrace_class_name(attribute.dtat_class);

	if (!name || !data || !dependency)
		return NULL;
	snprintf(text, size, "%s/%s/%s", name, data, dependency);
	return text;
}

/* A part that is missing keeps its value. */
static bool read_part(const char **text, const char *const *names, size_t count, uint8_t *value)
{
	size_t length = strcspn(*text, "/");

	for (size_t i = 0; i < count; i++)
		if (length == strlen(names[i]) && !strncasecmp(*text, names[i], length)) {
			*value = (uint8_t)i;
			*text += length + ((*text)[length] == '/');
			return true;
		}
	return !**text;
}

int dtrace_str2attr(const char *text, dtrace_attribute_t *attribute)
{
	if (!text || !attribute)
		return -1;
	*attribute = stability_highest;
	if (read_part(&text, stabilities, ARRAY_SIZE(stabilities), &attribute->dtat_name) &&
	    read_part(&text, stabilities, ARRAY_SIZE(stabilities), &attribute->dtat_data) &&
	    read_part(&text, classes, ARRAY_SIZE(classes), &attribute->dtat_class))
		return *text ? -1 : 0;
	return -1;
}
